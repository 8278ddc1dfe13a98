"""A prediction from the scores, simple enough that its mean over the open claims is known exactly."""

import numpy as np
from numpy.typing import NDArray

PRIOR_LABELS = 15
"""The slope is shrunk as if this many labels had shown none, so that a useless score costs about 1%."""
RANK_VARIANCE = 1 / 12


class ScoreTrend:
    """The chance of being correct, less the average, as a line through a claim's mean rank among its graph's scores."""

    def __init__(self, scores: NDArray[np.float32], rows: NDArray[np.integer]) -> None:
        self._ranks = np.zeros(scores.shape[1], np.float32)
        given = [score for score in scores[:, rows] if np.isfinite(score).any()]
        for score in given:
            ordered = np.sort(score[np.isfinite(score)])
            middle = (ordered.searchsorted(score, "left") + ordered.searchsorted(score, "right")) / (2 * len(ordered))
            self._ranks[rows] += np.where(np.isfinite(score), middle - 0.5, 0) / len(given)
        self._open_ranks = float(self._ranks.sum(dtype=np.float64))
        self._labels: dict[int, bool] = {}
        self._slope: float | None = 0.0

    def predictions(self, triples: list[int], open_claims: int) -> list[float]:
        """Their mean over the open claims is zero, so a draw needs no baseline."""
        if self._slope is None:
            ranks, labels = self._ranks[list(self._labels)].astype(float), np.array(list(self._labels.values()), float)
            ranks -= ranks.sum() / max(1, len(ranks))
            self._slope = float(ranks @ labels / (ranks @ ranks + PRIOR_LABELS * RANK_VARIANCE))
        return [self._slope * (self._ranks.item(triple) - self._open_ranks / open_claims) for triple in triples]

    def remove(self, triple: int) -> None:
        self._open_ranks -= self._ranks.item(triple)

    def learn(self, triple: int, correct: bool | None) -> None:
        """None if it is unsure, or no longer labelled."""
        self._labels.pop(triple, None)
        self._slope = None
        if correct is not None:
            self._labels[triple] = correct
