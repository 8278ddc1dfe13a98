"""The entities that hold a linked pair, and what is known of each before anyone looks."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....domain.draws import DrawKey, LinkingDraw
from ....domain.inference_graphs import InferenceGraph, MentionNode
from ....domain.visits import Visit
from ...columns import Strings
from ...graph import Graph, Rows
from ..tags import mention_tags, runs

SLAB = 2**20
"""The mentions described at a time, which keeps the working arrays to tens of megabytes."""


class LinkingFrame:
    """Its arrays, and every `place` argument, count only these entities."""

    def __init__(self, graph: Graph, unit: str) -> None:
        self._graph = graph
        described = graph.derived("linking-entities-1", lambda: _describe(graph))
        self.entities: Rows = described["entities"]
        self.sizes: NDArray[np.int64] = described["sizes"]
        self.anchors: NDArray[np.uint64] = described["anchors"]
        """The least tag of its mentions: a name that survives renaming and most changes to the entity."""
        self._predictors = described["predictors"]
        weighed = graph.derived(f"linking-{unit}-1", lambda: _weigh(self.sizes, self._predictors, unit))
        self.shares: NDArray[np.float64] = weighed["shares"]
        self.cumulative: NDArray[np.float64] = weighed["cumulative"]
        self._centre = weighed["centre"]
        population = graph.population
        self._at_stake = (
            1.0 if unit == "pairs" else (population.linked_mentions - len(self.sizes)) / population.mentions
        )

    def mentions(self, place: int) -> Rows:
        starts, members = self._graph.by_entity
        first = starts[self.entities[place]]
        return members[first : first + self.sizes[place]]

    def draw(self, number: int, place: int, mentions: list[int], last: bool, level: float | None = None) -> LinkingDraw:
        entity, sources = self.entities.item(place), self._graph.mention_source
        predictors = () if level is None else tuple((self._predictors[place] - self._centre).tolist())
        return LinkingDraw(
            DrawKey("linking", number),
            InferenceGraph(mentions=tuple(MentionNode(row, entity, sources.item(row)) for row in mentions)),
            last,
            visit=Visit(entity, self.sizes.item(place), self.shares.item(place), self._at_stake, level, predictors),
        )


def _describe(graph: Graph) -> dict[str, NDArray[Any]]:
    """A slab of entities at a time, so that the working arrays stay small however large the graph."""
    starts, members = graph.by_entity
    tags, surfaces = mention_tags(graph), _checksums(graph.words.surface, graph.population.mentions)
    cuts = np.unique(starts.searchsorted(np.append(np.arange(0, len(members), SLAB), len(members))))
    slabs = []
    for first, end in pairwise(cuts):
        all_sizes = np.diff(starts[first : end + 1])
        linked = all_sizes > 1
        sizes, mentions = all_sizes[linked], members[starts[first] : starts[end]][np.repeat(linked, all_sizes)]
        predictors = [
            np.log10(np.minimum(sizes, 1000)),
            _agreement(surfaces[mentions], sizes),
            _agreement(graph.mention_source[mentions], sizes),
        ]
        slabs.append(
            {
                "entities": (first + np.flatnonzero(linked)).astype(np.int32),
                "sizes": sizes,
                "anchors": np.minimum.reduceat(tags[mentions], np.cumsum(sizes) - sizes),
                "predictors": np.column_stack(predictors).astype(np.float32),
            }
        )
    return {name: np.concatenate([slab[name] for slab in slabs]) for name in slabs[0]}


def _weigh(sizes: NDArray[np.int64], predictors: NDArray[np.float32], unit: str) -> dict[str, NDArray[Any]]:
    """An entity of m mentions, with the share a of its pairs right, takes (m − 1)(1 − a) from the B-cubed total."""
    weights = (sizes - 1.0) * (sizes if unit == "pairs" else 1)
    shares = weights / weights.sum()
    return {"shares": shares, "cumulative": np.cumsum(shares), "centre": shares @ predictors}


def _agreement(values: NDArray[np.integer], sizes: NDArray[np.int64]) -> NDArray[np.float64]:
    """For each entity, the share of its pairs of mentions that have the same value."""
    keys: NDArray[Any] = np.sort(np.repeat(np.arange(len(sizes)) << 32, sizes) | values.astype(np.uint32))
    firsts, counts = runs(keys)
    return np.bincount(keys[firsts] >> 32, counts * (counts - 1.0), len(sizes)) / (sizes * (sizes - 1.0))


def _checksums(strings: Strings, count: int) -> NDArray[np.uint16]:
    """A byte of length and a byte of sum. Two strings that collide only make a predictor a little worse."""
    if not len(strings.packed):
        return np.zeros(count, np.uint16)
    sums = np.add.reduceat(strings.packed, strings.starts[:-1], dtype=np.uint8)
    lengths: NDArray[Any] = np.diff(strings.starts.astype(np.uint16))
    return np.asarray(lengths << 8 | sums, np.uint16)
