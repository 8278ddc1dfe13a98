"""Keeps a draw's term within bounds that are known beforehand, as a gate's bets need, while it uses predictions.

With equal chances for all, a term is the labels' mean, plus the baseline, less their predictions' mean. So it leaves
[0, 1] by no more than a prediction differs from the baseline. Any predictions give an unbiased term, so they can be
shrunk towards the baseline until they fit.
"""

from .picking import Picked

USEFUL = 0.1
"""Predictions that explain less than this part of the variance do not pay for the smaller bets of a wider range."""
WIDEST = 3.0
"""In standard deviations of the predictions. A rare one that is further out is shrunk instead."""


def overshoot(typical: Picked, entries: float) -> tuple[float, float]:
    """How far below 0 and above 1 a term with this many nominees may go. It follows from earlier draws alone."""
    if typical.scatter <= USEFUL * typical.baseline * (1 - typical.baseline):
        return 0.0, 0.0
    slack, widest = (typical.scatter / entries) ** 0.5, WIDEST * typical.scatter**0.5
    return min(typical.highest - typical.baseline + slack, widest), min(
        typical.baseline - typical.lowest + slack, widest
    )


def shrinkage(picked: Picked, below: float, above: float) -> float:
    """The factor on the predictions' differences from the baseline that keeps the term within those bounds."""
    tiny = 1e-12
    return min(
        1.0, below / max(tiny, picked.highest - picked.baseline), above / max(tiny, picked.baseline - picked.lowest)
    )
