"""How each kind of database is reached, and how its failures are told apart."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import asyncpg
from sqlalchemy import URL, NullPool, event, exc, make_url
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from ...domain.errors import Unavailable, UserError
from . import libpq

WAIT_SECONDS = 10
"""For a connection from the pool, and for a new one."""

_BACKENDS = {"sqlite": "sqlite", "postgresql": "postgresql", "postgres": "postgresql"}
_POSTGRESQL_SETTINGS = {
    "application_name": "kgaudit",
    "idle_in_transaction_session_timeout": "60s",  # a replica that freezes in a turn loses its lock
    "tcp_keepalives_idle": "30",
    # Every statement goes by a key. Plan it once, and never for a table that was small at that moment.
    "plan_cache_mode": "force_generic_plan",
    "enable_seqscan": "off",
    "jit": "off",
}
_OUTAGES = ("08", "25", "28", "3D", "40", "53", "55", "57", "58")
"""Classes of SQLSTATE: connection, standby, login, no such database, deadlock, resources, locks, shutdown and disk."""
_CUT_OFF = (OSError, asyncpg.InterfaceError, asyncpg.InternalClientError)
"""The last is what asyncpg raises when the server has hung up between two statements."""
_MISCONFIGURED = ("28", "3D")
_NUL_IN_TEXT, _DISK_FULL = "22021", "53100"


class Outage(Unavailable):
    """The database is away. The cause is for the operator's eyes, so it is not in the message."""

    message = "The database is not answering. Try again."

    def __init__(self, cause: BaseException) -> None:
        super().__init__(self.message)
        self.reason = str(cause) or type(cause).__name__
        self.may_pass = not getattr(cause, "sqlstate", "").startswith(_MISCONFIGURED)


class DiskFull(Outage):
    message = "The database's disk is full, so nothing more can be stored. Free some space, then try again."


def address(url: str | Path) -> URL:
    """For PostgreSQL it has only the kind: libpq's URLs can say more than SQLAlchemy's."""
    if isinstance(url, Path):
        return URL.create("sqlite", database=str(url))
    try:
        if _BACKENDS[url.partition("://")[0].partition("+")[0]] == "postgresql":
            return URL.create("postgresql")
        found = make_url(url).set(drivername="sqlite")
    except (exc.ArgumentError, KeyError, ValueError):
        raise UserError("KGAUDIT_DATABASE_URL must be a postgresql:// or sqlite:/// URL.") from None
    if found.database in (None, "", ":memory:"):
        raise UserError("KGAUDIT_DATABASE_URL must name a file: a database in memory would lose every answer.")
    return found


def postgresql(url: str, patience: float | None) -> AsyncEngine:
    target = libpq.read(url)

    async def connect() -> Any:
        return await asyncpg.connect(
            target.url,
            ssl=target.ssl,
            timeout=target.timeout or patience or WAIT_SECONDS,
            command_timeout=patience,
            server_settings=_POSTGRESQL_SETTINGS | target.settings,
        )

    return _engine("postgresql+asyncpg://", async_creator=connect)


def sqlite(url: URL) -> AsyncEngine:
    engine = _engine(url.set(drivername="sqlite+aiosqlite"), connect_args={"timeout": 30})
    event.listen(engine.sync_engine, "connect", _make_durable)
    return engine


@contextmanager
def outages() -> Iterator[None]:
    """Tell a database that is away, which is worth a retry, from a statement that is wrong."""
    try:
        yield
    except (*_CUT_OFF, exc.SQLAlchemyError, sqlite3.Error, asyncpg.PostgresError) as error:
        cause = _drivers_own(error)
        state = getattr(cause, "sqlstate", None) or ""
        if state == _NUL_IN_TEXT:
            raise UserError("Text may not contain the character NUL.") from None
        if state == _DISK_FULL or _is_out_of_space(cause):
            raise DiskFull(cause) from error
        if state.startswith(_OUTAGES) or (not state and _is_outage(cause)):
            raise Outage(cause) from error
        raise


def _is_out_of_space(cause: BaseException) -> bool:
    if isinstance(cause, OSError):
        return cause.errno == errno.ENOSPC
    return getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL


def _is_outage(cause: BaseException) -> bool:
    return isinstance(cause, (*_CUT_OFF, sqlite3.OperationalError))


def _drivers_own(error: BaseException) -> BaseException:
    if isinstance(error, exc.DBAPIError) and error.orig:
        return error.orig.__cause__ or error.orig
    return error


def _engine(url: URL | str, **options: Any) -> AsyncEngine:
    """The engine begins no transaction of its own: a read needs none, and `Database` begins the others."""
    return create_async_engine(
        url,
        isolation_level="AUTOCOMMIT",
        skip_autocommit_rollback=True,
        poolclass=NullPool,
        hide_parameters=True,
        **options,
    )


def _make_durable(connection: Any, _: object) -> None:
    cursor = connection.cursor()
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()
