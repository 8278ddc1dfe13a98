"""The chance that each triple is correct, learnt from the labels so far. A poor fit costs time and biases nothing.

The log odds are a sum of a few single effects (Wang et al., 2020), each of which is a slope or a step in one feature,
averaged over all the choices by their evidence and over there being no effect at all. So features that do not
predict fade out. To that are added shrunken effects of the predicate, object, source and subject, and
the judge's calibrated verdict if there is one.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....domain.kernels import kernel, tiered_kernel
from .calibration import GRADES, calibrate
from .features import LEVELS

Floats = NDArray[np.float64]

# These are priors and limits on effort. Looser priors learn a real effect from fewer labels, and fit more noise.
EFFECTS = 5
"""The single effects that are summed. A few hundred labels can seldom show more."""
ROUNDS = 3
"""Of reweighted least squares. Each costs the same, and later ones move the fit little."""
NO_EFFECT = 0.7
"""Prior odds that a single effect is nothing, against all its choices together."""
SCORE_FAVOUR = 6.0
"""A score's prior weight, against 1 for any other feature."""
SLOPE_SHARE = 0.6
"""Of a feature's prior weight. Its steps share the rest."""
SLOPE_VARIANCE = 0.02
SCORE_SLOPE_VARIANCE = 0.08
"""Of the log odds gained for each level: a standard deviation of about 2 from end to end, and of 4 for a score."""
STEP_VARIANCE = 3.0
"""Of the jump in log odds at a step: about that of a slope from end to end."""
GROUP_VARIANCE = 0.2
GROUP_STRENGTH = 5.0
"""The prior guess at the variance of a family's effects, and the evidence that it counts for."""
MOST_GROUP_VARIANCE = 8.0
"""The variance at which one label all but decides its group. The guess for subjects nears it as errors cluster."""
ANCHOR = 50.0
"""With a judge, its calibration sets the overall level. This precision keeps the features from setting it again."""


class Predictor(NamedTuple):
    intercept: float
    curves: NDArray[np.float32]
    """Shape (features, LEVELS)."""
    effects: NDArray[np.float32]
    """Shape (families, slots). A group's slot is its row number modulo the slots, which are a power of two."""
    offsets: Floats
    """For each of the judge's grades."""


class Examples(NamedTuple):
    """One row for each label, with the rows of one draw together."""

    correct: Floats
    levels: NDArray[np.uint8]
    groups: NDArray[np.int32]
    """Shape (families, rows). The last family is the subject."""
    starts: NDArray[np.int64]
    """Draw `d` has the rows `starts[d]:starts[d + 1]`."""
    random: NDArray[np.bool_]
    """For each draw. A probe is not random, so it teaches only about its own groups."""
    grades: NDArray[np.uint8] | None = None
    accepted: float = 0.5
    """The judge's verdict on each row, and the share of all its verdicts that accept."""


def fit(examples: Examples, is_score: NDArray[np.bool_], slots: int, correlation: float) -> Predictor:
    """`correlation` is that of errors within a draw. The higher it is, the less a draw's total counts for."""
    correct, levels, groups, starts, random, grades, accepted = examples
    emphasis = random / np.maximum(0.25, 1 + (np.diff(starts) - 1) * correlation) - 1
    if grades is None:
        offsets, right = np.zeros(GRADES), correct.sum() + 0.5
        intercept = math.log(right / (len(correct) + 1 - right))
        odds = np.full(len(correct), intercept)
    else:
        offsets, intercept = calibrate(grades, correct, np.repeat(emphasis + 1, np.diff(starts)), accepted), 0.0
        odds = offsets[grades]
    drift, curves = _fit_curves(correct, levels, starts, emphasis, is_score, odds, 0.0 if grades is None else ANCHOR)
    guesses = np.full(len(groups), GROUP_VARIANCE)
    guesses[-1] = max(GROUP_VARIANCE, MOST_GROUP_VARIANCE * correlation**3)
    return Predictor(intercept + drift, curves, _fit_groups(correct, groups, odds, guesses, slots), offsets)


@tiered_kernel()
def _fit_curves(
    correct: Floats,
    levels: NDArray[np.uint8],
    starts: NDArray[np.int64],
    emphasis: Floats,
    is_score: NDArray[np.bool_],
    odds: Floats,
    anchor: float,
) -> tuple[float, NDArray[np.float32]]:
    """Reweighted least squares. Updates each row's log odds, and returns the intercept's change and the curves."""
    rows, width = levels.shape
    right = 0.5
    for row in range(rows):
        right += correct[row]
    intercept, curves = 0.0, np.zeros((EFFECTS, width, LEVELS))
    parts = np.zeros((EFFECTS, rows))
    residual, weight, pull = np.empty(rows), np.empty(rows), np.empty(rows)
    for _ in range(ROUNDS if 1 < right < rows else 0):
        for row in range(rows):
            chance = 1 / (1 + math.exp(-odds[row]))
            residual[row], weight[row] = correct[row] - chance, max(0.01, chance * (1 - chance))
        total = _weigh(weight, weight, starts, emphasis, pull)
        means = _project(levels, pull)
        information = _information(levels, weight, starts, emphasis, means, total)
        for effect in range(EFFECTS):
            for row in range(rows):
                residual[row] += weight[row] * parts[effect, row]
                odds[row] -= parts[effect, row]
            drift = _weigh(residual, weight, starts, emphasis, pull) / total
            _single_effect(_project(levels, pull), drift, means, information, is_score, curves[effect])
            _evaluate(curves[effect], levels, parts[effect])
            for row in range(rows):
                residual[row] -= weight[row] * parts[effect, row]
            pulled = _weigh(residual, weight, starts, emphasis, pull)
            drift = (pulled - anchor * (intercept + _mean_effect(parts))) / (total + anchor)
            intercept += drift
            for row in range(rows):
                residual[row] -= weight[row] * drift
                odds[row] += parts[effect, row] + drift
    summed = np.zeros((width, LEVELS), np.float32)
    for effect in range(EFFECTS):
        for feature in range(width):
            for level in range(LEVELS):
                summed[feature, level] += curves[effect, feature, level]
    return intercept, summed


@kernel
def _mean_effect(parts: Floats) -> float:
    return float(parts.sum() / parts.shape[1])


@kernel
def _weigh(values: Floats, weight: Floats, starts: NDArray[np.int64], emphasis: Floats, out: Floats) -> float:
    """Generalised least squares: each row's value, plus its part of its draw's total. Returns the sum."""
    total = 0.0
    for draw in range(len(emphasis)):
        value = mass = 0.0
        for row in range(starts[draw], starts[draw + 1]):
            value, mass = value + values[row], mass + weight[row]
        for row in range(starts[draw], starts[draw + 1]):
            out[row] = values[row] + emphasis[draw] * weight[row] * value / mass
            total += out[row]
    return total


@kernel
def _project(levels: NDArray[np.uint8], values: Floats) -> Floats:
    """The sum of value times choice. Choice 0 is the level itself; choice k is 1 from level k upwards."""
    sums = np.zeros((levels.shape[1], LEVELS))
    for row in range(len(levels)):
        for feature in range(levels.shape[1]):
            sums[feature, levels[row, feature]] += values[row]
    for feature in range(levels.shape[1]):
        above = slope = 0.0
        for level in range(LEVELS - 1, 0, -1):
            above += sums[feature, level]
            sums[feature, level] = above
            slope += above
        sums[feature, 0] = slope
    return sums


@kernel
def _information(
    levels: NDArray[np.uint8], weight: Floats, starts: NDArray[np.int64], emphasis: Floats, means: Floats, total: float
) -> Floats:
    """The weighted sum of squares of each choice about its mean."""
    squares = _project(levels, weight)
    for feature in range(len(squares)):
        squares[feature, 0] = 0.0
        for level in range(1, LEVELS):
            squares[feature, 0] += (2 * level - 1) * squares[feature, level]
    for draw in range(len(emphasis)):
        if emphasis[draw] != 0:
            first, end = starts[draw], starts[draw + 1]
            sums, mass = _project(levels[first:end], weight[first:end]), 0.0
            for row in range(first, end):
                mass += weight[row]
            for feature in range(len(squares)):
                for choice in range(LEVELS):
                    squares[feature, choice] += emphasis[draw] / mass * sums[feature, choice] ** 2
    for feature in range(len(squares)):
        for choice in range(LEVELS):
            squares[feature, choice] -= means[feature, choice] ** 2 / total
    return squares


@kernel
def _single_effect(
    sums: Floats, drift: float, means: Floats, information: Floats, is_score: NDArray[np.bool_], curves: Floats
) -> None:
    """Write the posterior mean of one effect into `curves`."""
    favour = 0.0
    for feature in range(len(curves)):
        favour += SCORE_FAVOUR if is_score[feature] else 1.0
    evidence = NO_EFFECT * favour
    for feature in range(len(curves)):
        for choice in range(LEVELS):
            prior, variance = (1 - SLOPE_SHARE) / (LEVELS - 1), STEP_VARIANCE
            if choice == 0:
                prior, variance = SLOPE_SHARE, SCORE_SLOPE_VARIANCE if is_score[feature] else SLOPE_VARIANCE
            signal = sums[feature, choice] - drift * means[feature, choice]
            precision = information[feature, choice] + 1 / variance
            strength = signal * signal / (2 * precision)
            if strength > 200:  # beyond doubt; this keeps the order and avoids overflow
                strength = 200 + 20 * math.log(strength / 200)
            belief = prior * math.exp(strength) / math.sqrt(variance * precision)
            belief *= SCORE_FAVOUR if is_score[feature] else 1.0
            curves[feature, choice] = belief * signal / precision
            evidence += belief
    for feature in range(len(curves)):
        slope, curves[feature, 0] = curves[feature, 0], 0.0
        for level in range(1, LEVELS):
            curves[feature, level] = curves[feature, level - 1] + (slope + curves[feature, level]) / evidence


@kernel
def _evaluate(curves: Floats, levels: NDArray[np.uint8], out: Floats) -> None:
    for row in range(len(levels)):
        total = 0.0
        for feature in range(len(curves)):
            total += curves[feature, levels[row, feature]]
        out[row] = total


@tiered_kernel()
def _fit_groups(
    correct: Floats, groups: NDArray[np.int32], odds: Floats, guesses: Floats, slots: int
) -> NDArray[np.float32]:
    """One Newton step for each family in turn. Its variance comes from how the residuals of one group agree."""
    effects = np.zeros((len(groups), slots), np.float32)
    sums = np.empty((slots, 2))
    residual, weight = np.empty(len(correct)), np.empty(len(correct))
    for family in range(len(groups)):
        for group in groups[family]:
            sums[group & (slots - 1), 0] = sums[group & (slots - 1), 1] = 0.0
        for row, group in enumerate(groups[family]):
            chance = 1 / (1 + math.exp(-odds[row]))
            residual[row], weight[row] = correct[row] - chance, chance * (1 - chance)
            sums[group & (slots - 1), 0] += residual[row]
            sums[group & (slots - 1), 1] += weight[row]
        agreement, evidence = guesses[family] * GROUP_STRENGTH, GROUP_STRENGTH
        for row, group in enumerate(groups[family]):
            total, mass = sums[group & (slots - 1), 0], sums[group & (slots - 1), 1]
            agreement += residual[row] * (total - residual[row]) / (1 + mass / 2) ** 2
            evidence += weight[row] * (mass - weight[row]) / (1 + mass / 2) ** 2
        variance = min(MOST_GROUP_VARIANCE, max(0.0, agreement / evidence))
        for row, group in enumerate(groups[family]):
            total, mass = sums[group & (slots - 1), 0], sums[group & (slots - 1), 1]
            effect = min(4.0, max(-4.0, variance * total / (1 + variance * mass)))
            effects[family, group & (slots - 1)] = effect
            odds[row] += effect
    return effects
