"""JSON Lines and JSON documents. The rows are objects or lists of cells, and may lie at any depth."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from ....domain.errors import TooLarge, UserError
from .. import limits
from ..files import InputFile
from ..quoting import excerpt, listing, literal
from ..tables import IsHeader, Table, Wanted, heading_key, write_lines
from ..text import clean_text, open_text
from ..vocabulary import EDGE_LISTS, POSITIONS, TOKENS
from ..workspace import Workspace
from . import json_paths
from .grid import SAMPLE_ROWS, grid_table
from .json_paths import ANY_KEY, Batch, JsonPath
from .json_tables import LINE, STEP, Lines, json_table, valid_lines

BATCH_ROWS = 100
"""Of a document's rows on one line, which must stay within the limit on lines."""
_ROWS = "\x01rows"
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
"""Numbers keep their spelling."""
_FENCE = re.compile(r"^[ \t]*```\w*[ \t]*$", re.MULTILINE)


def read_json(work: Workspace, file: InputFile, wanted: Wanted) -> Table:
    content = _Content(work, file)
    found = dict(json_paths.samples(content.sample))
    if wanted.rows is None:
        path = json_paths.find_rows(file.name, found, wanted.is_row or wanted.is_header)
    else:
        path = content.checked(wanted.rows, found)
    if not path:
        return content.flat_table(wanted.is_header)
    nodes = json_paths.find_beside(found, path, "nodes")
    if wanted.nodes is not None:
        nodes = content.checked(wanted.nodes, found)
    local = nodes[-1] if nodes and content.has_local_ids(path, nodes[-1]) else None
    beside = {"nodes": nodes, "sources": json_paths.find_beside(found, path, "sources")}
    tables = {kind: content.nested_table(other) for kind, other in beside.items() if other}
    return replace(content.nested_table(path, local), beside=tables, rows_path=json_paths.spelt(path))


def read_as_json(work: Workspace, file: InputFile, query: str, wanted: Wanted) -> Table:
    """For a table of another format whose cells hold the rows."""
    lines = work.new_file()
    with work.reading(file.name):
        work.db.execute(f"COPY ({query}) TO {literal(lines)} (FORMAT json)")
    return read_json(work, InputFile(file.name, lines), wanted)


class _Content:
    """A file's values: the lines of JSON Lines, or what a document holds."""

    def __init__(self, work: Workspace, file: InputFile) -> None:
        self.work, self.file = work, file
        self.document = _framed(_load_document(work, file)) if _is_document(work, file) else None
        self.path = clean_text(work, file) if self.document is None else file.path
        self.sample = [value for _, value in islice(self._values(), SAMPLE_ROWS) if value is not None]

    def checked(self, text: str, found: dict[JsonPath, list[Any]]) -> JsonPath:
        path = json_paths.parsed_path(text)
        path = (*path, ANY_KEY) if (*path, ANY_KEY) in found else path
        if not any(next(iter(batch.rows), None) for _, value in self._values() for batch in _batches(value, path)):
            paths = listing([json_paths.spelt(path) for path in found])
            raise UserError(f"{self.file.name} has no rows at {excerpt(text)}. It has some at {paths}.")
        return path

    def flat_table(self, is_header: IsHeader) -> Table:
        """JSON Lines are read where they lie, unless a line holds several rows."""
        path = self.path
        as_written = self.document is None and all(next(json_paths.rows_in(v), None) is v for v in self.sample)
        if not as_written:
            rows = (row for _, value in self._values() for row in json_paths.rows_in(value))
            path = write_lines(self.work, self.file, enumerate(rows, 1))
        first = [(line, row) for line, row in islice(_lines(path), SAMPLE_ROWS) if row is not None]
        if not first or not all(isinstance(row, list) for _, row in first):
            return replace(json_table(self.work, self.file.name, Lines(path)), json_lines=path)
        cells = """list_transform(from_json(json, '["VARCHAR"]'), lambda cell: in_words(cell))"""
        query = f"""
            SELECT line, CASE WHEN json LIKE '%[%' THEN {cells} ELSE [written] END AS cells FROM ({valid_lines(path)})
        """
        sample = [(line, ["" if cell is None else str(cell) for cell in row]) for line, row in first]
        return grid_table(self.work, self.file.name, sample, is_header, query)

    def nested_table(self, path: JsonPath, local_nodes: str | None = None) -> Table:
        """DuckDB alone reads the usual case, a list in each line, several times faster than with Python's help."""
        first = self._first_batches(path)
        names = _cell_names([row for batch in first for row in islice(batch.rows, SAMPLE_ROWS)], path)
        if (
            self.document is None
            and len(path) == 1
            and not local_nodes
            and all(_is_plain(v, *path) for v in self.sample)
        ):
            lines = Lines(self.path, path[0], names)
        else:
            lines = Lines(write_lines(self.work, self.file, self._parents(path, local_nodes)), _ROWS, names, True)
        return replace(json_table(self.work, self.file.name, lines), many_parents=_holders(first) > 1)

    def has_local_ids(self, path: JsonPath, nodes: str) -> bool:
        """Whether ends are places in a list of nodes, ids of spans, or ids that each document uses anew."""
        meanings = defaultdict(set)
        for batch in self._first_batches(path):
            names = json_paths.local_names(batch, nodes)
            if list(names) == list(map(str, range(len(names)))) and names and not _lists_ids(batch.holder[nodes]):
                return True
            if names and json_paths.spanned(batch.holder, batch.holder[nodes][0]):
                return True
            for id_, name in names.items():
                meanings[id_].add(name)
        return any(len(names) > 1 for names in meanings.values())

    def _first_batches(self, path: JsonPath) -> list[Batch]:
        return list(islice((batch for value in self.sample for batch in _batches(value, path)), SAMPLE_ROWS))

    def _values(self) -> Iterator[tuple[int, Any]]:
        return _lines(self.path) if self.document is None else enumerate(self.document, 1)

    def _parents(self, path: JsonPath, local_nodes: str | None) -> Iterator[tuple[int, Any]]:
        """A row is known by its line, or in a document by its number."""
        step, number = int(self.document is not None), 1
        for line, value in self._values():
            if value is None:
                yield line, {LINE: line, STEP: 0, _ROWS: [{}]}
            for batch in _batches(value, path):
                names = json_paths.local_names(batch, local_nodes) if local_nodes else {}
                rows = [json_paths.with_names(row, names) if names else row for row in batch.rows]
                for start in range(0, len(rows) or 1, BATCH_ROWS):
                    place = number + start if step else line
                    yield (
                        place,
                        batch.parent | {LINE: place, STEP: step, _ROWS: _alike(rows[start : start + BATCH_ROWS])},
                    )
                number += len(rows)


def _batches(value: Any, path: JsonPath) -> Iterator[Batch]:
    return json_paths.batches(value, path, {}, {})


def _holders(batches: Iterable[Batch]) -> int:
    return len({id(batch.holder) for batch in batches})


def _lists_ids(nodes: list[Any]) -> bool:
    return isinstance(nodes[0], dict) and "id" in nodes[0]


def _alike(rows: list[Any]) -> list[Any]:
    """One stray value among objects would hide their keys from DuckDB."""
    if any(isinstance(row, dict) for row in rows):
        return [row if isinstance(row, dict) else {} for row in rows]
    return rows


def _is_plain(value: Any, key: str) -> bool:
    if not isinstance(value, dict) or key == ANY_KEY or json_paths.WAS_TEXT in value:
        return False
    if any(isinstance(value.get(name), list) for name in TOKENS):
        return False
    rows = value.get(key) or []
    return isinstance(rows, list) and list(json_paths.rows_in(rows)) == rows


def _cell_names(rows: list[Any], path: JsonPath) -> tuple[str, ...]:
    """Lists are taken for triples. In a map, the key of a list of pairs is their subject."""
    widths = Counter(len(row) for row in rows if isinstance(row, list))
    if 2 * widths.total() <= len(rows):
        return ()
    width = min(widths.most_common(1)[0][0], limits.COLUMNS)
    if width == 2:
        return ("predicate", "object") if path[-1] == ANY_KEY else ("source", "target")
    scored = width == 4 and all(
        re.fullmatch(r"[01]\.\d+|[01]", str(row[-1])) for row in rows if isinstance(row, list) and len(row) == 4
    )
    return POSITIONS["headerless"][:width] if width == 3 or scored else tuple(str(place + 1) for place in range(width))


def _lines(path: Path) -> Iterator[tuple[int, Any]]:
    """None for a line that is not JSON."""
    with path.open(encoding="utf-8") as lines:
        for number, line in enumerate(lines, 1):
            if not line.isspace():
                try:
                    yield number, json_paths.with_lists(_DECODER.decode(line))
                except (ValueError, RecursionError):
                    yield number, None


def _load_document(work: Workspace, file: InputFile) -> list[Any]:
    """Every value in the file: `jq` writes several, one after another, and a chat model puts each in a code fence."""
    if file.path.stat().st_size > limits.IN_MEMORY_BYTES:
        raise TooLarge(
            f"{file.name} is one JSON document of over {limits.size(limits.IN_MEMORY_BYTES)}. Use JSON Lines."
        )
    text = _FENCE.sub("", clean_text(work, file, one_document=True).read_text(encoding="utf-8")).rstrip()
    values, place = [], 0
    try:
        while place < len(text):
            while text[place].isspace():
                place += 1
            value, place = _DECODER.raw_decode(text, place)
            for each in value if isinstance(value, list) else [value]:
                json_paths.with_lists(each)
            values.append(value)
    except json.JSONDecodeError as error:
        raise UserError(f"{file.name}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    return values


def _is_document(work: Workspace, file: InputFile) -> bool:
    """In JSON Lines the first lines are whole rows. One of them may be damaged."""
    with open_text(work, file) as stream:
        lines = [line.rstrip() for line in stream.read(1 << 20).lstrip("\ufeff").split("\n") if line.strip()][:5]
    if len(lines) == 1:
        return file.suffix == ".json" or lines[0].startswith("[")
    whole = [line[0] + line[-1] in ("{}", "[]") for line in map(str.strip, lines)]
    opens = bool(lines) and (lines[0].strip() in "[{" or lines[0].startswith("```"))
    return bool(lines) and not whole[0] and (opens or 2 * sum(whole) < len(lines))


def _framed(values: list[Any]) -> list[Any]:
    """pandas writes a table column by column, or as `columns` and `data`. A map of ids to names is a table too."""
    match values:
        case [{"columns": list() as header, "data": list() as rows}]:
            return [header, *rows]
        case [dict() as names] if len(names) > 1 and all(re.search(r"\d", key) for key in names):
            return [list(pair) for pair in names.items()] if set(map(type, names.values())) == {str} else values
        case [dict() as columns] if len(columns) >= 3:
            return _by_index(columns) or values
    return values


def _by_index(columns: dict[str, Any]) -> list[Any]:
    rows: defaultdict[object, dict[str, Any]] = defaultdict(dict)
    for heading, column in columns.items():
        if not isinstance(column, list | dict) or heading_key(heading) in EDGE_LISTS:
            return []
        for index, cell in column.items() if isinstance(column, dict) else enumerate(column):
            if not str(index).isdecimal() or (not rows and isinstance(cell, list | dict)):
                return []
            rows[index][heading] = cell
    return list(rows.values())
