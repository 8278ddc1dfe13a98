"""What completed draws teach about clustering and inference, and so about how much of a block to take."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ....domain.draws import Draw
from ....domain.inference_graphs import NONE, Outcome, Verdict
from ....domain.measures.triples import USUAL_CORRELATION
from ....domain.plans import AuditSpec

CORRELATIONS = (-0.3, -0.1, 0.0, 0.1, 0.2, 0.35, 0.55, 0.8, 0.98)
PRIOR = (0.02, 0.03, 0.22, 0.25, 0.18, 0.09, 0.05, 0.03, 0.13)
"""Errors within a block mostly go together a little, and now and then entirely."""
UNSEEN_CLUSTERS = 1.0
"""The interval allows for wholly wrong blocks that were not met. Depth pays only if errors will far outnumber them."""
WARINESS = 70.0
"""Extra unseen clusters, times the chance that errors fill whole blocks. It was calibrated together with the stop.

At the prior chance of 0.16 that is 11, half the errors that a ±5% audit at 88% meets: draws stay shallow until a probe.
"""
USUAL_RARITY = 5
"""Before any label, one extracted claim in this many is taken to be wrong."""
USUAL_BLOCKS = 6
"""The usual correlation within a source counts for as much as this many deep draws."""
ASKED = 0.3
"""The prior guess at the share of a ruled block's further triples that the rules leave to people."""
WORTH_PROBING = 3.0
"""The errors that an audit must expect to meet before their clustering matters."""
CONVINCED = 8.0
"""Probes end once the odds that blocks are wholly right or wrong pass those errors over this."""


class Lesson(NamedTuple):
    triples: list[int]
    correct: list[bool]
    random: bool
    ruled: bool
    likelihoods: list[float] | None
    """The log likelihood of each of the CORRELATIONS; None for a lone label."""
    further: int
    asked: int
    """The triples after the block's first, and how many of those people had to answer."""


def lesson_of(draw: Draw, outcome: Outcome, ruled: bool, surprise: float | None) -> Lesson:
    """`surprise` is given for a probe: it is the residual of the neighbour that prompted it."""
    triples, correct, asked = [], [], 0
    residuals = [] if surprise is None else [surprise]
    for triple, _, prediction in draw.units:
        verdict, rule = outcome.triples[triple]
        if verdict != Verdict.UNSURE:
            triples.append(triple)
            correct.append(verdict == Verdict.CORRECT)
            residuals.append(correct[-1] - prediction)
            asked += rule == NONE
    if len(residuals) < 2:
        return Lesson(triples, correct, draw.weight > 0, ruled, None, 0, 0)
    likelihoods = [_log_likelihood(residuals, correlation) for correlation in CORRELATIONS]
    asked = max(0, asked - (surprise is None))
    return Lesson(triples, correct, draw.weight > 0, ruled, likelihoods, len(residuals) - 1, asked)


def _log_likelihood(residuals: list[float], correlation: float) -> float:
    """Of the labels after the first, by Pólya's urn: the residuals so far pull each prediction their way."""
    likelihood, total = 1.0, residuals[0]
    for seen in range(1, len(residuals)):
        residual = residuals[seen]
        pull = correlation * total / max(0.3, 1 + (seen - 1) * correlation)
        chance = 1 - residual + pull if residual > 0 else 1 + residual - pull
        likelihood *= 0.005 if chance < 0.005 else 1.0 if chance > 1 else chance
        total += residual
    return math.log(likelihood)


class Belief(NamedTuple):
    """About the correlation."""

    mean: float
    whole: float
    """The chance that it is near 1."""

    def cautious(self, errors: float) -> float:
        unseen = UNSEEN_CLUSTERS + WARINESS * self.whole
        return (unseen + errors * max(0.0, self.mean)) / (unseen + errors)


class Summary(NamedTuple):
    variance: float
    """Of a random label."""
    correlation: float
    """Of errors within a block."""
    cautious_correlation: tuple[float, float]
    """As the interval will treat it: for blocks without rules, and with."""
    asked: float
    curious: bool
    """More evidence on clustering would be worth a few answers."""


def summarise(lessons: list[Lesson], spec: AuditSpec) -> Summary:
    random = [label for lesson in lessons if lesson.random for label in lesson.correct]
    labels, right = len(random), sum(random)
    accuracy = (right + 1) / (labels + 2)
    rare = max(0.0, min(right, labels - right) - 0.5) / (labels + 1)
    errors = _errors_to_meet(rare, spec)
    plain = [lesson for lesson in lessons if lesson.further and not lesson.ruled]
    ruled = [lesson for lesson in lessons if lesson.further and lesson.ruled]
    overall = _belief(plain + ruled)
    apart = (_belief(plain), _belief(ruled)) if ruled else (overall, overall)
    return Summary(
        variance=accuracy * (1 - accuracy),
        correlation=overall.mean,
        cautious_correlation=(apart[0].cautious(errors), apart[1].cautious(errors)),
        asked=(ASKED + sum(lesson.asked for lesson in ruled)) / (1 + sum(lesson.further for lesson in ruled)),
        curious=errors > WORTH_PROBING and 0.05 < overall.whole < errors / (CONVINCED + errors),
    )


def passage_correlation(lessons: list[Lesson], spec: AuditSpec) -> float:
    """Of errors within a source, as the interval will treat it.

    A probe would cost a second reading, so draws start deep, and the products of their labels' deviations tell.
    """
    labels, right = sum(len(each.correct) for each in lessons), sum(sum(each.correct) for each in lessons)
    rare = (min(right, labels - right) + 1) / (labels + USUAL_RARITY)
    mean, total, weight = right / max(1, labels), USUAL_BLOCKS * USUAL_CORRELATION, float(USUAL_BLOCKS)
    for lesson in lessons:
        if (size := len(lesson.correct)) > 1:
            deviations = [label - mean for label in lesson.correct]
            product = (sum(deviations) ** 2 - sum(each**2 for each in deviations)) / (size * (size - 1))
            worth = 1 - 1 / math.sqrt(size)
            total, weight = total + worth * product / (rare * (1 - rare)), weight + worth
    errors = _errors_to_meet(rare, spec)
    return (UNSEEN_CLUSTERS + errors * min(1.0, max(0.0, total / weight))) / (UNSEEN_CLUSTERS + errors)


def _errors_to_meet(rare: float, spec: AuditSpec) -> float:
    """In a simple random audit, if this share of the labels is of the rarer kind."""
    return (NormalDist().inv_cdf((1 + spec.confidence) / 2) * rare * (1 - rare) / spec.margin) ** 2


def _belief(lessons: list[Lesson]) -> Belief:
    logs = np.array([np.log(PRIOR), *[lesson.likelihoods for lesson in lessons]]).sum(axis=0)
    posterior = np.exp(logs - logs.max())
    posterior /= posterior.sum()
    return Belief(float(posterior @ CORRELATIONS), float(posterior[-2:].sum()))
