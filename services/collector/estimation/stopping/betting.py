"""A confidence sequence by betting (Waudby-Smith and Ramdas, 2024). docs/methods/decisions.md derives it.

For each accuracy that might be the true one, a gambler bets draw after draw that the truth is higher, and another that
it is lower. If it is the truth their games are fair, and by Ville's inequality each of them ever multiplies their money
by 2/α with a chance of at most α/2. An accuracy against which either has done so is ruled out.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..estimator import Reading, Stake

Column = NDArray[np.float64]

BOLDEST = 0.95
"""The greatest part of their money that anyone risks on one draw. Any value under 1 keeps the test valid."""
WIDEST_GAP = 0.4
"""No player expects the truth to be further away than this: such a gap is shown within ten labels anyway."""
IMAGINED = 4.0
"""Plain observations mixed in when working out how many a reading is worth, as in Agresti and Coull's interval."""
PRECISION = 1e-4
"""Of an interval's ends: a tenth of the last digit that is shown."""


class Bets:
    """The bets placed so far. Their order does not matter, so nothing is kept between looks."""

    def __init__(self, stakes: Sequence[Stake], counts: Sequence[float], gap: float, confidence: float) -> None:
        """The money is split among players who expect the truth to be `gap` away, or twice that, or half, and so on."""
        self._correct, self._judged, self._least, self._most, self._open, worth = np.array(stakes).T
        self._counts = np.array(counts)
        doublings = np.arange(-2, max(0, math.floor(math.log2(WIDEST_GAP / gap))) + 1)
        purses = 1 / (1 + 3 * doublings**2)
        self._purses = np.log(purses / purses.sum())
        self._edges = np.outer(gap * 2.0**doublings, worth * (self._most - self._least))
        self._goal = math.log(2 / (1 - confidence))

    def above(self, accuracy: float) -> bool:
        """Has the truth been shown to be higher than this?"""
        expected = accuracy * self._open
        return self._won(self._correct - accuracy * self._judged, expected - self._least, self._most - expected)

    def below(self, accuracy: float) -> bool:
        expected = accuracy * self._open
        return self._won(accuracy * self._judged - self._correct, self._most - expected, expected - self._least)

    def low(self, reading: Reading) -> float:
        return _edge(self.above, reading.least, reading.most)

    def high(self, reading: Reading) -> float:
        return _edge(self.below, reading.most, reading.least)

    def _won(self, gains: Column, worst_loss: Column, best_gain: Column) -> bool:
        """Each player risks the part that Kelly's rule gives for their gap."""
        risks = np.minimum(BOLDEST, self._edges / np.maximum(best_gain, 1e-12))
        returns = np.maximum(gains / np.maximum(worst_loss, 1e-12), -1.0)
        wealth = np.log1p(risks * returns) @ self._counts + self._purses
        return bool(np.logaddexp.reduce(wealth) >= self._goal)


def as_plain_sample(reading: Reading) -> tuple[list[Stake], list[float]]:
    """The right and wrong labels of a simple random sample that is as precise (Korn and Graubard, 1998).

    This serves the estimators whose draws are not each a fair game.
    """
    assert reading.mean is not None
    mean = min(1.0, max(0.0, reading.mean))
    spread = mean * (1 - mean)
    step = math.sqrt(reading.surprise / (1 - 3 * spread))
    size = (spread + IMAGINED * step) / (reading.variance + IMAGINED * step**2) if step else 0.0
    return [Stake(1.0, 1.0), Stake(0.0, 1.0)], [size * mean, size * (1 - mean)]


def _edge(ruled_out: Callable[[float], bool], outer: float, inner: float) -> float:
    """Bisect for the last value that is ruled out, going from `outer` to `inner`. It errs on the wide side."""
    while abs(inner - outer) > PRECISION:
        middle = (outer + inner) / 2
        outer, inner = (middle, inner) if ruled_out(middle) else (outer, middle)
    return outer
