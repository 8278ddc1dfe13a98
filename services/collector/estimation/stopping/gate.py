"""The stops that hold however often one looks: a decision on a threshold, and the anytime-valid interval."""

from collections.abc import Callable

from ....domain.draws import AnyDraw
from ....domain.estimates import Decision, Estimate
from ....domain.inference_graphs import Outcome, Verdict
from ....domain.measures import MEASURES
from ....domain.plans import Measure, Plan
from ..estimator import Estimator, Reading
from .betting import Bets, as_plain_sample
from .intervals import possible_mean

LOOKS_PER_DOUBLING = 70
"""A test reads every draw, so a long audit tests once in every 1/70 of its draws: about 70 times while they double."""
ROUNDING = 1e-12
"""An accuracy that equals the threshold may fall short of it by this much in floating point."""
DECISIVE_GAP = 3.5
"""In margins. The bets are sized for a truth this far from the threshold: about 15 points at ±5%."""
TYPICAL_Z = 3.1
"""For forecasts only: the standard errors between estimate and threshold at which simulated gates decide."""
TYPICAL_COST = 2.5
"""For forecasts only: the draws of a simulated anytime audit, over those of an ordinary one with the same margin."""
_OUTCOMES: dict[bool, tuple[Decision, Decision]] = {True: ("pass", "fail"), False: ("fail", "pass")}
"""Above and below the threshold, by whether higher is better."""


class UnsureExtremes:
    """The audit's estimator twice more: with every unsure label taken as wrong, and with every one taken as right."""

    def __init__(self, estimator: Estimator, make: Callable[[Verdict], Estimator]) -> None:
        self.if_wrong = self.if_right = estimator
        self._estimator, self._make = estimator, make
        self._waiting: list[tuple[AnyDraw, Outcome]] = []

    def extend(self, draw: AnyDraw, outcome: Outcome) -> None:
        self._waiting.append((draw, outcome))

    def catch_up(self, reading: Reading) -> None:
        """Until someone has been unsure, the audit's own estimator serves as both."""
        if self.if_wrong is self._estimator:
            if not reading.unsure:
                return
            self.if_wrong, self.if_right = self._make(Verdict.INCORRECT), self._make(Verdict.CORRECT)
        for draw, outcome in self._waiting:
            self.if_wrong.extend(draw, outcome)
            self.if_right.extend(draw, outcome)
        self._waiting.clear()


class Gate:
    def __init__(
        self, plan: Plan, measure: Measure, estimator: Estimator, make: Callable[[Verdict], Estimator]
    ) -> None:
        """`make` gives a new estimator like the audit's own that counts unsure labels as the given verdict."""
        self.threshold = plan.threshold(measure)
        self._above, self._below = _OUTCOMES[MEASURES[measure].higher_is_better]
        self.anytime = plan.spec.anytime
        self.decision: Decision | None = None
        decided_with_margin = plan.decided_with_margin if measure == plan.measures[0] else None
        self.goes_on = decided_with_margin is not None
        """The owner has asked for a tighter margin since the decision, which therefore no longer ends the audit."""
        self._estimator = estimator
        self._extremes = UnsureExtremes(estimator, make)
        self._counts_unsure = self.threshold is not None and plan.method > 1
        self._margin, self._confidence = plan.margin(measure), plan.spec.confidence
        self._gap = (decided_with_margin or self._margin) * (1.0 if self.anytime else DECISIVE_GAP)
        """What the bets aim to show: the edge of the interval, or a gap wide enough to end the audit early."""
        self._next_test = self._next_measuring = 0
        self._forecast_end = 0.0
        self._worst = self._best = Reading(None)

    @property
    def margin_confidence(self) -> float:
        """For the ordinary interval. An early decision can be wrong too, so a gate leaves it half of the misses."""
        return self._confidence if self.threshold is None or self.anytime else (1 + self._confidence) / 2

    @property
    def ends_audit(self) -> bool:
        return self.decision is not None and not self.goes_on

    def extend(self, draw: AnyDraw, outcome: Outcome) -> None:
        if self._counts_unsure and not self.decision:
            self._extremes.extend(draw, outcome)

    def test(self, reading: Reading, draws: int) -> None:
        """Pass if that would follow with every unsure label wrong, and fail if it would with every one right.

        An accuracy equal to the threshold passes, though only a census can show that.
        """
        threshold, extremes = self.threshold, self._extremes
        if threshold is None or reading.mean is None or self.decision:
            return
        if self._counts_unsure:
            extremes.catch_up(reading)
        worst, best = self._worst, self._best = (
            (reading, reading)
            if extremes.if_wrong is self._estimator
            else (extremes.if_wrong.reading(), extremes.if_right.reading())
        )
        edge = threshold - ROUNDING if self._above == "pass" else threshold + ROUNDING
        if worst.least >= edge:
            self.decision = self._above
        elif best.most < edge:
            self.decision = self._below
        elif draws >= self._next_test and _clear_of(worst, threshold, side=+1):
            self._next_test = draws + draws // LOOKS_PER_DOUBLING
            self.decision = self._above if self._bets(extremes.if_wrong, worst).above(threshold) else None
        elif draws >= self._next_test and _clear_of(best, threshold, side=-1):
            self._next_test = draws + draws // LOOKS_PER_DOUBLING
            self.decision = self._below if self._bets(extremes.if_right, best).below(threshold) else None

    def narrow(self, reading: Reading, draws: int) -> bool:
        """False while an anytime interval is too wide. After each look, a third of the way to go is skipped."""
        if not self.anytime or draws < self._next_measuring:
            return not self.anytime
        _, low, high = self.bounds(reading)
        shortfall = ((high - low) / (2 * self._margin)) ** 2
        self._forecast_end = draws * shortfall
        self._next_measuring = draws + int(draws * (min(shortfall, 2.0) - 1) / 3)
        return shortfall <= 1

    def shortfall(self, reading: Reading, draws: int, to_margin: float) -> float:
        """A forecast of the factor by which the evidence must grow, given that for the ordinary interval."""
        if self.anytime:
            to_margin = self._forecast_end / draws if self._forecast_end else to_margin * TYPICAL_COST
        if self.threshold is not None and not self.goes_on and None not in (self._worst.mean, self._best.mean):
            gap = max(possible_mean(self._worst) - self.threshold, self.threshold - possible_mean(self._best))
            if gap > 0:
                to_margin = min(to_margin, (TYPICAL_Z / gap) ** 2 * (reading.variance + reading.surprise))
        return max(1.0, to_margin)

    def conclude(self, result: Estimate) -> None:
        """Enter the decision, or once the audit has stopped without one, why."""
        if self.threshold is None or not (result.stopped_by or self.decision):
            return
        result.decision = self.decision or "undecided"
        if self.decision or result.low is None or result.high is None or result.low <= self.threshold <= result.high:
            return
        if self._worst != self._best:
            result.note = (
                "The interval leaves out what people were unsure of. A gate passes only if it would with all of that"
                " wrong, and fails only if it would with all of it right. Settling the unsure answers would help."
            )
        else:
            result.note = (
                "The interval lies on one side of the threshold, but a gate looks after every draw and so needs"
                " stronger evidence. A smaller margin or a larger budget would let it go on."
            )

    def bounds(self, reading: Reading) -> tuple[float, float, float]:
        """The estimate, and the accuracies not ruled out."""
        bets, mean = self._bets(self._estimator, reading), possible_mean(reading)
        low, high = bets.low(reading), bets.high(reading)
        if self.threshold is not None and self.decision == self._above:
            low = max(low, self.threshold)
        if self.threshold is not None and self.decision == self._below:
            high = min(high, self.threshold)
        return mean, min(low, mean), max(high, mean)

    def _bets(self, estimator: Estimator, reading: Reading) -> Bets:
        stakes = estimator.stakes
        stakes, counts = (stakes, [1.0] * len(stakes)) if stakes else as_plain_sample(reading)
        return Bets(stakes, counts, self._gap, self._confidence)


def _clear_of(reading: Reading, threshold: float, side: int) -> bool:
    """Is the mean two standard errors above (+1) or below (−1) the threshold? Any nearer, no bet can have been won."""
    gap = 0.0 if reading.mean is None else side * (reading.mean - threshold)
    return gap > 0 and gap**2 > 4 * reading.variance
