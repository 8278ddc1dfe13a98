"""When to stop, and an interval that holds there. docs/methods/triples.md gives the reasoning and the calibration."""

import math
from statistics import NormalDist

from ....domain.estimates import Change
from ....domain.inference_graphs import Verdict
from ....domain.normal import z_score
from ..estimator import Difference, Reading

# The variance is padded with a number of surprises. In a simple random sample one surprise is one more error.
# FADE, LUCK, LUCKIEST, SHIFT and LEAN were fitted to the exact coverage and bias of simple random labels, which
# `make bench-calibration` recomputes. UNEVEN was set by simulating clustered and weighted draws.
FADE = 20.0
"""Wilson's z²/4 surprises are added while none has been met, and half as many once this many have."""
LUCK = 1.2
LUCKIEST = 4.0
"""A lucky sample is likeliest to stop and miss when it has met LUCKIEST surprises, so LUCK more are added there."""
UNEVEN = 1.5
"""Times the noise in the variance that does not go with noise in the mean. Simple random labels have next to none."""
SHIFT = 0.55
"""Times z², where Wilson has a half: the steps by which the centre moves towards the long tail."""
LEAST_Z = 1.96
"""Lower confidence means smaller samples, in which luck counts for no less."""
LEAN = 0.75
"""The steps by which stopping on a low variance pulls the mean away from the long tail."""
WORST_CASE = 1.2
"""Times the allowed misses, for the one share of hidden errors that is hardest to catch: just over the margin.

Simple random labels dip as far at their own worst accuracy.
"""


class Interval:
    """A score interval in the manner of Wilson's, for observations of any size, calibrated for stopping on it."""

    def __init__(self, margin: float, confidence: float) -> None:
        self.margin = margin
        self.z = z_score(confidence)
        self._one_sided = NormalDist().inv_cdf(confidence)
        self._target = (margin / self.z) ** 2
        self._unseen = -math.log(WORST_CASE * (1 - confidence))
        self._shift = SHIFT * max(self.z, LEAST_Z) ** 2
        self._unmet = max(self.z, LEAST_Z) ** 2 / 4

    def reached(self, reading: Reading, draws: int) -> bool:
        room = self._target - reading.variance
        return (
            reading.mean is not None
            and room >= 0
            and room >= self._padding(reading)
            and self._blind(reading) <= self.margin
        )

    def shortfall(self, reading: Reading) -> float:
        """By what factor the evidence must grow. The variance falls with it, and the padding with its square."""
        variance, padding = reading.variance, self._padding(reading)
        return max(
            1.0,
            self._blind(reading) / self.margin,
            (variance + math.sqrt(variance**2 + 4 * padding * self._target)) / (2 * self._target),
        )

    def fewest_draws(self) -> float:
        """About how many draws it takes if all of them agree."""
        return math.sqrt(self._unmet / self._target)

    def bounds(self, reading: Reading, at_margin: bool) -> tuple[float, float, float]:
        """The estimate and its interval. A stop at the margin uses the whole of it, moved inside what is possible."""
        mean, least, most = possible_mean(reading), reading.least, reading.most
        half = (
            self.margin
            if at_margin
            else max(self.z * math.sqrt(reading.variance + self._padding(reading)), self._blind(reading))
        )
        room = min(half, max(0.0, half - self._short_side(reading)))
        shift = min(room, max(-room, self._shift * reading.skew))
        centre = min(most - half, max(least + half, mean + shift))
        low, high = max(least, centre - half), min(most, centre + half)
        if centre == most - half:  # exactly, whatever the rounding
            high = most
        if centre == least + half:
            low = least
        if at_margin:
            met = _surprises_met(reading)
            mean += LEAN * reading.skew * met / (met + LUCKIEST / 2)
        return min(high, max(low, mean)), low, high

    def change(self, difference: Difference) -> Change:
        """A change rests on few labels, and one not yet seen could move it either way, so it is padded for both."""
        mean, variance, surprise, limit = difference
        mean, half = min(limit, max(-limit, mean)), self.z * math.sqrt(variance + self.z**2 / 4 * surprise)
        return Change(mean, max(-limit, mean - half), min(limit, mean + half))

    def _short_side(self, reading: Reading) -> float:
        """How far the interval must still reach away from the long tail: a one-sided bound, corrected for skew."""
        z = self._one_sided
        return z * math.sqrt(reading.variance) - (z * z - 1) / 3 * abs(reading.skew)

    def _blind(self, reading: Reading) -> float:
        """The half-width that holds a share of the graph on which the judge is sure and wrong, and that no draw met.

        That share is about 3/n after n draws (Hanley and Lippman-Hand, 1983), on either side where there is room.
        """
        if reading.exposure == math.inf:
            return 0.0
        mean, share = possible_mean(reading), -math.expm1(-self._unseen / reading.exposure)
        return (min(share, mean - reading.least) + min(share, reading.most - mean)) / 2

    def _padding(self, reading: Reading) -> float:
        met = _surprises_met(reading)
        surprises = self._unmet / (1 + met / FADE) + LUCK * met / LUCKIEST * math.exp(1 - met / LUCKIEST)
        uneven = UNEVEN * (1 - reading.depth) * max(0.0, reading.surprise - reading.skew**2)
        padding = surprises * reading.surprise + uneven
        return padding * (1 - reading.steadiness) ** 2


class WaldInterval(Interval):
    """The papers' interval, for comparison. A lucky start stops it early, so it does not keep its promise."""

    FEWEST_DRAWS = 30

    def reached(self, reading: Reading, draws: int) -> bool:
        return draws >= self.FEWEST_DRAWS and super().reached(reading, draws)

    def fewest_draws(self) -> float:
        return self.FEWEST_DRAWS

    def bounds(self, reading: Reading, at_margin: bool) -> tuple[float, float, float]:
        mean, half = possible_mean(reading), self.z * math.sqrt(reading.variance)
        return mean, max(0.0, mean - half), min(1.0, mean + half)

    def _padding(self, reading: Reading) -> float:
        return 0.0


def possible_mean(reading: Reading) -> float:
    assert reading.mean is not None
    return min(reading.most, max(reading.least, reading.mean))


def at_edge(reading: Reading) -> Reading:
    """If every judged label agrees, the estimate is that end of the scale, and so the interval reaches it.

    Predictions move a mean off the end, though nothing that people said does.
    """
    if reading.unanimous is None:
        return reading
    return reading._replace(mean=reading.most if reading.unanimous == Verdict.CORRECT else reading.least, skew=0.0)


def _surprises_met(reading: Reading) -> float:
    return reading.variance / reading.surprise if reading.surprise else 0.0
