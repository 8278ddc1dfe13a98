"""Triple accuracy in a re-audit: a weighted sum of independent surveys, old and new. docs/every-build.md derives it."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...domain.baselines import ADDED, WHOLE, Blend, Inheritance, Remains, Survey, blend
from ...domain.draws import Draw
from ...domain.inference_graphs import Label, Outcome, Verdict
from .estimator import Difference, Reading, Stake
from .moments import Moments
from .triples import TripleEstimator, Weighted

FEWEST_FOR_PREDICTIONS = 30
"""A survey keeps the help of its predictions while this many of its labels, and half of its triples, are left."""


class Appraisal(NamedTuple):
    """What one survey says of the triples that are left of its part."""

    reading: Reading
    errors: NDArray[np.float64]
    """Each draw's part in the error of the mean."""


class Succession:
    def __init__(self, triples: int, inheritance: Inheritance) -> None:
        self.stakes: list[Stake] = []
        self._inheritance = inheritance
        self._share = inheritance.added_share(triples)
        self._tallies = {WHOLE: TripleEstimator(triples), ADDED: TripleEstimator(round(self._share * triples))}
        self._readings = dict.fromkeys(self._tallies, Reading(None))
        self._evidence = dict.fromkeys(self._tallies, 0.0)
        weights, self._inherited = inheritance.weights()
        self._now = [(weight, appraise(survey, survey.now)) for survey, weight in weights]
        self._before = [(weight, appraise(s, s.before)) for s, weight in inheritance.weights(before=True)[0]]
        mean = pooled((weight, appraisal.reading) for weight, appraisal in self._now).mean
        self._spread = 0.25 if mean is None else max(0.0, mean * (1 - mean))
        self._kept = pooled((weight, self._steadied(appraisal.reading)) for weight, appraisal in self._now)

    def extend(self, draw: Draw, outcome: Outcome) -> None:
        """A new survey is taken to be no less noisy than the inherited ones.

        Otherwise a lucky start would end it early, and along a chain of small surveys that bias would add up.
        """
        estimator = self._tallies[draw.part]
        estimator.extend(draw, outcome)
        reading = self._steadied(estimator.reading())
        self._evidence[draw.part] += math.inf if reading.least == reading.most else draw.weight
        variance = max(reading.variance, self._spread / self._evidence[draw.part])
        self._readings[draw.part] = reading._replace(variance=variance)

    def reading(self) -> Reading:
        mix, readings = self._blend(), self._readings
        return pooled([(mix.kept, self._kept), (mix.added, readings[ADDED]), (mix.whole, readings[WHOLE])])

    def draws_to_shrink(self, factor: float) -> float:
        """At the present rate, which is high while the added triples lag and falls to 1 as they catch up."""
        mix = self._blend()
        if math.isinf(mix.evidence):
            return 0.0
        rate = max(1.0, (mix.added * mix.evidence / (self._evidence[ADDED] or 1.0)) ** 2)
        return (factor - 1) * mix.evidence / rate

    def weighted(self) -> dict[int, Weighted]:
        """As `TripleEstimator.weighted`, for this audit's own draws."""
        mix = self._blend()
        labels: dict[int, Weighted] = {}
        for part, scale in ((WHOLE, mix.whole), (ADDED, mix.added)):
            for triple, label in self._tallies[part].weighted().items():
                other = labels[triple].weight if triple in labels else 0.0
                labels[triple] = label._replace(weight=scale * label.weight + other)
        return labels

    def difference(self) -> Difference | None:
        """From the two strata alone: the kept triples are in both versions, so their sampling error all but cancels."""
        share, added, inheritance = self._share, self._readings[ADDED], self._inheritance
        old = pooled((weight, appraisal.reading) for weight, appraisal in self._before)
        new = pooled([(1 - share, self._kept), (share, added)])
        if not inheritance.comparable or old.mean is None or new.mean is None or (share and added.mean is None):
            return None
        variance = share**2 * added.variance
        for (weight, now), (old_weight, before) in zip(self._now, self._before, strict=True):
            errors = (1 - share) * weight * now.errors - old_weight * before.errors
            variance += float(errors @ errors)
        latest = inheritance.generations[-1].whole
        deleted = 1 - latest.now.size / latest.before.size
        surprise = old.surprise + share**2 * added.surprise  # among the deleted triples, and among the added
        return Difference(new.mean - old.mean, variance, surprise, max(share, deleted))

    def _blend(self) -> Blend:
        return blend(self._share, self._inherited, self._evidence[ADDED], self._evidence[WHOLE])

    def _steadied(self, reading: Reading) -> Reading:
        """A survey spends one of its few draws on its own mean. That one gets the variance of an inherited label."""
        return reading._replace(variance=reading.variance + self._spread * reading.surprise)


def pooled(parts: Iterable[tuple[float, Reading]]) -> Reading:
    """The reading of a weighted mean of independent estimates, each counted by how much of it people could judge."""
    parts = [(weight, reading) for weight, reading in parts if weight]
    unsure = sum(weight * reading.unsure for weight, reading in parts)
    judged = [(weight * (1 - reading.unsure), reading) for weight, reading in parts if reading.mean is not None]
    total = sum(weight for weight, _ in judged)
    if not total:
        return Reading(None, unsure=unsure)
    mean = variance = second = third = fourth = least = most = 0.0
    for weight, reading in judged:
        weight /= total
        mean += weight * (reading.mean or 0.0)
        least += weight * reading.least
        most += weight * reading.most
        variance += weight**2 * reading.variance
        padded = weight**2 * (reading.variance + reading.surprise / 2)  # a survey whose labels all agree counts too
        second += padded
        third += padded * weight * reading.skew
        fourth += padded * weight**2 * reading.surprise
    return Reading(mean, variance, third / (second or 1.0), fourth / (second or 1.0), least, most, unsure)


def appraise(survey: Survey, remains: Remains) -> Appraisal:
    """A domain estimate: a deleted triple counts for nothing in the numerator.

    Ordinarily it leaves the denominator too. If the survey's errors were weeded out, that would flatter the rest, so
    the denominator is then the known share of triples left, which no label can sway.
    """
    if not (remains.size and survey.draws):
        return Appraisal(Reading(None), np.zeros(len(survey.draws)))
    if not remains.rows:
        # Triples are left but none of the labelled ones, and those remain the only evidence of their kind.
        reading, errors = appraise(survey, Remains(survey.size, dict.fromkeys(survey.verdicts, 0)))
        return Appraisal(reading._replace(least=0.0, most=1.0), errors)
    gone = Verdict.INCORRECT if remains.weeded else Verdict.UNSURE
    verdicts = {triple: verdict if triple in remains.rows else gone for triple, verdict in survey.verdicts.items()}
    estimator, outcome = TripleEstimator(survey.size), Outcome({triple: Label(v) for triple, v in verdicts.items()}, {})
    for draw in survey.draws:
        estimator.extend(draw, outcome)
    labels = estimator.weighted()
    left = {triple: labels[triple] for triple in remains.rows}
    counts = Counter(label.verdict for label in left.values())
    unsure = sum(label.weight for label in left.values() if label.verdict == Verdict.UNSURE)
    unsure /= sum(label.weight for label in left.values()) or 1.0
    if counts[Verdict.UNSURE] == len(left):
        return Appraisal(Reading(None, unsure=1.0), np.zeros(len(survey.draws)))
    judgeable, unlabelled = remains.size - counts[Verdict.UNSURE], remains.size - len(left)
    least, most = counts[Verdict.CORRECT] / judgeable, (counts[Verdict.CORRECT] + unlabelled) / judgeable
    if not unlabelled:
        return Appraisal(Reading(least, least=least, most=most, unsure=unsure), np.zeros(len(survey.draws)))

    terms, finite = _terms(survey, remains, estimator, labels)
    moments = Moments()
    for correct, judged, swing in terms.tolist():
        if swing:
            moments.add(correct, judged, swing, 1.0)
    mean, variance, skew, surprise = moments.summary()
    errors = math.sqrt(finite) * (terms[:, 0] - mean * terms[:, 1]) / max(1e-9, terms[:, 1].sum())
    return Appraisal(Reading(mean, finite * variance, finite * skew, finite * surprise, least, most, unsure), errors)


def _terms(
    survey: Survey, remains: Remains, estimator: TripleEstimator, labels: dict[int, Weighted]
) -> tuple[NDArray[np.float64], float]:
    """Each draw's correct, judged and swing, already weighted; and the finite population correction that they lack."""
    left = remains.size / survey.size
    absent = 1 - left if remains.weeded else 0.0
    if left == 1 or (left >= 0.5 and len(remains.rows) >= FEWEST_FOR_PREDICTIONS):
        swings = [sum(unit.weight for unit in draw.units) for draw in survey.draws]
        terms = np.array([(term.correct, term.judged - absent) for term in estimator.terms])
        return np.column_stack([terms, swings]) * [[draw.weight] for draw in survey.draws], 1.0
    terms = np.zeros((len(survey.draws), 3))
    places = {draw.key.number: place for place, draw in enumerate(survey.draws)}
    for verdict, weight, number in labels.values():
        terms[places[number]] += weight * np.array(
            [verdict == Verdict.CORRECT, (verdict != Verdict.UNSURE) - absent, 1]
        )
    return terms, 1 - len(remains.rows) / remains.size
