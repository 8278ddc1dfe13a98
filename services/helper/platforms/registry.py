"""Opens, finds and closes an audit's channels, and reads their mail."""

import time
from contextlib import suppress
from datetime import UTC, datetime

from sqlalchemy import select

from ...common.http.signatures import Keys, Rotation, Secret
from ...common.ids import checked, new_id, unknown
from ...common.journal import Journal, Turn
from ...common.runtime import Runtime
from ...domain.errors import Conflict, NotFound, TooLarge
from ..actions import Actions
from ..events import Leased
from ..state import HelperState
from ..tasks import as_task
from . import reports as inbox
from .channel import Channel, Clerks
from .events import ChannelClosed, ChannelOpened
from .label_studio.connection import connect, describe_project
from .label_studio.poller import Poller
from .schemas import Assignment, Batch, ChannelView, CreatedChannel, NewChannel, Report, Terms
from .tables import channels, projects, reports

MAX_CHANNELS = 20
SWEEP_SECONDS = 1.0
REPORTS_A_TURN = 100
LINGER_SECONDS = 1.0


class Channels:
    def __init__(self, runtime: Runtime, journal: Journal[HelperState], actions: Clerks) -> None:
        self._runtime = runtime
        self._database = runtime.database
        self._clerk = actions
        self._journal = journal
        self.poller = Poller(runtime, actions)
        journal.reactions.append(self.poller.react)
        journal.erasures.append(_erase)
        self._more: dict[str, bool] = {}
        """The channels whose mail is being read, and whether more has come since."""

    async def start(self) -> None:
        self._runtime.background.every(SWEEP_SECONDS, self._sweep)
        await self.poller.start()

    async def open(self, request: NewChannel) -> CreatedChannel:
        studio = request.label_studio
        kind = "label-studio" if studio else "platform"
        terms = Terms.model_validate(request.model_dump() | {"name": request.name or kind, "kind": kind})
        channel = Channel(new_id(), request.audit_id, terms, Keys())
        async with self._clerk(channel.audit_id) as actions:
            _check_room(actions.state, terms.name)
            controls = actions.state.controls
        link = await connect(self._runtime.settings, studio, channel, controls) if studio else None
        async with self._clerk(channel.audit_id) as actions:
            _check_room(actions.state, terms.name)
            actions.turn.record(ChannelOpened(id=channel.id, name=terms.name, polled=link is not None))
            row = {"terms": terms.model_dump_json(), "keys": channel.keys.model_dump_json(), "created_at": time.time()}
            actions.turn.session.write(channels.insert(), row | {"id": channel.id, "audit_id": channel.audit_id})
            if link:
                actions.turn.session.write(projects.insert(), {"id": channel.id, "link": link.model_dump_json()})
                actions.turn.committed.append(self.poller.sweep)
        view = await self.describe(channel.id)
        return CreatedChannel(**dict(view), secret=None if studio else channel.keys.current)

    async def close(self, channel_id: str) -> None:
        """The answers that it has sent are kept, and the tasks that it holds go to others."""
        channel = await self.find(channel_id)
        if channel.terms.kind == "label-studio":
            await self.poller.disconnect(channel)
        async with self._clerk(channel.audit_id) as actions:
            channel.check_open(actions.state)
            # On PostgreSQL this row lock makes a report that arrives now wait, and then be refused.
            await actions.turn.session.fetch(select(channels.c.id).where(channels.c.id == channel_id).with_for_update())
            await inbox.read(actions, channel, limit=None)
            actions.release([lease.task for lease in channel.held(actions.state)])
            actions.turn.record(ChannelClosed(id=channel_id))
            actions.turn.session.write(channels.delete().where(channels.c.id == channel_id))

    async def find(self, channel_id: str) -> Channel:
        for row in await self._database.fetch(select(channels).where(channels.c.id == checked("channel", channel_id))):
            return Channel.stored_as(row)
        raise unknown("channel", channel_id)

    async def of_audit(self, audit_id: str) -> list[ChannelView]:
        async with self._clerk(audit_id) as actions:
            return [await _describe(actions, channel_id) for channel_id in actions.state.crowd.channels]

    async def describe(self, channel_id: str) -> ChannelView:
        channel = await self.find(channel_id)
        async with self._clerk(channel.audit_id) as actions:
            channel.check_open(actions.state)
            return await _describe(actions, channel_id)

    async def rotate(self, channel_id: str, rotation: Rotation) -> Secret:
        channel = await self.find(channel_id)
        if channel.terms.kind != "platform":
            raise Conflict("Label Studio signs nothing. To change its secret, close the channel and connect again.")
        keys = channel.keys.rotated(rotation)
        await self._database.write(
            channels.update().where(channels.c.id == channel_id), {"keys": keys.model_dump_json()}
        )
        return Secret(secret=keys.current)

    async def lease(self, channel: Channel, size: int) -> Batch:
        """Takes account of every report acknowledged so far, and waits a moment for draws that are on their way."""
        patience = time.monotonic() + LINGER_SECONDS
        while True:
            async with self._clerk(channel.audit_id) as actions:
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
        await inbox.store(self._database, channel, message_id, report)
        self._wake(channel)

    async def _sweep(self) -> None:
        """Find the mail that a stopped process left unread."""
        for channel in await inbox.waiting(self._database):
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
                    async with self._clerk(channel.audit_id) as actions:
                        if await inbox.read(actions, channel, REPORTS_A_TURN) == REPORTS_A_TURN:
                            self._more[channel.id] = True
        finally:
            del self._more[channel.id]


def _erase(turn: Turn[HelperState]) -> None:
    turn.session.write(channels.delete().where(channels.c.audit_id == turn.audit_id))


def _assignment(state: HelperState, channel: Channel, lease: Leased) -> Assignment:
    expires_at = datetime.fromtimestamp(lease.until, UTC)
    return Assignment(
        task=as_task(state, lease), expires_at=expires_at, excluded_workers=channel.excluded(state, lease)
    )


def _check_room(state: HelperState, name: str) -> None:
    if any(channel.name == name for channel in state.crowd.channels.values()):
        raise Conflict(f"This audit already has a channel named {name!r}. Close it, or give another `name`.")
    if len(state.crowd.channels) >= MAX_CHANNELS:
        raise TooLarge(f"An audit can have at most {MAX_CHANNELS} channels.")


async def _describe(actions: Actions, channel_id: str) -> ChannelView:
    fetch = actions.turn.session.fetch
    (row,) = await fetch(select(channels).where(channels.c.id == channel_id))
    channel = Channel.stored_as(row)
    rejected = select(reports.c.message_id, reports.c.error).where(reports.c.error.is_not(None)).order_by(reports.c.id)
    studio = await fetch(select(projects).where(projects.c.id == channel_id))
    return ChannelView(
        **dict(channel.terms),
        id=channel_id,
        audit_id=channel.audit_id,
        created_at=row.created_at,
        tasks_out=len(channel.held(actions.state)),
        label_studio=describe_project(studio[0]) if studio else None,
        rejected=[row._asdict() for row in await fetch(rejected.where(reports.c.channel_id == channel_id))],
    )
