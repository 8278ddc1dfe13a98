"""Orders a graph's triples from best to worst, by whichever of its scores the pilot's labels favour."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....domain.cleaning.records import JUDGE, LEARNED
from ...graph import Graph, Rows
from ..auto.features import MOST_SCORES, features
from ..auto.predictor import Examples, Predictor, fit

Scores = NDArray[Any]

FAVOUR = {JUDGE: 0.15, "confidence": 0.1, LEARNED: 0.0}
OTHER_FAVOUR = 0.05
"""Added to the area under each one's ROC curve. The pilot gives that to ±0.07, so luck seldom overrules a score."""
FOLDS = 5
SLOTS = 2**16
DECIMALS = 3
"""Of the learned log odds: machines that round differently must agree on the order."""


class Order(NamedTuple):
    by: str
    triples: Rows
    scores: Scores | None
    """For each row of the graph, NaN where it has none. None for the learned ranking, whose figures mean little."""


def rank(graph: Graph, labels: Mapping[int, bool], verdicts: Scores | None, seed: int) -> Order:
    """Ties are broken by the graph's first score, then by what was learned, and then by lot."""
    rows, right = np.array(list(labels), np.int64), np.array(list(labels.values()), np.bool_)
    given: dict[str, Scores] = {} if verdicts is None else {JUDGE: verdicts}
    given |= dict(zip(graph.score_names[:MOST_SCORES], graph.scores, strict=False))
    keys = {
        name: max(_completions(scores), key=lambda filled: _auc(filled[rows], right))
        for name, scores in given.items()
        if _varies(scores)
    }
    keys[LEARNED] = _learned(graph, rows, right)
    by = max(keys, key=lambda name: _auc(keys[name][rows], right) + FAVOUR.get(name, OTHER_FAVOUR))
    first_score = next(name for name in keys if name != JUDGE)
    ties = [] if by == LEARNED else [LEARNED, first_score]
    lots = np.random.default_rng((seed, 3)).permutation(graph.population.triples)
    order = np.lexsort([lots, *(keys[name] for name in dict.fromkeys(ties) if name != by), keys[by]])[::-1]
    return Order(by, order.astype(np.int32), given.get(by))


def _varies(scores: Scores) -> bool:
    known = scores[~np.isnan(scores)]
    return bool(len(known) and (len(known) < len(scores) or known.min() < known.max()))


def _completions(scores: Scores) -> Iterator[Scores]:
    """Triples without a score go last, unless the labels say that they belong in the middle or first."""
    missing = np.isnan(scores)
    for stand_in in (-np.inf, np.median(scores[~missing]), np.inf) if missing.any() else (0.0,):
        yield np.where(missing, stand_in, scores)


def _auc(scores: Scores, right: NDArray[np.bool_]) -> float:
    good, bad = scores[right, None], scores[~right]
    return float(((good > bad) + (good == bad) / 2).mean()) if good.size and bad.size else 0.5


def _learned(graph: Graph, rows: NDArray[np.int64], right: NDArray[np.bool_]) -> Scores:
    """Log odds from the default design's predictor. Each labelled triple's come from a fit that left it out."""
    levels, is_score = features(graph)
    families = (graph.predicate, graph.object, graph.source, graph.subject)

    def fitted(used: NDArray[np.bool_]) -> Predictor:
        groups, count = np.array([family[rows[used]] for family in families]), int(used.sum())
        examples = Examples(
            right[used].astype(np.float64), levels[rows[used]], groups, np.arange(count + 1), np.ones(count, np.bool_)
        )
        return fit(examples, is_score, SLOTS, 0.0)

    def odds(predictor: Predictor, triples: NDArray[np.int64] | slice) -> Scores:
        total = np.zeros(len(graph.subject[triples]), np.float32)
        for feature, curve in enumerate(predictor.curves):
            total += (curve - curve.mean())[levels[triples, feature]]
        for effects, family in zip(predictor.effects, families, strict=True):
            total += effects[family[triples] % SLOTS]
        return total

    if len(rows) < FOLDS:
        return np.zeros(graph.population.triples)
    learned, folds = odds(fitted(np.ones(len(rows), np.bool_)), slice(None)), np.arange(len(rows)) % FOLDS
    for fold in range(FOLDS):
        learned[rows[folds == fold]] = odds(fitted(folds != fold), rows[folds == fold])
    return learned.round(DECIMALS)
