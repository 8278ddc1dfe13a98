"""A comparison's completed draws in order, up to the first at which the winner is clear or the margin is reached."""

import math
from dataclasses import astuple, replace
from statistics import NormalDist

from ....domain.comparisons import EARLY_MISSES, FEWEST_DRAWS, ONLY_NEW, ONLY_OLD, Comparison, Figure, Winner
from ....domain.draws import AnyDraw, Draw
from ....domain.estimates import Estimate
from ....domain.inference_graphs import Outcome
from ....domain.plans import Plan
from ..stopping.gate import TYPICAL_Z
from ..stopping.intervals import Interval
from ..stopping.series import SPLITS_BEARABLE, Series
from .estimator import PairEstimator

LIKELY_GAP = 0.15
"""The early stop is quickest for differences of about this size. Any value keeps it valid."""
HIGHEST_Z = 7.0
"""Beyond this, the normal distribution's tail is lost in rounding."""
ROUNDING = 1e-9


class ComparisonSeries(Series):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan, "triples")
        assert plan.population.pair
        self.estimator = self._parts = PairEstimator(plan.population.pair)
        self._early_misses = 0.0 if plan.spec.to_margin else EARLY_MISSES * (1 - plan.spec.confidence)
        self._stops_early = not plan.spec.to_margin and plan.decided_with_margin is None
        self.interval = Interval(plan.spec.margin, plan.spec.confidence + self._early_misses)
        self._difference: Figure | None = None

    def extend(self, draw: AnyDraw, outcome: Outcome) -> None:
        assert isinstance(draw, Draw)
        self.count += 1
        parts, crowd, margin = self._parts, self.crowd, self.interval.margin
        parts.extend(draw, outcome)
        crowd.extend(draw, outcome)
        found = self._difference = self._measured(self.interval) if parts.known else None
        self.reading = parts.reading()._replace(mean=found.estimate if found else None)
        half = _half(found) if found and parts.seen_enough else math.inf
        if crowd.unconfirmed:
            self.needs_votes = draw.last or half - self._split_reach() <= margin
        else:
            in_the_way = self._split_reach() > SPLITS_BEARABLE * margin and half - self._split_reach() <= margin
            self.needs_votes = bool(crowd.splits) and half > margin and (draw.last or in_the_way)
        if crowd.unconfirmed or self.needs_votes:
            return
        if draw.last:
            self.stopped_by = "exhausted"
        elif half <= margin:
            self.stopped_by = "margin"
        elif parts.seen_enough and self._stops_early and self._is_clear():
            self.stopped_by = "decided"
        elif self._beyond_judging() or crowd.like_guesses:
            self.stopped_by = "unsure"

    def estimate(self, out_of_budget: bool) -> Estimate:
        """Its own figures are the new graph's accuracy."""
        result = Estimate(None, None, None, self.count, self.stopped_by or ("budget" if out_of_budget else None))
        result.note = self.crowd.note(None)
        if self._difference is None:
            return result
        parts, pair, noise = self._parts, self._parts.pair, self._noise()
        interval = self._anytime() if self.stopped_by == "decided" else self.interval
        new, old = (self._corrected(parts.accuracy(own, self.interval, noise)) for own in (ONLY_NEW, ONLY_OLD))
        each = 1 / (pair.sources or 1)
        found = Comparison(
            winner=None,
            difference=self._measured(interval),
            right_facts=Figure(*(each * end for end in astuple(self._facts(interval)))),
            new_accuracy=new,
            old_accuracy=old,
            new_facts=each * self._true_count(parts.right_facts(ONLY_NEW), pair.only_new + pair.shared),
            old_facts=each * self._true_count(parts.right_facts(ONLY_OLD), pair.only_old + pair.shared),
        )
        if result.stopped_by:
            found = replace(found, winner=_winner(found, self.interval.margin) if parts.seen_enough else "unclear")
        result.estimate, result.low, result.high, result.comparison = new.estimate, new.low, new.high, found
        if unsure := self.reading.unsure:
            left_out = f"The figures leave out what people could not judge: up to {unsure:.1%} of either graph."
            result.note = f"{left_out} {result.note or ''}".strip()
        return result

    def draws_to_go(self) -> float:
        return max(self._parts.draws_to_shrink(self.shortfall()), len(self._parts.sizes) * FEWEST_DRAWS - self.count, 1)

    def shortfall(self) -> float:
        if (found := self._difference) is None:
            return 1.0
        factor = _half(found) / self.interval.margin
        if self._stops_early and found.estimate:
            factor = min(factor, _half(found) / self.interval.z * TYPICAL_Z / abs(found.estimate))
        return max(1.0, factor**2)

    def _is_clear(self) -> bool:
        return bool(self._difference and _side(self._difference) and _side(self._measured(self._anytime())))

    def _anytime(self) -> Interval:
        """Robbins's (1970) normal-mixture boundary, which holds at every look at once."""
        assert self._difference
        ratio = max(ROUNDING, (_half(self._difference) / self.interval.z / LIKELY_GAP) ** 2)
        z = math.sqrt((1 + ratio) * (math.log(1 + 1 / ratio) - 2 * math.log(self._early_misses)))
        return Interval(self.interval.margin, 2 * NormalDist().cdf(min(z, HIGHEST_Z)) - 1)

    def _measured(self, interval: Interval) -> Figure:
        """Wrong crowd labels shrink a difference, and open splits could move it either way."""
        found = self._parts.difference(interval, self._noise())
        signal, reach = self.crowd.signal, self._split_reach()
        ends = found.estimate / signal, found.low / signal - reach, found.high / signal + reach
        return Figure(*(min(1.0, max(-1.0, end)) for end in ends))

    def _facts(self, interval: Interval) -> Figure:
        more = self._parts.pair.only_new - self._parts.pair.only_old
        found = self._parts.gained_facts(interval, self._noise())
        return Figure(*(self._true_count(end, more) for end in astuple(found)))

    def _corrected(self, accuracy: Figure) -> Figure:
        return Figure(*(min(1.0, max(0.0, self._true_count(end, 1))) for end in astuple(accuracy)))

    def _true_count(self, labelled_right: float, claims: float) -> float:
        """Rogan and Gladen's correction, for so many claims of which the crowd would call so many right."""
        return (labelled_right - claims * self.crowd.offset) / self.crowd.signal

    def _noise(self) -> float:
        return (1 - self.crowd.signal) / 2

    def _split_reach(self) -> float:
        return self.crowd.split_reach * sum(map(abs, self._parts.pair.weights().values())) if self.crowd.splits else 0


def _half(figure: Figure) -> float:
    return (figure.high - figure.low) / 2


def _side(difference: Figure) -> int:
    return (difference.low > ROUNDING) - (difference.high < -ROUNDING)


def _winner(found: Comparison, margin: float) -> Winner:
    """The more accurate graph wins, unless it seems to lack more than the margin's share of the other's right facts."""
    if not (side := _side(found.difference)):
        return "unclear"
    ahead, behind = (found.new_facts, found.old_facts)[::side]
    return "trade-off" if ahead < (1 - margin) * behind else "new" if side > 0 else "old"
