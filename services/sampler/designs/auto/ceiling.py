"""How much of a block can be correct, where certain rules set its triples against each other."""

import numpy as np
from numpy.typing import NDArray

from ...graph import Graph
from .blocks import Blocks, Joins, Tie, partition, usable_instances

OVERLOOKED = 0.25
"""As a part of the margin: the most that blocks which could pass the ceiling may add to the accuracy by passing it."""


def block_ceiling(graph: Graph, tie: Tie, joins: Joins, margin: float) -> float:
    """The least share of correct triples that nearly no block can pass; 1 unless rivals fill nearly all the graph."""
    if not graph.population.triples or not graph.grounding.certain.any():
        return 1.0
    limits = graph.derived(f"limits-1-{tie}-{joins}", lambda: _limits(graph, partition(graph, tie, joins), joins))
    limit, share = limits["limit"], limits["share"]
    excess = np.maximum(0.0, limit - limit[:, None]) @ share
    return float(limit[excess <= OVERLOOKED * margin][0])


def _limits(graph: Graph, blocks: Blocks, joins: Joins) -> dict[str, NDArray[np.float64]]:
    """Each distinct bound on a block's share of correct triples, ascending, with the share of the graph that has it.

    A correct triple makes its rivals wrong, so a block loses at least as many as its least contested triple has rivals.
    """
    grounding, triples = graph.grounding, graph.population.triples
    first = grounding.literal_starts[:-1][usable_instances(graph, joins) & (np.diff(grounding.literal_starts) == 2)]
    first = first[grounding.literal_positive[first] & ~grounding.literal_positive[first + 1]]
    one, other = grounding.literal_triple[first].astype(np.int64), grounding.literal_triple[first + 1].astype(np.int64)
    inside = (blocks.block[one] == blocks.block[other]) & (one != other)
    pairs = np.unique((np.minimum(one, other) * triples + np.maximum(one, other))[inside])
    rivals = np.bincount(np.concatenate(np.divmod(pairs, triples)), minlength=triples)
    sizes = np.diff(blocks.starts)
    fewest = np.minimum.reduceat(rivals[blocks.members], blocks.starts[:-1])
    limit, kind = np.unique(1 - fewest / sizes, return_inverse=True)
    return {"limit": limit, "share": np.bincount(kind, sizes) / triples}
