"""CSV and TSV. DuckDB's own sniffer misreads title rows, stray quotes and ragged rows, so it is only given lines."""

import csv
import mmap
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from ....domain.errors import UserError
from .. import limits
from ..files import InputFile
from ..quoting import literal
from ..tables import IsHeader, Table, spool
from ..text import clean_text, lines_query
from ..workspace import Workspace
from .grid import SAMPLE_ROWS, Sample, Top, filled, find_top, grid_table

DELIMITERS = "\t,;|"
_QUOTE = re.compile(rb'"(?:(?<![^\t\n]")(?P<inside>(?:[^"]++|"")*+)"(?![^\t\n]))?')
_NEEDS_QUOTES = re.compile(rb'[",;\t\n]')

csv.field_size_limit(limits.LINE_BYTES)


def read_delimited(work: Workspace, file: InputFile, is_header: IsHeader) -> Table:
    path = clean_text(work, file)
    if not path.stat().st_size:
        raise UserError(f"{file.name} is empty.")
    samples = {delimiter: _sample(path, delimiter, True) for delimiter in work.options.delimiter or DELIMITERS}
    delimiter = max(samples, key=lambda delimiter: _fit(samples[delimiter], is_header))
    if not work.options.delimiter and _is_spaced(samples[delimiter]):
        delimiter, samples = " ", {" ": _sample(path, " ", True)}
    quoted = work.options.quoted
    if quoted is None:
        quoted = _is_quoted(path, delimiter, find_top(samples[delimiter], is_header))
        if quoted and delimiter == "\t":
            work.note(f"{file.name} quotes its fields as a spreadsheet does, so those quotes were removed.")
    if quoted:
        with path.open(encoding="utf-8") as lines:
            rows = spool(work, file, _quoted_rows(lines, delimiter))
        sample = samples[delimiter]
    else:
        rows = f"SELECT line, string_split(text, {literal(delimiter)}) AS cells FROM ({lines_query(path)})"
        sample = _sample(path, delimiter, False)
    return grid_table(work, file.name, sample, is_header, rows)


def _sample(path: Path, delimiter: str, quoted: bool) -> Sample:
    with path.open(encoding="utf-8") as lines:
        plain = ((number, line.rstrip("\n").split(delimiter)) for number, line in enumerate(lines, 1))
        rows = _quoted_rows(lines, delimiter) if quoted else plain
        return list(islice((row for row in rows if filled(row[1])), SAMPLE_ROWS))


def _fit(sample: Sample, is_header: IsHeader) -> tuple[bool, bool, int]:
    """A delimiter is right if it shows a header, or else if it splits most rows evenly."""
    if (top := find_top(sample, is_header)) is None:
        return False, False, 0
    even = sum(len(cells) == len(top.cells) > 1 for _, cells in sample)
    return top.is_header, len(top.cells) >= 3 and 2 * even >= len(sample), even


def _is_spaced(sample: Sample) -> bool:
    """Three words on each line and no other delimiter. OpenKE puts a count of the lines first."""
    rows = [cells for _, cells in sample[1:] or sample]
    return bool(rows) and all(len(cells) == 1 and cells[0].count(" ") == 2 for cells in rows)


def _is_quoted(path: Path, delimiter: str, top: Top | None) -> bool:
    """Between tabs a quote is mostly part of a name. It is quoting only if a CSV writer could have put every one."""
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if top is None or not any(b'"' in chunk for chunk in iter(lambda: stream.read(1 << 20), b"")):
            return False
        if delimiter != "\t":
            return True
        first_row = next(cells for line, cells in _sample(path, delimiter, False) if line >= top.line)
        if sum(cell.startswith('"') for cell in first_row) >= (2 if top.is_header else 3):
            return True
        return all(_is_writers(data, quote, len(top.cells)) for quote in _QUOTE.finditer(data))


def _is_writers(data: mmap.mmap, quote: re.Match[bytes], width: int) -> bool:
    """Two stray quotes can look like one field over several cells, but then their lines are whole rows as they are."""
    inside = quote["inside"]
    if inside is None or not _NEEDS_QUOTES.search(inside):
        return False
    return b"\t" not in inside or any(_line_at(data, place).count(b"\t") != width - 1 for place in quote.span())


def _line_at(data: mmap.mmap, place: int) -> bytes:
    end = data.find(b"\n", place)
    return data[data.rfind(b"\n", 0, place) + 1 : end if end >= 0 else len(data)]


def _quoted_rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Where a quote is not CSV's (`"Weird Al" Yankovic`), its line is split as it stands and swallows no other."""
    unread = iter(lines)
    again: deque[str] = deque()
    current: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(unread, ""):
            current.append(line)
            yield line

    number = 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"):
                yield number, cells
                number += len(current)
                current.clear()
        except csv.Error:
            yield number, _split_loosely(current[0].rstrip("\n"), delimiter)
            number += 1
            again.extendleft(reversed(current[1:]))
            current.clear()
        else:
            return


def _split_loosely(line: str, delimiter: str) -> list[str]:
    mark = re.escape(delimiter)
    fields = re.findall(rf'(?: *"((?:[^"]|"")*+)" *|([^{mark}]*)){mark}', line + delimiter)
    return [quoted.replace('""', '"') or bare for quoted, bare in fields]
