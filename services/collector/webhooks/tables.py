"""Endpoints, and what is or was on its way to them."""

from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Index, Integer, String, Table, Text

from ...common.db.database import metadata

webhooks = Table(
    "collector_webhooks",
    metadata,
    Column("id", String(16), primary_key=True),
    Column("audit_id", String(16), nullable=False, index=True),
    Column("url", Text, nullable=False),
    Column("events", Text, nullable=False),
    Column("keys", Text, nullable=False),
    Column("enabled", Boolean, nullable=False),
    Column("quiet_until", Double, nullable=False, default=0, doc="What the endpoint asked for in `Retry-After`."),
    Column("created_at", Double, nullable=False),
)

deliveries = Table(
    "collector_deliveries",
    metadata,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("id", String(32), nullable=False),
    Column("webhook_id", String(16), ForeignKey("collector_webhooks.id", ondelete="CASCADE"), nullable=False),
    Column("type", String(32), nullable=False),
    Column("body", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("due_at", Double, index=True, doc="Null once it is delivered or given up."),
    Column("attempts", Integer, nullable=False),
    Column("attempted_at", Double),
    Column("response_status", Integer),
    Column("error", Text),
    Index(None, "webhook_id", "type", "number"),
    sqlite_autoincrement=True,
)
