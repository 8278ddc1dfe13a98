"""Moves a service's mail from the outbox into its journal."""

import asyncio
import logging
import random
import time
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager, suppress
from typing import Generic

from prometheus_client import Counter, Gauge
from pydantic import ValidationError

from ...domain import messages
from ...domain.errors import Unavailable
from ...domain.messages import MESSAGES, AuditCreated, AuditDeleted, Message, ServiceName
from ..db.database import Rows
from ..ids import checked
from ..journal import Journal, S, Turn
from ..runtime import Runtime
from . import outbox

SWEEP_SECONDS = 1.0
RETRY_SECONDS = 0.5
"""Between attempts at a message, so that a passing fault does not use them all up."""
GIVE_WAY_SECONDS = 0.008
"""An annotator asks for a task right after answering, and is served before the mail that the answer caused."""
PACE_SECONDS, LONGEST_PACE_SECONDS = 0.03, 0.4
"""The pause in reading an audit's mail grows by this much for each other audit that is busy."""

LAG = Gauge("kgaudit_outbox_lag_seconds", "Age of the oldest message that this service has not read", ["service"])
DEAD = Gauge("kgaudit_dead_letters", "Messages for this service that are set aside", ["service"])
FAILURES = Counter("kgaudit_message_failures", "Attempts to handle a message that raised", ["service"])
log = logging.getLogger(__name__)


class Inbox(Generic[S]):
    def __init__(self, runtime: Runtime, service: ServiceName, journal: Journal[S]) -> None:
        self._runtime = runtime
        self._service: ServiceName = service
        self._journal = journal
        self._more: dict[str, bool] = {}
        """The audits being read, and whether more news has come since."""
        self._failed: dict[str, float] = {}

    async def start(self) -> None:
        await self._runtime.bus.consume(self._service, lambda news: self._wake(news.decode()))
        self._runtime.background.every(SWEEP_SECONDS, self._sweep)
        self._runtime.background.every(10, self._journal.trim)

    @asynccontextmanager
    async def turn(self, audit_id: str) -> AsyncIterator[Turn[S]]:
        """A turn on an audit that may be so new that word of it is still in the mail."""
        async with self._journal.turn(audit_id) as turn:
            if turn.cached:
                yield turn
                return
        await self.read(audit_id)
        async with self._journal.turn(audit_id) as turn:
            yield turn

    async def read(self, audit_id: str) -> None:
        """Act on all the audit's mail."""
        if await self._age(checked("audit", audit_id)) is not None:
            await self._read(audit_id)

    async def _age(self, audit_id: str) -> float | None:
        """Of the oldest unread message. Asking costs far less than a turn."""
        posted = await outbox.oldest(self._runtime.database, self._service, audit_id)
        return None if posted is None else max(0, time.time() - posted)

    async def _read(self, audit_id: str) -> None:
        """After a failure, go one message at a time to find the one at fault."""
        if audit_id in self._failed and time.monotonic() < self._failed[audit_id] + RETRY_SECONDS:
            return
        self._failed.pop(audit_id, None)
        limit = outbox.BATCH
        while True:
            rows: Rows = []
            try:
                async with self._journal.turn(audit_id, redoable=True) as turn:
                    rows = await outbox.mail(turn.session, self._service, audit_id, limit)
                    await self._deliver(turn, rows)
            except Unavailable:
                raise
            except Exception as error:
                if not rows:
                    raise
                if len(rows) == 1:
                    self._failed[audit_id] = time.monotonic()
                    FAILURES.labels(self._service).inc()
                    log.exception("could not handle %s", rows[0].topic, extra={"audit_id": audit_id})
                    await outbox.count_failure(self._runtime.database, rows[0].id, error)
                    return
                limit = 1
            else:
                if len(rows) < limit:
                    return

    async def _deliver(self, turn: Turn[S], rows: Rows) -> None:
        """Mail for an audit that is not there was overtaken by its deletion, unless its beginning was set aside."""
        if not rows:
            return
        dead = (
            await outbox.dead_letters(turn.session, self._service, turn.audit_id) if rows[0].after_dead_letters else []
        )
        stranded = []
        for row in rows:
            message = MESSAGES.validate_json(row.body)
            if isinstance(message, AuditCreated):
                await turn.begin(message)
            elif isinstance(message, AuditDeleted):
                turn.erase()
            elif turn.cached:
                turn.record(message, row.body)
                outbox.consume(turn.session, [old for old in dead if old.id < row.id and _outdates(message, old.body)])
            elif dead:
                stranded.append(row)
        outbox.consume(turn.session, [row for row in rows if row not in stranded])
        if stranded:
            outbox.set_aside(turn.session, stranded, "It follows a message that was set aside.")

    def _wake(self, audit_id: str) -> None:
        if audit_id not in self._more:
            self._runtime.background.spawn(self._read_while_more(audit_id))
        self._more[audit_id] = True

    async def _read_while_more(self, audit_id: str) -> None:
        """The first news is acted on almost at once. While more keeps coming, mail is left to gather for one pause.

        Its age is what counts, so replicas that all hear of one audit do not each read a part of the batch.
        """
        try:
            pause = 0.0
            await asyncio.sleep(GIVE_WAY_SECONDS)
            while self._more[audit_id]:
                self._more[audit_id] = False
                age = await self._age(audit_id)
                if age is not None and age < pause:
                    self._more[audit_id], pause, rest = True, pause / 2, pause - age
                else:
                    if age is not None:
                        await self._read(audit_id)
                    pause = rest = min(PACE_SECONDS * (len(self._more) - 1), LONGEST_PACE_SECONDS)
                await asyncio.sleep(rest * random.uniform(1, 1.2))
        finally:
            del self._more[audit_id]

    async def _sweep(self) -> None:
        """Find the mail whose news was lost."""
        backlog, now = await outbox.backlog(self._runtime.database, self._service), time.time()
        waiting = {row.audit_id: now - row.oldest for row in backlog if row.oldest is not None}
        LAG.labels(self._service).set(max(waiting.values(), default=0))
        DEAD.labels(self._service).set(sum(row.dead for row in backlog))
        for audit_id in waiting:
            self._wake(audit_id)


def _outdates(message: Message, dead_letter: str) -> bool:
    """Whether the letter, delivered late, would undo the message."""
    with suppress(ValidationError):
        old = _subjects(MESSAGES.validate_json(dead_letter))
        return bool(old) and old <= _subjects(message)
    return False


def _subjects(message: Message) -> set[Hashable]:
    """What the message has the last word on."""
    match message:
        case messages.IgAnnotated():
            return {message.key}
        case messages.IgsWanted():
            return {message.measure}
        case messages.AnswerStored():
            return {(message.answer.task, message.answer.annotator)}
        case messages.AnswersWithdrawn():
            return {(task, message.annotator) for task in message.tasks}
        case messages.AuditChanged() | messages.EstimateUpdated() | messages.AuditFinished():
            return {message.topic}
    return set()
