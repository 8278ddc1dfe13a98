"""Connections and their pool, with a short way to the driver for the statements that every turn runs.

With SQLAlchemy's own pool and execution in their place, an answer takes about a quarter more processor time.
"""

import asyncio
from collections import namedtuple
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, cast

from asyncpg import LockNotAvailableError
from sqlalchemy import ClauseElement, Executable, Insert, Row, Select, Table, bindparam
from sqlalchemy.dialects.postgresql import asyncpg
from sqlalchemy.dialects.sqlite import aiosqlite
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine
from sqlalchemy.sql.compiler import SQLCompiler

from .engines import WAIT_SECONDS, Outage, outages

Parameters = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None
Rows = Sequence[Row[*tuple[Any, ...]]]


class Prepared:
    """A statement that is compiled once and handed straight to the driver, for a third of the processor time.

    Nothing is converted on the way in or out, so it suits text and numbers. SQLite gives a boolean as 0 or 1.
    """

    def __init__(self, statement: ClauseElement) -> None:
        dialects = asyncpg.dialect(), aiosqlite.dialect()  # type: ignore[no-untyped-call]
        self._compiled = {each.name: cast(SQLCompiler, statement.compile(dialect=each)) for each in dialects}
        self._constants = {name: compiled.params or {} for name, compiled in self._compiled.items()}
        names = statement.selected_columns.keys() if isinstance(statement, Select) else []
        self._row: Any = namedtuple("Row", names, rename=True)  # type: ignore[misc]

    @classmethod
    def insert(cls, table: Table, *columns: str) -> "Prepared":
        return cls(Insert(table).values({name: bindparam(name) for name in columns}).inline())

    def bound(self, dialect: str, parameters: Parameters) -> tuple[str, list[list[Any]]]:
        """The SQL, and its arguments for each run."""
        compiled, constants = self._compiled[dialect], self._constants[dialect]
        runs = parameters if isinstance(parameters, Sequence) else [parameters or {}]
        names = compiled.positiontup or ()
        return compiled.string, [[run.get(name, constants[name]) for name in names] for run in runs]

    def rows(self, records: Sequence[Any]) -> Rows:
        return list(map(self._row._make, records))


Statement = Executable | Prepared


class Link:
    def __init__(self, connection: AsyncConnection, driver: Any) -> None:
        self.connection = connection
        self._driver = driver
        self._dialect = connection.dialect.name
        self._sqlite = self._dialect == "sqlite"
        self._durable: bool | None = True

    @property
    def broken(self) -> bool:
        return self.connection.invalidated or (not self._sqlite and self._driver.is_closed())

    async def set_durable(self, durable: bool) -> None:
        """Whether SQLite's commits wait for the disk. Either way, a crash leaves the file sound."""
        if self._sqlite and durable is not self._durable:
            self._durable = None  # unknown, if this is cancelled
            await self.command(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._durable = durable

    async def begin(self, lock: int | None, seconds: float) -> bool:
        """Begin, and take the lock, in one round trip. False if another process kept it for all of `seconds`."""
        if self._sqlite or not lock:
            await self.command("BEGIN IMMEDIATE" if self._sqlite else "BEGIN")
            return True
        try:
            await self.command(
                f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {seconds * 1000:.0f}; "
                f"SELECT pg_advisory_xact_lock({lock:d}); SET LOCAL lock_timeout = 0"
            )
        except Outage as outage:
            if not isinstance(outage.__cause__, LockNotAvailableError):
                raise
            await self.command("ROLLBACK")
            return False
        return True

    async def command(self, sql: str) -> None:
        with outages():
            await (self._driver.execute_fetchall(sql) if self._sqlite else self._driver.execute(sql))

    async def fetch(self, statement: Statement, parameters: Parameters = None) -> Rows:
        with outages():
            if not isinstance(statement, Prepared):
                return (await self.connection.execute(statement, parameters)).all()
            sql, (arguments,) = statement.bound(self._dialect, parameters)
            if self._sqlite:
                return statement.rows(await self._driver.execute_fetchall(sql, arguments))
            return statement.rows(await self._driver.fetch(sql, *arguments))

    async def write(self, statement: Statement, parameters: Parameters = None) -> None:
        with outages():
            if isinstance(statement, Prepared):
                await self._driver.executemany(*statement.bound(self._dialect, parameters))
            else:
                await self.connection.execute(statement, parameters)

    async def close(self) -> None:
        if self.broken:
            await self.connection.invalidate()
        await self.connection.close()

    async def abandon(self, error: BaseException) -> None:
        """End whatever was begun. A connection in doubt is cut, since a hung server would never reply."""
        if self.connection.invalidated:
            return
        if self._sqlite:
            await self._driver.rollback()  # it queues behind a commit in flight, so the caller's next read sees that
            return
        sound = False
        try:
            if isinstance(error, Exception) and not isinstance(error, Outage):
                with suppress(Outage):
                    await self.command("ROLLBACK")
                    sound = True
        finally:
            if not sound:
                self._driver.terminate()


class Pool:
    """Keeps links open from one use to the next. SQLAlchemy's pool takes longer to lend one than a query takes."""

    def __init__(self, engine: AsyncEngine, size: int) -> None:
        self._engine = engine
        self._places = asyncio.Semaphore(size)
        self._idle: list[Link] = []
        self._closed = False

    @asynccontextmanager
    async def link(self) -> AsyncIterator[Link]:
        if self._places.locked():
            with outages():
                async with asyncio.timeout(WAIT_SECONDS):
                    await self._places.acquire()
        else:
            await self._places.acquire()
        try:
            link = await self._take()
            try:
                yield link
            except BaseException as error:
                await link.abandon(error)
                raise
            finally:
                self._idle.append(link)
        finally:
            self._places.release()
            if self._closed:
                await self.close()

    async def close(self) -> None:
        """A link that is in use is closed when it comes back."""
        self._closed = True
        while self._idle:
            await self._idle.pop().close()

    async def _take(self) -> Link:
        """Never one that the server has hung up on, so a restart fails no later request."""
        while self._idle:
            if not (link := self._idle.pop()).broken:
                return link
            await link.close()
        with outages():
            connection = await self._engine.connect()
            return Link(connection, (await connection.get_raw_connection()).driver_connection)
