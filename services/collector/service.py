"""The collector: turns labels into estimates, says when to stop, and tells whoever is watching."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from pydantic import TypeAdapter

from ..common.journal import Journal, Turn, events_table
from ..common.messaging.inbox import Inbox
from ..common.runtime import Runtime
from ..domain.errors import NotFound, Unavailable
from ..domain.groups import SUSPECTS, Suspect
from ..domain.messages import BY_TOPIC
from .state import CollectorEvent, CollectorState
from .watchers import Feed, Watchers, news
from .webhooks.endpoints import Endpoints, erase
from .webhooks.notices import notify
from .webhooks.sender import WebhookSender

TOPIC = "estimates"
REFRESH_SECONDS = 5
"""How soon watchers catch up when the bus has lost a broadcast."""

events = events_table("collector_events")


class Collector:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.journal = Journal(runtime, events, TypeAdapter(Annotated[CollectorEvent, BY_TOPIC]), CollectorState)
        self.journal.reactions.append(self._tell)
        self.journal.erasures.append(lambda turn: self._broadcast(turn, ""))
        self.inbox = Inbox(runtime, "collector", self.journal)
        self._watchers = Watchers()
        self.endpoints = Endpoints(runtime, self.inbox)
        self.journal.reactions.append(notify)
        self.journal.erasures.append(erase)

    async def start(self) -> None:
        await self._runtime.bus.listen(TOPIC, self._watchers.hear)
        await self.inbox.start()
        self._runtime.background.every(REFRESH_SECONDS, self._refresh_feeds)
        WebhookSender(self._runtime, self.endpoints).start()

    async def close(self) -> None:
        pass

    @asynccontextmanager
    async def current(self, audit_id: str) -> AsyncIterator[Turn[CollectorState]]:
        """A turn that counts every answer acknowledged so far."""
        await self.inbox.read(audit_id)
        async with self.journal.turn(audit_id) as turn:
            yield turn

    async def suspects(self, audit_id: str) -> list[Suspect]:
        """They need the graph, which only the sampler has. A report goes without them while it is away."""
        try:
            reply = await self._runtime.bus.request(SUSPECTS, audit_id.encode())
        except Unavailable:
            return []
        return TypeAdapter(list[Suspect]).validate_json(reply)

    @asynccontextmanager
    async def watching(self, audit_id: str) -> AsyncIterator[Feed]:
        with self._watchers.watching(audit_id) as feed:
            await self._refresh(audit_id, feed)
            yield feed

    async def _tell(self, turn: Turn[CollectorState]) -> None:
        for message in turn.state.news():
            turn.announce(message)
        self._broadcast(turn, turn.state.view().model_dump_json())

    def _broadcast(self, turn: Turn[CollectorState], state: str) -> None:
        turn.committed.append(lambda: self._runtime.bus.broadcast(TOPIC, news(turn.audit_id, turn.version, state)))

    async def _refresh(self, audit_id: str, feed: Feed) -> None:
        async with self.current(audit_id) as turn:
            feed.correct(turn.version, turn.state.view().model_dump_json())

    async def _refresh_feeds(self) -> None:
        for audit_id, feed in list(self._watchers.feeds.items()):
            try:
                await self._refresh(audit_id, feed)
            except NotFound:
                feed.offer(0, None)
