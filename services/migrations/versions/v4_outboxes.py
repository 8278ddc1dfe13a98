"""An outbox, clocks and dead letters for each service, in place of the one outbox that all three wrote."""

import json
from collections import Counter, defaultdict

import sqlalchemy as sa
from alembic import op

revision = "4"
down_revision = "3"

SERVICES = ("sampler", "helper", "collector")
SENDERS = {
    **dict.fromkeys(("audit.created", "audit.changed", "audit.deleted", "ig.issued"), "sampler"),
    **dict.fromkeys(("ig.wanted", "ig.annotated", "answer.stored", "answer.withdrawn"), "helper"),
    **dict.fromkeys(("estimate.updated", "audit.finished"), "collector"),
}
MAX_ATTEMPTS = 5


def upgrade() -> None:
    outboxes = {service: _outbox(service) for service in SERVICES}
    clocks = {service: _clocks(service) for service in SERVICES}
    dead_letters = {service: _dead_letters(service) for service in SERVICES}
    connection = op.get_bind()

    # The old table's order was the order of delivery. One clock for each audit, ticking through it, keeps that order.
    sent: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in connection.execute(sa.text("SELECT * FROM outbox ORDER BY id")).all():
        message = {"audit_id": row.audit_id, "topic": row.topic, "body": row.body, "created_at": row.created_at}
        if row.attempts >= MAX_ATTEMPTS or row.topic not in SENDERS:
            connection.execute(dead_letters[row.recipient].insert(), message | {"error": row.error or ""})
            continue
        sender, clock = SENDERS[row.topic], sent[row.audit_id]
        clock[route := f"{sender}>{row.recipient}"] += 1
        address = {"recipient": row.recipient, "sequence": clock[route], "clock": json.dumps(clock)}
        connection.execute(outboxes[sender].insert(), message | address)
    for audit_id, clock in sent.items():
        for service in SERVICES:
            if known := {route: count for route, count in clock.items() if not route.endswith(service)}:
                connection.execute(clocks[service].insert(), {"audit_id": audit_id, "counts": json.dumps(known)})
    op.drop_table("outbox")


def _outbox(service: str) -> sa.Table:
    return op.create_table(
        f"{service}_outbox",
        sa.Column("audit_id", sa.String(16), primary_key=True),
        sa.Column("recipient", sa.String(16), primary_key=True),
        sa.Column("sequence", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("clock", sa.Text, nullable=False),
        sa.Column("topic", sa.String(32), nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )


def _clocks(service: str) -> sa.Table:
    return op.create_table(
        f"{service}_clocks",
        sa.Column("audit_id", sa.String(16), primary_key=True),
        sa.Column("counts", sa.Text, nullable=False),
    )


def _dead_letters(service: str) -> sa.Table:
    return op.create_table(
        f"{service}_dead_letters",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("audit_id", sa.String(16), nullable=False, index=True),
        sa.Column("topic", sa.String(32), nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("error", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
