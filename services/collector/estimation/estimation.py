"""An audit's draws and outcomes, and the estimates that are a pure function of them."""

import math
from dataclasses import replace

from ...domain.baselines import Inheritance
from ...domain.draws import Draw, DrawKey
from ...domain.estimates import Estimate
from ...domain.inference_graphs import Outcome
from ...domain.plans import Measure, Plan
from .estimator import Estimator
from .stopping.series import Series

CAUTION = 0.6
"""The part of the forecast draws to go that annotators may already start."""
SLACK = 0.06
"""They may always start this part of the completed draws again, so that the end is not worked by one person."""


class Estimation:
    """Draws and outcomes may come in any order, and more than once."""

    def __init__(self, plan: Plan, inheritance: Inheritance | None = None) -> None:
        self._inheritance = inheritance
        self._plan = plan
        self._draws: dict[Measure, dict[int, Draw]] = {measure: {} for measure in plan.measures}
        self._outcomes: dict[Measure, dict[int, Outcome]] = {measure: {} for measure in plan.measures}
        self._series = {measure: Series(plan, measure, inheritance) for measure in plan.measures}

    def add(self, draw: Draw) -> None:
        measure, number = draw.key
        draws = self._draws[measure]
        draws[number] = draw
        if (before := draws.get(number - 1)) and before.last:  # a correction has made kgeval think again
            draws[number - 1] = replace(before, last=False)
            self._series[measure] = Series(self._plan, measure, self._inheritance)
        if not (draw.ig.triples or draw.ig.mentions):
            self.settle(draw.key, Outcome({}, {}))

    def settle(self, key: DrawKey, outcome: Outcome | None) -> None:
        """Take a draw's labels, or None if a retraction has reopened it."""
        measure, number = key
        before = self._outcomes[measure].pop(number, None)
        if outcome is not None:
            self._outcomes[measure][number] = outcome
        if number < self._series[measure].count and outcome != before:
            self._series[measure] = Series(self._plan, measure, self._inheritance)

    def done(self, measure: Measure) -> bool:
        return self._current(measure).stopped_by is not None

    def estimate(self, measure: Measure, out_of_budget: bool = False) -> Estimate:
        return self._current(measure).estimate(out_of_budget)

    def horizon(self, measure: Measure) -> int:
        """Annotators may start the draws numbered below this: those that the estimate will very likely need."""
        series = self._current(measure)
        if series.stopped_by:
            return series.count
        # An early forecast can be wild, so it counts for no more than the evidence behind it.
        trusted = min(series.draws_to_go(), series.interval.fewest_draws() + series.count)
        return series.count + math.ceil(max(1, CAUTION * trusted, SLACK * series.count))

    def expected_draws(self, measure: Measure) -> int:
        """A forecast of how many draws, in all, the estimate will rest on."""
        series = self._current(measure)
        return series.count + (0 if series.stopped_by else max(1, round(series.draws_to_go())))

    def estimator(self, measure: Measure) -> Estimator:
        """The estimator, having seen just the draws that the estimate rests on."""
        return self._current(measure).estimator

    def _current(self, measure: Measure) -> Series:
        """The series, brought up to the end of the completed prefix or to its stop."""
        series, draws, outcomes = self._series[measure], self._draws[measure], self._outcomes[measure]
        while not series.stopped_by and series.count in outcomes and series.count in draws:
            series.extend(draws[series.count], outcomes[series.count])
        return series
