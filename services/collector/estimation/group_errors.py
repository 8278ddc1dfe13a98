"""The correction for a crowd's wrong labels, in a part of the graph. The crowd is taken to err alike in all parts."""

from typing import NamedTuple

import numpy as np

from ...domain.normal import z_score
from .latent_class import Column
from .subsets import Accuracy

STEPS = 1001
"""The accuracies that are tried, from 0 to 1."""


class GroupCorrection(NamedTuple):
    missed: float
    passed: float
    offset: float
    signal: float
    """The crowd calls `offset + signal · accuracy` right."""
    covariance: Column
    """Of `missed` and `passed`."""
    split_reach: float

    def applied(self, labelled: Accuracy, triples: float, confidence: float) -> Accuracy:
        """From the share of these `triples` that the crowd would call right to the share that is right.

        The interval holds each accuracy that lies within reach of the labels, given how unsure the error rates are at
        that accuracy. So a poor group, whose figure rests on the less well known `passed`, gets a wider one.
        """
        estimate, low, high = ((share - self.offset) / self.signal for share in labelled)
        right, z = np.linspace(0, 1, STEPS), z_score(confidence)
        slopes = np.array([right, right - 1])
        noise = right * self.missed * (1 - self.missed) + (1 - right) * self.passed * (1 - self.passed)
        variance = ((slopes * (self.covariance @ slopes)).sum(axis=0) + noise / triples) / self.signal**2
        sampling = np.where(right < estimate, estimate - low, high - estimate)
        possible = min(1.0, max(0.0, estimate))
        # An estimate beyond 0 or 1 keeps the interval that it would have at that end.
        sampling = np.maximum(sampling, (estimate != possible) * (high - low) / 2)
        held = right[np.abs(right - possible) <= np.sqrt(sampling**2 + z**2 * variance) + self.split_reach]
        return Accuracy(possible, float(held.min(initial=possible)), float(held.max(initial=possible)))
