"""Reading the spreadsheets that people save, and writing CSV that theirs open safely."""

import csv
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from xml.parsers.expat import ExpatError

from .decoding import encoding_of
from .errors import UserError
from .workbook_size import check_size

HEADER_ROWS = 20
"""How far down the headings may be, below a title or notes that someone added."""
DELIMITERS = ",;\t"
ROWS_A_PIECE = 1_000

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""A zip file (.xlsx, .ods), and the container of .xls and of a workbook with a password."""
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

Sheet = Iterator[tuple[int, list[str]]]
"""Rows with their numbers, from 1."""


@contextmanager
def sheets(content: bytes) -> Iterator[Iterator[Sheet]]:
    """Those of a workbook, or one reading of a CSV file for each delimiter."""
    from python_calamine import CalamineError

    tables = _workbook(content) if content.startswith(_WORKBOOK_STARTS) else _delimited(content)
    try:
        yield (enumerate(([cell_text(value) for value in row] for row in table), 1) for table in tables)
    except (CalamineError, zipfile.BadZipFile, zlib.error, ExpatError, EOFError, ValueError, csv.Error):
        raise UserError("The file is damaged, protected by a password, or neither a workbook nor CSV.") from None


def cell_text(value: object) -> str:
    return (
        "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
    )


def csv_pieces(headings: Sequence[object], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Excel takes it for UTF-8 only by its byte order mark. Text that it would run as a formula gets an apostrophe."""
    rest, piece, encoding = iter(rows), [headings], "utf-8-sig"
    while piece:
        text = io.StringIO()
        csv.writer(text).writerows([f"'{cell}" if _runs(cell) else cell for cell in row] for row in piece)
        yield text.getvalue().encode(encoding)
        piece, encoding = list(islice(rest, ROWS_A_PIECE)), "utf-8"


def as_sheet(title: str, rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """An Excel workbook in which text is never a formula."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell, WriteOnlyCell

    book, file = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"

    def text_cell(text: str) -> Cell:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", text))
        cell.data_type = "s"
        return cell

    for row in rows:
        sheet.append([text_cell(cell) if isinstance(cell, str) else cell for cell in row])
    book.save(file)
    return file.getvalue()


def _runs(cell: object) -> bool:
    return isinstance(cell, str) and (cell.startswith(_FORMULA_STARTS) or cell.lstrip().startswith(_FORMULA_STARTS))


def _workbook(content: bytes) -> Iterator[Iterable[Sequence[object]]]:
    from python_calamine import CalamineWorkbook

    check_size("The workbook", io.BytesIO(content))
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            yield sheet.iter_rows() if sheet.start else []


def _delimited(content: bytes) -> Iterator[Iterable[Sequence[object]]]:
    """A stray byte spoils only its own cell."""
    text = content.decode(encoding_of(content), errors="replace").lstrip("\ufeff")
    for delimiter in DELIMITERS:
        yield csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
