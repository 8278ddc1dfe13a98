"""One measure's completed draws in order, up to the first at which the audit may stop."""

from typing import cast

from ....domain.baselines import Baseline
from ....domain.draws import AnyDraw, Inferred, InferredDraw, LinkingDraw
from ....domain.estimates import Estimate, Stop, Unsure
from ....domain.inference_graphs import Outcome, Verdict
from ....domain.plans import Measure, Plan
from ..choice import make_estimator
from ..estimator import Comparing
from ..votes import Corrected, CrowdErrors
from .gate import Gate
from .intervals import Interval, WaldInterval, at_edge

HOPELESS = 0.95
"""An audit ends if people are unsure of more than this share: each judged label would then cost twenty answers."""
PATIENCE = 80
"""The draws before that may happen. If a fifth can be judged, fewer than 4 of 80 are in about 1 audit of 40,000."""
SPLITS_BEARABLE = 1 / 3
"""In margins. Open splits that could move the estimate further would take nearly twice the draws to outweigh."""


class Series:
    def __init__(self, plan: Plan, measure: Measure, baseline: Baseline | None = None) -> None:
        self.count = 0
        self.stopped_by: Stop | None = None
        self.needs_votes = False
        """There are draws enough. What it lacks is further votes on them."""
        self.at_batch_end = False
        """It went on to an end that was set beforehand, so its interval needs no allowance for stopping early."""
        self.estimator = make_estimator(plan, measure, baseline)
        self.crowd = crowd = CrowdErrors(baseline.votes.get(measure, ()) if baseline else (), plan.population.triples)

        def counting_unsure_as(verdict: Verdict) -> Corrected:
            return Corrected(make_estimator(plan, measure, baseline, verdict), crowd, verdict)

        self.gate = Gate(plan, measure, Corrected(self.estimator, crowd), counting_unsure_as)
        self.interval = (WaldInterval if plan.wald else Interval)(plan.margin(measure), self.gate.margin_confidence)
        self._uncorrected = self.estimator.reading()
        self.reading = crowd.correct(self._uncorrected)
        self._method = plan.method
        self._inferred: Inferred | None = None
        self._compares = isinstance(self.estimator, Comparing)

    def extend(self, draw: AnyDraw, outcome: Outcome) -> None:
        self.count += 1
        if isinstance(draw, InferredDraw):
            self._inferred = draw.inferred or self._inferred
        elif isinstance(draw, LinkingDraw) or draw.units or draw.ig.questions:
            self.estimator.extend(draw, outcome)
            self.crowd.extend(draw, outcome)
            self._uncorrected = self.estimator.reading()
            self.reading = self.crowd.correct(self._uncorrected)
            self.gate.extend(draw, outcome)
        crowd, self.needs_votes = self.crowd, False
        if crowd.unconfirmed:
            self.needs_votes = draw.last or self.interval.reached(self._uncorrected, self.count)
            return
        self.gate.test(self.reading, self.count)
        if crowd.splits and not self.gate.ends_audit and not self.interval.reached(self.reading, self.count):
            too_many = crowd.split_reach > SPLITS_BEARABLE * self.interval.margin
            self.needs_votes = draw.last or (too_many and self.interval.reached(self._uncorrected, self.count))
        elif draw.last:
            self.stopped_by = "exhausted"
        elif self.gate.ends_audit:
            self.stopped_by = "decided"
        elif self.interval.reached(self.reading, self.count) and self.gate.narrow(self.reading, self.count):
            self.stopped_by = "margin"
        if not self.stopped_by and (self._beyond_judging() or crowd.like_guesses):
            self.stopped_by = "unsure"

    def estimate(self, out_of_budget: bool) -> Estimate:
        result = Estimate(None, None, None, self.count, self.stopped_by or ("budget" if out_of_budget else None))
        reading = at_edge(self.reading) if self._method > 1 else self.reading
        if self._inferred:
            result.estimate, result.macro, covered = self._inferred
            result.note = (
                f"Labels reach {covered:.1%} of the triples, mostly by inference from answers that are not a random"
                " sample. There is no interval, and the figure can be far off."
            )
        if reading.mean is not None and (self.gate.anytime or self.gate.ends_audit):
            result.estimate, result.low, result.high = self.gate.bounds(reading)
        elif reading.mean is not None:
            at_margin = self.stopped_by == "margin" and not self.at_batch_end
            result.estimate, result.low, result.high = self.interval.bounds(reading, at_margin)
        self.gate.conclude(result)
        if note := self.crowd.note(self._uncorrected.mean):
            result.note = f"{result.note} {note}" if result.note else note
        if self._compares and (difference := cast(Comparing, self.estimator).difference()):
            result.change = self.interval.change(self.crowd.correct_change(difference))
        if reading.unsure:
            if_wrong = (result.estimate or 0.0) * (1 - reading.unsure)
            result.unsure = Unsure(reading.unsure, if_wrong, if_wrong + reading.unsure)
        if self._beyond_judging():
            result.note = "People were unsure of nearly everything, so more answers would not help."
        return result

    def draws_to_go(self) -> float:
        if self.reading.mean is None:
            return self.interval.fewest_draws() - self.count
        return self.estimator.draws_to_shrink(self.shortfall())

    def shortfall(self) -> float:
        """By what factor the evidence must grow, once something has been judged."""
        reading = self._uncorrected if self.crowd.unconfirmed else self.reading
        return self.gate.shortfall(reading, max(1, self.count), self.interval.shortfall(reading))

    def _beyond_judging(self) -> bool:
        return self.count >= PATIENCE and self.reading.unsure > HOPELESS
