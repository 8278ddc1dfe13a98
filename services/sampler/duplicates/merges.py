"""The merge list: the pairs of entities that people confirmed, and then the likely ones with their chances."""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np

from ...domain.duplicates import DuplicateQuestion, Merge
from ...domain.standalone import Selection
from ..graph import Graph
from .chances import chance, fit
from .index import EntityIndex

LEAST_CHANCE = 0.1
"""A less likely pair is not worth someone's look."""
MOST_LIKELY = 10_000


def merge_list(
    graph: Graph, settled: Iterable[tuple[DuplicateQuestion, Selection]] = (), limit: int = MOST_LIKELY
) -> list[Merge]:
    """With no answers, the chances are only a ranking. Answers calibrate them, and take out the pairs that differ."""
    if graph.population.entities < 2:
        return []
    index, settled = EntityIndex(graph), list(settled)
    shown = [(asked.entity, other, other in reply.ticked) for asked, reply in settled for other in asked.candidates]
    answers = np.array(shown, np.int64).reshape(-1, 3).T
    weights = fit(index.signs(answers[0], answers[1]), answers[2].astype(float))
    apart = {frozenset(pair) for *pair, ticked in shown if not ticked}
    searched = [(asked.entity, other) for asked, reply in settled for other in _named(graph, reply)]
    together = {frozenset(pair): pair for pair in [*((a, b) for a, b, ticked in shown if ticked), *searched]}

    def merge(
        a: int, b: int, status: Literal["confirmed", "disputed", "likely"], how_likely: float | None = None
    ) -> Merge:
        return Merge(
            graph.entity_name(a), graph.entity_label(a), graph.entity_name(b), graph.entity_label(b), status, how_likely
        )

    merges = [merge(*pair, "disputed" if key in apart else "confirmed") for key, pair in together.items()]
    merges.sort(key=lambda each: each.status)
    first, second, signs = index.likely_pairs()
    chances, end = chance(signs @ weights), len(merges) + limit
    for at in np.lexsort((second, first, -chances)):
        if chances[at] < LEAST_CHANCE or len(merges) == end:
            break
        if (key := frozenset(pair := (int(first[at]), int(second[at])))) not in together and key not in apart:
            merges.append(merge(*pair, "likely", min(0.99, round(float(chances[at]), 2))))
    return merges


def _named(graph: Graph, reply: Selection) -> Iterator[int]:
    """The entities that a person found by search, which a reply holds by id and name."""
    ids = graph.words.entity_name
    for id, _ in reply.added:
        as_long = np.flatnonzero(np.diff(ids.starts) == len(id.encode()) + 1)
        for place, byte in enumerate(id.encode()):
            as_long = as_long[ids.packed[ids.starts[as_long] + place] == byte]
        yield from as_long[:1].tolist()
