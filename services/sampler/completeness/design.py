"""Draws stretches without replacement: a source by its size, then one of its stretches."""

import numpy as np
from numpy.typing import NDArray

from ...domain.draws import Draw, DrawKey, Unit
from ...domain.facts import FactsQuestion
from ...domain.inference_graphs import InferenceGraph, Outcome
from ...domain.plans import Plan
from ..designs.design import DrawRandomness, depletion_weight
from ..graph import Graph

THIN = 0.5
"""A source with less than this part of the claims usual for its size may have been missed.

It is drawn more often, up to twice as often if it gave no claim at all.
"""
TYPICAL_BYTES = 150
"""Of a stretch. It only shapes the averaging weights near a census."""


class StretchDesign:
    """A draw's one unit has the weight 1/p, and as its prediction the claims that the stretch is expected to state.

    Its baseline is the sum of those predictions over all that could have been drawn.
    """

    def __init__(self, graph: Graph, plan: Plan) -> None:
        self._corpus = corpus = graph.corpus
        self._random = DrawRandomness(plan.seed, "completeness")
        claims = corpus.finder.counts()
        usual = corpus.sizes * (claims.sum() / max(1, corpus.sizes.sum()))
        self._weights = corpus.sizes * np.maximum(1.0, 2 - claims / np.maximum(THIN * usual, 1e-9))
        self._left = self._weights.copy()
        self._claims_left = float(claims[corpus.sizes > 0].sum())
        self._chances: dict[int, NDArray[np.float64]] = {}
        """For the sources drawn from so far, with zero for the stretches that were taken."""
        self._drawn = 0

    def propose(self) -> Draw | None:
        key, total = DrawKey("completeness", self._drawn), float(self._left.sum())
        if not total:
            return None if self._drawn else Draw(key, InferenceGraph(), last=True)
        first, second, *_ = self._random.uniforms(self._drawn)
        source = _pick(self._left, first)
        layout = self._corpus.layout(source)
        chances = self._chances.get(source, layout.chances)
        number = _pick(chances, second)
        question, whole = self._corpus.question(source, number), float(self._weights.sum())
        return Draw(
            key,
            InferenceGraph(questions=(question,)),
            last=bool(np.count_nonzero(self._left) == np.count_nonzero(chances) == 1),
            units=(
                Unit(
                    question.place, total / float(self._weights[source] * chances[number]), layout.claims.item(number)
                ),
            ),
            baseline=self._claims_left,
            weight=depletion_weight(total / whole, TYPICAL_BYTES / whole),
        )

    def record(self, draw: Draw) -> None:
        self._drawn += 1
        for question, unit in zip(draw.ig.questions, draw.units, strict=True):
            assert isinstance(question, FactsQuestion)
            source, layout = question.source, self._corpus.layout(question.source)
            chances = self._chances.setdefault(source, layout.chances.copy())
            chances[[stretch.start == question.start for stretch in layout.stretches]] = 0.0
            self._left[source] = self._weights[source] * chances.sum()
            self._claims_left -= unit.prediction

    def learn(self, draw: Draw, outcome: Outcome | None) -> None:
        """The estimator does the learning, so the draws never wait for answers."""


def _pick(weights: NDArray[np.float64], uniform: float) -> int:
    ends = weights.cumsum()
    return int(ends.searchsorted(uniform * ends[-1], "right"))
