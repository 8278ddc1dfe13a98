"""What can be done to an audit within one turn: lease, answer, skip, undo, retract and overrule."""

import asyncio
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Generic

from typing_extensions import TypeVar

from ..domain.draws import DrawKey
from ..domain.errors import Conflict, Forbidden, NotFound
from ..domain.messages import (
    Answer,
    AnswerStored,
    AnswersWithdrawn,
    EstimateUpdated,
    IgAnnotated,
    QuestionsSetAside,
    RuleWithdrawn,
    WorkChanged,
)
from ..domain.questions import Question
from ..domain.review import ADMIN, OWNER, Authority, check_may_answer
from ..domain.turns import Turn
from .dispatch import Applicant, has_free_question, lease_of, next_lease, room_for_set_aside, startable
from .events import Answered, Leased, Readmitted, Released, Withdrawn
from .schemas import Judgement
from .search.order import Search
from .stalls import overdue_tasks, to_set_aside, to_set_aside_in_batches, waiting_for
from .state import HelperState
from .tasks import as_reply, lease_numbered

if TYPE_CHECKING:
    from ..common import journal


T = TypeVar("T", bound=Turn[HelperState], default="journal.Turn[HelperState]")


class Actions(Generic[T]):
    """The turn is the journal's in the service, and one in memory in the simulator."""

    def __init__(self, turn: T, search: Search) -> None:
        self.turn = turn
        self.now = time.time()
        self._search = search

    @property
    def state(self) -> HelperState:
        return self.turn.state

    def lease(self, applicant: Applicant) -> Leased | None:
        """The task that the annotator already has, or else a new one."""
        state = self.state
        self.release(state.leases.expired(self.now))
        if state.budget_spent and state.controls.state != "cancelled":
            # An undone answer has been paid for, so its task is still asked, or the undo would lose it.
            undone = list(state.leases.taken_back[applicant.name].values())
            return self._give_back(undone[-1], applicant.name) if undone else None
        if state.status != "running" or state.is_over_for(applicant.name):
            return None
        if held := state.leases.held_with(applicant.name):
            return held
        self._unblock(applicant.name, idle=False)
        lease = self._grant(applicant)
        if lease is None and self._unblock(applicant.name, idle=True):
            lease = self._grant(applicant)
        if lease:
            self._speculate(lease)
        else:
            self._report_waiting()
        if state.running_short:
            self.restock(extra=0 if lease else 1)
        return lease

    async def lease_batch(self, applicant: Applicant, count: int) -> list[Leased]:
        """Up to `count` tasks of which no answer can make another needless."""
        self.release(self.state.leases.expired(self.now))
        leases: list[Leased] = []
        while len(leases) < count and (lease := self._grant(applicant)):
            leases.append(lease)
            await asyncio.sleep(0)  # a long batch must not hold up other audits
        self.restock(extra=count - len(leases))
        self._report_waiting()
        return leases

    def unblock_batch(self, applicant: Applicant) -> None:
        """Set aside what a platform's people cannot settle, and take back as much of it as keeps out other work."""
        self._set_aside(to_set_aside_in_batches(self.state, self.now))
        room, waiting = room_for_set_aside(self.state, applicant)
        if room < 0 and has_free_question(self.state):
            self.release([lease.task for lease in waiting[:-room]])

    def answer(
        self, task: int, annotator: str, judgement: Judgement, authority: Authority, replace: bool = False
    ) -> bool:
        """Store an answer, also a late one. False if it was already there. With a new note it replaces itself."""
        lease = lease_numbered(self.state, task)
        reply = as_reply(self.state, lease.question, judgement)
        details = judgement.fault, judgement.note, judgement.seconds
        return self.store(
            Answer(task, annotator, lease.question, reply, self.now, authority, lease.gold, *details), replace
        )

    def store(self, answer: Answer, replace: bool = False) -> bool:
        """The same, for an answer that is already in row numbers."""
        state, task, annotator, reply = self.state, answer.task, answer.annotator, answer.reply
        check_may_answer(state.controls.plan.spec, answer.authority != "crowd")
        if annotator in state.retracted:
            raise Forbidden("The owner has retracted this annotator's answers, and takes no more of them.")
        if earlier := state.voting.standing.get((task, annotator)):
            if earlier.reply == reply and answer.note in (None, earlier.note):
                return False
            if earlier.reply != reply and not replace:
                raise Conflict("This annotator has already given another answer to this task. Undo it first.")
            self.withdraw(annotator, [task])
        self._search.answered(state.audit_id, annotator, reply)
        machine = self._search.drain(state.audit_id)
        self.turn.record(Answered(answer=answer, machine=machine if machine.machine_s else None))
        self.report_outcomes()
        self.turn.send(AnswerStored(answer=answer, effort=state.effort))
        return True

    def skip(self, task: int, note: str | None = None) -> None:
        leases = self.state.leases
        if lease_numbered(self.state, task).task in leases.out or (note and note != leases.skip_notes.get(task)):
            self.turn.record(Released(task=task, skipped=True, note=note))

    def undo_skip(self, task: int, annotator: str) -> Leased:
        lease, voting = lease_numbered(self.state, task), self.state.voting
        if (task, annotator) in voting.standing or annotator in self.state.review.voters(lease.question):
            raise Conflict("This annotator has answered the skipped question since.")
        return self._give_back(task, annotator)

    def withdraw(self, annotator: str, tasks: Iterable[int], retracted: bool = False) -> int:
        """Take back those of the annotator's answers, and all that followed from them. Returns how many stood."""
        standing = tuple(task for task in tasks if (task, annotator) in self.state.voting.standing)
        if standing:
            self.turn.record(
                Withdrawn(annotator=annotator, tasks=standing, retracted=retracted and annotator not in (ADMIN, OWNER))
            )
            self.report_outcomes()
            effort = self.state.effort
            self.turn.send(AnswersWithdrawn(annotator=annotator, tasks=standing, effort=effort, retracted=retracted))
        return len(standing)

    def undo(self, task: int, annotator: str) -> Leased:
        """Withdraw an answer and give its task back, in place of the one that the annotator has now."""
        lease_numbered(self.state, task)
        if not self.withdraw(annotator, [task]) and task not in self.state.leases.taken_back[annotator].values():
            raise Conflict("This annotator has no answer to this task to undo.")
        return self._give_back(task, annotator)

    def _give_back(self, task: int, annotator: str) -> Leased:
        lease, held = self.state.leases.tasks[task], self.state.leases.held_with(annotator)
        if held and held.task == task:
            return held
        self.release([held.task] if held else [])
        again = {"holder": annotator, "batch": False, "at": self.now, "until": self.now + lease.until - lease.at}
        self.turn.record(lease.model_copy(update=again))
        return self.state.leases.tasks[task]

    def overrule(self, key: DrawKey, question: Question, judgement: Judgement) -> None:
        """The owner's answer, which beats every vote, inference and earlier ruling. A repeat changes nothing."""
        reply, last = as_reply(self.state, question, judgement), self._last_ruling(question)
        if (
            last
            and last.reply == reply
            and judgement.note in (None, last.note)
            and judgement.fault in (None, last.fault)
        ):
            return
        lease = lease_of(self.state, Applicant(OWNER, trusted=True, batch=True), key, question, self.now)
        self.turn.record(lease)
        self.answer(lease.task, OWNER, judgement, "owner")

    def undo_ruling(self, question: Question) -> None:
        """The ruling before it, or else the votes, decide again."""
        if not (last := self._last_ruling(question)):
            raise Conflict("There is no ruling on this question to undo.")
        self.withdraw(OWNER, [last.task])

    def _last_ruling(self, question: Question) -> Answer | None:
        rulings = (answer for answer in reversed(self.state.voting.standing.values()) if answer.authority == "owner")
        return next((ruling for ruling in rulings if ruling.question.key == question.key), None)

    def readmit(self, annotator: str) -> None:
        if annotator in self.state.retracted:
            self.turn.record(Readmitted(annotator=annotator))

    def withdraw_rule(self, text: str) -> None:
        """The rule settles nothing from now on, and the triples that it had labelled are asked."""
        state = self.state
        if not (rules := [rule for rule, card in state.rules.items() if card.certain and card.text == text]):
            raise NotFound(f"This audit has used no certain rule that reads {text[:200]!r}.")
        for rule in rules:
            if rule not in state.inference.withdrawn_rules:
                self.turn.announce(RuleWithdrawn(rule=rule))
                self._report_work()

    def _unblock(self, annotator: str, idle: bool) -> bool:
        """Free what has kept the annotator waiting too long. Returns whether there was anything."""
        state = self.state
        tasks = overdue_tasks(state, annotator, self.now, idle) if state.leases.out else []
        self.release(tasks)
        questions = to_set_aside(state, annotator, self.now, idle) if state.voting.unconfirmed else []
        self._set_aside(questions)
        return bool(tasks or questions)

    def _set_aside(self, questions: list[Question]) -> None:
        if questions:
            self.turn.announce(QuestionsSetAside(questions=tuple(questions)))
            self._report_work()

    def _report_work(self) -> None:
        self.report_outcomes()
        self.turn.announce(WorkChanged(waiting=self.state.waiting, effort=self.state.effort))

    def _report_waiting(self) -> None:
        state = self.state
        stuck = state.status != "finished" and not has_free_question(state)
        if (waiting := waiting_for(state, named=True) if stuck else None) != state.waiting:
            self.turn.announce(WorkChanged(waiting=waiting, effort=state.effort))

    def report_outcomes(self) -> None:
        if self.state.unreported:
            for key, outcome in list(self.state.unreported.items()):
                self.turn.announce(IgAnnotated(key=key, outcome=outcome, costs=self.state.meter.measured))
            self.restock()

    def follow_up(self) -> None:
        """Ends every turn: a new inference graph may be complete at once, and a new horizon may call for more."""
        self.report_outcomes()
        if any(isinstance(event, EstimateUpdated) for event in self.turn.events):
            self.restock()
            if self.state.status == "finished":
                self._search.forget(self.state.audit_id)
        if self.state.waiting:
            self._report_waiting()

    def restock(self, extra: int = 0) -> None:
        for message in self.state.shortage(extra):
            self.turn.announce(message)

    def _grant(self, applicant: Applicant) -> Leased | None:
        state = self.state

        def choose(key: DrawKey) -> Question | None:
            return self._search.choose(state.audit_id, state.inference, key, state.meter, applicant.name)

        if lease := next_lease(state, applicant, choose, self.now):
            self.turn.record(lease)
        return lease

    def _speculate(self, lease: Leased) -> None:
        state = self.state
        if not state.rules:
            return
        if lease.key in state.open and not lease.gold:
            self._search.begin(state.audit_id, state.inference, lease.key, state.meter, lease.holder, lease.question)
        if waiting := next((key for key in startable(state) if key in state.untouched), None):
            self._search.prepare(state.audit_id, state.inference, waiting, state.meter)

    def release(self, tasks: list[int]) -> None:
        for task in tasks:
            self.turn.record(Released(task=task))
