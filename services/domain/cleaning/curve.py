"""A smooth estimate of accuracy against rank. It steers the draws and is plotted; no guarantee rests on it."""

import math

import numpy as np

from .cuts import Floats, Sample

BUMPS, BUMP_WIDTH = 8, 0.12
"""The log odds of an error are a level, two trends, and this many bell curves of this width, in shares of the graph."""
SPREADS = (2.5, 1.5, 0.4, *[0.45] * BUMPS)
"""Their prior standard deviations: a score usually spans a few units of log odds, and seldom turns back."""
NEWTON_STEPS = 7
HANDICAP = 1.0
"""The log of the money that a cut usually lacks, because the risk and the bets are each split several ways."""


class Curve:
    """Bayesian logistic regression, with Laplace's approximation. Each array has an entry for each cut."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        sizes = sample.sizes
        widths = np.diff(sizes, prepend=0)
        place = (sizes - widths / 2) / sizes[-1]
        bumps = np.exp(-(((place[:, None] - np.linspace(0, 1, BUMPS)) / BUMP_WIDTH) ** 2) / 2)
        basis = np.column_stack([np.ones_like(place), 2 * place - 1, np.log(place / (1 - place)), bumps]) * SPREADS
        labels = np.bincount(sample.band, minlength=len(sizes))
        errors = np.bincount(sample.band[sample.is_wrong], minlength=len(sizes))
        effects = np.zeros(len(SPREADS))
        for _ in range(NEWTON_STEPS):
            chance = 1 / (1 + np.exp(-basis @ effects))
            precision = np.eye(len(effects)) + basis.T * (labels * chance * (1 - chance)) @ basis
            effects += np.linalg.solve(precision, basis.T @ (errors - labels * chance) - effects)
        expected = (widths - labels) * chance
        slopes = np.cumsum(basis * (expected * (1 - chance))[:, None], axis=0)
        unlabelled = np.maximum(1, sample.unlabelled)
        self.error_rate: Floats = np.cumsum(expected) / unlabelled
        """Among the cut's unlabelled triples."""
        self.doubt: Floats = np.sqrt((slopes * np.linalg.solve(precision, slopes.T).T).sum(axis=1)) / unlabelled
        """Its standard error."""

    def accuracy(self, errors_off: float = 0.0) -> Floats:
        """Of the part that each cut would keep, if the error rate is this many standard errors higher."""
        rate = np.clip(self.error_rate + errors_off * self.doubt, 0, 1)
        return np.asarray(1 - rate * self._sample.unlabelled / np.maximum(1, self._sample.kept))

    def within_reach(self, accuracy: float, confidence: float, draws: int, hope: float) -> int:
        """The loosest cut that so many more draws from it would show, with `hope` standard errors of luck; or -1."""
        sample = self._sample
        rate = np.clip(self.error_rate - hope * self.doubt, 0, 1)
        more = np.minimum(draws, sample.unlabelled)
        left, tested = sample.unlabelled - more, np.maximum(1, sample.draws + more)
        allowed = (1 - accuracy) * (sample.kept - more * rate)
        middle = np.clip((rate + 2 * allowed / np.maximum(1, left)) / 3, 0, 0.5)
        goal = 2 * (HANDICAP - math.log(1 - confidence))
        reached = np.flatnonzero(
            rate * left + np.sqrt(goal * middle * (1 - middle) * left * (left + tested) / tested) <= allowed
        )
        return int(reached[-1]) if len(reached) else -1
