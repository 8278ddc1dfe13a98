"""What is kept of channels outside the journal: secrets, unread reports, and whose turn it is to poll."""

from sqlalchemy import BigInteger, Column, Double, ForeignKey, Index, Integer, String, Table, Text

from ...common.db.database import metadata

channels = Table(
    "helper_channels",
    metadata,
    Column("id", String(16), primary_key=True),
    Column("audit_id", String(16), nullable=False, index=True),
    Column("terms", Text, nullable=False),
    Column("keys", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)

reports = Table(
    "helper_reports",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("channel_id", String(16), ForeignKey("helper_channels.id", ondelete="CASCADE"), nullable=False),
    Column("message_id", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("error", Text, doc="Why it could not be used. A report that was used is deleted."),
    Index(None, "channel_id"),
    sqlite_autoincrement=True,
)

projects = Table(
    "helper_projects",
    metadata,
    Column("id", String(16), ForeignKey("helper_channels.id", ondelete="CASCADE"), primary_key=True),
    Column("link", Text, nullable=False),
    Column("due_at", Double, nullable=False, default=0, doc="When the next round is due."),
    Column("survey_at", Double, nullable=False, default=0, doc="From when a round reads the whole project."),
    Column("claimed_until", Double, nullable=False, default=0),
    Column("watched", Text, doc="The ids of the unanswered tasks there. Null unless the last round ended well."),
    Column("synced_at", Double),
    Column("error", Text),
)
