"""How often the crowd's labels are wrong, from disagreeing votes: the latent class model of Dawid and Skene (1979).

A vote is wrong at one rate when the truth is yes, and at another when it is no. A trusted answer reveals the truth.
The likelihood holds however the number of votes, or the questions that a trusted person looked at, depended on the
votes so far. docs/methods/triples.md gives the derivation.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...domain.tallies import Patterns

Column = NDArray[np.float64]

TYPICAL_LOG_ODDS = -2.2
"""The prior's centre: a vote is wrong one time in ten."""
LEVEL_SPREAD = 1.0
"""The prior's standard deviation for the mean of the two log odds: from one vote in 65 to nearly one in two."""
LENIENCE, LENIENCE_SPREAD = 1.0, 2.5
"""The prior's mean and standard deviation for their difference. People pass wrong claims more readily than they fail
right ones: DBpedia's crowd has 1.6, and one that passes 3 in 10 and fails 1 in 50 has 3.0."""
EVEN = 0.0
"""A vote is right more often than not, whichever the truth. Otherwise claims that all pass could all be wrong."""
MOST_STEPS = 200
TOLERANCE = 1e-5
"""In log odds. Newton's method gets there in under ten steps, and the fallback in under MOST_STEPS."""

_LEVEL, _LENIENCE = np.array([0, 0.5, 0.5]) / LEVEL_SPREAD, np.array([0, -1, 1]) / LENIENCE_SPREAD
_PRECISION = np.outer(_LEVEL, _LEVEL) + np.outer(_LENIENCE, _LENIENCE)
_CENTRE = np.array([0, TYPICAL_LOG_ODDS - LENIENCE / 2, TYPICAL_LOG_ODDS + LENIENCE / 2])
_GRID = 1.1 * (np.indices((9, 9, 9)).reshape(3, -1) - 4)
"""The points at which the posterior is summed, in standard deviations from its peak."""


class LabelErrors(NamedTuple):
    """The defaults are for labels that are all right."""

    covariance: Column = np.zeros((2, 2))
    """Of `missed` and `passed`."""
    missed: float = 0.0
    """The share of the questions whose truth is yes that are labelled no."""
    passed: float = 0.0
    """The share of those whose truth is no that are labelled yes."""
    variance: float = 0.0
    """Of the corrected share of yes, around the true share among these same questions."""
    noise: float = 0.0
    """The part of the variance of the mean label that comes from wrong labels."""
    split_doubt: float = 1.0
    """The chance of the likelier truth, given one vote each way."""
    vote_error: float = 0.0
    """The mean of the two rates at which a single vote is wrong."""
    share: float = 0.5
    """Of the questions, those whose truth is expected to be yes."""
    third_moment: float = 0.0
    """As `variance`. Few votes can rule out that the crowd passes many more wrong claims, so one tail is long."""


@lru_cache(maxsize=4096)  # a correction replays the whole sample, and meets the same counts again
def label_errors(counts: Patterns) -> LabelErrors:
    """Means over the posterior. Its peak alone would understate the errors on the rarer truth."""
    *_, label, _, count = _columns(counts)
    weights, chances, truths = _posterior(counts)
    size, shares = count.sum(), truths @ count / count.sum()

    def rates(truth: Column) -> Column:
        trues, falses = truth * count, (1 - truth) * count
        missed, passed = trues @ (1 - label), falses @ label
        return np.array([missed / np.maximum(trues.sum(-1), 1e-9), passed / np.maximum(falses.sum(-1), 1e-9)])

    (missed, passed), share = rates(weights @ truths), weights @ shares
    variance = weights @ ((shares - share) ** 2 + truths * (1 - truths) @ count / size**2)
    noise = (share * missed * (1 - missed) + (1 - share) * passed * (1 - passed)) / size
    true_yes, wrong_no, wrong_yes = chances @ weights
    if_true, if_false = true_yes * wrong_no * (1 - wrong_no), (1 - true_yes) * wrong_yes * (1 - wrong_yes)
    doubt = max(if_true, if_false) / (if_true + if_false)
    figures = missed, passed, variance, noise, doubt, (wrong_no + wrong_yes) / 2, share, weights @ (shares - share) ** 3
    return LabelErrors(np.cov(rates(truths), aweights=weights, ddof=0), *map(float, figures))


def _posterior(counts: Patterns) -> tuple[Column, Column, Column]:
    """On a grid: each point's weight, its three chances, and each pattern's chance there that its truth is yes."""
    yes, no, _, known, count = _columns(counts)
    peak, information = _peak(counts)
    points = peak[:, None] + np.linalg.cholesky(np.linalg.inv(information)) @ _GRID
    points = points[:, (points[1:] <= EVEN).all(axis=0)]
    chances = _chance(points)
    share, wrong_no, wrong_yes = chances[:, :, None]
    if_true = share * (1 - wrong_no) ** yes * wrong_no**no * (known != 0)
    if_false = (1 - share) * wrong_yes**yes * (1 - wrong_yes) ** no * (known != 1)
    likelihood, apart = np.maximum(if_true + if_false, 1e-300), points - _CENTRE[:, None]
    prior = np.log(chances[0] * (1 - chances[0])) - (apart * (_PRECISION @ apart)).sum(axis=0)
    logs = np.log(likelihood) @ count + prior / 2
    weights = np.exp(logs - logs.max())
    return weights / weights.sum(), chances, if_true / likelihood


def _peak(counts: Patterns) -> tuple[Column, Column]:
    """The likeliest log odds, and the curvature there."""
    yes, no, label, known, count = _columns(counts)
    share = (count @ label + 1) / (count.sum() + 2)
    log_odds = _CENTRE + np.array([np.log(share / (1 - share)), 0, 0])
    for _ in range(MOST_STEPS):
        gradient, information = _expand(log_odds, yes, no, known, count)
        free = np.append(True, (log_odds[1:] < EVEN) | (gradient[1:] < 0))
        step = np.zeros(3)
        step[free] = np.linalg.solve(information[free][:, free], gradient[free])
        if (longest := np.abs(step).max()) < TOLERANCE:
            break
        log_odds += step / max(1.0, 2 * longest)
        log_odds[1:] = np.minimum(log_odds[1:], EVEN)
    return log_odds, information


def _columns(counts: Patterns) -> tuple[Column, Column, Column, Column, Column]:
    """The fourth is the truth where a trusted answer gives it, and otherwise NaN."""
    yes, no, label, trusted, count = np.array([(*pattern, times) for pattern, times in counts], np.float64).T
    return yes, no, label, np.where(trusted, label, np.nan), count


def _expand(log_odds: Column, yes: Column, no: Column, known: Column, count: Column) -> tuple[Column, Column]:
    """The log posterior's gradient and curvature (Louis, 1982).

    The parameters are the log odds of a true yes, of a wrong no and of a wrong yes. The first has Jeffreys's prior.
    """
    chances = share, wrong_no, wrong_yes = _chance(log_odds)
    votes, zero = yes + no, np.zeros_like(yes)
    evidence = yes * np.log((1 - wrong_no) / wrong_yes) + no * np.log(wrong_no / (1 - wrong_yes))
    truth = np.where(np.isnan(known), _chance(log_odds[0] + evidence), known)
    score_if_true = np.array([zero + 1 - share, no - votes * wrong_no, zero])
    score_if_false = np.array([zero - share, zero, yes - votes * wrong_yes])
    trues, falses = count * truth, count * (1 - truth)
    gradient = score_if_true @ trues + score_if_false @ falses - _PRECISION @ (log_odds - _CENTRE)
    gradient[0] += 0.5 - share
    complete = np.diag(chances * (1 - chances) * [count.sum() + 1, trues @ votes, falses @ votes]) + _PRECISION
    gap = score_if_true - score_if_false
    missing = gap * (trues * (1 - truth)) @ gap.T
    # Far from the peak the surface may curve upwards. Discounting the missing information then gives nearly EM's step.
    while np.linalg.eigvalsh(complete - missing)[0] <= 0:
        missing *= 0.9
    return gradient, complete - missing


def _chance(log_odds: Column) -> Column:
    chance: Column = 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
    return chance
