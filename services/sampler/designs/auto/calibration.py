"""What a judge's verdicts mean: from its probability to the chance that a person calls the triple correct.

The log odds are taken to be a line through the judge's own (Platt, 1999). The line starts near "the judge is right
about itself", and a few dozen labels can flatten or invert it.
"""

import math

import numpy as np
from numpy.typing import NDArray

UNJUDGED = 0
STEP, STEPS = 0.5, 7
"""A verdict is kept as a grade: its log odds to the nearest STEP, at most STEPS steps from even (3% to 97%)."""
GRADES = 2 * STEPS + 2

BELIEFS = ((0.97, 1.15, 0.45), (0.03, 0.0, 0.7))
"""The prior on the slope, as weight, mean and standard deviation: mostly near 1, and now and then useless or worse."""
SHIFT = 0.8
"""The prior standard deviation of the intercept. Judges that are 12 points too generous, as seen, need about 0.8."""
HEDGE = 1.2
"""How far a lopsided judge's rarer verdict is doubted until labels have tested it. Set by simulating bad judges."""

_SLOPES, _SHIFTS = (axis.ravel() for axis in np.meshgrid(np.linspace(-2, 2.5, 31), np.linspace(-4, 4, 33)))
_CHANCES = 1 / (1 + np.exp(-(_SHIFTS[:, None] + np.outer(_SLOPES, STEP * np.arange(-STEPS, STEPS + 1)))))
_LOG_RIGHT, _LOG_WRONG = np.log(_CHANCES), np.log1p(-_CHANCES)
_LOG_PRIOR = np.log(
    sum(
        weight / (spread * shift) * np.exp(-(((_SLOPES - mean) / spread) ** 2 + (_SHIFTS / shift) ** 2) / 2)
        for (weight, mean, spread), shift in zip(BELIEFS, (SHIFT, 2 * SHIFT), strict=True)
    )
)


def grade(probability: float) -> int:
    edge = 1 / (1 + math.exp(STEP * STEPS))
    chance = min(1 - edge, max(edge, probability))
    return 1 + STEPS + round(math.log(chance / (1 - chance)) / STEP)


def accepted_share(grades: NDArray[np.uint8]) -> float:
    judged = np.count_nonzero(grades)
    return np.count_nonzero(grades > STEPS) / judged if judged else 0.5


def calibrate(
    grades: NDArray[np.uint8], correct: NDArray[np.float64], weights: NDArray[np.float64], accepted: float
) -> NDArray[np.float64]:
    """The log odds of being correct for each grade. An unjudged triple gets those of the labels as a whole.

    `accepted` is the share of claims that the judge accepts. If that is most of them, labels that agree say little of
    its rejections, and a few false ones would cost more than the judge saves. So those start near the overall mean.
    """
    right = np.bincount(grades, weights * correct, GRADES)
    wrong = np.bincount(grades, weights * (1 - correct), GRADES)
    logs = _LOG_PRIOR + _LOG_RIGHT @ right[1:] + _LOG_WRONG @ wrong[1:]
    posterior = np.exp(logs - logs.max())
    chances = np.append((right.sum() + 0.5) / (right.sum() + wrong.sum() + 1), posterior @ _CHANCES / posterior.sum())
    rarer = slice(1, STEPS + 1) if accepted > 0.5 else slice(STEPS + 2, GRADES)
    doubt = min(0.8, HEDGE * (2 * accepted - 1) ** 2) / (1 + (right + wrong)[rarer].sum())
    chances[rarer] += doubt * (chances[0] - chances[rarer])
    odds: NDArray[np.float64] = np.log(chances / (1 - chances))
    return odds
