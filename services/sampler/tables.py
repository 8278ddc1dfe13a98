from sqlalchemy import Column, Double, ForeignKey, Integer, String, Table, Text

from ..common.db.database import metadata
from ..common.journal import events_table

graphs = Table(
    "sampler_graphs",
    metadata,
    Column("id", String(16), primary_key=True),
    Column("name", Text, nullable=False),
    Column("status", String(16), nullable=False),
    Column("created_at", Double, nullable=False),
    Column("seen_at", Double, nullable=False),
    Column("stage", Text, nullable=False),
    Column("progress", Double, nullable=False),
    Column("error", Text),
    Column("report", Text),
    Column("options", Text),
)

audits = Table(
    "sampler_audits",
    metadata,
    Column("id", String(16), primary_key=True),
    Column("graph_id", String(16), ForeignKey(graphs.c.id), nullable=False, index=True),
    Column("created_at", Double, nullable=False),
    Column("view", Text, nullable=False),
)
"""Each audit as the API lists it, so that a list replays no journal."""

verdicts = Table(
    "sampler_verdicts",
    metadata,
    Column("audit_id", String(16), primary_key=True),
    Column("triple", Integer, primary_key=True, autoincrement=False),
    Column("key", String(64), nullable=False, index=True),
    Column("body", Text, nullable=False),
)

judge_jobs = Table(
    "sampler_judge_jobs",
    metadata,
    Column("audit_id", String(16), primary_key=True),
    Column("replica", String(16), nullable=False),
    Column("until", Double, nullable=False),
)
"""The running audits that have a judge, and which replica calls it until when."""

events = events_table("sampler_events")
