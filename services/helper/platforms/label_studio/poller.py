"""Visits each project in rounds, one replica at a time.

The project is the record of what its annotators did. A webhook only brings the next round forward, so one that is
dropped, repeated or late changes nothing but the delay. A round reads the queue; now and then, and after any failure,
it reads the whole project.
"""

import asyncio
import json
import logging
import time
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, Update, case, select

from ....common.background import Wakeups
from ....common.journal import Turn
from ....common.logs import about_audit
from ....common.runtime import Runtime
from ....domain.errors import Conflict, NotFound, UserError
from ....domain.messages import AuditChanged, EstimateUpdated, IgIssued
from ...state import HelperState
from ..channel import Channel, OpenTurn
from ..tables import channels, projects
from .api import Imported, RemoteTask, StudioClient, StudioError, signed_in
from .connection import NEW_ANSWER, Connection
from .reconciliation import Copies, NewTask, copies_of, exclusion, plan_queue, take_answers

SWEEP_SECONDS = 1.0
REST_SECONDS = 0.1
"""Between two rounds, however much news there is."""
ROUND_SECONDS = 240
CLAIM_SECONDS = ROUND_SECONDS + 10
CLOSING_SECONDS = 30
"""How long closing a channel waits for a round to end."""
POLLS_A_SURVEY = 6
LONGEST_PAUSE = 3600
LONGEST_PAUSE_AFTER_FAILURE = 60
NOW = 0
"""As a due time. A round that ends leaves it in place, since it marks news that came meanwhile."""

log = logging.getLogger(__name__)


class Claim(NamedTuple):
    connection: Connection
    watched: list[int] | None
    """The tasks to read. None means all."""
    synced_at: float
    until: float


class Poller:
    def __init__(self, runtime: Runtime, open_turn: OpenTurn) -> None:
        self._runtime = runtime
        self._database = runtime.database
        self._open_turn = open_turn
        self._visits = Wakeups(runtime.background, self._visit_if_open)

    async def start(self) -> None:
        if not self._database.shared:
            await self._database.write(projects.update().values(claimed_until=0))
        self._runtime.background.every(SWEEP_SECONDS, self.sweep)

    async def sweep(self) -> None:
        now = time.time()
        due = select(projects.c.id).where(projects.c.due_at <= now, projects.c.claimed_until <= now)
        for row in await self._database.fetch(due):
            self._visits.wake(row.id)

    async def notice(self, channel: Channel, action: str) -> None:
        """A new answer is on a task in the queue; an update or a deletion may be anywhere."""
        due = {"due_at": NOW} | ({} if action == NEW_ANSWER else {"survey_at": NOW})
        await self._database.write(_update(channel).values(due))
        self._visits.wake(channel.id)

    async def react(self, turn: Turn[HelperState]) -> None:
        """New draws, a new horizon, a pause and the end all change what belongs in a queue."""
        polled = [channel.id for channel in turn.state.crowd.channels.values() if channel.polled]
        if polled and any(isinstance(event, IgIssued | EstimateUpdated | AuditChanged) for event in turn.events):
            turn.session.write(projects.update().where(projects.c.id.in_(polled)).values(due_at=NOW))
            turn.committed.append(self.sweep)

    async def disconnect(self, channel: Channel) -> None:
        """Take the last answers, and remove the queue and the webhook, if the project can still be reached."""
        patience = time.monotonic() + CLOSING_SECONDS
        while not (claim := await self._claim(channel, due_only=False)):
            if time.monotonic() > patience:
                raise Conflict("The project is being read. Try again in a moment.")
            await asyncio.sleep(REST_SECONDS / 2)
        connection = claim.connection
        with suppress(UserError, TimeoutError):
            async with (
                asyncio.timeout(ROUND_SECONDS),
                signed_in(self._runtime.settings, connection.url, connection.token) as studio,
            ):
                if connection.running_import is not None:
                    await studio.wait_for_import(connection.project, connection.running_import)
                copies = await self._take(channel, await studio.tasks(connection.project, None), complete=True)
                queue = [remote.id for same in copies.values() for remote in same if not remote.answered]
                await studio.remove_unanswered(connection.project, queue)
                await self._take(channel, await studio.tasks(connection.project, queue), complete=False)
                if connection.webhook is not None:
                    await studio.request("DELETE", f"api/webhooks/{connection.webhook}/")

    async def _visit_if_open(self, channel_id: str) -> None:
        for row in await self._database.fetch(select(channels).where(channels.c.id == channel_id)):
            await self._visit(Channel.stored_as(row))

    async def _visit(self, channel: Channel) -> None:
        with about_audit(channel.audit_id), suppress(NotFound):
            while claim := await self._claim(channel):
                outcome: dict[str, Any] = {}
                try:
                    async with asyncio.timeout(ROUND_SECONDS):
                        outcome = await self._round(channel, claim)
                except NotFound:
                    raise
                except (UserError, TimeoutError) as failure:
                    outcome = _after_failure(claim, str(failure) or "Label Studio took too long.")
                finally:
                    ours = _update(channel).where(projects.c.claimed_until == claim.until)
                    await self._database.write(ours.values(claimed_until=0, **outcome))
                await asyncio.sleep(REST_SECONDS)

    async def _claim(self, channel: Channel, due_only: bool = True) -> Claim | None:
        """Forgets what was watched, so that a round which dies after a push is followed by a survey that finds it."""
        now = time.time()
        free = select(projects).where(projects.c.id == channel.id, projects.c.claimed_until <= now).with_for_update()
        async with self._database.transaction() as transaction:
            row = (await transaction.execute(free)).first()
            if row is None or (due_only and row.due_at > now):
                return None
            connection, until, survey = (
                Connection.model_validate_json(row.link),
                now + CLAIM_SECONDS,
                row.survey_at <= now,
            )
            due = {"due_at": now + connection.poll_seconds, "survey_at": now if survey else row.survey_at}
            await transaction.execute(_update(channel).values(claimed_until=until, watched=None, **due))
        return Claim(
            connection, None if survey or not row.watched else json.loads(row.watched), row.synced_at or now, until
        )

    async def _round(self, channel: Channel, claim: Claim) -> dict[str, Any]:
        connection, survey, began = claim.connection, claim.watched is None, time.time()
        async with signed_in(self._runtime.settings, connection.url, connection.token) as studio:
            if connection.running_import is not None:
                await self._finish_import(studio, channel, connection, connection.running_import)
            found = await studio.tasks(connection.project, claim.watched)
            reading = time.time() - began
            copies = await self._take(channel, found, survey)
            async with self._open_turn(channel.audit_id) as actions:
                channel.check_open(actions.state)
                changes = await plan_queue(actions, channel, copies, connection.queue)
                pause = _pause(actions.state, connection)
            added = await self._add(studio, channel, connection, changes.add) if changes.add else []
            await studio.remove_unanswered(connection.project, changes.remove)
            for task_id in changes.reopen:
                await studio.reopen(task_id)
        now = time.time()
        outcome: dict[str, Any] = {"watched": json.dumps(changes.unanswered + added), "synced_at": now, "error": None}
        outcome["due_at"] = _unless_news(projects.c.due_at, now + pause)
        if survey:
            next_survey = now + max(POLLS_A_SURVEY * connection.poll_seconds, 10 * reading)
            outcome["survey_at"] = _unless_news(projects.c.survey_at, next_survey)
        return outcome

    async def _add(
        self, studio: StudioClient, channel: Channel, connection: Connection, new_tasks: list[NewTask]
    ) -> list[int]:
        """Returns their ids. A task that comes with exclusions starts out closed, and is then opened."""
        users = await studio.user_ids() if any(new.excluded for new in new_tasks) else {}
        tasks = [
            {"data": new.data, "annotations": [exclusion(users[name]) for name in new.excluded if name in users]}
            for new in new_tasks
        ]
        reply = await studio.add(connection.project, tasks)
        if isinstance(reply, Imported):
            added: list[int] | None = reply.task_ids
        else:
            await self._note_import(channel, connection, reply.id)
            added = await self._finish_import(studio, channel, connection, reply.id)
        if added is None or len(added) != len(tasks):
            raise StudioError("Label Studio did not import every task. The rest are sent again.")
        for task_id, task in zip(added, tasks, strict=True):
            if task["annotations"]:
                await studio.reopen(task_id)
        return added

    async def _finish_import(
        self, studio: StudioClient, channel: Channel, connection: Connection, import_id: int
    ) -> list[int] | None:
        added = await studio.wait_for_import(connection.project, import_id)
        await self._note_import(channel, connection, None)
        return added

    async def _note_import(self, channel: Channel, connection: Connection, import_id: int | None) -> None:
        """Stored, so that a round which is cut short is not followed by a second push of the same tasks."""
        noted = connection.model_copy(update={"running_import": import_id})
        await self._database.write(_update(channel).values(link=noted.model_dump_json()))

    async def _take(self, channel: Channel, found: list[RemoteTask], complete: bool) -> Copies:
        async with self._open_turn(channel.audit_id) as actions:
            channel.check_open(actions.state)
            copies = copies_of(actions.state, channel, found)
            for task, same in copies.items():
                take_answers(actions, channel, task, same, complete)
                await asyncio.sleep(0)  # a survey may be of thousands
        return copies


def _pause(state: HelperState, connection: Connection) -> float:
    """After the end, corrections grow rare, and so do the rounds."""
    idle = time.time() - state.leases.tasks[-1].at if state.status == "finished" and state.leases.tasks else 0
    return max(connection.poll_seconds, min(idle / 10, LONGEST_PAUSE))


def _after_failure(claim: Claim, error: str) -> dict[str, Any]:
    log.warning("%s", error)
    now = time.time()
    pause = max(claim.connection.poll_seconds, min((now - claim.synced_at) / 4, LONGEST_PAUSE_AFTER_FAILURE))
    return {"error": error, "due_at": now + pause}


def _update(channel: Channel) -> Update:
    return projects.update().where(projects.c.id == channel.id)


def _unless_news(column: Column[float], moment: float) -> ColumnElement[float]:
    return case((column == NOW, column), else_=moment)
