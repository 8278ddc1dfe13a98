"""Leases batches to a platform that calls in, and acts on its reports in the background."""

import time
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import select

from ....common.journal import Journal
from ....common.runtime import Runtime
from ....domain.errors import NotFound
from ....domain.messages import Controls
from ...actions import Actions
from ...events import Leased
from ...state import HelperState
from ...tasks import as_task
from ..channel import Channel, OpenTurn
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
        self._more: dict[str, bool] = {}
        """The channels whose reports are being read, and whether more have come since."""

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
        """Takes account of every report acknowledged so far, and waits a moment for draws that are on their way."""
        patience = time.monotonic() + LINGER_SECONDS
        while True:
            async with self._open_turn(channel.audit_id) as actions:
                state = actions.state
                channel.check_open(state)
                if await inbox.read(actions, channel, REPORTS_A_TURN) == REPORTS_A_TURN:
                    continue
                held = await channel.top_up(actions, size)
                coming = state.status == "running" and any(
                    state.issued[m] < state.wanted[m] for m in state.guidance.horizons
                )
                if len(held) >= size or not coming or time.monotonic() > patience:
                    return Batch(
                        status=state.status, assignments=[_assignment(state, channel, lease) for lease in held]
                    )
            await self._journal.changed(channel.audit_id, LINGER_SECONDS / 10)

    async def receive(self, channel: Channel, message_id: str, report: Report) -> None:
        await inbox.store(self._runtime.database, channel, message_id, report)
        self._wake(channel)

    async def _sweep(self) -> None:
        """Find the reports that a stopped process left unread."""
        for channel in await inbox.waiting(self._runtime.database):
            self._wake(channel)

    def _wake(self, channel: Channel) -> None:
        if channel.id not in self._more:
            self._runtime.background.spawn(self._read_while_more(channel))
        self._more[channel.id] = True

    async def _read_while_more(self, channel: Channel) -> None:
        try:
            with suppress(NotFound):
                while self._more[channel.id]:
                    self._more[channel.id] = False
                    async with self._open_turn(channel.audit_id) as actions:
                        if await inbox.read(actions, channel, REPORTS_A_TURN) == REPORTS_A_TURN:
                            self._more[channel.id] = True
        finally:
            del self._more[channel.id]


def _assignment(state: HelperState, channel: Channel, lease: Leased) -> Assignment:
    expires_at = datetime.fromtimestamp(lease.until, UTC)
    return Assignment(
        task=as_task(state, lease), expires_at=expires_at, excluded_workers=channel.excluded(state, lease)
    )
