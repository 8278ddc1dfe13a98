"""The estimators of the re-audits that release 0.1.0 started, which run on and verify to the same figures."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....domain.baselines import ADDED, WHOLE
from ....domain.draws import Draw
from ....domain.inference_graphs import Label, Outcome, Verdict
from ....domain.ratio_baselines import Blend, CoupledLinkSample, Kept, RatioBaseline, RatioSample, blend
from ..estimator import Difference, Reading, Stake
from ..linking.estimator import LinkingEstimator
from ..moments import Moments
from ..triples import TripleEstimator, Weighted

FEWEST_FOR_PREDICTIONS = 30
"""A sample keeps the help of its predictions while this many of its labels, and half of its triples, are left."""


class KeptEstimate(NamedTuple):
    """What one sample says of the triples that are left of its part."""

    reading: Reading
    errors: NDArray[np.float64]
    """Each draw's part in the error of the mean."""


class RatioEstimator:
    """A weighted sum of independent samples, each earlier one speaking for those of its triples that were kept."""

    def __init__(self, triples: int, baseline: RatioBaseline) -> None:
        self.stakes: list[Stake] = []
        self._baseline = baseline
        self._share = baseline.added_share(triples)
        self._estimators = {WHOLE: TripleEstimator(triples), ADDED: TripleEstimator(round(self._share * triples))}
        self._readings = dict.fromkeys(self._estimators, Reading(None))
        self._evidence = dict.fromkeys(self._estimators, 0.0)
        weights, self._earlier_evidence = baseline.weights()
        self._now = [(weight, estimate_kept(sample, sample.now)) for sample, weight in weights]
        self._before = [(weight, estimate_kept(s, s.before)) for s, weight in baseline.weights(before=True)[0]]
        mean = pooled((weight, found.reading) for weight, found in self._now).mean
        self._spread = 0.25 if mean is None else max(0.0, mean * (1 - mean))
        self._kept = pooled((weight, self._steadied(found.reading)) for weight, found in self._now)

    def extend(self, draw: Draw, outcome: Outcome) -> None:
        """A new sample is taken to be no less noisy than the earlier ones.

        Otherwise a lucky start would end it early, and along a chain of small samples that bias would add up.
        """
        estimator = self._estimators[draw.part]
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

    def difference(self) -> Difference | None:
        """From the two strata alone: the kept triples are in both versions, so their sampling error all but cancels."""
        share, added, baseline = self._share, self._readings[ADDED], self._baseline
        old = pooled((weight, found.reading) for weight, found in self._before)
        new = pooled([(1 - share, self._kept), (share, added)])
        if not baseline.comparable or old.mean is None or new.mean is None or (share and added.mean is None):
            return None
        variance = share**2 * added.variance
        for (weight, now), (old_weight, before) in zip(self._now, self._before, strict=True):
            errors = (1 - share) * weight * now.errors - old_weight * before.errors
            variance += float(errors @ errors)
        latest = baseline.audits[-1].whole
        deleted = 1 - latest.now.size / latest.before.size
        surprise = old.surprise + share**2 * added.surprise  # among the deleted triples, and among the added
        return Difference(new.mean - old.mean, variance, surprise, max(share, deleted))

    def _blend(self) -> Blend:
        return blend(self._share, self._earlier_evidence, self._evidence[ADDED], self._evidence[WHOLE])

    def _steadied(self, reading: Reading) -> Reading:
        """A sample spends one of its few draws on its own mean. That one gets the variance of an earlier label."""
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
        padded = weight**2 * (reading.variance + reading.surprise / 2)  # a sample whose labels all agree counts too
        second += padded
        third += padded * weight * reading.skew
        fourth += padded * weight**2 * reading.surprise
    return Reading(mean, variance, third / (second or 1.0), fourth / (second or 1.0), least, most, unsure)


def estimate_kept(sample: RatioSample, kept: Kept) -> KeptEstimate:
    """A domain estimate: a deleted triple counts for nothing in the numerator.

    Ordinarily it leaves the denominator too. If the errors that were found had been singled out for deletion, that
    would flatter the rest, so the denominator is then the known share of triples left.
    """
    if not (kept.size and sample.draws):
        return KeptEstimate(Reading(None), np.zeros(len(sample.draws)))
    if not kept.rows:
        # Triples are left but none of the labelled ones, and those remain the only evidence of their kind.
        reading, errors = estimate_kept(sample, Kept(sample.size, dict.fromkeys(sample.verdicts, 0)))
        return KeptEstimate(reading._replace(least=0.0, most=1.0), errors)
    gone = Verdict.INCORRECT if kept.errors_removed else Verdict.UNSURE
    verdicts = {triple: verdict if triple in kept.rows else gone for triple, verdict in sample.verdicts.items()}
    estimator, outcome = TripleEstimator(sample.size), Outcome({triple: Label(v) for triple, v in verdicts.items()}, {})
    for draw in sample.draws:
        estimator.extend(draw, outcome)
    labels = estimator.weighted()
    left = {triple: labels[triple] for triple in kept.rows}
    counts = Counter(label.verdict for label in left.values())
    unsure = sum(label.weight for label in left.values() if label.verdict == Verdict.UNSURE)
    unsure /= sum(label.weight for label in left.values()) or 1.0
    if counts[Verdict.UNSURE] == len(left):
        return KeptEstimate(Reading(None, unsure=1.0), np.zeros(len(sample.draws)))
    judgeable, unlabelled = kept.size - counts[Verdict.UNSURE], kept.size - len(left)
    least, most = counts[Verdict.CORRECT] / judgeable, (counts[Verdict.CORRECT] + unlabelled) / judgeable
    if not unlabelled:
        return KeptEstimate(Reading(least, least=least, most=most, unsure=unsure), np.zeros(len(sample.draws)))

    terms, finite = _terms(sample, kept, estimator, labels)
    moments = Moments()
    for correct, judged, swing in terms.tolist():
        if swing:
            moments.add(correct, judged, swing, 1.0)
    mean, variance, skew, surprise = moments.summary()
    errors = math.sqrt(finite) * (terms[:, 0] - mean * terms[:, 1]) / max(1e-9, terms[:, 1].sum())
    return KeptEstimate(Reading(mean, finite * variance, finite * skew, finite * surprise, least, most, unsure), errors)


def _terms(
    sample: RatioSample, kept: Kept, estimator: TripleEstimator, labels: dict[int, Weighted]
) -> tuple[NDArray[np.float64], float]:
    """Each draw's correct, judged and swing, already weighted; and the finite population correction that they lack."""
    left = kept.size / sample.size
    absent = 1 - left if kept.errors_removed else 0.0
    if left == 1 or (left >= 0.5 and len(kept.rows) >= FEWEST_FOR_PREDICTIONS):
        swings = [sum(unit.weight for unit in draw.units) for draw in sample.draws]
        terms = np.array([(term.correct, term.judged - absent) for term in estimator.terms])
        return np.column_stack([terms, swings]) * [[draw.weight] for draw in sample.draws], 1.0
    terms = np.zeros((len(sample.draws), 3))
    places = {draw.key.number: place for place, draw in enumerate(sample.draws)}
    for verdict, weight, number in labels.values():
        terms[places[number]] += weight * np.array(
            [verdict == Verdict.CORRECT, (verdict != Verdict.UNSURE) - absent, 1]
        )
    return terms, 1 - len(kept.rows) / kept.size


class CoupledLinkingEstimator(LinkingEstimator):
    """A complete new audit that was drawn with the earlier one's random numbers."""

    def __init__(self, linked_mentions: int, earlier: CoupledLinkSample) -> None:
        super().__init__(linked_mentions)
        self._earlier = earlier
        self._before = LinkingEstimator.replay(earlier.linked_mentions, earlier.draws, earlier.groups)

    def difference(self) -> Difference | None:
        """Where two audits read the same mentions of an entity, they err alike, and that part of the error cancels."""
        before = self._before
        new, old = self.reading(), before.reading()
        if new.mean is None or old.mean is None:
            return None
        variance = new.variance + old.variance
        if self._earlier.same_entities and new.variance and old.variance:
            variance -= 2 * self._correlation() * math.sqrt(new.variance * old.variance)
        return Difference(new.mean - old.mean, max(0.0, variance), new.surprise + old.surprise)

    def _correlation(self) -> float:
        before = self._before
        new, old, covariance = self._fit(), before._fit(), 0.0
        for entity, same in self._earlier.same_entities.items():
            if (row := self._rows.get(same.entity)) is None:
                continue
            old_row, read = before._rows[entity], self.entities[same.entity].groups
            shared = len(read.keys() & same.mentions) ** 2 / (len(read) * len(same.mentions))
            covariance += new.between[row] * old.between[old_row]
            covariance += shared * max(0.0, min(new.within[row], old.within[old_row]))
        return min(1.0, covariance / math.sqrt(new.reading.variance * old.reading.variance))
