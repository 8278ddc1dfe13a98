"""Opens, finds and closes an audit's channels, whatever their platform."""

import time
from collections.abc import Callable
from typing import TypeVar

from sqlalchemy import select

from ...common.http.signatures import Keys, Rotation, Secret
from ...common.ids import checked, new_id, unknown
from ...common.journal import Journal, Turn
from ...common.runtime import Runtime
from ...domain.errors import Conflict, TooLarge
from ...domain.review import check_may_answer
from ..actions import Actions
from ..state import HelperState
from .channel import Channel, OpenTurn
from .events import ChannelClosed, ChannelOpened
from .label_studio.platform import LabelStudio
from .plain_text import require_measures
from .platform import Platform
from .schemas import ChannelSettings, ChannelView, CreatedChannel, NewChannel
from .tables import channels
from .webhook.platform import WebhookPlatform

PLATFORMS: tuple[Callable[[Runtime, Journal[HelperState], OpenTurn], Platform], ...] = (LabelStudio, WebhookPlatform)
"""A new channel goes to the first that its request names."""
MAX_CHANNELS = 20

P = TypeVar("P", bound=Platform)


class Channels:
    def __init__(self, runtime: Runtime, journal: Journal[HelperState], open_turn: OpenTurn) -> None:
        self._database = runtime.database
        self._open_turn = open_turn
        platforms = [make(runtime, journal, open_turn) for make in PLATFORMS]
        self._platforms = {platform.kind: platform for platform in platforms}
        journal.erasures.append(_erase)

    def platform(self, kind: type[P]) -> P:
        platform = self._platforms[kind.kind]
        assert isinstance(platform, kind)
        return platform

    async def start(self) -> None:
        for platform in self._platforms.values():
            await platform.start()

    async def open(self, request: NewChannel) -> CreatedChannel:
        platform = next(platform for platform in self._platforms.values() if platform.is_named_by(request))
        name = request.name or platform.kind
        settings = ChannelSettings.model_validate(request.model_dump() | {"name": name, "kind": platform.kind})
        channel = Channel(new_id(), request.audit_id, settings, Keys())
        async with self._open_turn(channel.audit_id) as actions:
            _check_room(actions.state, name)
            controls = actions.state.controls
        check_may_answer(controls.plan.spec, settings.trusted)
        require_measures(controls.plan, platform.measures, f"A {platform.kind} channel")
        finish = await platform.connect(request, channel, controls)
        async with self._open_turn(channel.audit_id) as actions:
            _check_room(actions.state, name)
            actions.turn.record(ChannelOpened(id=channel.id, name=name, polled=platform.polled))
            row = {"terms": settings.model_dump_json(), "keys": channel.keys.model_dump_json()}
            row |= {"id": channel.id, "audit_id": channel.audit_id}
            actions.turn.session.write(channels.insert(), {**row, "created_at": time.time()})
            if finish:
                await finish(actions)
        view = await self.describe(channel.id)
        return CreatedChannel(**dict(view), secret=channel.keys.current if platform.signs else None)

    async def close(self, channel_id: str) -> None:
        """The answers that it has sent are kept, and the tasks that it holds go to others."""
        channel = await self.find(channel_id)
        finish = await self._platforms[channel.settings.kind].disconnect(channel)
        async with self._open_turn(channel.audit_id) as actions:
            channel.check_open(actions.state)
            if finish:
                await finish(actions)
            actions.release([lease.task for lease in channel.held(actions.state)])
            actions.turn.record(ChannelClosed(id=channel_id))
            actions.turn.session.write(channels.delete().where(channels.c.id == channel_id))

    async def find(self, channel_id: str) -> Channel:
        for row in await self._database.fetch(select(channels).where(channels.c.id == checked("channel", channel_id))):
            return Channel.stored_as(row)
        raise unknown("channel", channel_id)

    async def of_audit(self, audit_id: str) -> list[ChannelView]:
        async with self._open_turn(audit_id) as actions:
            return [await self._describe(actions, channel_id) for channel_id in actions.state.crowd.channels]

    async def describe(self, channel_id: str) -> ChannelView:
        channel = await self.find(channel_id)
        async with self._open_turn(channel.audit_id) as actions:
            channel.check_open(actions.state)
            return await self._describe(actions, channel_id)

    async def rotate(self, channel_id: str, rotation: Rotation) -> Secret:
        channel = await self.find(channel_id)
        if not self._platforms[channel.settings.kind].signs:
            raise Conflict("This platform signs nothing. To change its secret, close the channel and connect again.")
        keys = channel.keys.rotated(rotation)
        await self._database.write(
            channels.update().where(channels.c.id == channel_id), {"keys": keys.model_dump_json()}
        )
        return Secret(secret=keys.current)

    async def _describe(self, actions: Actions, channel_id: str) -> ChannelView:
        (row,) = await actions.turn.session.fetch(select(channels).where(channels.c.id == channel_id))
        channel = Channel.stored_as(row)
        return ChannelView(
            **dict(channel.settings),
            **await self._platforms[channel.settings.kind].describe(actions, channel),
            id=channel_id,
            audit_id=channel.audit_id,
            created_at=row.created_at,
            tasks_out=len(channel.held(actions.state)),
        )


def _erase(turn: Turn[HelperState]) -> None:
    turn.session.write(channels.delete().where(channels.c.audit_id == turn.audit_id))


def _check_room(state: HelperState, name: str) -> None:
    if any(channel.name == name for channel in state.crowd.channels.values()):
        raise Conflict(f"This audit already has a channel named {name!r}. Close it, or give another `name`.")
    if len(state.crowd.channels) >= MAX_CHANNELS:
        raise TooLarge(f"An audit can have at most {MAX_CHANNELS} channels.")
