"""A service's messages to the others: stored in the transaction that caused them, and kept until acknowledged.

A message is put on the bus as soon as it is committed. If no acknowledgement follows, its recipient is reminded every
second, and asks for it again. So the bus may lose anything, and a recipient that is down is sent nothing twice.
"""

import asyncio
import json
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from prometheus_client import Gauge
from sqlalchemy import Integer, bindparam, func, select

from ...domain.errors import Unavailable
from ...domain.messages import Message, ServiceName
from ..db.database import Prepared, Session
from ..runtime import Runtime
from .clock import Clock
from .envelopes import Acknowledgement, Envelope, Mail, Resend, acknowledgements_of, others
from .tables import OUTBOXES

BATCH, BATCH_BYTES = 500, 8 * 2**20
"""The most that is sent again at once, unless one message is larger. NATS cuts off a client that is 64 MiB behind."""
SWEEP_SECONDS = 1.0
OVERDUE_SECONDS = 1.0
"""Twice the longest that a busy recipient takes to acknowledge."""

LAG = Gauge("kgaudit_outbox_lag_seconds", "Age of this service's oldest overdue message", ["service"])

Posted = dict[ServiceName, list[Envelope]]
"""By recipient."""


class Outbox:
    def __init__(self, runtime: Runtime, service: ServiceName) -> None:
        self._runtime = runtime
        self._service: ServiceName = service
        self._acknowledged: dict[tuple[str, ServiceName], int] = {}
        """For an audit and a recipient, the last sequence number, until the next sweep deletes the rows up to it."""
        table = OUTBOXES[service]
        audit_id, recipient, sequence = table.c.audit_id, table.c.recipient, table.c.sequence
        chosen = audit_id == bindparam("audit"), recipient == bindparam("to")
        self._insert = Prepared.insert(table, *table.c.keys())
        self._delete = Prepared(table.delete().where(*chosen, sequence <= bindparam("last")))
        self._after = Prepared(
            select(table)
            .where(*chosen, sequence > bindparam("last"))
            .order_by(sequence)
            .limit(bindparam("limit", type_=Integer))
        )
        self._kept = Prepared(select(sequence).where(*chosen, sequence == bindparam("sequence")))
        self._latest = Prepared(
            select(recipient, func.max(sequence)).where(audit_id == bindparam("audit")).group_by(recipient)
        )
        self._older = Prepared(
            select(audit_id, recipient, func.max(sequence), func.min(table.c.created_at))
            .where(table.c.created_at < bindparam("before"))
            .group_by(audit_id, recipient)
        )

    async def start(self) -> None:
        for recipient in others(self._service):
            await self._runtime.bus.listen(acknowledgements_of(recipient), partial(self._hear, recipient))
        await self._runtime.bus.respond(f"{self._service}.resend", self._resend)
        self._runtime.background.every(SWEEP_SECONDS, self._sweep)

    def post(self, session: Session, audit_id: str, clock: Clock, messages: Iterable[Message]) -> Posted:
        """Store them with the session, and count them on the clock. `relay` the result once that has committed."""
        posted: Posted = defaultdict(list)
        rows = []
        for message in messages:
            sequences = {recipient: clock.send(recipient) for recipient in message.recipients}
            row = {"audit_id": audit_id, "topic": message.topic, "body": message.model_dump_json()}
            for recipient, sequence in sequences.items():
                envelope = Envelope(
                    **row, sender=self._service, sequence=sequence, clock=clock.counts, created_at=time.time()
                )
                posted[recipient].append(envelope)
                rows.append(dict(envelope) | {"recipient": recipient, "clock": json.dumps(envelope.clock)})
        session.write(self._insert, rows)
        return posted

    async def relay(self, posted: Posted) -> None:
        for recipient, envelopes in posted.items():
            await self._publish(recipient, Mail(envelopes=envelopes))

    async def delivered(self, audit_id: str, patience: float = 5.0) -> None:
        """Wait until the messages posted so far are acknowledged. A service that is down gets them when it is back."""
        deadline, pause = time.monotonic() + patience, 0.002
        for recipient, last in await self._runtime.database.fetch(self._latest, {"audit": audit_id}):
            while await self._awaits(audit_id, recipient, last) and time.monotonic() < deadline:
                await asyncio.sleep(pause)
                pause = min(pause * 1.5, 0.1)

    async def _awaits(self, audit_id: str, recipient: ServiceName, sequence: int) -> bool:
        """Whether that message has yet to be acknowledged."""
        if sequence <= self._acknowledged.get((audit_id, recipient), 0):
            return False
        which = {"audit": audit_id, "to": recipient, "sequence": sequence}
        return bool(await self._runtime.database.fetch(self._kept, which))

    def _hear(self, recipient: ServiceName, payload: bytes) -> None:
        for audit_id, received in Acknowledgement.model_validate_json(payload).received.items():
            if received[self._service] > self._acknowledged.get((audit_id, recipient), 0):
                self._acknowledged[audit_id, recipient] = received[self._service]

    async def _resend(self, payload: bytes) -> bytes:
        asked = Resend.model_validate_json(payload)
        last = max(asked.after, self._acknowledged.get((asked.audit_id, asked.recipient), 0))
        which = {"audit": asked.audit_id, "to": asked.recipient, "last": last, "limit": BATCH + 1}
        mail, size = Mail(), 0
        for row in await self._runtime.database.fetch(self._after, which):
            if size > BATCH_BYTES or len(mail.envelopes) == BATCH:
                mail.overdue = [asked.audit_id]
                break
            size += len(row.body)
            mail.envelopes.append(Envelope(**row._asdict() | {"sender": self._service, "clock": json.loads(row.clock)}))
        return mail.model_dump_json().encode()

    async def _sweep(self) -> None:
        """Delete what has been acknowledged, and remind the recipients of what is overdue."""
        await self._delete_acknowledged()
        now, lag = time.time(), 0.0
        reminders: defaultdict[ServiceName, Mail] = defaultdict(Mail)
        older = await self._runtime.database.fetch(self._older, {"before": now - OVERDUE_SECONDS})
        for audit_id, recipient, last, oldest in older:
            if last > self._acknowledged.get((audit_id, recipient), 0):
                reminders[recipient].overdue.append(audit_id)
                lag = max(lag, now - oldest)
        LAG.labels(self._service).set(lag)
        for recipient, reminder in reminders.items():
            await self._publish(recipient, reminder)

    async def _delete_acknowledged(self) -> None:
        """If this fails they are forgotten, since the database may come back without what they acknowledged."""
        acknowledged, self._acknowledged = self._acknowledged, {}
        if acknowledged:
            async with self._runtime.database.session(f"{self._service} outbox", redoable=True) as session:
                runs = [{"audit": audit, "to": to, "last": last} for (audit, to), last in acknowledged.items()]
                session.write(self._delete, runs)

    async def _publish(self, recipient: ServiceName, mail: Mail) -> None:
        with suppress(Unavailable):  # the bus is down, and the sweep makes up for it afterwards
            await self._runtime.bus.publish(recipient, mail.model_dump_json().encode())
