"""Takes a service's messages from the bus into its journal, once each and in order, and acknowledges them.

Every replica hears every message and holds it in memory, so any of them can act on an audit's mail. The one that did
so last goes on doing it, and the others drop what it acknowledges.
"""

import asyncio
import logging
import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Generic

from prometheus_client import Counter

from ...domain.errors import Unavailable
from ...domain.messages import MESSAGES, AuditCreated, AuditDeleted, ServiceName
from ..background import Wakeups
from ..ids import checked, new_id
from ..journal import Journal, S, Turn
from ..runtime import Runtime
from .dead_letters import DeadLetters, outdated
from .envelopes import Acknowledgement, Envelope, Mail, Resend, acknowledgements_of, others
from .outbox import BATCH

MAX_ATTEMPTS = 5
RETRY_SECONDS = 0.5
"""Between attempts at a message, so that a passing fault does not use them all up."""
GIVE_WAY_SECONDS = 0.008
"""An annotator asks for a task right after answering, and is served before the mail that the answer caused."""
PACE_SECONDS, LONGEST_PACE_SECONDS = 0.03, 0.3
"""Under load, mail gathers into batches for this long for each other busy audit. Set by `make bench-load`."""
LONGEST_ACKNOWLEDGEMENT_SECONDS = 0.1
"""Acknowledgements gather likewise. With the pace, this stays well inside the sender's OVERDUE_SECONDS."""
QUIET_SECONDS = 5
"""What is held about an audit is dropped after this long without news. Its senders still have the messages."""

FAILURES = Counter("kgaudit_message_failures", "Attempts to handle a message that raised", ["service"])
log = logging.getLogger(__name__)


@dataclass
class _Failure:
    envelope: Envelope
    error: str
    attempts: int
    at: float = field(default_factory=time.monotonic)


@dataclass
class _Held:
    """One audit's messages that are not known to have been acted on."""

    envelopes: dict[tuple[ServiceName, int], Envelope] = field(default_factory=dict)
    """By sender and sequence number."""
    received: int = 0
    """How many messages the service is known to have acted on."""
    ours: bool = True
    """False if another replica was the last to act."""
    failure: _Failure | None = None
    used_at: float = 0.0

    def add(self, envelope: Envelope) -> None:
        self.envelopes[envelope.sender, envelope.sequence] = envelope

    def drop(self, received: dict[ServiceName, int], ours: bool) -> None:
        self.envelopes = {key: each for key, each in self.envelopes.items() if each.sequence > received[each.sender]}
        if sum(received.values()) > self.received:
            self.received, self.ours = sum(received.values()), ours


class Inbox(Generic[S]):
    def __init__(self, runtime: Runtime, service: ServiceName, journal: Journal[S]) -> None:
        self._runtime = runtime
        self._service: ServiceName = service
        self._journal = journal
        self._replica = new_id()
        self._held: dict[str, _Held] = {}
        self._to_acknowledge: dict[str, dict[ServiceName, int]] = {}
        self._delivering = Wakeups(runtime.background, self._deliver_at_pace)
        self._recovering = Wakeups(runtime.background, self.read)
        self._acknowledging: Wakeups[None] = Wakeups(runtime.background, self._acknowledge)
        self._dead = DeadLetters(runtime.database, service)
        journal.erasures.append(lambda turn: self._dead.erase(turn.session, turn.audit_id))

    async def start(self) -> None:
        """Also starts the journal's outbox."""
        bus, background = self._runtime.bus, self._runtime.background
        await bus.consume(self._service, self._hear)
        await bus.listen(acknowledgements_of(self._service), self._hear_replica)
        await bus.respond(f"{self._service}.dead-letters", self._dead.listing)
        await bus.respond(f"{self._service}.retry", self._retry)
        await self._journal.outbox.start()
        background.every(QUIET_SECONDS, self._trim)
        background.every(QUIET_SECONDS, self._dead.count)
        background.every(10, self._journal.trim)

    @asynccontextmanager
    async def turn(self, audit_id: str) -> AsyncIterator[Turn[S]]:
        """A turn on an audit that may be so new that word of it is still on its way."""
        async with self._journal.turn(audit_id) as turn:
            if turn.cached:
                yield turn
                return
        unreached = await self.read(audit_id)
        async with self._journal.turn(audit_id) as turn:
            if not turn.cached and "sampler" in unreached:
                raise unreached["sampler"]
            yield turn

    async def read(self, audit_id: str) -> dict[ServiceName, Unavailable]:
        """Ask the other services for all that they have committed about the audit, and act on it.

        Returns why any of them could not be asked.
        """
        unreached: dict[ServiceName, Unavailable] = {}
        envelopes: list[Envelope] = []

        async def ask(sender: ServiceName) -> None:
            request = Resend(audit_id=audit_id, recipient=self._service, after=0)
            try:
                while True:
                    reply = await self._runtime.bus.request(f"{sender}.resend", request.model_dump_json().encode())
                    envelopes.extend((mail := Mail.model_validate_json(reply)).envelopes)
                    if not mail.overdue:
                        return
                    request.after = mail.envelopes[-1].sequence
            except Unavailable as outage:
                unreached[sender] = outage

        checked("audit", audit_id)
        await asyncio.gather(*map(ask, others(self._service)))
        for envelope in envelopes:
            self._hold(audit_id).add(envelope)
        await self.deliver(audit_id)
        return unreached

    def holds(self, audit_id: str) -> bool:
        """Whether messages about the audit have arrived and are yet to be acted on."""
        return audit_id in self._held and bool(self._held[audit_id].envelopes)

    async def deliver(self, audit_id: str) -> None:
        """Act on the audit's messages that have arrived. After a failure, go one at a time to find the one at fault."""
        if not (held := self._held.get(audit_id)):
            return
        limit = BATCH
        while held.envelopes and not _resting(held.failure):
            due: list[Envelope] = []
            try:
                async with self._journal.turn(audit_id, redoable=True) as turn:
                    clock = await self._journal.clock(turn)
                    limit = 1 if held.failure else limit
                    due = clock.receive(held.envelopes, limit)
                    await self._act_on(turn, due, held.failure)
            except Unavailable:
                held.envelopes = {}  # the database may come back without the turns that sent them
                raise
            except Exception as error:
                if not due:
                    raise
                if len(due) == 1:
                    self._count_failure(held, due[0], error)
                limit = 1
            else:
                held.failure = None
                # Repeats of what was read before this replica first looked are no sign that another is at work.
                held.drop(clock.received(), ours=bool(due) or not held.received)
                self._to_acknowledge[audit_id] = clock.received()
                self._acknowledging.wake(None)
                if len(due) < limit:
                    if due and held.envelopes:  # they came during the turn, perhaps while another replica was at work
                        self._delivering.wake(audit_id)
                    return

    async def _act_on(self, turn: Turn[S], due: list[Envelope], failure: _Failure | None) -> None:
        """Mail for an audit that is not there was overtaken by its deletion, unless its beginning was set aside."""
        dead = await self._dead.of_audit(turn.session, turn.audit_id) if due else []
        for envelope in due:
            if failure and failure.attempts >= MAX_ATTEMPTS and failure.envelope == envelope:
                self._dead.add(turn.session, envelope, failure.error)
            elif not await self._apply(turn, envelope.body) and dead and not turn.erased:
                self._dead.add(turn.session, envelope, "It follows a message that was set aside.")
            elif dead:
                self._dead.remove(turn.session, outdated(dead, MESSAGES.validate_json(envelope.body)))

    async def _apply(self, turn: Turn[S], body: str) -> bool:
        """False if there is no audit for it."""
        message = MESSAGES.validate_json(body)
        if isinstance(message, AuditCreated):
            await turn.begin(message)
        elif isinstance(message, AuditDeleted):
            turn.erase()
        elif turn.cached:
            turn.record(message, body)
        else:
            return False
        return True

    def _count_failure(self, held: _Held, envelope: Envelope, error: Exception) -> None:
        earlier = held.failure.attempts if held.failure and held.failure.envelope == envelope else 0
        held.failure = _Failure(envelope, self._report(envelope.audit_id, envelope.topic, error), earlier + 1)

    def _report(self, audit_id: str, topic: str, error: Exception) -> str:
        FAILURES.labels(self._service).inc()
        log.error("could not handle %s", topic, exc_info=error, extra={"audit_id": audit_id})
        return repr(error)[:1000]

    async def _retry(self, payload: bytes) -> bytes:
        """Deliver an audit's dead letters again, in order. One that fails again stays."""
        audit_id = payload.decode()
        for letter in await self._dead.of_audit(self._runtime.database, audit_id):
            try:
                async with self._journal.turn(audit_id) as turn:
                    dead = await self._dead.of_audit(turn.session, audit_id)
                    if any(each.id == letter.id for each in dead) and await self._apply(turn, letter.body):
                        earlier = [each for each in dead if each.id < letter.id]
                        replaced = outdated(earlier, MESSAGES.validate_json(letter.body))
                        self._dead.remove(turn.session, [letter, *replaced])
            except Unavailable:
                raise
            except Exception as error:
                await self._dead.failed_again(letter.id, self._report(audit_id, letter.topic, error))
        await self._dead.count()
        return b"done"

    def _hear(self, payload: bytes) -> None:
        mail = Mail.model_validate_json(payload)
        for envelope in mail.envelopes:
            held = self._hold(envelope.audit_id)
            held.add(envelope)
            if held.ours:
                self._delivering.wake(envelope.audit_id)
        for audit_id in mail.overdue:
            self._recovering.wake(audit_id)

    def _hear_replica(self, payload: bytes) -> None:
        if (acknowledgement := Acknowledgement.model_validate_json(payload)).replica != self._replica:
            for audit_id, received in acknowledgement.received.items():
                self._hold(audit_id).drop(received, ours=False)

    def _hold(self, audit_id: str) -> _Held:
        held = self._held.setdefault(audit_id, _Held())
        held.used_at = time.monotonic()
        return held

    async def _trim(self) -> None:
        since = time.monotonic() - QUIET_SECONDS
        self._held = {audit_id: held for audit_id, held in self._held.items() if held.used_at > since}

    async def _deliver_at_pace(self, audit_id: str) -> None:
        await asyncio.sleep(GIVE_WAY_SECONDS)
        await self.deliver(audit_id)
        await asyncio.sleep(self._pace() * random.uniform(0.9, 1.1))

    async def _acknowledge(self, _: None) -> None:
        received, self._to_acknowledge = self._to_acknowledge, {}
        payload = Acknowledgement(replica=self._replica, received=received).model_dump_json().encode()
        with suppress(Unavailable):  # the senders' reminders lead to another
            await self._runtime.bus.broadcast(acknowledgements_of(self._service), payload)
        await asyncio.sleep(min(self._pace(), LONGEST_ACKNOWLEDGEMENT_SECONDS))

    def _pace(self) -> float:
        return min(PACE_SECONDS * max(0, self._delivering.running - 1), LONGEST_PACE_SECONDS)


def _resting(failure: _Failure | None) -> bool:
    """Whether the next attempt must wait. After the last one, the message is set aside at once."""
    return failure is not None and failure.attempts != MAX_ATTEMPTS and time.monotonic() < failure.at + RETRY_SECONDS
