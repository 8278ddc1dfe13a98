"""Lines of JSON as a table. Each line is a row, or a parent with a list of rows.

A field of an inner object is the column `outer.inner`, and a field of the parent is `parent.field`.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ....domain.errors import TooLarge, UserError
from .. import limits
from ..quoting import json_pointer
from ..tables import PARENT, Table, heading_key
from ..text import lines_query
from ..workspace import Workspace
from .json_paths import JsonPath, other_spellings

LINE, STEP = "\x01line", "\x01step"
"""In a line that was written here: the number of its first row, and how much that grows with each further row."""
MAX_SHAPES = 5_000
"""How many different arrangements of keys are looked at for columns."""
MAX_DEPTH = 4


class Lines(NamedTuple):
    path: Path
    rows_key: str | None = None
    """Where each line has its rows, unless it is one itself."""
    cell_names: Sequence[str] = ()
    """The headings of rows that are lists."""
    numbered: bool = False
    """Whether the lines hold `LINE`."""


def valid_lines(path: Path) -> str:
    """A text that was cut inside an emoji ends in half a surrogate pair, which is dropped."""
    whole = r"regexp_replace(text, '(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..', '\1', 'g')"
    return f"""
        SELECT line, text AS written,
            CASE WHEN json_valid(text) THEN text WHEN json_valid({whole}) THEN {whole} END AS json
        FROM ({lines_query(path)}) WHERE CASE WHEN text >= '!' THEN true ELSE trim(text, e' \\t') <> '' END
    """


def json_table(work: Workspace, file: str, lines: Lines) -> Table:
    """Any row may bring a key, so all are looked at."""
    source = valid_lines(lines.path)
    found = work.db.execute(f"""
        SELECT try(json_structure(json)) AS shape FROM ({source}) GROUP BY shape HAVING shape IS NOT NULL
        ORDER BY min(line) LIMIT {MAX_SHAPES}
    """).fetchall()
    shapes = [_shape(text) for (text,) in found]
    objects = [shape for shape in shapes if isinstance(shape, dict)]
    line = f"json_extract_string(json, {json_pointer(LINE)})::BIGINT" if lines.numbered else "line"
    fault = "CASE WHEN json IS NULL THEN 'is not valid JSON' END"
    if lines.rows_key is None:
        own = _Columns(file, objects, 0)
        rows = f"SELECT {line} AS line, {fault} AS fault, NULL::VARCHAR AS doubt, {own.parse('json')} FROM ({source})"
        return Table(file, own.headings, f"SELECT line, fault, doubt, {own.cells} FROM ({rows})", objects=own.objects)

    instead = sorted({key for shape in objects if lines.rows_key not in shape for key in shape})
    keys = [lines.rows_key, *other_spellings(lines.rows_key, instead)]
    inner = [row for shape in objects for key in keys if isinstance(listed := shape.get(key), list) for row in listed]
    if lines.cell_names:
        kind = "VARCHAR" if all(row == ["VARCHAR"] for row in inner) else "JSON"
        inner = [{str(place): kind for place in range(len(lines.cell_names))}]
    own = _Columns(file, [row for row in inner if isinstance(row, dict)], 0, lines.cell_names)
    hidden = (*keys, LINE, STEP)
    outer = [{key: field for key, field in shape.items() if key not in hidden} for shape in objects]
    theirs = _Columns(file, [{"\x01": "VARCHAR"}, *outer], len(own.headings))
    step = f"json_extract_string(json, {json_pointer(STEP)})::INT" if lines.numbered else "0"
    spellings = ", ".join(f"json_extract(json, {json_pointer(key)})" for key in keys)
    listed = f"CASE WHEN json IS NULL THEN [NULL] ELSE json_extract(coalesce({spellings}), '$[*]') END"
    parents = f"""
        SELECT line, fault, NULL::VARCHAR AS doubt, step, listed, {theirs.cells} FROM (
            SELECT {line} AS line, {step} AS step, {fault} AS fault, {listed} AS listed, {theirs.parse("json")}
            FROM ({source})
        )
    """
    width = len(lines.cell_names)
    ragged = f"CASE WHEN json_array_length(row) <> {width} THEN 'is not a list of {width} cells' END"
    query = f"""
        SELECT * EXCLUDE (cells), {own.cells} FROM (
            SELECT * EXCLUDE (row) REPLACE (coalesce(fault, {ragged if width else "NULL"}) AS fault), {own.parse("row")}
            FROM (
                SELECT * EXCLUDE (step, listed) REPLACE (line + step * (generate_subscripts(listed, 1) - 1) AS line),
                    unnest(listed) AS row FROM ({parents})
            )
        )
    """
    headings = [*own.headings, "", *(PARENT + heading for heading in theirs.headings[1:])]
    return Table(file, headings, query, objects=own.objects | theirs.objects, parents=parents, guessed=bool(width))


def _shape(text: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        return None


class _Columns:
    """The columns of objects of the given shapes. Keys that differ only in letter case are one column."""

    def __init__(self, file: str, shapes: list[dict[str, Any]], first: int, names: Sequence[str] = ()) -> None:
        kinds: defaultdict[JsonPath, set[str]] = defaultdict(set)
        for shape in shapes:
            for path, kind in _fields(shape, ()):
                kinds[path].add(kind)
        self.keys = [path[0] for path in kinds if len(path) == 1]
        if not self.keys:
            raise UserError(f"{file} holds no JSON objects.")
        if len(self.keys) > limits.COLUMNS:
            raise TooLarge(f"{file} has more than {limits.COLUMNS:,} different keys.")
        spellings = defaultdict(list)
        for path in sorted(kinds, key=len)[: limits.COLUMNS]:
            if len(path) == 1 or kinds[path] != {"NULL"}:
                spellings[heading_key(".".join(path))].append(path)
        columns = list(enumerate(spellings.values(), first))
        self.headings = list(names) or [".".join(paths[0]) for _, paths in columns]
        self.objects = frozenset(number for number, paths in columns if "OBJECT" in kinds[paths[0]])
        self.cells = ", ".join(
            f"coalesce({', '.join(self._cell(path, kinds[path]) for path in paths)}) AS c{number}"
            for number, paths in columns
        )

    def parse(self, value: str) -> str:
        return f"json_extract_string({value}, [{', '.join(map(json_pointer, self.keys))}]) AS cells"

    def _cell(self, path: JsonPath, kinds: set[str]) -> str:
        """An inner field is parsed apart, so that it costs nothing unless it is used."""
        cell = f"cells[{self.keys.index(path[0]) + 1}]"
        if path[1:]:
            cell = f"json_extract_string(CASE WHEN is_object({cell}) THEN {cell} END, {json_pointer(*path[1:])})"
        return f"in_words({cell})" if kinds & {"OBJECT", "LIST", "JSON"} else cell


def _fields(shape: dict[str, Any], above: JsonPath) -> Iterator[tuple[JsonPath, str]]:
    for key, field in shape.items():
        yield (*above, key), "OBJECT" if isinstance(field, dict) else "LIST" if isinstance(field, list) else field
        if isinstance(field, dict) and len(above) + 1 < MAX_DEPTH:
            yield from _fields(field, (*above, key))
