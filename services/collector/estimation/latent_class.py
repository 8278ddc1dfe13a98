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
ASYMMETRY_SPREAD = 1.5
"""The same for their difference. DBpedia's crowd, which passes wrong triples far more than the reverse, has 1.6."""
MOST_STEPS = 200
TOLERANCE = 1e-5
"""In log odds. Newton's method gets there in under ten steps, and the fallback in under MOST_STEPS."""

_LEVEL, _ASYMMETRY = np.array([0, 0.5, 0.5]) / LEVEL_SPREAD, np.array([0, 1, -1]) / ASYMMETRY_SPREAD
_PRECISION = np.outer(_LEVEL, _LEVEL) + np.outer(_ASYMMETRY, _ASYMMETRY)
_CENTRE = np.array([0, TYPICAL_LOG_ODDS, TYPICAL_LOG_ODDS])


class LabelErrors(NamedTuple):
    missed: float
    """The share of the questions whose truth is yes that are labelled no."""
    passed: float
    """The share of those whose truth is no that are labelled yes."""
    variance: float
    """Of the corrected share of yes, around the true share among these same questions."""
    noise: float
    """The part of the variance of the mean label that comes from wrong labels."""
    split_doubt: float
    """The chance of the likelier truth, given one vote each way."""
    vote_error: float
    """The mean of the two rates at which a single vote is wrong."""
    share: float = 0.5
    """Of the questions, those whose truth is expected to be yes."""


@lru_cache(maxsize=4096)  # a correction replays the whole sample, and meets the same counts again
def label_errors(counts: Patterns) -> LabelErrors:
    log_odds, information = _peak(counts)
    share, wrong_no, wrong_yes = _chance(log_odds)
    missed, passed, trues = _label_rates(counts, log_odds)
    size = sum(times for _, times in counts)
    spread = share * (1 - share)
    variance = spread**2 * np.linalg.inv(information)[0, 0] - spread / (size + 1)
    noise = (share * missed * (1 - missed) + (1 - share) * passed * (1 - passed)) / size
    if_true, if_false = share * wrong_no * (1 - wrong_no), (1 - share) * wrong_yes * (1 - wrong_yes)
    doubt = max(if_true, if_false) / (if_true + if_false)
    vote_error = (wrong_no + wrong_yes) / 2
    return LabelErrors(*map(float, (missed, passed, max(0.0, variance), noise, doubt, vote_error, trues)))


def rate_covariance(counts: Patterns) -> Column:
    """Of `missed` and `passed`, by the delta method."""
    log_odds, information = _peak(counts)
    rates = _label_rates(counts, log_odds)
    slopes = np.array([_label_rates(counts, log_odds + step) - rates for step in TOLERANCE * np.eye(3)]) / TOLERANCE
    covariance: Column = slopes.T @ np.linalg.solve(information, slopes)
    return covariance[:2, :2]


def _peak(counts: Patterns) -> tuple[Column, Column]:
    """The likeliest log odds, and the curvature there."""
    yes, no, label, known, count = _columns(counts)
    share = (count @ label + 1) / (count.sum() + 2)
    log_odds = _CENTRE + np.array([np.log(share / (1 - share)), 0, 0])
    for _ in range(MOST_STEPS):
        _, gradient, information = _expand(log_odds, yes, no, known, count)
        step = np.linalg.solve(information, gradient)
        if (longest := np.abs(step).max()) < TOLERANCE:
            break
        log_odds += step / max(1.0, 2 * longest)
    return log_odds, information


def _label_rates(counts: Patterns, log_odds: Column) -> Column:
    """`missed`, `passed` and `share`."""
    yes, no, label, known, count = _columns(counts)
    truth = _expand(log_odds, yes, no, known, count)[0]
    trues, falses = count * truth, count * (1 - truth)
    missed, passed = trues @ (1 - label) / max(trues.sum(), 1e-9), falses @ label / max(falses.sum(), 1e-9)
    return np.array([missed, passed, trues.sum() / count.sum()])


def _columns(counts: Patterns) -> tuple[Column, Column, Column, Column, Column]:
    """The fourth is the truth where a trusted answer gives it, and otherwise NaN."""
    yes, no, label, trusted, count = np.array([(*pattern, times) for pattern, times in counts], np.float64).T
    return yes, no, label, np.where(trusted, label, np.nan), count


def _expand(log_odds: Column, yes: Column, no: Column, known: Column, count: Column) -> tuple[Column, Column, Column]:
    """Each pattern's chance that its truth is yes, and the log posterior's gradient and curvature (Louis, 1982).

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
    return truth, gradient, complete - missing


def _chance(log_odds: Column) -> Column:
    chance: Column = 1 / (1 + np.exp(-log_odds))
    return chance
