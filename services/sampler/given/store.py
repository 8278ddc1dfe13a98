"""Matched labels are stored beside their graph, under a digest, until an audit takes them."""

import hashlib
import re

import numpy as np

from ...domain.errors import NotFound, TooLarge, UserError
from ...domain.given_labels import MOST_LABELS, GivenLabels, MatchedLabels
from ...domain.inference_graphs import TripleNode, Verdict
from ...domain.plans import Plan
from ..focus import focused, members
from ..graph import Graph
from .matching import match_column, match_rows
from .reading import read_rows

MOST_UNMATCHED = MOST_LABELS
"""A column that is not one of labels would list every triple."""


def store_labels(graph: Graph, content: bytes | None, column: str | None = None) -> MatchedLabels:
    """From a file, or without one from a column that was kept with the graph."""
    if content:
        labels, ignored, unmatched = match_rows(graph, read_rows(content, column))
    elif column and content is None:
        labels, ignored, unmatched = match_column(graph, column)
    else:
        raise UserError("The file of labels is empty.")
    if not labels:
        raise UserError(f"No label could be used. {unmatched[0] if unmatched else 'All are blank or unsure.'}")
    if len(labels) > MOST_LABELS:
        raise TooLarge(f"There are more than {MOST_LABELS:,} labels.")
    pairs = np.array(sorted(labels.items()), np.int32)
    labels_id, right = hashlib.sha256(pairs.tobytes()).hexdigest()[:16], sum(labels.values())
    graph.derived(f"labels-{labels_id}", lambda: {"pairs": pairs})
    return MatchedLabels(labels_id, right, len(labels) - right, ignored, tuple(unmatched[:MOST_UNMATCHED]))


def stored_labels(graph: Graph, plan: Plan, labels_id: str) -> GivenLabels | None:
    """`graph` is the whole one. An audit of one group takes the labels in that group, if there are any."""
    if "triples" not in plan.measures:
        raise UserError("The labels are of triples, and this audit does not measure them.")
    if plan.population.pair:
        raise UserError("A comparison cannot use labels that you already have.")
    if plan.spec.keep_accuracy:
        raise UserError("Cleaning makes its own draws, so it cannot start from labels that you already have.")
    unknown = NotFound("The graph has no labels with that id. Send them to it first.")

    def missing() -> dict[str, np.ndarray]:
        raise unknown

    if not re.fullmatch("[0-9a-f]{16}", labels_id):
        raise unknown
    triples, correct = graph.derived(f"labels-{labels_id}", missing)["pairs"].T
    if focus := plan.spec.focus:
        chosen = members(graph, focus)
        triples, correct = np.cumsum(chosen)[triples[chosen[triples]]] - 1, correct[chosen[triples]]
    labels = dict(zip(triples.tolist(), correct.tolist(), strict=True))
    return given_labels(focused(graph, focus), labels, labels_id) if labels else None


def given_labels(graph: Graph, labels: dict[int, bool], labels_id: str = "") -> GivenLabels:
    nodes = (TripleNode(triple, graph.subject.item(triple), graph.source.item(triple), 0.5) for triple in labels)
    verdicts = (Verdict.CORRECT if correct else Verdict.INCORRECT for correct in labels.values())
    return GivenLabels(labels_id, tuple(zip(nodes, verdicts, strict=True)))
