"""Brings a database up to this release's schema."""

import asyncio
import logging
import time
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, exc

from ..common.db.database import Database, metadata
from ..common.db.engines import Outage
from ..domain.errors import UserError

LOCK = "migrate"
ARRIVAL_SECONDS = 30
"""How long to wait for a PostgreSQL that may be starting too."""

log = logging.getLogger(__name__)


async def migrate(database: Database) -> tuple[str | None, str | None]:
    """All or nothing, and safe when replicas start together. Returns the schema's version before and after."""
    deadline = time.monotonic() + ARRIVAL_SECONDS
    while True:
        try:
            async with database.transaction(LOCK) as connection:
                before = await connection.run_sync(schema_version)
                await connection.run_sync(upgrade)
                return before, await connection.run_sync(schema_version)
        except Outage as outage:
            if not (database.shared and outage.may_pass and time.monotonic() < deadline):
                raise UserError(f"Cannot use the database: {outage.reason}.") from None
            log.warning("waiting for the database: %s", outage.reason)
            await asyncio.sleep(1)
        except exc.DatabaseError as error:
            raise UserError(f"Cannot migrate the database, which was left as it is: {error.orig}.") from None


def schema_version(connection: Connection) -> str | None:
    """None for an empty database."""
    found = MigrationContext.configure(connection).get_current_revision()
    if found is not None and not is_known(found):
        raise UserError(
            f"The database is from a newer kgaudit (schema {found}). It was left as it is: upgrade kgaudit."
        )
    return found


def is_known(version: str) -> bool:
    return version in {script.revision for script in ScriptDirectory.from_config(_config(None)).walk_revisions()}


def upgrade(connection: Connection, version: str = "head") -> None:
    """Within the caller's transaction."""
    if not connection.in_transaction():
        connection.begin()  # or Alembic would commit after each step
    command.upgrade(_config(connection), version)


def _config(connection: Connection | None) -> Config:
    config = Config(attributes={"connection": connection, "target_metadata": metadata})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config
