"""Leases batches to a platform that calls in, and acts on its reports in the background."""

import time
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import Any, ClassVar

from sqlalchemy import select

from ....common.background import Wakeups
from ....common.journal import Journal
from ....common.runtime import Runtime
from ....domain.errors import NotFound
from ....domain.messages import Controls
from ...actions import Actions
from ...events import Leased
from ...state import HelperState
from ...tasks import as_task
from ..batches import lease_planned
from ..channel import Channel, OpenTurn
from ..planning import plan_batch
from ..platform import Finish
from ..schemas import NewChannel
from ..tables import channels, reports
from . import inbox
from .schemas import Assignment, Batch, Report

SWEEP_SECONDS = 1.0
REPORTS_A_TURN = 100
"""So that a backlog does not keep other annotators from the audit."""
LINGER_SECONDS = 1.0


class WebhookPlatform:
    kind: ClassVar[str] = "platform"
    measures: ClassVar[Collection[str] | None] = None
    signs: ClassVar[bool] = True
    polled: ClassVar[bool] = False

    def __init__(self, runtime: Runtime, journal: Journal[HelperState], open_turn: OpenTurn) -> None:
        self._runtime = runtime
        self._journal = journal
        self._open_turn = open_turn
        self._readers = Wakeups(runtime.background, self._read_reports)

    def is_named_by(self, request: NewChannel) -> bool:
        return True

    async def start(self) -> None:
        self._runtime.background.every(SWEEP_SECONDS, self._sweep)

    async def connect(self, request: NewChannel, channel: Channel, controls: Controls) -> None:
        return None

    async def disconnect(self, channel: Channel) -> Finish:
        async def read_the_rest(actions: Actions) -> None:
            # On PostgreSQL this row lock makes a report that arrives now wait, and then be refused.
            await actions.turn.session.fetch(select(channels.c.id).where(channels.c.id == channel.id).with_for_update())
            await inbox.read(actions, channel, limit=None)

        return read_the_rest

    async def describe(self, actions: Actions, channel: Channel) -> dict[str, Any]:
        theirs = select(reports.c.message_id, reports.c.error).where(reports.c.channel_id == channel.id)
        rejected = await actions.turn.session.fetch(theirs.where(reports.c.error.is_not(None)).order_by(reports.c.id))
        return {"rejected": [row._asdict() for row in rejected]}

    async def lease(self, channel: Channel, size: int) -> Batch:
        """A platform that has answered all it held, and wants more than is sure to be needed, gets a large batch."""
        if lacking := await self._top_up(channel, size):
            await plan_batch(self._open_turn, self._journal, channel.audit_id, lacking)
        async with self._open_turn(channel.audit_id) as actions:
            state = actions.state
            channel.check_open(state)
            room = max(0, size - len(channel.held(state)))
            held = channel.held(state) + list(islice(lease_planned(actions, channel.applicant, independent=True), room))
            return Batch(status=state.status, assignments=[_assignment(state, channel, lease) for lease in held])

    async def _top_up(self, channel: Channel, size: int) -> int:
        """Takes account of every report acknowledged so far, and waits a moment for draws that are on their way.

        Returns how many tasks to plan a large batch for: none if nothing has been answered since the last plan.
        """
        patience, had_tasks = time.monotonic() + LINGER_SECONDS, None
        while True:
            async with self._open_turn(channel.audit_id) as actions:
                state = actions.state
                channel.check_open(state)
                if await inbox.read(actions, channel, REPORTS_A_TURN) == REPORTS_A_TURN:
                    continue
                had_tasks = bool(channel.held(state)) if had_tasks is None else had_tasks
                held = await channel.top_up(actions, size)
                coming = state.status == "running" and any(
                    state.issued[m] < state.wanted[m] for m in state.guidance.horizons
                )
                if len(held) >= size or not coming or time.monotonic() > patience:
                    news = state.crowd.batch_wanted.answers != state.meter.answers
                    return max(0, size - len(held)) if news and not had_tasks and state.status == "running" else 0
            await self._journal.changed(channel.audit_id, LINGER_SECONDS / 10)

    async def receive(self, channel: Channel, message_id: str, report: Report) -> None:
        await inbox.store(self._runtime.database, channel, message_id, report)
        self._wake(channel)

    async def _sweep(self) -> None:
        """Find the reports that a stopped process left unread."""
        for channel in await inbox.waiting(self._runtime.database):
            self._wake(channel)

    def _wake(self, channel: Channel) -> None:
        self._readers.wake(channel.id)

    async def _read_reports(self, channel_id: str) -> None:
        for row in await self._runtime.database.fetch(select(channels).where(channels.c.id == channel_id)):
            with suppress(NotFound):
                async with self._open_turn(row.audit_id) as actions:
                    if await inbox.read(actions, Channel.stored_as(row), REPORTS_A_TURN) == REPORTS_A_TURN:
                        self._readers.wake(channel_id)


def _assignment(state: HelperState, channel: Channel, lease: Leased) -> Assignment:
    expires_at = datetime.fromtimestamp(lease.until, UTC)
    return Assignment(
        task=as_task(state, lease), expires_at=expires_at, excluded_workers=channel.excluded(state, lease)
    )
