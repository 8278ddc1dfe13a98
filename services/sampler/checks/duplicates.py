"""Entities that are probably in the graph under another name too."""

import numpy as np

from ..duplicates.chances import PRIOR, chance
from ..duplicates.index import EntityIndex
from ..graph import Graph
from .check import Check, Found, NotApplicable

LIKELY = 0.45
"""About even odds. The chances rest on no answers, so they are rough."""


def _likely(graph: Graph) -> Found:
    """Each pair is listed once, under its later entity, and each entity with its likeliest partner."""
    if graph.population.entities < 2:
        raise NotApplicable("The graph has fewer than two entities.")
    first, second, signs = EntityIndex(graph).likely_pairs()
    chances = chance(signs @ PRIOR)
    ranked = np.argsort(-chances, kind="stable")[: np.count_nonzero(chances >= LIKELY)]
    best = ranked[np.sort(np.unique(second[ranked], return_index=True)[1])]
    return Found(second[best], first[best])


LIKELY_DUPLICATES = Check(
    "likely-duplicates",
    "Entities that may be duplicates",
    "Their names and contexts are much alike. An audit that measures duplicates tells how many really are.",
    "entity",
    _likely,
    lambda graph, entity, other: f"may be {graph.entity_label(other)}",
)
