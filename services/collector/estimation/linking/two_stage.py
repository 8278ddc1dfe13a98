"""The estimator for entities sampled without replacement, and mentions within them.

docs/methods/measures.md derives it.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....domain.visits import Visit
from ..estimator import Reading
from .purity import Purity

Column = NDArray[np.float64]

PRIOR_ENTITIES = 2.0
"""The mean of the entities that are sampled by chance is pulled towards that of all visits, as if by this many more.

Two keeps it defined while none has been sampled, and weighs under 2% after a hundred.
"""
RIDGE = 1.0
"""The penalty on a predictor's slope: a unit of it is expected to matter about as much as one visit's noise."""
SPLITS = 0.5
"""The largest upward skew, in steps, from a split entity being purer than it looks.

Half of what a wrong link counts for: a sample that overstates a split has a larger variance, and stops later.
"""
OPPOSED = 0.5
"""Where unmet events could move the mean either way, up to this part of the lesser fear is dropped.

Set by simulation: at 1, graphs with a few impure hubs keep no coverage to spare.
"""
FEW_EVENTS = 8.0
"""The allowance is lowered only while the variance is under this many squared steps, where it is most of the cost.

Set by simulation: beyond, lowering it saves 3% of the time and loses coverage.
"""


class Sample(NamedTuple):
    """One value for each visited entity."""

    share: Column
    right: Column
    judged: Column
    """Both as shares of the pairs among its placed mentions."""
    depth: Column
    """How many mentions people were sure of; infinite once none is left."""
    spread: Column
    overlap: Column
    spread_factor: Column
    overlap_factor: Column
    doubt: Column
    """The variance of `judged`."""


class Fit(NamedTuple):
    reading: Reading
    between: Column
    """Each entity's part in the error that comes from which entities were visited."""
    within: Column
    """Its part in the variance that comes from which of its mentions were read."""


def two_stage(sample: Sample, predictors: Column, level: float, unread: float, wide: bool) -> Fit:
    """Entities that were sure to be visited count for themselves; a regression estimator speaks for all the others.

    `wide` gives the larger allowance for events not met that release 0.1.0 made.
    """
    share = sample.share
    chance = np.minimum(1.0, level * share)
    certain = chance == 1
    sampled = ~certain
    count, rest = np.count_nonzero(sampled), max(0.0, 1 - share @ certain)
    each = (rest + PRIOR_ENTITIES / max(level, 1.0)) / (count + PRIOR_ENTITIES)
    weight = np.where(certain, share, each)
    judged = float(weight @ sample.judged / weight.sum())
    ratio = float(weight @ sample.right / (weight @ sample.judged))
    value = sample.right - ratio * sample.judged

    centre = (share * sampled - share) @ predictors / rest if rest > 1e-9 else 0.0
    mean_of_rest, fitted, left_out = _regress(predictors[sampled] - centre, value[sampled])
    total = (share * certain) @ value + rest * mean_of_rest + each * fitted.sum()
    residual = value.copy()
    residual[sampled] = left_out
    within = np.where(sample.depth < 3, residual**2, _variance_within(sample, value))
    between, within = weight / judged * np.sqrt(1 - chance) * residual, (weight / judged) ** 2 * chance * within
    variance = between @ between + max(0.0, within.sum())

    # What one event that has not been met yet would do to the mean.
    step = 1 / (judged * (count + level * (1 - rest)))
    deep, purity = level * share > 2, np.clip(ratio + value, 0, 1)
    down, up = _leanings(purity, weight / (judged * step), deep)
    splits = np.where(deep, (weight / judged) ** 2 * sample.spread_factor * sample.spread, within * certain)
    up = max(up, SPLITS * min(1.0, math.sqrt(max(0.0, float(splits @ (1 - purity) ** 2))) / step))
    skew = math.sqrt(unread) * step * (up - down)
    relief = 0.0 if wide else max(0.0, 1 - variance / (FEW_EVENTS * step**2))
    surprise = unread * step**2 * (1 + 3 * (up + down - relief * OPPOSED * min(up, down)) ** 2) / 4
    depth = relief * min(1.0, float(weight @ deep) / judged)
    reading = Reading(float(ratio + total / judged), float(variance), float(skew), float(surprise), unsure=1 - judged)
    return Fit(reading._replace(depth=depth), between, within)


def _leanings(purity: Column, steps: Column, deep: NDArray[np.bool_]) -> tuple[float, float]:
    """How much is to be feared, from 0 to 1, from rare events not yet seen: wrong links, and right ones.

    An entity read in depth can hide only stray mentions, and the more so the larger its main group. The other
    entities together are like plain labels: they hide wrong ones if they look right, and right ones if they look wrong.
    Both fears can hold at once. A part of the graph that weighs under two steps has little room for either.
    """
    shallow = float(steps @ ~deep)
    lean = 2 * float((steps * ~deep) @ purity) / shallow - 1 if shallow else 0.0
    strays = np.maximum(0.0, 2 * purity - np.sqrt(purity)) * deep
    falling = max(0.0, lean)
    down = (steps @ strays**2 + shallow * falling**2) / max(2.0, steps @ strays + shallow * falling)
    return down, max(0.0, -lean) * min(1.0, shallow / 2)


def _regress(predictors: Column, values: Column) -> tuple[float, Column, Column]:
    """Ridge regression: the intercept, the residuals, and each residual had its own entity been left out."""
    design = np.ones((len(values), predictors.shape[1] + 1))
    design[:, 1:] = predictors
    penalty = np.diag([PRIOR_ENTITIES] + [RIDGE] * predictors.shape[1])
    influence = design @ np.linalg.inv(design.T @ design + penalty)
    slopes = values @ influence
    residuals = values - design @ slopes
    return slopes[0], residuals, residuals / (1 - (influence * design).sum(axis=1))


def _variance_within(sample: Sample, value: Column) -> Column:
    """Three mentions cannot show the overlap, so there it is the part of the spread that deeper visits suggest.

    That part is at most 1, as it is where errors are stray mentions, and is taken to be so until shown otherwise.
    """
    deep = sample.depth > 3
    part = min(1.0, max(0.0, float((sample.overlap @ deep + 1) / (sample.spread @ deep + 1))))
    overlap = np.where(deep, sample.overlap, part * sample.spread)
    return sample.spread_factor * sample.spread + sample.overlap_factor * overlap + sample.doubt * value**2


def summary(visit: Visit, purity: Purity) -> tuple[float, ...]:
    """A row of `Sample`."""
    placed, judged = len(purity.groups), purity.judged / purity.pairs
    shares = (visit.share, purity.right / purity.pairs, judged)
    if placed == visit.size or purity.sure < 3:
        return (*shares, math.inf if placed == visit.size else purity.sure, 0, 0, 0, 0, 0)
    overlap = purity.overlap() if purity.sure > 3 else 0.0
    factors = (judged**2 * factor for factor in purity.factors(visit.size))
    return (*shares, purity.sure, purity.spread(), overlap, *factors, 4 * (1 / purity.sure - 1 / placed))
