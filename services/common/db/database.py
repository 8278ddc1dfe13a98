"""SQLite or PostgreSQL behind one small interface. Times are stored as seconds since 1970."""

import asyncio
import hashlib
import math
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import cast

from sqlalchemy import Executable, MetaData, literal_column, select
from sqlalchemy.ext.asyncio import AsyncConnection

from ...domain.messages import ServiceName
from . import engines
from .pool import Link, Parameters, Pool, Prepared, Rows, Statement

__all__ = ["Database", "Parameters", "Prepared", "Rows", "Session", "metadata", "owner"]

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
    }
)

PATIENCE_SECONDS = 10
FULL_SECONDS = 10
"""A write that found the disk full fails the check this long, which is two readiness probes."""
FULL_BYTES = 2**20
"""With less than this free, SQLite's disk counts as full before a write has failed. A large turn needs as much."""
_LOCK_TRY_SECONDS = 0.2
_CHECK = Prepared(select(literal_column("1")))


def owner(table: str) -> ServiceName:
    """A table belongs to the service that its name starts with. `deploy/roles.sql` grants rights by that rule."""
    return "sampler" if table == "tokens" else cast(ServiceName, table.partition("_")[0])


class Database:
    def __init__(self, url: str | Path, patience: float | None = PATIENCE_SECONDS) -> None:
        """A path is that of a SQLite file.

        After `patience`, a statement or a lock that PostgreSQL has not granted counts as an outage.
        """
        self.url = engines.address(url)
        self.shared = self.url.drivername == "postgresql"
        """Whether other processes may write too. A SQLite file belongs to one."""
        self._patience = patience
        self._full_at = -math.inf
        # Sessions have a pool of their own, so the body of one can always get a connection for a statement.
        if self.shared:
            engine = engines.postgresql(str(url), patience)
            self._sessions = Pool(engine, 8)
            self._reader = self._writer = Pool(engine, 4)
        else:
            engine = engines.sqlite(self.url)
            self._sessions = self._writer = Pool(engine, 1)
            self._reader = Pool(engine, 4)

    async def fetch(self, statement: Statement, parameters: Parameters = None) -> Rows:
        async with self._reader.link() as link:
            return await link.fetch(statement, parameters)

    async def write(self, statement: Executable, parameters: Parameters = None) -> int:
        """Run one statement durably, and return how many rows it touched."""
        async with self.transaction() as connection:
            return (await connection.execute(statement, parameters)).rowcount

    @asynccontextmanager
    async def transaction(self, lock: str | None = None) -> AsyncIterator[AsyncConnection]:
        """Transactions that name the same `lock` run one at a time. Keep it short: on SQLite, all do."""
        async with self._begun(self._writer, lock) as link:
            with engines.outages():
                yield link.connection

    @asynccontextmanager
    async def session(self, lock: str, redoable: bool = False) -> AsyncIterator["Session"]:
        """Read, think, then write atomically, with other processes kept out by `lock`.

        The caller keeps out its own process. SQLite's one writer is taken only at the end, so thinking holds no one up.
        Work is `redoable` if it would simply be done again after a power cut. SQLite then leaves the wait for the disk
        to the next commit. PostgreSQL never does, since the caller's memory would outlive the loss.
        """
        if self.shared:
            async with self._begun(self._sessions, lock) as link:
                yield (session := Session(link))
                await session.flush(link)
        else:
            yield (session := Session(self))
            if session.writes:
                async with self._begun(self._sessions, lock, durable=not redoable) as link:
                    await session.flush(link)

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[AsyncConnection]:
        """Reads that all see the database at one moment, and hold no writer up."""
        async with self._reader.link() as link:
            await link.command("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if self.shared else "BEGIN")
            yield link.connection
            await link.command("COMMIT")

    async def check(self) -> None:
        if time.monotonic() < self._full_at + FULL_SECONDS or await self._short_of_space():
            raise engines.DiskFull(OSError("no space is left"))
        await self.fetch(_CHECK)

    async def close(self) -> None:
        for pool in {self._reader, self._writer, self._sessions}:
            await pool.close()

    async def _short_of_space(self) -> bool:
        if self.shared:
            return False
        with engines.outages():
            return (await asyncio.to_thread(shutil.disk_usage, Path(str(self.url.database)).parent)).free < FULL_BYTES

    @asynccontextmanager
    async def _begun(self, pool: Pool, lock: str | None, durable: bool = True) -> AsyncIterator[Link]:
        try:
            async with self._locked(pool, lock, durable) as link:
                yield link
        except engines.Outage as outage:
            # SQLite reports a plain I/O error for some of the writes that a full disk refuses.
            if isinstance(outage, engines.DiskFull) or await self._short_of_space():
                self._full_at = time.monotonic()
                raise engines.DiskFull(outage.__cause__ or outage) from outage.__cause__
            raise

    @asynccontextmanager
    async def _locked(self, pool: Pool, lock: str | None, durable: bool) -> AsyncIterator[Link]:
        """A lock that another process keeps is tried for in spells, so that waiting for it cannot use up the pool."""
        began = time.monotonic()
        while True:
            async with pool.link() as link:
                await link.set_durable(durable)
                if await link.begin(_key(lock) if lock else None, _LOCK_TRY_SECONDS):
                    yield link
                    await link.command("COMMIT")
                    return
            if self._patience and time.monotonic() - began > self._patience:
                raise engines.Outage(TimeoutError(f"another process holds the lock {lock!r}"))
            await asyncio.sleep(_LOCK_TRY_SECONDS)


class Session:
    def __init__(self, source: Database | Link) -> None:
        self._source = source
        self.writes: list[tuple[Statement, Parameters]] = []

    async def fetch(self, statement: Statement, parameters: Parameters = None) -> Rows:
        """Does not see this session's own writes."""
        return await self._source.fetch(statement, parameters)

    def write(self, statement: Statement, parameters: Parameters = None) -> None:
        self.writes.append((statement, parameters))

    async def flush(self, link: Link) -> None:
        for statement, parameters in self.writes:
            await link.write(statement, parameters)


def _key(lock: str) -> int:
    return int.from_bytes(hashlib.blake2b(lock.encode(), digest_size=7).digest())
