"""From triples back to the rows that they were read from, so that part of a graph can be saved as it came."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...domain.errors import UserError
from ..columns import open_arrays
from ..graph import Graph
from .files import Files
from .layouts.recognition import read_graph
from .options import ImportOptions
from .pipeline import take_rules
from .quoting import identifier, literal
from .tables import Table
from .text import lines_query
from .workspace import Workspace, workspace

_UNQUOTED = "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''"
_JSON_LINES = (".jsonl", ".ndjson")


def copy_rows(paths: Sequence[Path], options: ImportOptions, graph: Graph, triples: NDArray[Any], out: Path) -> bool:
    """Write these triples' rows, in their order and with all their columns, and the rows that repeat or qualify them.

    `paths` and `options` are those of the import. `out` is CSV, or by its name TSV, JSON, JSON Lines or Parquet.
    False, and nothing is written, if the triples were not the rows of one kind of table.
    """
    origins = open_arrays(graph.folder / "origins")
    if not origins:
        return False
    chosen = origins["triple"][triples]
    chosen = np.concatenate([chosen, origins["attached"][np.isin(origins["attached_to"], chosen)]])
    with tempfile.TemporaryDirectory(prefix="kgaudit-") as folder, workspace(Path(folder, "scratch"), options) as work:
        files = Files(work, paths)
        take_rules(work, files)
        reading = read_graph(work, files)
        tables = reading.tables
        if not tables or reading.internal_ids or any(table.parents or table.beside or table.is_xml for table in tables):
            return False
        if any(table.has_header and table.columns != tables[0].columns for table in tables):
            return False
        with work.arrays("chosen", origin=chosen):
            _write(work, tables, out)
    return True


def _write(work: Workspace, tables: Sequence[Table], out: Path) -> None:
    first, suffix = tables[0], out.suffix.lower()
    own = [n for n, heading in enumerate(first.columns) if not (first.json_lines and _is_inner(first, heading))]
    names = [first.columns[n] if first.has_header else str(n + 1) for n in own]
    cells = ", ".join(f"c{n} AS {identifier(name)}" for n, name in zip(own, names, strict=True))
    queries = [table.query for table in tables]
    separator = "e'\\t'" if suffix in (".tsv", ".tab", ".txt") else "','"
    form = {".parquet": "FORMAT parquet", ".json": "FORMAT json, ARRAY true"} | dict.fromkeys(
        _JSON_LINES, "FORMAT json"
    )
    settings = form.get(suffix, f"FORMAT csv, HEADER {first.has_header}, DELIMITER {separator}, NULLSTR ''")
    if suffix in _JSON_LINES and all(table.json_lines for table in tables):
        cells, settings = "text", _UNQUOTED
        queries = [lines_query(table.json_lines) for table in tables if table.json_lines]
    rows = " UNION ALL ".join(f"SELECT line + {n << 32} AS origin, * FROM ({query})" for n, query in enumerate(queries))
    draft = work.new_file()
    work.db.execute(f"""
        COPY (SELECT {cells} FROM ({rows}) WHERE origin IN (FROM chosen) ORDER BY origin)
        TO {literal(draft)} ({settings})
    """)
    try:
        shutil.copyfile(draft, out)
    except OSError as error:
        raise UserError(f"Cannot write {out}: {error.strerror}.") from None


def _is_inner(table: Table, heading: str) -> bool:
    return any(heading.startswith(f"{table.columns[column]}.") for column in table.objects)
