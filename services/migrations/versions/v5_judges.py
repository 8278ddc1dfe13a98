"""Judges' verdicts, and which replica calls each judge."""

import sqlalchemy as sa
from alembic import op

revision = "5"
down_revision = "4"


def upgrade() -> None:
    op.create_table(
        "sampler_verdicts",
        sa.Column("audit_id", sa.String(16), primary_key=True),
        sa.Column("triple", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("key", sa.String(64), nullable=False, index=True),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.create_table(
        "sampler_judge_jobs",
        sa.Column("audit_id", sa.String(16), primary_key=True),
        sa.Column("replica", sa.String(16), nullable=False),
        sa.Column("until", sa.Double, nullable=False),
    )
