"""Messages between services, stored in the transaction that caused them.

A message is one row for each recipient. The bus says which audit has mail; the recipient deletes the row in the
transaction that acts on it. So news may be lost or repeated, and each message still takes effect once, in order.
"""

import asyncio
import time
from collections.abc import Iterable

from sqlalchemy import BigInteger, Column, Double, Index, Integer, String, Table, Text, bindparam, func, select

from ...domain.messages import Message, ServiceName
from ..db.database import Database, Prepared, Rows, Session, metadata

MAX_ATTEMPTS = 5
BATCH = 500

outbox = Table(
    "outbox",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("recipient", String(16), nullable=False),
    Column("audit_id", String(16), nullable=False),
    Column("topic", String(32), nullable=False),
    Column("body", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("attempts", Integer, nullable=False, default=0),
    Column("error", Text),
    Index(None, "recipient", "audit_id", "id"),
    sqlite_autoincrement=True,
)

live = outbox.c.attempts < MAX_ATTEMPTS
_for_reader = outbox.c.recipient == bindparam("recipient"), outbox.c.audit_id == bindparam("audit_id")
_INSERT = Prepared.insert(outbox, "recipient", "audit_id", "topic", "body", "created_at", "attempts")
_DELETE = Prepared(outbox.delete().where(outbox.c.id == bindparam("row")))
_ANY_DEAD = select(outbox.c.id).where(*_for_reader, ~live).correlate(None).exists().label("after_dead_letters")
_MAIL = Prepared(
    select(outbox.c.id, outbox.c.topic, outbox.c.body, _ANY_DEAD)
    .where(*_for_reader, live)
    .order_by(outbox.c.id)
    .limit(bindparam("limit", type_=Integer))
)
_OLDEST = Prepared(select(func.min(outbox.c.created_at)).where(*_for_reader, live))
_DEAD = select(outbox.c.id, outbox.c.body).where(*_for_reader, ~live)
_BACKLOG = Prepared(
    select(
        outbox.c.audit_id,
        func.min(outbox.c.created_at).filter(live).label("oldest"),
        func.count().filter(~live).label("dead"),
    )
    .where(outbox.c.recipient == bindparam("recipient"))
    .group_by(outbox.c.audit_id)
)


def post(session: Session, audit_id: str, messages: Iterable[Message]) -> None:
    now = time.time()
    rows = []
    for message in messages:
        row = {"audit_id": audit_id, "topic": message.topic, "body": message.model_dump_json(), "created_at": now}
        rows += [row | {"recipient": recipient, "attempts": 0} for recipient in message.recipients]
    session.write(_INSERT, rows)


async def mail(session: Session, recipient: ServiceName, audit_id: str, limit: int) -> Rows:
    return await session.fetch(_MAIL, {"recipient": recipient, "audit_id": audit_id, "limit": limit})


def consume(session: Session, rows: Rows) -> None:
    if rows:
        session.write(_DELETE, [{"row": row.id} for row in rows])


async def oldest(database: Database, recipient: ServiceName, audit_id: str) -> float | None:
    """When the audit's oldest unread message was posted. None if it has no mail."""
    posted: float | None = (await database.fetch(_OLDEST, {"recipient": recipient, "audit_id": audit_id}))[0][0]
    return posted


async def backlog(database: Database, recipient: ServiceName) -> Rows:
    """For each audit, when its `oldest` unread message was posted, if it has one, and how many are `dead` letters."""
    return await database.fetch(_BACKLOG, {"recipient": recipient})


async def delivered(database: Database, audit_id: str, patience: float = 5.0) -> None:
    """Wait for the messages posted so far. A service that is down gets them when it is back."""
    ours = select(func.min(outbox.c.id), func.max(outbox.c.id)).where(outbox.c.audit_id == audit_id, live)
    deadline, pause = time.monotonic() + patience, 0.002
    ((first, last),) = await database.fetch(ours)
    while first is not None and first <= last and time.monotonic() < deadline:
        await asyncio.sleep(pause)
        pause = min(pause * 1.5, 0.1)
        ((first, _),) = await database.fetch(ours)


async def count_failure(database: Database, row: int, error: Exception) -> None:
    """After MAX_ATTEMPTS the message is set aside as a dead letter, and those behind it go ahead."""
    failure = {"attempts": outbox.c.attempts + 1, "error": repr(error)[:1000]}
    await database.write(outbox.update().where(outbox.c.id == row).values(failure))


async def dead_letters(session: Session, recipient: ServiceName, audit_id: str) -> Rows:
    return await session.fetch(_DEAD, {"recipient": recipient, "audit_id": audit_id})


def set_aside(session: Session, rows: Rows, reason: str) -> None:
    ours = outbox.c.id.in_([row.id for row in rows])
    session.write(outbox.update().where(ours).values(attempts=MAX_ATTEMPTS, error=reason))


def drop_dead_letters(session: Session, audit_id: str) -> None:
    session.write(outbox.delete().where(outbox.c.audit_id == audit_id, ~live))


async def retry(database: Database, row: int) -> bool:
    """Deliver a dead letter again, in order with the others of its audit. False if there is no such letter."""
    letter = outbox.alias()
    audit_id = select(letter.c.audit_id).where(letter.c.id == row, letter.c.attempts >= MAX_ATTEMPTS).scalar_subquery()
    return bool(await database.write(outbox.update().where(outbox.c.audit_id == audit_id, ~live).values(attempts=0)))
