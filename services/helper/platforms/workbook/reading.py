"""The rows of a workbook that has come back, as Excel, OpenDocument or CSV. Columns are found by their headings."""

import csv
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineWorkbook

from ....domain.decoding import encoding_of
from ....domain.errors import TooLarge, UserError
from ....domain.workbook_size import check_size
from .columns import CLAIM, NOTE, TASK, VERDICT
from .schemas import MAX_ROWS

HEADER_ROWS = 20
"""How far down the headings may be, below a title or notes that someone added."""
MOST_ROWS = 4 * MAX_ROWS
"""Leaves room for several workbooks pasted into one."""
DELIMITERS = ",;\t"

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""A zip file (.xlsx, .ods), and the container of .xls and of a workbook with a password."""

Sheet = Iterable[Sequence[object]]


class Row(NamedTuple):
    number: int
    task_id: str
    claim: str
    verdict: str
    note: str


def read_rows(content: bytes) -> list[Row]:
    """Those with a task or a verdict, from the first sheet that has both columns."""
    try:
        for sheet in _sheets(content) if content.startswith(_WORKBOOK_STARTS) else _as_csv(content):
            if (rows := _rows_under_headings(sheet)) is not None:
                return rows
    except (CalamineError, zipfile.BadZipFile, zlib.error, ExpatError, EOFError, ValueError, csv.Error):
        raise UserError("The file is damaged, protected by a password, or neither a workbook nor CSV.") from None
    raise UserError(
        f"The file has no sheet with the columns {TASK} and {VERDICT}. "
        "To save it as CSV, do so while the sheet Tasks is showing."
    )


def _sheets(content: bytes) -> Iterator[Sheet]:
    check_size("The workbook", io.BytesIO(content))
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            yield sheet.iter_rows() if sheet.start else []


def _as_csv(content: bytes) -> Iterator[Sheet]:
    """One reading for each delimiter. Tasks and verdicts are ASCII, so a stray byte elsewhere does no harm."""
    text = content.decode(encoding_of(content), errors="replace").lstrip("\ufeff")
    for delimiter in DELIMITERS:
        yield csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)


def _rows_under_headings(sheet: Sheet) -> list[Row] | None:
    lines = enumerate(([_text(value) for value in values] for values in sheet), 1)
    wanted = [name.casefold() for name in (TASK, CLAIM, VERDICT, NOTE)]
    for _, cells in islice(lines, HEADER_ROWS):
        headings = [cell.casefold() for cell in cells]
        if TASK.casefold() in headings and VERDICT.casefold() in headings:
            break
    else:
        return None
    if repeated := [name for name in (TASK, VERDICT) if headings.count(name.casefold()) > 1]:
        raise UserError(f"Two columns are headed {repeated[0]}. Rename the one that is not meant.")
    rows = []
    for number, cells in lines:
        named = dict(zip(headings, cells, strict=False))
        row = Row(number, *(named.get(name, "") for name in wanted))
        if row.task_id or row.verdict:
            rows.append(row)
        if len(rows) > MOST_ROWS:
            raise TooLarge(f"The file has more than {MOST_ROWS:,} rows.")
    return rows


def _text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
