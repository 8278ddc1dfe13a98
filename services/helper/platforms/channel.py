"""What any channel does to an audit: hold a batch of tasks, and pass on what its workers did with them."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import Row

from ...common.http.signatures import Keys
from ...common.ids import unknown
from ..actions import Actions
from ..dispatch import Applicant
from ..events import Leased
from ..schemas import Judgement
from ..stalls import lacks_voters
from ..state import HelperState
from ..tasks import parse_task_id
from .events import WorkerReported
from .schemas import ChannelSettings

OpenTurn = Callable[[str], AbstractAsyncContextManager[Actions]]
"""Opens a turn on the audit with this id."""


@dataclass(frozen=True, slots=True)
class Channel:
    id: str
    audit_id: str
    settings: ChannelSettings
    keys: Keys

    @classmethod
    def stored_as(cls, row: Row[*tuple[Any, ...]]) -> Self:
        settings = ChannelSettings.model_validate_json(row.terms)
        return cls(row.id, row.audit_id, settings, Keys.model_validate_json(row.keys))

    @property
    def holder(self) -> str:
        """The name on its leases, and the start of its workers' names."""
        return f"{self.settings.name}/"

    @property
    def applicant(self) -> Applicant:
        return Applicant(self.holder, self.settings.trusted, batch=True, lease_seconds=self.settings.lease_seconds)

    def check_open(self, state: HelperState) -> None:
        if self.id not in state.crowd.channels:
            raise unknown("channel", self.id)

    def held(self, state: HelperState) -> list[Leased]:
        return [lease for lease in state.leases.out.values() if lease.batch and lease.holder == self.holder]

    async def top_up(self, actions: Actions, size: int) -> list[Leased]:
        """Give back what is expired or obsolete, and lease enough to hold `size` tasks."""
        state = actions.state
        actions.unblock_batch(self.applicant)
        actions.release(
            [lease.task for lease in self.held(state) if lease.until <= actions.now or _obsolete(state, lease)]
        )
        await actions.lease_batch(self.applicant, max(0, size - len(self.held(state))))
        return self.held(state)

    def excluded(self, state: HelperState, lease: Leased) -> list[str]:
        """Its workers who have voted on the task's question, or whose answers were retracted."""
        voters = dict.fromkeys([*state.review.voters(lease.question), *sorted(state.retracted)])
        return [name.removeprefix(self.holder) for name in voters if name.startswith(self.holder)]

    def lease_of(self, state: HelperState, task_id: str) -> Leased:
        """Only a task that went to this channel, whether or not it is still out."""
        audit_id, task = parse_task_id(task_id)
        tasks = state.leases.tasks
        if audit_id != self.audit_id or task >= len(tasks) or not tasks[task].holder.startswith(self.holder):
            raise unknown("task of this channel", task_id)
        return tasks[task]

    def version(self, state: HelperState, task: int, worker: str) -> str:
        """The version of the latest report on this task and worker, or the empty string."""
        return state.crowd.reported.get(task, {}).get(self.holder + worker, "")

    def workers_reported(self, state: HelperState, task: int) -> list[str]:
        return [name.removeprefix(self.holder) for name in state.crowd.reported.get(task, ())]

    def record_report(
        self, actions: Actions, task: int, worker: str, version: str, judgement: Judgement | None
    ) -> None:
        """Make `judgement` the worker's answer. None is a skip or a deletion, and sends the task back.

        So does whatever a retracted worker says. Its version is noted, so it does not count after a readmission either.
        """
        annotator = self.holder + worker
        if annotator in actions.state.retracted:
            actions.release([task] if task in actions.state.leases.out else [])
        elif judgement:
            actions.answer(task, annotator, judgement, "trusted" if self.settings.trusted else "crowd", replace=True)
        elif not actions.withdraw(annotator, [task]):
            actions.skip(task)
        actions.turn.record(WorkerReported(task=task, annotator=annotator, version=version))


def _obsolete(state: HelperState, lease: Leased) -> bool:
    question = lease.question
    needless = state.inference.settles(question) or lacks_voters(state, question)
    return state.status == "finished" or (not lease.gold and (needless or not state.review.votes_wanted(question)))
