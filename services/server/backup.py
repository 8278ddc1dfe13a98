"""A backup: one zip file with every table as of one moment, the graphs' files and the uploads that they came from.

It is the same for SQLite and PostgreSQL, so it also moves an installation from one to the other. The bus is not in it,
because the bus holds nothing that the database does not.
"""

import json
import os
import shutil
import zipfile
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError
from sqlalchemy import Connection, MetaData, Table, exc, func, select, tuple_

from .. import migrations
from ..common.db.database import Database, metadata
from ..common.db.engines import Outage, outages
from ..common.settings import Settings
from ..domain.errors import UserError
from ..sampler.columns import flush
from ..sampler.integrity import damage
from ..sampler.original_files import OriginalFiles
from ..sampler.tables import audits, graphs
from . import app  # noqa: F401  (importing the services declares their tables, which `_tables` goes by)
from .data_folder import data_folder
from .drafts import draft_folder

_MANIFEST = "manifest.json"
_PAGE = 1000


class Manifest(BaseModel):
    format: Literal["kgaudit-backup-1"]
    schema_version: str
    rows: dict[str, int]
    """In each table."""
    graphs: list[Annotated[str, Field(pattern="^[0-9a-f]{16}$")]]
    damaged: dict[str, str] = {}
    """The graphs whose files are not all there, and what each lacks. Their audits and answers are whole."""

    def __str__(self) -> str:
        return f"graphs: {len(self.graphs):,}, audits: {self.rows[audits.name]:,}"


async def back_up(settings: Settings, file: Path) -> Manifest:
    """Safe while the services run. The file appears whole or not at all, and only its owner can read it."""
    async with _opened(settings) as database:
        if not (database.shared or os.access(str(database.url.database), os.F_OK)):
            raise UserError(f"There is no database at {database.url.database}. Name its folder with --data.")
        if settings.database_url and not (settings.data / "graphs").is_dir():
            raise UserError(f"{settings.data / 'graphs'} is missing. Name the sampler's folder with --data.")
        with _whole(file) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            async with database.snapshot() as connection:
                manifest = await connection.run_sync(_write_tables, archive)
            for graph_id in manifest.graphs:
                _write_graph(archive, settings.data, graph_id)
            manifest.damaged = _damaged(settings.data, manifest)
            archive.writestr(_MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


async def restore(settings: Settings, file: Path) -> Manifest:
    """All or nothing, and only into an installation that has no graphs."""
    async with _opened(settings) as database:
        try:
            with zipfile.ZipFile(file) as archive:
                manifest = Manifest.model_validate_json(archive.read(_MANIFEST))
                if not migrations.is_known(manifest.schema_version):
                    raise UserError(f"{file} is from a newer kgaudit (schema {manifest.schema_version}).")
                with data_folder(settings.data, database):
                    async with database.transaction(migrations.LOCK) as connection:
                        await connection.run_sync(_read_tables, archive, manifest)
                        _read_graphs(archive, settings.data, manifest)
        except (zipfile.BadZipFile, zlib.error, KeyError, ValidationError, json.JSONDecodeError):
            raise UserError(f"{file} is damaged, or is not a backup that this kgaudit can read.") from None
    manifest.damaged = _damaged(settings.data, manifest)
    return manifest


@asynccontextmanager
async def _opened(settings: Settings) -> AsyncIterator[Database]:
    database = Database(settings.database, patience=None)
    try:
        with outages():
            yield database
    except Outage as outage:
        raise UserError(f"Nothing was changed, because of this: {outage.reason}.") from None
    except exc.DatabaseError as error:
        raise UserError(f"Nothing was changed, because of this: {error.orig}.") from None
    finally:
        await database.close()


@contextmanager
def _whole(file: Path) -> Iterator[Path]:
    with draft_folder(file.parent) as scratch:
        (draft := scratch / file.name).touch(mode=0o600)
        yield draft
        flush(draft.parent)
        draft.replace(file)


def _tables(connection: Connection, *others: str) -> MetaData:
    """Ours, as the database has them, which may be as an earlier release left them."""
    found = MetaData()
    found.reflect(connection, only=lambda name, _: name in metadata.tables or name in others)
    return found


def _write_tables(connection: Connection, archive: zipfile.ZipFile) -> Manifest:
    if (version := migrations.schema_version(connection)) is None:
        raise UserError("The database is empty: kgaudit has never used it.")
    rows = {}
    for table in _tables(connection).sorted_tables:
        with archive.open(f"tables/{table.name}.jsonl", "w", force_zip64=True) as lines:
            rows[table.name] = 0
            for row in _rows(connection, table):
                lines.write(f"{json.dumps(row)}\n".encode())
                rows[table.name] += 1
    ready = connection.scalars(select(graphs.c.id).where(graphs.c.status == "ready"))
    return Manifest(format="kgaudit-backup-1", schema_version=version, rows=rows, graphs=list(ready))


def _rows(connection: Connection, table: Table) -> Iterator[dict[str, object]]:
    key = list(table.primary_key)
    query = first = select(table).order_by(*key).limit(_PAGE)
    while page := connection.execute(query).mappings().all():
        yield from map(dict, page)
        query = first.where(tuple_(*key) > tuple(page[-1][column] for column in key))


def _write_graph(archive: zipfile.ZipFile, data: Path, graph_id: str) -> None:
    originals = OriginalFiles(data / "originals")
    unchanged = (originals.folder / graph_id).rglob("*") if originals.find(graph_id) else ()
    for path in sorted([*(data / "graphs" / graph_id).rglob("*"), *unchanged]):
        name = path.relative_to(data)
        if path.is_file() and not any(part.startswith(".") for part in name.parts):  # those are still being written
            with suppress(FileNotFoundError):  # the graph is being deleted
                archive.write(path, name)


def _damaged(data: Path, manifest: Manifest) -> dict[str, str]:
    return {graph_id: cause for graph_id in manifest.graphs if (cause := damage(data / "graphs" / graph_id))}


def _read_tables(connection: Connection, archive: zipfile.ZipFile, manifest: Manifest) -> None:
    if migrations.schema_version(connection) and connection.scalar(select(graphs.c.id).limit(1)):
        raise UserError("The database already holds graphs, and was left as it is. Restore into a new one.")
    _tables(connection, "alembic_version").drop_all(connection)
    migrations.upgrade(connection, manifest.schema_version)
    for table in _tables(connection, *manifest.rows).sorted_tables:
        with archive.open(f"tables/{table.name}.jsonl") as lines:
            while page := [json.loads(line) for line in islice(lines, _PAGE)]:
                connection.execute(table.insert(), page)
        if connection.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, serial.name)
            connection.execute(select(func.setval(sequence, func.coalesce(func.max(serial), 0) + 1)))
    migrations.upgrade(connection)


def _read_graphs(archive: zipfile.ZipFile, data: Path, manifest: Manifest) -> None:
    home = data / "graphs"
    with draft_folder(home) as scratch:
        archive.extractall(scratch, [name for name in archive.namelist() if name.startswith(("graphs/", "originals/"))])
        for folder, _, _ in os.walk(scratch):
            flush(Path(folder))
        for graph_id in manifest.graphs:
            if (restored := scratch / "graphs" / graph_id).is_dir():
                shutil.rmtree(home / graph_id, ignore_errors=True)
                restored.rename(home / graph_id)
            if (saved := scratch / "originals" / graph_id).is_dir():
                OriginalFiles(data.resolve() / "originals").restore(graph_id, saved)
