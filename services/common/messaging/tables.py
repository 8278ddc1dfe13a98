"""The three tables that each service keeps for its messages."""

from sqlalchemy import BigInteger, Column, Double, Integer, String, Table, Text

from ..db.database import metadata
from .envelopes import SERVICES

OUTBOXES = {
    service: Table(
        f"{service}_outbox",
        metadata,
        Column("audit_id", String(16), primary_key=True),
        Column("recipient", String(16), primary_key=True),
        Column("sequence", Integer, primary_key=True, autoincrement=False),
        Column("clock", Text, nullable=False),
        Column("topic", String(32), nullable=False),
        Column("body", Text, nullable=False),
        Column("created_at", Double, nullable=False),
    )
    for service in SERVICES
}
"""What it has sent, until the recipient acknowledges it."""

CLOCKS = {
    service: Table(
        f"{service}_clocks",
        metadata,
        Column("audit_id", String(16), primary_key=True),
        Column("counts", Text, nullable=False),
    )
    for service in SERVICES
}
"""Each audit's `Clock`. It outlives the audit, so that a repeat of `audit.created` cannot bring that back."""

DEAD_LETTERS = {
    service: Table(
        f"{service}_dead_letters",
        metadata,
        Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("audit_id", String(16), nullable=False, index=True),
        Column("topic", String(32), nullable=False),
        Column("body", Text, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("error", Text, nullable=False),
        sqlite_autoincrement=True,
    )
    for service in SERVICES
}
"""What it has received and could not act on."""
