"""From triples back to the rows that they were read from, so that part of a graph can be saved as it came."""

import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...domain.errors import UserError
from ...domain.spreadsheets import as_sheet
from ..columns import open_arrays
from ..graph import Graph
from ..rdf_files import SUFFIXES as RDF_SUFFIXES
from .files import Files
from .layouts.recognition import read_graph
from .options import ImportOptions
from .originals_rdf import copy_rdf
from .originals_xml import copy_xml_graph
from .pipeline import take_rules
from .quoting import identifier, literal
from .tables import Table
from .text import lines_query
from .workspace import Workspace, workspace

_UNQUOTED = "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''"
_JSON_LINES = (".jsonl", ".ndjson")
_FORMS = {".parquet": "FORMAT parquet", ".json": "FORMAT json, ARRAY true"} | dict.fromkeys(_JSON_LINES, "FORMAT json")
_SHEET_ROWS = 1 << 20
"""Excel's limit, the heading included."""
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def copy_rows(paths: Sequence[Path], options: ImportOptions, graph: Graph, triples: NDArray[Any], out: Path) -> bool:
    """Write these triples' rows, in their order and with all their columns, and the rows that repeat or qualify them.

    `paths` and `options` are those of the import. `out` is CSV, or by its name TSV, JSON, JSON Lines, Parquet or a
    workbook; or RDF, GraphML or GEXF for a graph that is. False, and nothing is written, if that cannot be done.
    """
    origins = open_arrays(graph.folder / "origins")
    if not origins:
        return False
    chosen, others = (
        _origins_of(origins, some) for some in (triples, np.delete(np.arange(len(graph.subject)), triples))
    )
    if np.isin(chosen, others).any():  # one row holds a triple that is wanted and one that is not
        return False
    with tempfile.TemporaryDirectory(prefix="kgaudit-") as folder, workspace(Path(folder, "scratch"), options) as work:
        files = Files(work, paths)
        take_rules(work, files)
        by_name = {file.name: file for file in files.left}
        reading = read_graph(work, files)
        tables, suffix = reading.tables, out.suffix.lower()
        if suffix in RDF_SUFFIXES:
            if reading.layout == "rdf":
                copy_rdf(work, [by_name[part.file] for part in reading.triples], set(others.tolist()), out)
            return reading.layout == "rdf"
        if suffix in (".graphml", ".gexf"):
            if same := len(tables) == 1 and tables[0].is_xml and by_name[tables[0].file].suffix in (suffix, ".xml"):
                copy_xml_graph(by_name[tables[0].file], set(chosen.tolist()), out)
            return same
        if not tables or reading.internal_ids or any(table.parents or table.beside or table.is_xml for table in tables):
            return False
        if any(table.has_header and table.columns != tables[0].columns for table in tables):
            return False
        with work.arrays("chosen", origin=chosen):
            _write(work, tables, out)
    return True


def save_table(work: Workspace, query: str, out: Path, header: bool = True) -> None:
    """In the format that `out` ends in."""
    suffix = out.suffix.lower()
    if suffix == ".xlsx":
        result = work.db.execute(query)
        headings = [[column[0] for column in result.description]] if header else []
        rows = result.fetchmany(_SHEET_ROWS)
        if len(rows) == _SHEET_ROWS:
            raise UserError(f"A workbook holds fewer than {_SHEET_ROWS:,} rows. Ask for .csv or .parquet.")
        out.write_bytes(as_sheet("triples", [*headings, *([_as_cell(value) for value in row] for row in rows)]))
        return
    separator = "e'\\t'" if suffix in (".tsv", ".tab", ".txt") else "','"
    _copy(work, query, _FORMS.get(suffix, f"FORMAT csv, HEADER {header}, DELIMITER {separator}, NULLSTR ''"), out)


def _origins_of(origins: Mapping[str, NDArray[Any]], triples: NDArray[Any]) -> NDArray[Any]:
    own = origins["triple"][triples]
    return np.concatenate([own, origins["attached"][np.isin(origins["attached_to"], own)]])


def _write(work: Workspace, tables: Sequence[Table], out: Path) -> None:
    first = tables[0]
    own = [n for n, heading in enumerate(first.columns) if not (first.json_lines and _is_inner(first, heading))]
    names = [first.columns[n] if first.has_header else str(n + 1) for n in own]
    cells = ", ".join(f"c{n} AS {identifier(name)}" for n, name in zip(own, names, strict=True))

    def chosen(cells: str, queries: Iterable[str]) -> str:
        parts = (f"SELECT line + {n << 32} AS origin, * FROM ({query})" for n, query in enumerate(queries))
        return f"SELECT {cells} FROM ({' UNION ALL '.join(parts)}) WHERE origin IN (FROM chosen) ORDER BY origin"

    suffix = out.suffix.lower()
    if suffix in _JSON_LINES and all(table.json_lines for table in tables):
        lines = (lines_query(table.json_lines) for table in tables if table.json_lines)
        _copy(work, chosen("text", lines), _UNQUOTED, out)
    else:
        queries = ((suffix in _FORMS and table.typed_query) or table.query for table in tables)
        save_table(work, chosen(cells, queries), out, first.has_header)


def _copy(work: Workspace, query: str, settings: str, out: Path) -> None:
    draft = work.new_file()
    work.db.execute(f"COPY ({query}) TO {literal(draft)} ({settings})")
    try:
        shutil.copyfile(draft, out)
    except OSError as error:
        raise UserError(f"Cannot write {out}: {error.strerror}.") from None


def _as_cell(value: object) -> str | float | None:
    """Text becomes a number only if a sheet would show that number as the very same text."""
    if value is None or isinstance(value, int | float):
        return value
    text = str(value)
    return float(text) if _NUMBER.fullmatch(text) and f"{float(text):.15g}" == text else text


def _is_inner(table: Table, heading: str) -> bool:
    return any(heading.startswith(f"{table.columns[column]}.") for column in table.objects)
