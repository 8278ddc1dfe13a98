"""What every step of an import works with: a scratch database and folder, and the notes for the report."""

import itertools
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import numpy as np
from numpy.typing import NDArray

from ...domain.errors import TooLarge, UserError
from .cells import MACROS, TOO_LONG
from .options import ImportOptions
from .quoting import literal

THREADS = min(os.cpu_count() or 1, 8)
T = TypeVar("T")
Progress = Callable[[str, float], None]
_NOT_THE_FILES_FAULT = (
    duckdb.OutOfMemoryException,
    duckdb.InterruptException,
    duckdb.BinderException,
    duckdb.ParserException,
)


@dataclass
class Workspace:
    db: duckdb.DuckDBPyConnection
    scratch: Path
    options: ImportOptions
    notes: list[str] = field(default_factory=list)
    unpacked: int = 0
    memory_mib: int = 2_800
    _numbers: Iterator[int] = field(default_factory=itertools.count)

    def new_name(self) -> str:
        """For a scratch file or table. Users' file names stay out of SQL, where some would act as globs."""
        return f"scratch_{next(self._numbers)}"

    def new_file(self) -> Path:
        return self.scratch / self.new_name()

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def row(self, query: str) -> tuple[Any, ...] | None:
        """The first row. It is fetched as a whole result, since an unfinished one blocks the connection."""
        return next(iter(self.db.execute(f"FROM ({query}) LIMIT 1").fetchall()), None)

    def count(self, rows: str) -> int:
        return int(self.db.execute(f"SELECT count(*) FROM {rows}").fetchall()[0][0])

    def column(self, query: str) -> NDArray[Any]:
        (column,) = self.columns(query)
        return column

    def columns(self, query: str) -> list[NDArray[Any]]:
        """Of numbers, none of them NULL."""
        return [np.asarray(column) for column in self.db.execute(query).fetchnumpy().values()]

    def pack_strings(self, column: str, table: str, file: Path) -> NDArray[np.int32]:
        """Write each string and a line feed, unless all are empty. Returns their lengths in bytes.

        As a CSV file of one column and no quoting, which DuckDB writes twenty times faster than a blob.
        """
        lengths = self.column(f"SELECT coalesce(strlen({column}), 0)::INT FROM {table}")
        if lengths.any():
            self.db.execute(f"""
                COPY (SELECT {column} FROM {table}) TO {literal(file)}
                (FORMAT csv, HEADER false, QUOTE '', ESCAPE '', NEW_LINE e'\\n')
            """)
        return lengths

    def together(self, *jobs: Callable[["Workspace"], T]) -> list[T]:
        """Run steps that each keep only one core busy, each with a connection of its own. Notes keep their order.

        A connection that waits for DuckDB's own threads spins, so there are only as many as the jobs leave cores.
        """
        if len(jobs) < 2:
            return [job(self) for job in jobs]
        self.db.execute(f"SET threads = {max(1, THREADS - len(jobs) + 1)}")
        forks = [replace(self, db=self.db.cursor(), notes=[]) for _ in jobs]
        with ThreadPoolExecutor(len(jobs)) as pool:
            running = [pool.submit(job, fork) for job, fork in zip(jobs, forks, strict=True)]
            try:
                results = [each.result() for each in running]
            except BaseException:
                for fork in forks:
                    fork.db.interrupt()
                raise
        for fork in forks:
            fork.db.close()
            self.notes += [note for note in fork.notes if note not in self.notes]
        self.memory_mib = max(fork.memory_mib for fork in forks)
        self.allow_memory(0)
        self.db.execute(f"SET threads = {THREADS}")
        return results

    @contextmanager
    def arrays(self, name: str, **columns: NDArray[Any]) -> Iterator[None]:
        """Let queries read these arrays as a table."""
        self.db.register(name, columns)
        yield
        self.db.unregister(name)

    @contextmanager
    def reading(self, file: str) -> Iterator[None]:
        """DuckDB's own messages name paths on this machine, so they are not passed on."""
        try:
            yield
        except duckdb.Error as error:
            if TOO_LONG in str(error):
                raise TooLarge(f"{file}, {str(error).partition(TOO_LONG)[2].splitlines()[0]}") from None
            if isinstance(error, _NOT_THE_FILES_FAULT) or "No space left" in str(error):
                raise
            raise UserError(f"{file} is damaged and cannot be read.") from error

    def allow_memory(self, rows: int) -> None:
        """Past its allowance DuckDB spills to the scratch folder. Arrays take about as much again."""
        self.memory_mib = max(self.memory_mib, min(rows // 12_000, 7_500))
        self.db.execute(f"SET memory_limit = '{self.memory_mib}MiB'")


@contextmanager
def workspace(scratch: Path, options: ImportOptions) -> Iterator[Workspace]:
    scratch.mkdir()
    config: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "temp_directory": str(scratch / "spill"),
        "threads": THREADS,
    }
    with duckdb.connect(config=config) as db:
        db.execute(f"SET enable_progress_bar = false; {MACROS}")
        work = Workspace(db, scratch, options)
        work.allow_memory(0)
        yield work
