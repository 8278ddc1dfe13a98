"""An audit's draws and outcomes, and the estimates that are a pure function of them."""

import math
from dataclasses import replace

from ...domain.baselines import Baseline
from ...domain.draws import AnyDraw, DrawKey
from ...domain.estimates import Estimate, Stop
from ...domain.inference_graphs import Outcome
from ...domain.plans import Measure, Plan
from .batches import batch_end, through_batch
from .cleaning import CleaningSeries, cleaning_batch_end
from .comparison.series import ComparisonSeries
from .estimator import Estimator
from .stopping.series import Series

CAUTION = 0.6
"""The part of the forecast draws to go that annotators may already start: it wastes none if 40% are not needed."""
SLACK = 0.06
"""They may always start this part of the completed draws again, so that the end is not worked by one person.

It is the most that a team then spends beyond the stop: about 12 draws of an audit at ±5%.
"""


class Estimation:
    """Draws and outcomes may come in any order, and more than once."""

    def __init__(self, plan: Plan, baseline: Baseline | None = None) -> None:
        self._baseline = baseline
        self._plan = plan
        self._draws: dict[Measure, dict[int, AnyDraw]] = {measure: {} for measure in plan.measures}
        self._outcomes: dict[Measure, dict[int, Outcome]] = {measure: {} for measure in plan.measures}
        self._series = {measure: self._new_series(measure) for measure in plan.measures}
        self.batch_ends: dict[Measure, list[int]] = {}
        """For each large batch that went out, the first draw that it left out."""

    def add(self, draw: AnyDraw) -> None:
        measure, number = draw.key
        draws = self._draws[measure]
        draws[number] = draw
        if (before := draws.get(number - 1)) and before.last:  # a correction has made kgeval think again
            draws[number - 1] = replace(before, last=False)
            self._series[measure] = self._new_series(measure)
        if not (draw.ig.triples or draw.ig.mentions or draw.ig.questions):
            self.settle(draw.key, Outcome({}, {}))

    def settle(self, key: DrawKey, outcome: Outcome | None) -> None:
        """Take a draw's labels, or None if a retraction has reopened it."""
        measure, number = key
        before = self._outcomes[measure].pop(number, None)
        if outcome is not None:
            self._outcomes[measure][number] = outcome
        if number < self._series[measure].count and outcome != before:
            self._series[measure] = self._new_series(measure)

    def stopped_by(self, measure: Measure) -> Stop | None:
        return self._current(measure).stopped_by

    def done(self, measure: Measure) -> bool:
        return self._current(measure).stopped_by is not None

    def estimate(self, measure: Measure, out_of_budget: bool = False) -> Estimate:
        series, draws = self._current(measure), self._draws[measure]
        if isinstance(series, CleaningSeries):
            outcomes = self._outcomes[measure].items()
            series.late = [(draws[n], outcome) for n, outcome in outcomes if n >= series.count and n in draws]
        return series.estimate(out_of_budget)

    def horizon(self, measure: Measure) -> int:
        """Annotators may start the draws numbered below this: those that the estimate will very likely need."""
        series = self._current(measure)
        if series.stopped_by or series.needs_votes:
            return series.count
        # An early forecast can be wild, so it counts for no more than the evidence behind it.
        trusted = min(series.draws_to_go(), series.interval.fewest_draws() + series.count)
        return series.count + math.ceil(max(1, CAUTION * trusted, SLACK * series.count))

    def batch_end(self, measure: Measure, most_questions: int) -> int:
        """A large batch should hold the open draws numbered below this."""
        short = self._baseline is not None or self._plan.threshold(measure) is not None
        draws, outcomes = self._draws[measure], self._outcomes[measure]
        if self._plan.spec.keep_accuracy:
            return cleaning_batch_end(self._plan, draws, outcomes, most_questions)
        return batch_end(self._plan, self._new_series(measure), short, draws, outcomes, most_questions)

    def has_drawn(self, measure: Measure, count: int) -> bool:
        """Whether that many draws exist, or all that there can be."""
        draws = self._draws[measure]
        return len(draws) >= count or (len(draws) - 1 in draws and draws[len(draws) - 1].last)

    def expected_draws(self, measure: Measure) -> int:
        """A forecast of how many draws, in all, the estimate will rest on."""
        series = self._current(measure)
        if series.needs_votes:  # A draw takes two votes or more, and each of these one.
            return series.count + max(1, (series.crowd.splits + series.crowd.unconfirmed) // 2)
        return series.count + (0 if series.stopped_by else max(1, round(series.draws_to_go())))

    def series(self, measure: Measure) -> Series:
        return self._current(measure)

    def estimator(self, measure: Measure) -> Estimator:
        """The estimator, having seen just the draws that the estimate rests on."""
        return self._current(measure).estimator

    def _current(self, measure: Measure) -> Series:
        """The series, brought up to the end of the completed prefix or to its stop."""
        series, draws, outcomes = self._series[measure], self._draws[measure], self._outcomes[measure]
        while not series.stopped_by and series.count in outcomes and series.count in draws:
            series.extend(draws[series.count], outcomes[series.count])
        if series.stopped_by == "margin" and not series.gate.anytime and series.gate.threshold is None:
            ends = self.batch_ends.get(measure, ())
            series = through_batch(series, lambda: self._new_series(measure), ends, draws, outcomes)
            self._series[measure] = series
        return series

    def _new_series(self, measure: Measure) -> Series:
        if self._plan.population.pair:
            return ComparisonSeries(self._plan)
        if self._plan.spec.keep_accuracy:
            return CleaningSeries(self._plan)
        return Series(self._plan, measure, self._baseline)
