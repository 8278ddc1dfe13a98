"""The collector's view of one audit: the draws, their labels, and the estimates that follow."""

from collections import Counter
from dataclasses import replace
from typing import Any

from ..domain.cards import RuleCard, StandaloneCard, TripleCard
from ..domain.checks import CheckReport
from ..domain.draws import AnyDraw, DrawKey
from ..domain.effort import Effort
from ..domain.estimates import Estimate, Stop, overall
from ..domain.groups import GroupKey
from ..domain.inference_graphs import NONE, Outcome, QuestionKey
from ..domain.judge_wording import opinion_in_words
from ..domain.judging import JudgeStatus, JudgeVerdict
from ..domain.messages import (
    Answer,
    AnswerStored,
    AnswersWithdrawn,
    AuditChanged,
    AuditCreated,
    AuditFinished,
    BatchPlanned,
    BatchWanted,
    EstimateUpdated,
    GraphChecked,
    IgAnnotated,
    IgIssued,
    JudgeReported,
    Message,
    QuestionsSetAside,
    RuleWithdrawn,
    TripleFacts,
    WorkChanged,
    status,
)
from ..domain.plans import DRAWS_AHEAD, Measure, Plan
from ..domain.waiting import Waiting
from .estimation.estimation import Estimation
from .reporting.export import Step, Withdrawal
from .schemas import EstimateView, Moment
from .webhooks.events import EventType, Subscribed

CollectorEvent = (
    AuditChanged | IgIssued | IgAnnotated | AnswerStored | AnswersWithdrawn | EstimateUpdated | AuditFinished
) | (
    JudgeReported
    | GraphChecked
    | BatchWanted
    | BatchPlanned
    | QuestionsSetAside
    | RuleWithdrawn
    | WorkChanged
    | Subscribed
)


class CollectorState:
    def __init__(self, created: AuditCreated, charted: bool = True) -> None:
        """With `charted`, the estimate after each answer is kept in `history`."""
        self._charted = charted
        self.created = created
        self.controls = created.controls
        self.draws: dict[DrawKey, AnyDraw] = {}
        self.outcomes: dict[DrawKey, Outcome | None] = {}
        self._inferred: Counter[int] = Counter()
        """For each triple, the completed draws in which a rule labelled it."""
        self.triples: dict[int, TripleCard] = {}
        self.mentions = dict(created.mentions)
        self.facts: dict[int, TripleFacts] = {}
        self.opinions: dict[int, JudgeVerdict] = {}
        """The judge's, on the triples that were drawn, and on all that it judged while the audit was unattended."""
        self.judge = JudgeStatus(judge.model) if (judge := self.plan.spec.judge) else None
        self.checks: CheckReport | None = None
        self.doubted: tuple[GroupKey, ...] = ()
        self.rules: dict[int, RuleCard] = {}
        self.cards: dict[QuestionKey, StandaloneCard] = {}
        self.answers: dict[tuple[int, str], Answer] = {}
        """Those that stand, by task and annotator."""
        self.retracted: Counter[str] = Counter()
        """How many of each person's answers the owner has retracted."""
        self.log: list[Step] = []
        self.effort = Effort()
        self.waiting: Waiting | None = None
        self.history: list[Moment] = []
        self.subscriptions: dict[str, tuple[EventType, ...]] = {}
        self.estimation = Estimation(self.plan, self.created.earlier)
        self._drawn = dict.fromkeys(self.plan.measures, 0)
        self._told_helper = EstimateUpdated(horizons=dict.fromkeys(self.plan.measures, 1), revision=0, corrections=0)
        self._told_sampler = AuditFinished(stopped_by=None, revision=0)
        self._batch_wanted, self._batch_planned = BatchWanted(), BatchPlanned()

    @property
    def plan(self) -> Plan:
        return self.controls.plan

    @property
    def inferred(self) -> int:
        """The labels that a rule gave, in completed draws: the same that the report and the labels files hold."""
        return len(+self._inferred)

    def apply(self, event: CollectorEvent) -> None:
        match event:
            case IgIssued(draw=draw):
                self.draws[draw.key] = draw
                self._drawn[draw.key.measure] += 1
                self.log.append(draw)
                self.estimation.add(draw)
                self.triples |= event.triples
                self.mentions |= event.mentions
                self.facts |= event.facts
                if self.judge:
                    self.opinions |= {triple: facts.opinion for triple, facts in event.facts.items() if facts.opinion}
                self.rules |= event.rules
                self.cards |= event.cards_by_question
            case IgAnnotated(key=key, outcome=outcome):
                self._inferred.subtract(_inferred_in(self.outcomes.get(key)))
                self._inferred.update(_inferred_in(outcome))
                self.outcomes[key] = outcome
                self.estimation.settle(key, outcome)
            case AnswerStored(answer=answer):
                self.answers[answer.task, answer.annotator] = answer
                self.log.append(answer)
                self._spend(event.effort)
            case AnswersWithdrawn():
                for task in event.tasks:
                    self.answers.pop((task, event.annotator), None)
                if event.retracted:
                    self.retracted[event.annotator] += len(event.tasks)
                self.log.append(Withdrawal(event.tasks, event.annotator))
                self._spend(event.effort)
            case QuestionsSetAside() | RuleWithdrawn():
                self.log.append(event)
            case WorkChanged():
                self.waiting = event.waiting
                if event.effort != self.effort:
                    self._spend(event.effort)
            case AuditChanged(controls=controls):
                replanned = controls.revision != self.controls.revision
                self.controls = controls
                if replanned:
                    self.judge = self.judge and _at_work(self.judge)
                    self._replay()
            case JudgeReported():
                self.doubted = event.doubted
                self.opinions |= event.opinions
                self.triples |= {triple: card for triple, card in event.claims.items() if triple not in self.triples}
                self.judge = event.status if event.revision == self.controls.revision else _at_work(event.status)
            case GraphChecked():
                self.checks = event.report
            case EstimateUpdated():
                self._told_helper = event
            case AuditFinished():
                self._told_sampler = event
            case BatchWanted():
                self._batch_wanted = event
            case BatchPlanned():
                self._batch_planned = event
                for measure, end in event.ends.items() if event.final else ():
                    self.estimation.batch_ends.setdefault(measure, []).append(end)
            case Subscribed(types=()):
                self.subscriptions.pop(event.id, None)
            case Subscribed():
                self.subscriptions[event.id] = event.types

    @property
    def stopped_by(self) -> Stop | None:
        if self.judge and self.plan.spec.unattended:
            return None if self.judge.state == "working" else "unattended"
        spent = self._budget_spent
        stops = {self.estimation.stopped_by(measure) or ("budget" if spent else None) for measure in self.plan.measures}
        if None in stops:
            return None
        precedence: tuple[Stop, ...] = ("budget", "unsure", "decided", "cleaned", "margin", "exhausted")
        return next(stop for stop in precedence if stop in stops)

    def estimates(self) -> dict[Measure, Estimate]:
        """An unattended audit has none, whatever it may have taken over from an earlier one."""
        if self.plan.spec.unattended:
            return {}
        return {measure: self.estimation.estimate(measure, self._budget_spent) for measure in self.plan.measures}

    @property
    def _budget_spent(self) -> bool:
        return self.plan.spec.budget.used_up(self.effort.answers, self.effort.cost_s)

    def news(self) -> list[Message]:
        """What the other services have yet to hear."""
        stopped_by, revision = self.stopped_by, self.controls.revision
        going = [] if stopped_by else [measure for measure in self.plan.measures if not self.estimation.done(measure)]
        horizons = {measure: self._horizon(measure) for measure in going}
        cut = (
            kept.cut
            if stopped_by and self.plan.spec.keep_accuracy and (kept := self.estimates()["triples"].kept)
            else 0
        )
        corrections, helper, sampler = self.effort.corrections, self._told_helper, self._told_sampler
        changes: list[Message] = []
        if (horizons, revision, corrections) != (helper.horizons, helper.revision, helper.corrections):
            changes.append(EstimateUpdated(horizons=horizons, revision=revision, corrections=corrections))
        draws = self.estimation.series("triples").count if stopped_by and "triples" in self.plan.measures else None
        moved = sampler.draws not in (None, draws)
        if moved or (stopped_by, revision, cut) != (sampler.stopped_by, sampler.revision, sampler.cut):
            changes.append(AuditFinished(stopped_by=stopped_by, revision=revision, cut=cut, draws=draws))
        return [*changes, self._plan_batch(going)] if self._owes_batch_plan() else changes

    def view(self) -> EstimateView:
        plan, effort, estimates, stopped_by = self.plan, self.effort, self.estimates(), self.stopped_by
        shown: dict[str, Any] = {name: found for name, found in estimates.items() if found.draws or found.stopped_by}
        return EstimateView(
            audit_id=self.created.audit_id,
            status=status(self.controls, stopped_by is not None),
            stopped_by=stopped_by,
            waiting=self.waiting if self.controls.state == "running" and not stopped_by else None,
            decision=overall(found.decision for measure, found in estimates.items() if measure in plan.thresholds),
            **shown,
            margins={measure: plan.margin(measure) for measure in plan.measures},
            confidence=plan.spec.confidence,
            threshold=plan.threshold(plan.measures[0]),
            thresholds=plan.thresholds,
            answers=effort.answers,
            cost_s=effort.cost_s,
            timed=effort.timed,
            money=plan.spec.budget.price(effort.answers, effort.cost_s),
            remaining_s=self._remaining(estimates),
            answered=effort.answered,
            inferred=self.inferred,
            conflicts=effort.conflicts,
            machine=effort.machine,
            judge=self.judge,
            compares=plan.population.pair is not None,
            unattended=plan.spec.unattended,
            opinion=opinion_in_words(self.judge, plan) if self.judge and plan.spec.unattended else None,
        )

    def _horizon(self, measure: Measure) -> int:
        """A horizon far beyond the draws binds no one, so the one that the helper has will do."""
        horizon, told = self.estimation.horizon(measure), self._told_helper.horizons.get(measure, 0)
        return told if min(horizon, told) > self._drawn[measure] + DRAWS_AHEAD else horizon

    def _owes_batch_plan(self) -> bool:
        planned = self._batch_planned
        return planned.number < self._batch_wanted.number or (not planned.final and self._all_drawn(planned.ends))

    def _plan_batch(self, measures: list[Measure]) -> BatchPlanned:
        wanted = self._batch_wanted
        ends = {
            measure: self.estimation.batch_end(measure, wanted.questions) for measure in measures if wanted.questions
        }
        return BatchPlanned(number=wanted.number, ends=ends, final=self._all_drawn(ends))

    def _all_drawn(self, ends: dict[Measure, int]) -> bool:
        return all(self.estimation.has_drawn(measure, end) for measure, end in ends.items())

    def _remaining(self, estimates: dict[Measure, Estimate]) -> float | None:
        done = sum(found.draws for found in estimates.values())
        left = sum(
            max(1, self.estimation.expected_draws(measure) - found.draws)
            for measure, found in estimates.items()
            if not found.stopped_by
        )
        return self.effort.cost_s * left / done if done else None

    def _spend(self, effort: Effort) -> None:
        if effort.answers < self.effort.answers or effort.corrections < self.effort.corrections:
            return  # a dead letter, delivered late
        self.effort = effort
        if not self._charted:
            return
        found = {str(measure): estimate for measure, estimate in self.estimates().items() if estimate.draws}
        self.history.append(Moment(effort.answers, effort.cost_s, **found))

    def _replay(self) -> None:
        batch_ends = self.estimation.batch_ends
        self.estimation = Estimation(self.plan, self.created.earlier)
        self.estimation.batch_ends = batch_ends
        for key, draw in self.draws.items():
            self.estimation.add(draw)
            if outcome := self.outcomes.get(key):
                self.estimation.settle(key, outcome)


def _inferred_in(outcome: Outcome | None) -> list[int]:
    return [triple for triple, label in outcome.triples.items() if label.rule != NONE] if outcome else []


def _at_work(judge: JudgeStatus) -> JudgeStatus:
    """After the plan has changed, until the sampler says how its judge stands."""
    return replace(judge, state="working", decision=None)
