"""Messages that their recipient could not act on. It keeps them, so that those behind them can go ahead."""

from collections.abc import Hashable
from contextlib import suppress
from datetime import datetime

from prometheus_client import Gauge
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import bindparam, func, select

from ...domain import messages
from ...domain.messages import MESSAGES, Message, ServiceName
from ..db.database import Database, Prepared, Rows, Session
from ..http.schemas import View
from .bus import Bus
from .envelopes import SERVICES, Envelope
from .tables import DEAD_LETTERS

LISTED = 1000

DEAD = Gauge("kgaudit_dead_letters", "Messages for this service that are set aside", ["service"])


class DeadLetter(View):
    id: int
    recipient: str
    audit_id: str
    topic: str
    created_at: datetime
    error: str


_LIST = TypeAdapter(list[DeadLetter])


class DeadLetters:
    """One service's."""

    def __init__(self, database: Database, service: ServiceName) -> None:
        self._database = database
        self._service: ServiceName = service
        self._table = DEAD_LETTERS[service]
        self._of_audit = Prepared(
            select(self._table).where(self._table.c.audit_id == bindparam("audit")).order_by(self._table.c.id)
        )

    def add(self, session: Session, envelope: Envelope, error: str) -> None:
        row = envelope.model_dump(include={"audit_id", "topic", "body", "created_at"})
        session.write(self._table.insert(), row | {"error": error})

    async def of_audit(self, source: Session | Database, audit_id: str) -> Rows:
        """In the order in which they came."""
        return await source.fetch(self._of_audit, {"audit": audit_id})

    def remove(self, session: Session, letters: Rows) -> None:
        if letters:
            session.write(self._table.delete().where(self._table.c.id.in_([letter.id for letter in letters])))

    def erase(self, session: Session, audit_id: str) -> None:
        session.write(self._table.delete().where(self._table.c.audit_id == audit_id))

    async def failed_again(self, letter: int, error: str) -> None:
        await self._database.write(self._table.update().where(self._table.c.id == letter).values(error=error))

    async def listing(self, _: bytes) -> bytes:
        """A listed id also says which service has the letter, so no two services list the same one."""
        columns = self._table.c["id", "audit_id", "topic", "created_at", "error"]
        letters = []
        for row in await self._database.fetch(select(*columns).order_by("id").limit(LISTED)):
            listed = row.id * len(SERVICES) + SERVICES.index(self._service)
            letters.append(DeadLetter(**row._asdict() | {"id": listed, "recipient": self._service}))
        return _LIST.dump_json(letters)

    async def count(self) -> None:
        ((count,),) = await self._database.fetch(select(func.count()).select_from(self._table))
        DEAD.labels(self._service).set(count)


async def gather(bus: Bus) -> list[DeadLetter]:
    """The oldest of all three services, asked for over the bus."""
    replies = [await bus.request(f"{service}.dead-letters", b"") for service in SERVICES]
    letters = [letter for reply in replies for letter in _LIST.validate_json(reply)]
    return sorted(letters, key=lambda letter: letter.created_at)[:LISTED]


async def retry(bus: Bus, audit_id: str) -> None:
    """Have each service try the audit's dead letters again."""
    for service in SERVICES:
        await bus.request(f"{service}.retry", audit_id.encode())


def outdated(letters: Rows, message: Message) -> Rows:
    """The letters that would undo the message if they were delivered after it."""
    return [letter for letter in letters if _outdates(message, letter.body)]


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
