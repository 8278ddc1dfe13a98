"""The helper: hands out tasks, stores answers, and works out what follows from them."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from prometheus_client import Counter, Histogram
from pydantic import TypeAdapter

from ..common.http.health import until_done
from ..common.journal import Journal, Turn, events_table
from ..common.messaging.inbox import Inbox
from ..common.runtime import Runtime
from ..domain.messages import BY_TOPIC, EstimateUpdated, IgIssued
from .actions import Actions
from .dispatch import Applicant
from .events import Answered, HelperEvent, Leased
from .platforms.panel.visits import end_visit_if_due
from .platforms.registry import Channels
from .schemas import NextTask
from .search.speculation import Speculator
from .stalls import DRAWING, PAUSED, waiting_for
from .state import HelperState
from .tasks import as_task

LINGER_SECONDS = 0.3
"""A request that would be told to wait is held this long, in case a task turns up."""
RESTOCKED = "restocked"
"""The topic on which a replica tells the others that an audit may have new tasks."""

ANSWERS = Counter("kgaudit_answers", "Answers stored")
ROLLOUTS = Counter("kgaudit_rollouts", "Rollouts of the tree search")
SPECULATIONS = Counter("kgaudit_speculations", "Choices of a task, by whether speculation had it ready", ["result"])
TASK_WAIT = Histogram("kgaudit_task_wait_seconds", "Time taken to reply to a request for a task", ["status"])

events = events_table("helper_events")


class Helper:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._speculator = Speculator()
        self.journal = Journal(runtime, events, TypeAdapter(Annotated[HelperEvent, BY_TOPIC]), HelperState)
        self.journal.reactions.append(self._follow_up)
        self.journal.erasures.append(lambda turn: self._speculator.forget(turn.audit_id))
        self.inbox = Inbox(runtime, "helper", self.journal)
        self.channels = Channels(runtime, self.journal, self.actions)

    async def start(self) -> None:
        if self._runtime.warm_up:
            compiling = self._runtime.background.spawn(self._speculator.warm_up())
            self._runtime.checks["search kernels"] = until_done(compiling, "compiling")
        await self._runtime.bus.listen(RESTOCKED, lambda news: self.journal.nudge(news.decode()))
        await self.inbox.start()
        await self.channels.start()

    async def close(self) -> None:
        await self._speculator.close()

    @asynccontextmanager
    async def actions(self, audit_id: str) -> AsyncIterator[Actions]:
        """One turn on an audit. What is done in it is durable once the block ends."""
        async with self.inbox.turn(audit_id) as turn:
            yield Actions(turn, self._speculator)

    async def next_task(self, audit_id: str, applicant: Applicant) -> NextTask:
        began = time.monotonic()
        while True:
            async with self.actions(audit_id) as actions:
                if not (lease := actions.lease(applicant)):
                    end_visit_if_due(actions, applicant.name)
                reply = as_next_task(actions.state, applicant.name, lease)
            waited = time.monotonic() - began
            if reply.status != "wait" or reply.paused or waited >= LINGER_SECONDS:
                TASK_WAIT.labels(reply.status).observe(waited)
                return reply
            await self.journal.changed(audit_id, LINGER_SECONDS - waited, meanwhile=self.inbox.deliver(audit_id))

    async def _follow_up(self, turn: Turn[HelperState]) -> None:
        Actions(turn, self._speculator).follow_up()
        if answers := [event for event in turn.events if isinstance(event, Answered)]:
            turn.committed.append(lambda: _count(answers))
        if any(isinstance(event, IgIssued | EstimateUpdated) for event in turn.events):
            turn.committed.append(lambda: self._runtime.bus.broadcast(RESTOCKED, turn.audit_id.encode()))


async def _count(answers: list[Answered]) -> None:
    ANSWERS.inc(len(answers))
    for machine in (answer.machine for answer in answers if answer.machine):
        ROLLOUTS.inc(machine.rollouts)
        SPECULATIONS.labels("hit").inc(machine.hits)
        SPECULATIONS.labels("miss").inc(machine.misses)


def as_next_task(state: HelperState, annotator: str, lease: Leased | None) -> NextTask:
    answered = state.answers_by[annotator]
    if lease:
        return NextTask(status="task", task=as_task(state, lease), answered=answered)
    if state.is_over_for(annotator):
        url, retracted = state.crowd.completion_url(annotator), annotator in state.retracted
        return NextTask(status="finished", answered=answered, completion_url=url, retracted=retracted)
    paused = state.status == "paused"
    waiting = PAUSED if paused else waiting_for(state, named=False) or DRAWING
    return NextTask(status="wait", paused=paused, waiting=waiting, answered=answered)
