"""What a check is."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...domain.checks import Counted, Limit
from ..graph import Graph

Numbers = NDArray[np.integer]
Flags = NDArray[np.bool_]


class NotApplicable(Exception):
    """The graph lacks what a check needs. The message is a sentence for the user."""


class Found(NamedTuple):
    rows: Numbers
    """Of the triples, entities or predicates at fault, each once."""
    details: Numbers | None = None
    """For each, a number that the check's `remark` can put into words, such as the row of a rival."""


@dataclass(frozen=True)
class Check:
    name: str
    title: str
    explanation: str
    """What it means, and its usual cause."""
    counts: Counted
    find: Callable[[Graph], Found]
    """It runs on a thread of the server, on up to millions of triples, so it loops in NumPy or a kernel."""
    remark: Callable[[Graph, int, int], str] = lambda graph, row, detail: ""
    limit: Limit = field(default_factory=Limit)
    """The default. Without one it only warns."""
    doubts_triples: bool = False
    """The triples that it touches are likelier to be wrong, so it is a feature of the predictions."""


def degrees(graph: Graph) -> Numbers:
    """For each entity, the ends of triples that it fills."""
    entities = len(graph.by_subject.starts) - 1
    return np.diff(graph.by_subject.starts) + np.bincount(graph.object, minlength=entities)


def in_words(graph: Graph, triple: int) -> str:
    subject, object_ = graph.entity_label(graph.subject[triple]), graph.entity_label(graph.object[triple])
    return " → ".join(filter(None, (subject, graph.claimed_predicate(triple), object_)))
