"""Refuses a workbook that would not fit in memory, before it is opened.

Its reader holds every cell of the rectangle that a sheet's cells span, and a copy of a shared text for each use.
"""

import io
import re
import struct
import zipfile
from collections.abc import Iterator
from typing import BinaryIO
from xml.parsers import expat

from .errors import TooLarge

UNPACKED_BYTES = 1 << 30
"""It is parsed whole."""
EMPTY_CELLS = 4_000_000
"""Of the rectangle that a sheet's cells span, unless a quarter of it is filled. Each takes 32 bytes."""
REPEATED_TEXT_BYTES = 512 << 20
"""Its shared texts, counted at each use."""
CHUNK = 1 << 20

_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_SHARED_USE = re.compile(rb'\bt="s"[^>]*>\s*<(?:\w+:)?v>(\d+)')
_SHARED_END = re.compile(rb"(?<=</si>)|(?<=:si>)|(?<=<si/>)")
_XLSB_ROW, _XLSB_CELLS, _XLSB_SHARED_USE, _XLSB_SHARED_TEXT = 0, range(2, 12), 7, 19
"""Types of record, from [MS-XLSB] 2.3.2: BrtRowHdr, BrtCellRk to BrtFmlaError, BrtCellIsst and BrtSSTItem."""


def check_size(file: str, stream: BinaryIO) -> None:
    """`file` is what to call it in a refusal."""
    if not zipfile.is_zipfile(stream):
        _check_bytes(file, stream.seek(0, io.SEEK_END))
        stream.seek(0)
        return _check_old_excel(file, stream.read())
    with zipfile.ZipFile(stream) as archive:
        _check_bytes(file, sum(member.file_size for member in archive.infolist()))
        if "content.xml" in archive.namelist():
            return _OpenDocument(file).check(archive)
        _check_binary_excel(file, archive)
        return _check_excel(file, archive)


def _check_bytes(file: str, size: int) -> None:
    if size > UNPACKED_BYTES:
        raise TooLarge(f"{file} unpacks to more than {UNPACKED_BYTES >> 30} GiB. Save it as CSV.")


def _check_cells(file: str, rows: int, columns: int, filled: int, text: int) -> None:
    if rows * columns > max(EMPTY_CELLS, 4 * filled):
        raise TooLarge(
            f"{file} has a sheet that is nearly empty but reaches to row {rows:,} and column {columns:,}. "
            "Delete the stray cells far from the table, or save it as CSV."
        )
    if text > REPEATED_TEXT_BYTES:
        raise TooLarge(
            f"{file} repeats its texts to more than {REPEATED_TEXT_BYTES >> 20} MiB. Give each passage "
            "once, in a file sources.csv with the columns id and text, and name it in a column 'source'."
        )


def _check_excel(file: str, archive: zipfile.ZipFile) -> None:
    names = [name for name in archive.namelist() if name.lower().endswith(".xml")]
    shared = [
        len(entry)
        for name in names
        if "sharedstrings" in name.lower()
        for piece in _pieces(archive, name, b"</si>")
        for entry in _SHARED_END.split(piece)
        if entry
    ]
    text = 0
    for name in (name for name in names if "worksheets/" in name.lower()):
        rows, letters, filled = 0, {b"A"}, 0
        for piece in _pieces(archive, name, b"row>"):
            cells = _CELL.findall(piece)
            filled += len(cells)
            letters.update(column for column, _ in cells)
            rows = max(rows, max((int(row) for _, row in cells), default=0))
            text += sum(shared[use] for use in map(int, _SHARED_USE.findall(piece)) if use < len(shared))
        last = max(letters, key=lambda column: (len(column), column))
        columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(last)))
        _check_cells(file, rows, columns, filled, text)


def _check_old_excel(file: str, content: bytes) -> None:
    """`.xls`. Unlike the workbook's reader, xlrd holds only the filled rows, and each text once."""
    import xlrd

    text = 0
    try:
        with xlrd.open_workbook(file_contents=content, logfile=io.StringIO(), on_demand=True, ragged_rows=True) as book:
            for number in range(book.nsheets):
                sheet, filled = book.sheet_by_index(number), 0
                for row in range(sheet.nrows):
                    cells = [cell for cell in sheet.row_values(row) if cell != ""]
                    filled += len(cells)
                    text += sum(len(cell) for cell in cells if isinstance(cell, str))
                _check_cells(file, sheet.nrows, sheet.ncols, filled, text)
                book.unload_sheet(number)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error, AssertionError, LookupError, ValueError):
        return  # the workbook's reader says what is wrong with it


def _check_binary_excel(file: str, archive: zipfile.ZipFile) -> None:
    """`.xlsb`. A row's record starts with its number, and a cell's with its column, its style and its value."""
    names = [name for name in archive.namelist() if name.lower().endswith(".bin")]
    texts = (record for name in names if "sharedstrings" in name.lower() for record in _records(archive, name))
    shared = [len(body) // 2 for kind, body in texts if kind == _XLSB_SHARED_TEXT]
    text = 0
    for name in (name for name in names if "worksheets/sheet" in name.lower()):
        row = rows = columns = filled = 0
        for kind, body in _records(archive, name):
            if kind == _XLSB_ROW:
                row = int.from_bytes(body[:4], "little") + 1
            elif kind in _XLSB_CELLS:
                rows, columns, filled = max(rows, row), max(columns, int.from_bytes(body[:4], "little") + 1), filled + 1
                if kind == _XLSB_SHARED_USE and (use := int.from_bytes(body[8:12], "little")) < len(shared):
                    text += shared[use]
        _check_cells(file, rows, columns, filled, text)


def _records(archive: zipfile.ZipFile, name: str) -> Iterator[tuple[int, bytes]]:
    """Each record's type and body. The type and the body's size are written seven bits to a byte, lowest first."""
    content, at = archive.read(name), 0

    def number() -> int:
        nonlocal at
        value = 0
        for place, byte in enumerate(content[at : at + 4]):
            at, value = at + 1, value | (byte & 0x7F) << 7 * place
            if byte < 0x80:
                break
        return value

    while at < len(content):
        kind, size = number(), number()
        yield kind, content[at : at + size]
        at += size


def _pieces(archive: zipfile.ZipFile, name: str, end: bytes) -> Iterator[bytes]:
    """A member's bytes, cut only after `end`."""
    held: list[bytes] = []
    with archive.open(name) as stream:
        while chunk := stream.read(CHUNK):
            before, found, rest = chunk.rpartition(end)
            if found:
                yield b"".join([*held, before, found])
                held.clear()
            held.append(rest)
    yield b"".join(held)


class _OpenDocument:
    """This format writes a run of equal rows or cells once, with a count."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.row = self.column = self.rows = self.columns = self.filled = self.text = 0
        self.row_run = self.cell_run = 1

    def check(self, archive: zipfile.ZipFile) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.CharacterDataHandler = self._start, self._count_text
        with archive.open("content.xml") as stream:
            parser.ParseFile(stream)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.row = self.rows = self.columns = self.filled = 0
        elif tag == "table:table-row":
            self.row_run = int(attributes.get("table:number-rows-repeated", 1))
            self.row, self.column = self.row + self.row_run, 0
        elif tag.endswith("table-cell"):
            self.cell_run = int(attributes.get("table:number-columns-repeated", 1))
            self.column += self.cell_run
            if "office:value-type" in attributes:
                self.rows, self.columns, self.filled = self.row, max(self.columns, self.column), self.filled + 1
                self._count_text("")

    def _count_text(self, text: str) -> None:
        self.text += len(text) * self.row_run * self.cell_run
        _check_cells(self.file, self.rows, self.columns, self.filled, self.text)
