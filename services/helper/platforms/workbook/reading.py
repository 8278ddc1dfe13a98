"""The rows of a workbook that has come back, as Excel, OpenDocument or CSV. Columns are found by their headings."""

from itertools import islice
from typing import NamedTuple

from ....domain.errors import TooLarge, UserError
from ....domain.spreadsheets import HEADER_ROWS, Sheet, sheets
from .columns import CLAIM, NOTE, TASK, VERDICT
from .schemas import MAX_ROWS

MOST_ROWS = 4 * MAX_ROWS
"""Leaves room for several workbooks pasted into one."""


class Row(NamedTuple):
    number: int
    task_id: str
    claim: str
    verdict: str
    note: str


def read_rows(content: bytes) -> list[Row]:
    """Those with a task or a verdict, from every sheet that has both columns."""
    with sheets(content) as found:
        tables = [rows for sheet in found if (rows := _rows_under_headings(sheet)) is not None]
    if not tables:
        raise UserError(
            f"The file has no sheet with the columns {TASK} and {VERDICT}. "
            "To save it as CSV, do so while the sheet Tasks is showing."
        )
    return [row for rows in tables for row in rows]


def _rows_under_headings(lines: Sheet) -> list[Row] | None:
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
