"""The features of one audit's predictions: the graph's own, its faults, and what given labels suggest.

Given labels may have been picked in any way, such as for being wrong, so the predictions are never fitted to them. They
train a model of their own, whose output is one more score. Random labels set its weight, and the overall level.
"""

import numpy as np
from numpy.typing import NDArray

from ....domain.inference_graphs import Outcome, Verdict
from ...checks.registry import at_hand, doubts, stored_name
from ...graph import Graph
from .features import STORED_AS, Features, features, with_scores
from .predictor import Examples, fit

RAREST_FAULT = 0.01
"""A fault of fewer triples than this share would be met too seldom in an audit to learn anything about it."""
FEWEST_LABELS = 10
"""Of a verdict. If only one has as many, its labels are set against random triples, which stand in for the other."""
MOST_EXAMPLES = 5_000
SLOTS = 2**16


class Inputs:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._given: dict[int, bool] = {}
        self._features: Features | None = None
        self._checked = False

    def give(self, outcome: Outcome | None) -> None:
        verdicts = {triple: label.verdict for triple, label in outcome.triples.items()} if outcome else {}
        self._given = {triple: each == Verdict.CORRECT for triple, each in verdicts.items() if each != Verdict.UNSURE}
        self._features = None

    def features(self) -> Features:
        """A large graph's faults join them once it has been checked."""
        if not self._checked and at_hand(self._graph):
            self._checked, self._features = True, None
        if self._features is None:
            found = graph_features(self._graph) if self._checked else features(self._graph)
            self._features = with_scores(found, _resemblance(self._graph, found, self._given))
        return self._features


def graph_features(graph: Graph) -> Features:
    """With one more for each common fault. This checks the graph if that has not been done."""
    size = graph.population.triples
    common = [each.triples for each in doubts(graph) if RAREST_FAULT <= len(each.triples) / size <= 1 - RAREST_FAULT]
    if not common:
        return features(graph)

    def compute() -> dict[str, NDArray[np.generic]]:
        return with_scores(features(graph), [-np.bincount(triples, minlength=size) for triples in common])._asdict()

    return Features(**graph.derived(f"{STORED_AS}-{stored_name()}", compute))


def _resemblance(graph: Graph, found: Features, given: dict[int, bool]) -> list[NDArray[np.float32]]:
    """The log odds of each triple by a model of the given labels; nothing if they are too few."""
    right, random = sum(given.values()), np.random.default_rng(0)
    if max(right, len(given) - right) < FEWEST_LABELS:
        return []
    pairs = random.permutation(np.array(list(given.items()), np.int64))[:MOST_EXAMPLES]
    if min(right, len(given) - right) < FEWEST_LABELS:
        others = random.choice(len(found.levels), min(len(found.levels), MOST_EXAMPLES), replace=False)
        others = others[~np.isin(others, list(given))]
        pairs = np.vstack((pairs, np.column_stack((others, np.full(len(others), 2 * right < len(given))))))
    triples, correct = pairs.T
    families = (graph.predicate, graph.object, graph.source, graph.subject)
    examples = Examples(
        correct.astype(np.float64),
        found.levels[triples],
        np.array([family[triples] for family in families]),
        np.arange(len(triples) + 1),
        np.ones(len(triples), np.bool_),
    )
    predictor = fit(examples, found.is_score, SLOTS, 0.0)
    odds = np.zeros(len(found.levels), np.float32)
    for curve, levels in zip(predictor.curves, found.levels.T, strict=True):
        odds += curve[levels]
    for effects, family in zip(predictor.effects, families, strict=True):
        odds += effects[family & (SLOTS - 1)]
    return [odds]
