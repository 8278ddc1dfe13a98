"""The stops that hold however often one looks: a verdict on a threshold, and the anytime-valid interval."""

from ....domain.estimates import Decision, Estimate
from ....domain.plans import Measure, Plan
from ..estimator import Estimator, Reading
from .betting import Bets, as_plain_sample
from .intervals import possible_mean

LOOKS_PER_DOUBLING = 70
"""A look reads every draw, so a long audit looks less often: it then overshoots by at most 1 draw in this many."""
ROUNDING = 1e-12
TYPICAL_Z = 3.1
TYPICAL_COST = 2.5
"""For forecasts: the standard errors at which a bet is won, and the draws that this takes against a fixed sample."""


class Gate:
    def __init__(self, plan: Plan, measure: Measure, estimator: Estimator) -> None:
        self.threshold = plan.spec.threshold if measure == plan.measures[0] else None
        """It is set on triple accuracy if that is measured, and otherwise on linking accuracy."""
        self.anytime = plan.spec.anytime
        self.decision: Decision | None = None
        self._estimator = estimator
        self._margin, self._confidence = plan.margin(measure), plan.spec.confidence
        self._gap = self._margin * (1.0 if self.anytime else 3.5)
        """What the bets aim to show: the edge of the interval, or a gap wide enough to end the audit early."""
        self._next_test = self._next_measuring = 0
        self._forecast_end = 0.0

    @property
    def margin_confidence(self) -> float:
        """For the ordinary interval. An early decision can be wrong too, so a gate leaves it half of the misses."""
        return self._confidence if self.threshold is None or self.anytime else (1 + self._confidence) / 2

    def decides(self, reading: Reading, draws: int) -> bool:
        """Test the threshold. An accuracy equal to it passes, though only a census can show that."""
        threshold = self.threshold
        if threshold is None or reading.mean is None:
            return False
        if reading.least >= threshold - ROUNDING:
            self.decision = "pass"
        elif reading.most < threshold - ROUNDING:
            self.decision = "fail"
        elif draws >= self._next_test and (reading.mean - threshold) ** 2 > 4 * reading.variance:
            self._next_test = draws + draws // LOOKS_PER_DOUBLING
            bets = self._bets(reading)
            if reading.mean > threshold:
                self.decision = "pass" if bets.above(threshold) else None
            else:
                self.decision = "fail" if bets.below(threshold) else None
        return self.decision is not None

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
        if self.threshold is not None and (gap := possible_mean(reading) - self.threshold):
            to_margin = min(to_margin, (TYPICAL_Z / gap) ** 2 * (reading.variance + reading.surprise))
        return max(1.0, to_margin)

    def conclude(self, result: Estimate) -> None:
        """Enter the decision, once the audit has stopped."""
        if self.threshold is None or not result.stopped_by:
            return
        result.decision = self.decision or "undecided"
        if self.decision or result.low is None or result.high is None:
            return
        if not result.low <= self.threshold <= result.high:
            result.note = (
                "The interval lies on one side of the threshold, but a gate looks after every draw and so needs"
                " stronger evidence. A smaller margin or a larger budget would let it go on."
            )

    def bounds(self, reading: Reading) -> tuple[float, float, float]:
        """The estimate, and the accuracies not ruled out."""
        bets, mean = self._bets(reading), possible_mean(reading)
        low, high = bets.low(reading), bets.high(reading)
        if self.threshold is not None and self.decision == "pass":
            low = max(low, self.threshold)
        if self.threshold is not None and self.decision == "fail":
            high = min(high, self.threshold)
        return mean, min(low, mean), max(high, mean)

    def _bets(self, reading: Reading) -> Bets:
        stakes = self._estimator.stakes
        stakes, counts = (stakes, [1.0] * len(stakes)) if stakes else as_plain_sample(reading)
        return Bets(stakes, counts, self._gap, self._confidence)
