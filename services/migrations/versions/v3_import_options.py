"""The options with which each graph was imported."""

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("sampler_graphs", sa.Column("options", sa.Text))
