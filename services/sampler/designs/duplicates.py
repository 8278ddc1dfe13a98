"""Draws entities to check for duplicates, most often those whose answer is hardest to predict.

A draw is a draw of triples with entities for units (domain/draws.py), so it is unbiased whatever the predictions.
"""

import numpy as np
from numpy.typing import NDArray

from ...domain.draws import Draw, DrawKey, Unit
from ...domain.duplicates import DuplicateQuestion
from ...domain.inference_graphs import NONE, InferenceGraph, Outcome
from ...domain.plans import Plan
from ...domain.standalone import Selection
from ..duplicates.chances import PRIOR, Floats, chance, fit
from ..duplicates.index import SMALL, Candidates, EntityIndex
from ..graph import Graph
from .design import DrawRandomness, depletion_weight

NOMINEES = 64
"""In a large graph each draw picks among this many random entities. That adds under 2% to a plain draw's variance."""
FLOOR = 0.3
"""The part of the chance that is spread evenly, so that no entity is rarely drawn. Its size matters little."""
REFIT_GROWTH = 1.15
"""The weights are fitted again when the answers have grown by this factor."""
SURE = 0.02
"""No prediction of the model is nearer than this to 0 or 1."""
LOG_ODDS = 5.3
"""Beyond this, which is 1 in 200, a chance is taken to say no more."""
CALIBRATION_DOUBT = 0.4
"""Small, since the weights have already been fitted to the same answers."""

_AS_PREDICTED = np.array([0.0, 1.0])
"""The intercept and slope of a calibration that changes nothing."""


class DuplicatesDesign:
    """Under the design `srs` it draws evenly and predicts nothing."""

    def __init__(self, graph: Graph, plan: Plan) -> None:
        self._index = EntityIndex(graph)
        self._random = DrawRandomness(plan.seed, "duplicates")
        self._plain = plan.spec.design == "srs"
        self._open = np.ones(self._index.size, bool)
        self._number = 0
        self._replies: dict[int, Selection] = {}
        self._weights: Floats = PRIOR
        self._calibration: Floats = _AS_PREDICTED
        self._fitted = 0
        self._everyone: Floats | None = None
        """In a small graph, every entity's prediction under the present weights."""

    def propose(self) -> Draw | None:
        size, nominees = self._index.size, np.flatnonzero(self._open)
        if not len(nominees):
            return None
        generator, left = self._random.generator(self._number), len(nominees) / size
        if size > SMALL and len(nominees) > NOMINEES:
            nominees = generator.choice(nominees, NOMINEES, replace=False)
        predictions = np.full(len(nominees), 0.5) if self._plain else self._predictions(nominees)
        spread = np.where(predictions == 1, 1e-9, np.sqrt(predictions * (1 - predictions)))
        odds = FLOOR + (1 - FLOOR) * spread / spread.mean()
        picked = generator.choice(len(nominees), p=odds / odds.sum())
        entity, others = int(nominees[picked]), self._index.candidates(nominees[[picked]]).others[0]
        return Draw(
            DrawKey("duplicates", self._number),
            InferenceGraph(questions=(DuplicateQuestion(entity, tuple(others[others != NONE].tolist())),)),
            last=self._number == size - 1,
            units=(Unit(entity, left / float(odds[picked]), float(predictions[picked])),),
            baseline=left * float(predictions.mean()),
            weight=depletion_weight(left, 1 / size),
        )

    def record(self, draw: Draw) -> None:
        self._open[draw.units[0].triple] = False
        self._number += 1

    def learn(self, draw: Draw, outcome: Outcome | None) -> None:
        self._replies.pop(entity := draw.units[0].triple, None)
        if outcome and (reply := outcome.replies[0]):
            self._replies[entity] = reply

    def _predictions(self, entities: NDArray[np.int64]) -> Floats:
        """That the answer will name a duplicate. An entity that was ticked as another's has one."""
        if len(self._replies) > REFIT_GROWTH * self._fitted:
            self._refit()
        if self._index.size > SMALL:
            predictions = self._calibrated(self._index.candidates(entities))
        else:
            if self._everyone is None:
                self._everyone = self._calibrated(self._index.candidates(np.arange(self._index.size)))
            predictions = self._everyone[entities]
        ticked = [other for reply in self._replies.values() for other in reply.ticked]
        return np.where(np.isin(entities, ticked), 1.0, predictions)

    def _refit(self) -> None:
        """First the weights of the signs, on the pairs shown. Then a calibration, which also allows for searches."""
        shown = self._index.candidates(np.array(list(self._replies)))
        replies = list(self._replies.values())
        same = np.array(
            [
                [other in reply.ticked for other in row]
                for row, reply in zip(shown.others.tolist(), replies, strict=True)
            ]
        )
        self._weights = fit(shown.signs[shown.others != NONE], same[shown.others != NONE].astype(float))
        found = np.array([not reply.empty for reply in replies], float)
        self._calibration = fit(self._log_odds(shown), found, _AS_PREDICTED, CALIBRATION_DOUBT)
        self._fitted, self._everyone = len(replies), None

    def _calibrated(self, candidates: Candidates) -> Floats:
        return np.asarray(np.clip(chance(self._log_odds(candidates) @ self._calibration), SURE, 1 - SURE))

    def _log_odds(self, candidates: Candidates) -> Floats:
        """Of the likeliest candidate, beside a column of ones. Many rivals mostly mean a common word."""
        best = np.where(candidates.others == NONE, -np.inf, candidates.signs @ self._weights).max(axis=1)
        return np.column_stack([np.ones(len(best)), np.clip(best, -LOG_ODDS, LOG_ODDS)])
