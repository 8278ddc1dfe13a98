"""Simulated comparisons: two graphs, each with its own gold files, audited as one pair."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..domain.inference_graphs import NONE
from ..domain.plans import AuditQuestion, AuditSpec, make_plan
from ..sampler.graph import Graph
from ..sampler.pairs import pair_graphs
from .gold import Gold
from .reader import GoldEvidence


class GoldPair(NamedTuple):
    graph: Graph
    gold: Gold
    difference: float | None
    """The new graph's accuracy less the old one's, each by its own gold file."""


def paired(
    new: tuple[Graph, Gold], old: tuple[Graph, Gold], folder: Path, question: AuditQuestion | None = None
) -> GoldPair:
    """A shared claim is answered from the new graph's files."""
    pair_graphs(new[0], old[0], ("new", "old"), folder, question)
    graph, golds = Graph.open(folder), (new[1], old[1])
    assert graph.origins
    rows = zip(graph.origins.new_row.tolist(), graph.origins.old_row.tolist(), strict=True)
    places: Sequence[tuple[Gold, int]] = [(golds[0], own) if own != NONE else (golds[1], other) for own, other in rows]
    evidence = {at: gold.evidence.places.get(row, []) for at, (gold, row) in enumerate(places) if gold.evidence}
    gold = Gold(
        np.array([gold.verdicts[row] for gold, row in places], np.int8),
        np.empty(0, np.int64),
        GoldEvidence(evidence) if len(evidence) == len(places) else None,
        [gold.votes[row] if gold.votes else None for gold, row in places] if golds[0].votes else None,
    )
    ours, theirs = (
        own.accuracies(each, make_plan(AuditSpec(measure="triples"), each.population))["triples"]
        for each, own in (new, old)
    )
    return GoldPair(graph, gold, None if ours is None or theirs is None else ours - theirs)
