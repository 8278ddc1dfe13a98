"""Any file as a table with named columns, and the parts of a graph that a layout reads from it."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from . import limits
from .files import InputFile, check_unpacked
from .options import Layout
from .quoting import literal
from .text import lines_query
from .workspace import Workspace

NO_REMARKS = "NULL::VARCHAR AS fault, NULL::VARCHAR AS doubt"
PARENT = "parent."
IsHeader = Callable[[Sequence[str]], bool]
WRAPPERS = ("properties", "data", "attributes")
"""Where JSON formats put the attributes of a node or an edge."""
_NEO4J_ROLE = re.compile(r".*?(:(?:ID|START_ID|END_ID|LABEL|TYPE))\s*(?:\((?P<space>.*)\))?\s*(?:\{.*\})?")
_DATA_TYPE = re.compile(r"(?<=.):(string|int|long|float|double|bool|boolean|date)(\[\])?$|^(_[a-z]+):\w+$")


class Wanted(NamedTuple):
    """Which of the tables in a file to read."""

    is_header: IsHeader
    sheet: str | None = None
    rows: str | None = None
    nodes: str | None = None
    """Paths in nested JSON."""
    is_row: IsHeader | None = None
    """Whether a JSON object with these keys is a wanted row. Default: as `is_header`."""


def heading_key(heading: str) -> str:
    """Headings match whatever their letter case, spacing and hyphens."""
    return re.sub(r"[\s_-]+", "_", heading.strip().strip("\u200b\ufeff").casefold())


@lru_cache(maxsize=1 << 14)
def match_key(heading: str) -> str:
    """Also without what formats add to a name: `#name`, `?name`, `name:string`, `personId:ID(Person)`."""
    heading = heading.strip().lstrip("#?\ufeff ")
    if role := _NEO4J_ROLE.fullmatch(heading):
        heading = role[1]
    return re.sub(r"(?<=.)_", "", _DATA_TYPE.sub(r"\3", heading_key(heading)))


@dataclass(frozen=True)
class Table:
    file: str
    columns: Sequence[str]
    query: str
    """Gives `line`, a cell `c0`, `c1`, … for each column, and two remarks that are mostly NULL: `fault` is why the
    row cannot be used, and `doubt` is what was assumed in order to use it."""
    has_header: bool = True
    guessed: bool = False
    """The headings are not the file's own."""
    beside: Mapping[str, "Table"] = field(default_factory=dict)
    """The `nodes` and `sources` that the same file holds."""
    objects: frozenset[int] = frozenset()
    """The columns that hold JSON objects."""
    parents: str | None = None
    """For nested rows, a query like `query` with a row for each parent and only its columns."""
    many_parents: bool = False
    rows_path: str | None = None
    json_lines: Path | None = None
    """Where each row is a line of JSON."""
    is_xml: bool = False
    typed_query: str | None = None
    """Like `query`, but with lists and structs as the file has them, and not put into words."""

    @cached_property
    def _places(self) -> dict[str, int]:
        return {match_key(heading): column for column, heading in reversed(list(enumerate(self.columns))) if heading}

    def find_all(self, *headings: str) -> list[int]:
        """The columns with these headings, in the order given, and then the attributes with these names."""
        keys = (
            match_key(start + heading) for start in ("", *(f"{each}." for each in WRAPPERS)) for heading in headings
        )
        return list(dict.fromkeys(self._places[key] for key in keys if key in self._places))

    def find(self, *headings: str) -> int | None:
        return next(iter(self.find_all(*headings)), None)

    def key(self, column: int) -> str:
        """SQL for a node's id. In Neo4j's bulk files an id is unique only within the space that its heading names."""
        role = _NEO4J_ROLE.fullmatch(self.columns[column])
        return f"{literal(role['space'] + ':')} || nullif(c{column}, '')" if role and role["space"] else f"c{column}"

    def has(self, *headings: str) -> bool:
        return all(self.find(heading) is not None for heading in headings)

    def cell(self, *headings: str) -> str:
        """SQL for that column's cell; NULL if there is no such column."""
        return "NULL" if (column := self.find(*headings)) is None else f"c{column}"


@dataclass(frozen=True)
class Part:
    """Rows of one kind. `rows` is a query with `line`, `fault` and `doubt`, and each field is SQL over it."""

    file: str
    rows: str
    fields: Mapping[str, str]
    passages: str | None = None
    """A query like `rows` with each `text` and its `source`, also those from which nothing was extracted."""


@dataclass
class Reading:
    """What a layout makes of the files. `screening.FIELDS` lists the fields that each part may have."""

    layout: Layout
    triples: list[Part] = field(default_factory=list)
    mentions: list[Part] = field(default_factory=list)
    sources: list[Part] = field(default_factory=list)
    labels: list[Part] = field(default_factory=list)
    nodes: list[Part] = field(default_factory=list)
    tables: Sequence[Table] = ()
    """Those that the triples were read from."""
    internal_ids: bool = False
    """As in `vocabulary.Tool`."""
    guesses: set[str] = field(default_factory=set)
    """What neither the file nor the user has stated: the `order` of columns, the `predicate`, that ends are `names`."""
    score_names: list[str] = field(default_factory=list)
    """The triples' fields `score_0`, `score_1` and so on."""
    columns: Sequence[str] = ()
    mapping: dict[str, str] = field(default_factory=dict)


def write_lines(work: Workspace, file: InputFile, values: Iterable[tuple[int, object]]) -> Path:
    """A scratch file with each value as a line of JSON. What a file says once may be written many times."""
    path, packed, size = work.new_file(), file.path.stat().st_size, 0
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
    with path.open("wb") as out:
        for line, value in values:
            size += (length := out.write(encode(value).encode(errors="replace") + b"\n"))
            if length > limits.LINE_BYTES:
                raise limits.too_long(file.name, line)
            if size > limits.IN_MEMORY_BYTES:
                check_unpacked(work, file.name, size, packed)
    return path


def spool(work: Workspace, file: InputFile, records: Iterable[tuple[int, Sequence[object]]]) -> str:
    """Hand DuckDB the rows that Python has parsed. The query gives each one's `line` and its list of `cells`."""
    path = write_lines(work, file, ((line, [line, *cells]) for line, cells in records))
    parsed = f"""SELECT from_json(text, '["VARCHAR"]') AS parsed FROM ({lines_query(path)})"""
    return f"SELECT parsed[1]::BIGINT AS line, parsed[2:] AS cells FROM ({parsed})"


def cell_columns(width: int) -> str:
    return ", ".join(f"cells[{column + 1}] AS c{column}" for column in range(width))
