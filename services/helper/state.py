"""The helper's view of one audit: what has been asked, answered and inferred."""

from collections import Counter, deque
from dataclasses import replace
from typing import Literal

from ..domain.cards import FactsCard, RuleCard, StandaloneCard, TripleCard
from ..domain.draws import DrawKey
from ..domain.effort import Effort, MachineTime
from ..domain.inference_graphs import Outcome, QuestionKey
from ..domain.messages import (
    AnnotatorRevoked,
    AuditChanged,
    AuditCreated,
    EstimateUpdated,
    FactsProposed,
    IgAnnotated,
    IgIssued,
    IgsWanted,
    QuestionsSetAside,
    RuleWithdrawn,
    WorkChanged,
)
from ..domain.plans import DRAWS_AHEAD, Measure
from ..domain.waiting import Waiting
from .events import Answered, HelperEvent, Leased, Readmitted, Released, Withdrawn
from .inference.graphs import Changes
from .leases import Leases
from .pace import Pace
from .platforms.crowd import Crowd
from .voting.answers import Voting

MOST_GATHERED = 40
FEW_SOURCES = 200
"""With more sources than this, under a tenth of that many draws would share one."""
RECENT = 40


class HelperState:
    def __init__(self, created: AuditCreated) -> None:
        plan = created.controls.plan
        self.audit_id = created.audit_id
        self.controls = created.controls
        self.voting = Voting(created)
        self.inference, self.review, self.meter = self.voting.inference, self.voting.review, self.voting.meter
        self.leases = Leases()
        self.crowd = Crowd()
        self.triples: dict[int, TripleCard] = {}
        self.mentions = dict(created.mentions)
        self.rules: dict[int, RuleCard] = {}
        self.cards: dict[QuestionKey, StandaloneCard] = {}

        self.answers_by: Counter[str] = Counter()
        self.at_hand: deque[str] = deque(maxlen=RECENT)
        """Who gave the crowd's latest votes, on a platform too."""
        self.pace = Pace()
        self.retracted: set[str] = set()
        """The people who get no more tasks, because the owner has retracted their answers."""
        self.waiting: Waiting | None = None
        """As the collector was last told."""
        self.open: set[DrawKey] = set()
        self.untouched: set[DrawKey] = set()
        """The open inference graphs from which no task has gone out."""
        self.issued = dict.fromkeys(plan.measures, 0)
        self.wanted = dict.fromkeys(plan.measures, DRAWS_AHEAD)
        self.guidance = EstimateUpdated(horizons=dict.fromkeys(plan.measures, 1), revision=0, corrections=0)

        self._corrections = 0
        self._machine = MachineTime()
        self._reported: dict[DrawKey, Outcome | None] = {}
        self.unreported: Changes = {}
        """The outcomes that differ from what the other services were last told."""

    def apply(self, event: HelperEvent) -> None:
        match event:
            case Leased():
                self.leases.grant(event)
                self.untouched.discard(event.key)
            case Answered():
                self._answer(event)
            case IgIssued():
                self._add(event)
            case IgAnnotated():
                self._reported[event.key] = event.outcome
                self.unreported.pop(event.key, None)
            case FactsProposed():
                if isinstance(card := self.cards.get(event.about), FactsCard):
                    self.cards[event.about] = replace(card, proposed=event.facts)
            case IgsWanted():
                self.wanted[event.measure] = event.total
            case EstimateUpdated():
                self.guidance = event
            case Released(skipped=True):
                self.leases.skip(event.task, event.note)
            case Released():
                self.leases.end(event.task)
                self.leases.end_hold(self.leases.tasks[event.task].holder)
            case Withdrawn():
                self._withdraw(event)
            case Readmitted():
                self.retracted.discard(event.annotator)
            case AnnotatorRevoked():
                self.leases.dismiss(event.annotator)
            case QuestionsSetAside():
                self._note(self.voting.set_aside(event.questions))
            case RuleWithdrawn():
                self._corrections += 1
                self._note(self.inference.withdraw_rule(event.rule))
            case WorkChanged():
                self.waiting = event.waiting
            case AuditChanged():
                self.controls = event.controls
            case _:
                self.crowd.apply(event)

    @property
    def status(self) -> Literal["running", "paused", "finished"]:
        """Not finished while the collector has yet to weigh a correction or a new plan."""
        heard = (self.guidance.revision, self.guidance.corrections) == (self.controls.revision, self._corrections)
        if self.budget_spent or self.controls.state == "cancelled" or (heard and not self.guidance.horizons):
            return "finished"
        return self.controls.state

    @property
    def budget_spent(self) -> bool:
        return self.controls.plan.spec.budget.used_up(self.meter.answers, self.meter.seconds)

    @property
    def effort(self) -> Effort:
        return Effort(
            answers=self.meter.answers,
            cost_s=round(self.meter.seconds, 6),
            answered=self.inference.answered,
            conflicts=len(self.inference.conflicts()) + len(self.review.disputed()),
            corrections=self._corrections,
            distrusted=tuple(sorted(self.inference.distrusted)),
            timed=self.meter.timed,
            machine=self._machine,
        )

    def is_over_for(self, annotator: str) -> bool:
        return (
            self.status == "finished"
            or annotator in self.retracted
            or self.crowd.quota_met(annotator, self.answers_by[annotator])
        )

    @property
    def all_drawn(self) -> bool:
        """Every draw that may be started has come."""
        return all(self.issued[measure] >= horizon for measure, horizon in self.guidance.horizons.items())

    @property
    def running_short(self) -> bool:
        return any(self._spare(measure) <= 1 for measure in self.guidance.horizons)

    def shortage(self, extra: int = 0) -> list[IgsWanted]:
        """Ask for enough draws to keep a few ready, and one more for each further annotator at work."""
        ready = DRAWS_AHEAD + max(0, len(self.leases.out) - 1) + extra
        totals = {
            measure: min(
                self.issued[measure] - self._spare(measure) + ready + self._to_gather(measure), horizon + DRAWS_AHEAD
            )
            for measure, horizon in self.guidance.horizons.items()
        }
        return [IgsWanted(measure=m, total=total) for m, total in totals.items() if total > self.wanted[m]]

    def _to_gather(self, measure: Measure) -> int:
        """Among few long sources, draws often share one. Having more in hand lets one reading serve them all.

        They grow with the draws completed, so that the design still learns early. A budget could end the audit before
        later draws count, and a judge's verdicts would come too late for them.
        """
        plan = self.controls.plan
        population, budget = plan.population, plan.spec.budget
        few = population.triples <= FEW_SOURCES * population.source_triples
        long = plan.costs.word * population.source_words > 2 * plan.costs.triple
        limited = budget.answers or budget.seconds or budget.money or plan.spec.judge
        if measure != "triples" or limited or not (few and long):
            return 0
        return min(MOST_GATHERED, DRAWS_AHEAD * max(0, self.issued[measure] - len(self.open)))

    def _spare(self, measure: Measure) -> int:
        return [key.measure for key in self.untouched].count(measure)

    def _add(self, issued: IgIssued) -> None:
        key = issued.draw.key
        self.triples |= issued.triples
        self.mentions |= issued.mentions
        self.rules |= issued.rules
        self.cards |= issued.cards_by_question
        self.issued[key.measure] += 1
        self.open.add(key)
        self.untouched.add(key)
        self._note(self.inference.add(key, issued.draw.ig))

    def _answer(self, event: Answered) -> None:
        answer = event.answer
        lease = self.leases.tasks[answer.task]
        self.answers_by[answer.annotator] += 1
        if answer.authority == "crowd":
            self.at_hand.append(answer.annotator)
        if not lease.batch:
            self.pace.record(answer.annotator, lease.at, answer.at)
        if event.machine:
            self._machine += event.machine
        self.leases.end(answer.task)
        self.leases.taken_back[answer.annotator].pop(answer.question.key, None)
        held = self.leases.held_with(answer.annotator)
        if held and held.question == answer.question:  # their lease had run out, and they were given it again
            self.leases.end(held.task)
        if lease.holder == answer.annotator and not (lease.batch or lease.gold) and answer.at < lease.until:
            self.leases.hold(lease, answer.at)
        self._corrections += answer.authority == "owner"
        self._note(self.voting.count(answer))

    def _withdraw(self, event: Withdrawn) -> None:
        self._corrections += 1
        self.answers_by[event.annotator] -= len(event.tasks)
        if event.retracted:
            self.retracted.add(event.annotator)
            self.leases.dismiss(event.annotator)
        self._note(self.voting.withdraw(event.annotator, event.tasks))

    def _note(self, changes: Changes) -> None:
        for key, outcome in changes.items():
            if outcome == self._reported.get(key):
                self.unreported.pop(key, None)
            else:
                self.unreported[key] = outcome
            self.untouched.discard(key)
            if outcome is None:
                self.open.add(key)
            else:
                self.open.discard(key)
