"""Triple accuracy in a re-audit: the earlier estimate, less the deleted triples, plus the added, beside fresh draws.

Earlier labels speak only for the graph that they were drawn from, so the edit may depend on them in any way.
"""

import math
from collections import Counter
from collections.abc import Iterator

from ....domain.baselines import WHOLE, Edits, Sample, TripleBaseline, Weights
from ....domain.draws import Draw
from ....domain.earlier_answers import EarlierAnswers
from ....domain.groups import Turnover
from ....domain.inference_graphs import Label, Outcome, Verdict
from ..estimator import Difference, Reading, Stake, unanimous
from ..stopping.intervals import at_edge, possible_mean
from ..triples import TripleEstimator, Weighted
from .sums import Addend, difference, weighted_sum
from .weights import AsDrawn, WeightedSample, as_drawn

CORRECT, INCORRECT, UNSURE = Verdict.CORRECT, Verdict.INCORRECT, Verdict.UNSURE


class TripleReauditEstimator:
    def __init__(self, baseline: TripleBaseline, answers: EarlierAnswers, unsure_as: Verdict = UNSURE) -> None:
        self.stakes: list[Stake] = []
        self._baseline, self._unsure_as = baseline, unsure_as
        self._estimators = {part: TripleEstimator(size, unsure_as) for part, size in baseline.sizes().items()}
        self._parts = {part: Addend(0.0, Reading(None), 0.0, 0) for part in self._estimators}
        self._labelled_deleted = self._addend(0.0, baseline.labelled_deleted_sample())
        self._earlier = Addend(0.0, Reading(None), 0.0)
        for estimate in baseline.estimates:
            samples = [self._addend(weight, sample) for weight, sample in estimate.samples]
            reading = weighted_sum([self._earlier._replace(weight=estimate.earlier), *samples])
            self._earlier = Addend(0.0, reading, baseline.evidence or math.inf)
        self._known: dict[int, Verdict] = {}
        """Every label of a triple that is in the graph."""
        self._counts: Counter[Verdict] = Counter()
        for node, verdict in answers.labels:
            self._know(node.triple, verdict)

    def extend(self, draw: Draw, outcome: Outcome) -> None:
        estimator = self._estimators[draw.part]
        estimator.extend(draw, outcome)
        evidence = math.inf if estimator.complete else self._parts[draw.part].evidence + draw.weight
        self._parts[draw.part] = Addend(0.0, estimator.reading(), evidence, len(estimator.terms))
        for unit in draw.units:
            if unit.triple < self._baseline.size:
                self._know(unit.triple, outcome.triples[unit.triple].verdict)

    def reading(self) -> Reading:
        size, counts = self._baseline.size, self._counts
        left, judgeable = size - len(self._known), size - counts[UNSURE]
        if not judgeable:
            return Reading(None, unsure=1.0)
        least, most = counts[CORRECT] / judgeable, (counts[CORRECT] + left) / judgeable
        if not left:
            return Reading(least, least=least, most=most, unsure=counts[UNSURE] / size)
        reading = weighted_sum(self._addends())
        if reading.mean is not None and math.isinf(self._weights().evidence):
            least = most = reading.mean
        return reading._replace(least=least, most=most, unsure=max(reading.unsure, counts[UNSURE] / size))

    def draws_to_shrink(self, factor: float) -> float:
        """At the rate of the most useful part, which is high while a changed part lags and falls to 1."""
        weights = self._weights()
        if math.isinf(weights.evidence):
            return 0.0
        rates = [
            weights.parts[part] * weights.evidence / (addend.evidence or 1) for part, addend in self._parts.items()
        ]
        return (factor - 1) * weights.evidence / max(1.0, *(rate**2 for rate in rates))

    def weighted(self) -> dict[int, Weighted]:
        """As `TripleEstimator.weighted`, for the triples of the graph.

        Deletions may have followed from the earlier labels, so after any, only fresh draws are a fair sample.
        """
        size = self._baseline.size
        if len(self._known) == size:
            return {triple: Weighted(verdict, 1 / size, triple) for triple, verdict in self._known.items()}
        drawn = self.as_drawn() if self._baseline.edits < Edits.ANY else None
        return drawn.labels if drawn and min(drawn.labels, default=0) >= 0 else self.fresh(WHOLE)

    def as_drawn(self) -> AsDrawn | None:
        """All the samples of the estimate, for breakdowns. None before there is an estimate, and at a census."""
        if len(self._known) == self._baseline.size or self.reading().mean is None:
            return None
        weight = self._weights().earlier
        turnovers = {
            by: {code: Turnover(weight * left, weight * joined) for code, (left, joined) in groups.items()}
            for by, groups in self._baseline.turnovers.items()
        }
        return as_drawn(self._weighted_samples(), self._known, turnovers)

    def fresh(self, part: int) -> dict[int, Weighted]:
        """This audit's own sample of one part."""
        return self._estimators[part].weighted() if part in self._parts and self._parts[part].evidence else {}

    def _weighted_samples(self) -> Iterator[WeightedSample]:
        """Every sample in the estimate, with its weight there, the oldest last."""
        weights, size = self._weights(), self._baseline.size
        for part, estimator in self._estimators.items():
            if weights.parts[part]:
                labels = {row: label for row, label in estimator.weighted().items() if row < size}
                yield WeightedSample(weights.parts[part], labels, {row: row for row in labels}, {})
        scale = weights.earlier
        for estimate in reversed(self._baseline.estimates):
            for weight, sample in estimate.samples:
                if scale and sample.drawn_in:
                    weighted = self._replayed(sample).weighted()
                    labels = {triple: weighted[triple] for triple in sample.drawn_in}
                    yield WeightedSample(scale * weight, labels, sample.rows, sample.drawn_in)
            scale *= estimate.earlier

    def difference(self) -> Difference | None:
        """This estimate less the earlier one."""
        new, old, baseline = self.reading(), self._earlier.reading, self._baseline
        if new.mean is None or old.mean is None:
            return None
        earlier, *others = self._addends()
        if new.least == new.most:
            earlier, others = earlier._replace(weight=0.0), [Addend(1.0, new, math.inf)]
        kept = baseline.size - baseline.added
        limit = 1 - kept / max(baseline.size, baseline.earlier_size)
        return difference(earlier, others, possible_mean(at_edge(old)), possible_mean(at_edge(new)), limit)

    def _weights(self) -> Weights:
        return self._baseline.weights({part: addend.evidence for part, addend in self._parts.items()})

    def _addends(self) -> list[Addend]:
        """The earlier estimate comes first."""
        weights = self._weights()
        return [
            self._earlier._replace(weight=weights.earlier),
            self._labelled_deleted._replace(weight=weights.labelled_deleted),
            *(addend._replace(weight=weights.parts[part]) for part, addend in self._parts.items()),
        ]

    def _addend(self, weight: float, sample: Sample) -> Addend:
        if math.isinf(sample.evidence):
            return Addend(weight, _exact(Counter(map(self._counted_as, sample.verdicts.values()))), math.inf)
        return Addend(weight, self._replayed(sample).reading(), sample.evidence, len(sample.draws))

    def _replayed(self, sample: Sample) -> TripleEstimator:
        estimator = TripleEstimator(sample.size, self._unsure_as)
        outcome = Outcome({row: Label(verdict) for row, verdict in sample.verdicts.items()}, {})
        for draw in sample.draws:
            estimator.extend(draw, outcome)
        return estimator

    def _know(self, triple: int, verdict: Verdict) -> None:
        if triple in self._known:
            self._counts[self._known[triple]] -= 1
        self._known[triple] = self._counted_as(verdict)
        self._counts[self._known[triple]] += 1

    def _counted_as(self, verdict: Verdict) -> Verdict:
        return self._unsure_as if verdict == UNSURE else verdict


def _exact(counts: Counter[Verdict]) -> Reading:
    right, wrong = counts[CORRECT], counts[INCORRECT]
    if not right + wrong:
        return Reading(None, unsure=1.0)
    mean, unsure = right / (right + wrong), counts[UNSURE] / counts.total()
    return Reading(mean, least=mean, most=mean, unsure=unsure, unanimous=unanimous(right > 0, wrong > 0))
