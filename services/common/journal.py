"""A service's record of each audit: an append-only list of events, and a cache of the state that they fold to.

Everything that reads or changes an audit does so in a *turn*. Turns on one audit run one at a time across all
replicas; each starts by catching up on the events of the others, and ends by committing its own events and messages
together. The cache can be dropped at any moment, which is also all that a crash does.
"""

import asyncio
import json
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar
from weakref import WeakValueDictionary

from pydantic import TypeAdapter
from sqlalchemy import Column, Integer, String, Table, Text, bindparam, select

from ..domain.errors import Unavailable, UserError
from ..domain.messages import AuditCreated, Event, Message
from .db.database import Database, Prepared, Rows, Session, metadata, owner
from .ids import checked, unknown
from .logs import about_audit
from .messaging.clock import Clock
from .messaging.outbox import Outbox, Posted
from .messaging.tables import CLOCKS
from .runtime import Runtime

KEPT, KEPT_SECONDS = 20, 3600
"""The audits used most lately stay in memory this long."""
IDLE_SECONDS = 45
"""All others, this long."""
QUEUE_SECONDS = 30
"""How long a turn waits for those before it."""
_LONG_REPLAY = 50

log = logging.getLogger(__name__)


class State(Protocol):
    def apply(self, event: Any) -> None: ...


S = TypeVar("S", bound=State)


def events_table(name: str) -> Table:
    return Table(
        name,
        metadata,
        Column("audit_id", String(16), primary_key=True),
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("body", Text, nullable=False),
    )


@dataclass
class _Cached(Generic[S]):
    state: S
    events: int
    last: str
    """The latest event as it is stored."""
    used_at: float = field(default_factory=time.monotonic)


class Turn(Generic[S]):
    def __init__(self, audit_id: str, session: Session, cached: _Cached[S] | None, start: Callable[[AuditCreated], S]):
        self.audit_id = audit_id
        self.session = session
        self.cached = cached
        self.events: list[Event] = []
        self.bodies: list[str] = []
        """The events as JSON, taken before the state could alter them."""
        self.messages: list[Message] = []
        self.clock: Clock | None = None
        """Read only by a turn that sends or receives, and stored with it."""
        self.erased = False
        self.committed: list[Callable[[], Awaitable[object]]] = []
        """Run once the turn is stored."""
        self._start = start

    @property
    def state(self) -> S:
        if self.cached is None:
            raise unknown("audit", self.audit_id)
        return self.cached.state

    @property
    def version(self) -> int:
        """How many events the state rests on."""
        return self.cached.events if self.cached else 0

    async def begin(self, created: AuditCreated) -> None:
        self._note(created)
        self.cached = _Cached(await asyncio.to_thread(self._start, created), 1, self.bodies[-1])

    def record(self, event: Event, body: str | None = None) -> None:
        state = self.state
        assert self.cached
        self._note(event, body)
        self.cached.events += 1
        self.cached.last = self.bodies[-1]
        state.apply(event)

    def send(self, message: Message) -> None:
        self.messages.append(message)

    def announce(self, message: Message) -> None:
        """Send a message, and remember having sent it."""
        self.record(message)
        self.send(message)

    def erase(self) -> None:
        self.erased = True
        self.cached = None
        self.events.clear()
        self.bodies.clear()

    def _note(self, event: Event, body: str | None = None) -> None:
        self.events.append(event)
        self.bodies.append(body or event.model_dump_json())


class Journal(Generic[S]):
    def __init__(
        self, runtime: Runtime, table: Table, events: TypeAdapter[Any], start: Callable[[AuditCreated], S]
    ) -> None:
        self.reactions: list[Callable[[Turn[S]], Awaitable[None]]] = []
        """Run at the end of each turn that recorded something, to send what follows from it."""
        self.erasures: list[Callable[[Turn[S]], None]] = []
        """Run in the turn that erases an audit, to delete whatever else is kept about it."""
        self.reusable: Callable[[S], bool] = lambda state: True
        """Any other state is folded again for each turn."""
        self._service = owner(table.name)
        self.outbox = Outbox(runtime, self._service)
        self._database: Database = runtime.database
        self._table = table
        self._events = events
        self._start = start
        self._cache: dict[str, _Cached[S]] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._changes: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()
        self._insert = Prepared.insert(table, "audit_id", "number", "body")
        self._since = Prepared(
            select(table.c.body)
            .where(table.c.audit_id == bindparam("audit_id"), table.c.number >= bindparam("number"))
            .order_by(table.c.number)
        )
        clocks = CLOCKS[self._service]
        of_audit = clocks.c.audit_id == bindparam("audit")
        self._read_clock = Prepared(select(clocks.c.counts).where(of_audit))
        self._add_clock = Prepared(clocks.insert().values(audit_id=bindparam("audit"), counts=bindparam("now")))
        self._set_clock = Prepared(clocks.update().where(of_audit).values(counts=bindparam("now")))

    @asynccontextmanager
    async def turn(self, audit_id: str, redoable: bool = False) -> AsyncIterator[Turn[S]]:
        """What the body records and sends is stored when it ends; if it raises, none of it is."""
        with about_audit(checked("audit", audit_id)):
            async with self._alone(audit_id):
                turn = None
                try:
                    async with self._database.session(f"{self._table.name} {audit_id}", redoable) as session:
                        turn = Turn(audit_id, session, await self._caught_up(session, audit_id), self._start)
                        yield turn
                        posted = await self._store(turn)
                except BaseException as error:
                    # Only a plain refusal is sure to have left the state alone: a cancelled thread, for one, runs on.
                    if turn and (turn.bodies or turn.erased or not isinstance(error, UserError)):
                        self._cache.pop(audit_id, None)
                    raise
                if turn.cached:
                    self._cache[audit_id] = turn.cached
            await self._spread(turn, posted)

    async def clock(self, turn: Turn[S]) -> Clock:
        if turn.clock is None:
            rows = await turn.session.fetch(self._read_clock, {"audit": turn.audit_id})
            turn.clock = Clock(self._service, json.loads(rows[0].counts) if rows else {})
        return turn.clock

    async def changed(self, audit_id: str, patience: float, meanwhile: Awaitable[object] | None = None) -> None:
        """Return at this process's next change to the audit, at a `nudge`, or when patience runs out."""
        change = self._changes.setdefault(audit_id, asyncio.Event())
        if meanwhile:
            await meanwhile
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                await change.wait()

    def nudge(self, audit_id: str) -> None:
        if change := self._changes.pop(audit_id, None):
            change.set()

    async def trim(self) -> None:
        """Forget the audits that no one is using."""
        by_age = sorted(self._cache, key=lambda audit_id: -self._cache[audit_id].used_at)
        for rank, audit_id in enumerate(by_age):
            if time.monotonic() - self._cache[audit_id].used_at > (KEPT_SECONDS if rank < KEPT else IDLE_SECONDS):
                del self._cache[audit_id]

    @asynccontextmanager
    async def _alone(self, audit_id: str) -> AsyncIterator[None]:
        lock = self._locks.setdefault(audit_id, asyncio.Lock())
        try:
            async with asyncio.timeout(QUEUE_SECONDS if lock.locked() else None):
                await lock.acquire()
        except TimeoutError:
            raise Unavailable("The audit is busy. Try again.") from None
        try:
            yield
        finally:
            lock.release()

    async def _caught_up(self, session: Session, audit_id: str) -> _Cached[S] | None:
        cached = self._cache.get(audit_id)
        if cached and not self.reusable(cached.state):
            cached = None
        if cached is None or self._database.shared:
            # The last known event is read again. If it has gone or changed, so has the past: the audit was erased,
            # or the database went back to a backup or to a standby that lagged.
            rows = await self._read(session, audit_id, cached.events - 1 if cached else 0)
            self._cache.pop(audit_id, None)
            if cached and not (rows and rows[0].body == cached.last):
                cached, rows = None, await self._read(session, audit_id, 0)
            if not rows:
                return None
            if cached is None or len(rows) > _LONG_REPLAY:
                cached = await asyncio.to_thread(self._replay, cached, rows)
            else:
                cached = self._replay(cached, rows)
            self._cache[audit_id] = cached
        cached.used_at = time.monotonic()
        return cached

    async def _read(self, session: Session, audit_id: str, number: int) -> Rows:
        return await session.fetch(self._since, {"audit_id": audit_id, "number": number})

    def _replay(self, cached: _Cached[S] | None, rows: Rows) -> _Cached[S]:
        cached = cached or _Cached(self._start(AuditCreated.model_validate_json(rows[0].body)), 1, "")
        for row in rows[1:]:
            cached.state.apply(self._events.validate_json(row.body))
            cached.events += 1
        cached.last = rows[-1].body
        return cached

    async def _store(self, turn: Turn[S]) -> Posted:
        if turn.erased:
            self._cache.pop(turn.audit_id, None)
            turn.session.write(self._table.delete().where(self._table.c.audit_id == turn.audit_id))
            for erase in self.erasures:
                erase(turn)
        if turn.bodies:
            for react in self.reactions:
                await react(turn)
            numbered = enumerate(turn.bodies, turn.version - len(turn.bodies))
            turn.session.write(self._insert, [{"audit_id": turn.audit_id, "number": n, "body": b} for n, b in numbered])
        posted: Posted = {}
        if turn.messages:
            posted = self.outbox.post(turn.session, turn.audit_id, await self.clock(turn), turn.messages)
        if (clock := turn.clock) and clock.counts != clock.began:
            now = {"audit": turn.audit_id, "now": json.dumps(clock.counts)}
            turn.session.write(self._set_clock if clock.began else self._add_clock, now)
        return posted

    async def _spread(self, turn: Turn[S], posted: Posted) -> None:
        if turn.bodies:
            self.nudge(turn.audit_id)
        for message in turn.messages:
            level = logging.INFO if message.topic.startswith("audit.") else logging.DEBUG
            log.log(level, "sent %s", message.topic)
        await self.outbox.relay(posted)
        while turn.committed:  # each is let go of, since it may refer back to the turn and so keep the state in memory
            with suppress(Unavailable):
                await turn.committed.pop(0)()
