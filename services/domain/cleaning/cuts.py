"""The cuts of a ranked graph, and the test that shows one of them to be accurate enough.

A cut holds the best-ranked triples, and a band is what one cut adds to the cut before it. Cuts are tested from strict
to loose by Wiens's fallback procedure (2003), each by betting on draws without replacement (Waudby-Smith and Ramdas,
2020), so that one may look and stop at any time.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Counts = NDArray[np.int64]

SHARES = (0.002, 0.005, 0.01, 0.02, 0.03, 0.045, *(step / 50 for step in range(3, 51)))
"""Of the graph, at which it may be cut."""
USUAL_DRAWS = 300
"""About an hour's work. Without a budget, draws and bets are planned for this many more labels."""
BOLDNESS, PURSES = (0.5, 1.0, 2.0, 5.0), (0.1, 0.65, 0.17, 0.08)
"""Multiples of that best bet, and the money that each starts with: longer and shorter tests then work too."""
BOLDEST = 4.0
"""No bet stakes more than all but e⁻⁴ of the money on one label."""


class Seen(NamedTuple):
    """One label."""

    band: int
    wrong: bool
    """Also if people were unsure, since that does not show a triple to be right."""
    widest: int
    """It is a random draw from each cut from its own band up to this one. -1 if it helped to choose the ranking."""


def cut_sizes(triples: int) -> tuple[int, ...]:
    return tuple(sorted({max(1, round(share * triples)) for share in SHARES}))


class Sample:
    """The labels in the order drawn. Each array has an entry for each cut."""

    def __init__(self, sizes: Sequence[int], seen: Sequence[Seen]) -> None:
        self.sizes: Counts = np.array(sizes)
        band, wrong, widest = np.array(seen, np.int64).reshape(-1, 3).T
        cuts = np.arange(len(sizes))[:, None]
        self.band, self.is_wrong = band, wrong.astype(bool)
        self._inside = band <= cuts
        self._fair = self._inside & (cuts <= widest)
        self._in_pilot = widest < 0
        self._fair[-1] |= self._in_pilot  # the whole graph is the same under any ranking
        self.unlabelled: Counts = self.sizes - self._inside.sum(axis=1)
        self.draws: Counts = self._fair.sum(axis=1)
        self.right = int((~self.is_wrong).sum())
        self.kept: Counts = self.unlabelled + self.right
        """Triples that were labelled right are kept wherever they rank, and no other labelled ones."""

    def evidence(self, accuracy: float, planned: int = USUAL_DRAWS) -> Floats:
        """The log of the money won by betting against the kept part's having just one error too many.

        After the pilot, the bets are those that do best over the `planned` number of labels.
        """
        too_many = np.floor((1 - accuracy) * self.kept + 1e-9) + 1
        errors = self._inside & self.is_wrong
        errors_left = too_many[:, None] + errors[:, ::-1].cumsum(axis=1)[:, ::-1]
        triples_left = self.sizes[:, None] - self._inside.cumsum(axis=1) + 1
        chance = np.minimum(1.0, errors_left / triples_left) * self._fair
        best = np.sqrt(2 * math.log(20) / (np.where(self._in_pilot, USUAL_DRAWS, planned) * accuracy * (1 - accuracy)))
        money = [
            math.log(purse) - (errors & self._fair) @ tilts - np.log1p(chance * np.expm1(-tilts)).sum(axis=1)
            for tilts, purse in zip(np.minimum(BOLDEST, np.outer(BOLDNESS, best)), PURSES, strict=True)
        ]
        return np.where(too_many > self.unlabelled, np.inf, np.logaddexp.reduce(money))

    def largest_shown(self, accuracy: float, risks: Sequence[float], planned: int = USUAL_DRAWS) -> int:
        """The loosest cut that passes, or -1. A cut that passes hands its part of the risk on to the next."""
        shown, carried = -1, 0.0
        for cut, (evidence, risk) in enumerate(zip(self.evidence(accuracy, planned).tolist(), risks, strict=True)):
            carried += risk
            if evidence == math.inf or (carried and evidence >= -math.log(carried)):
                shown = cut
            else:
                carried = 0.0
        return shown
