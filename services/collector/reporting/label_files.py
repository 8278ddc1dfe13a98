"""The labels as JSON Lines, as CSV and as an Excel workbook."""

import io
from collections.abc import Iterator

from ...domain.spreadsheets import csv_pieces
from .schemas import LabelRow


def as_json_lines(rows: list[LabelRow]) -> bytes:
    return "".join(row.model_dump_json(exclude_none=True) + "\n" for row in rows).encode()


def as_csv(rows: list[LabelRow]) -> bytes:
    headings, *lines = _table(rows)
    return b"".join(csv_pieces(headings, lines))


def as_workbook(rows: list[LabelRow]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell, WriteOnlyCell

    book, file = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("labels")
    sheet.freeze_panes = "A2"

    def text_cell(text: str) -> Cell:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", text))
        cell.data_type = "s"  # never a formula
        return cell

    for line in _table(rows):
        sheet.append([text_cell(cell) if isinstance(cell, str) else cell for cell in line])
    book.save(file)
    return file.getvalue()


def _table(rows: list[LabelRow]) -> Iterator[list[str | float | None]]:
    """The header and the rows. A list shares one cell, and each score has a column."""
    fields = [name for name in LabelRow.model_fields if name != "scores"]
    scores = list(dict.fromkeys(name for row in rows for name in row.scores or ()))
    yield [*fields, *(f"score_{name.removeprefix('score_')}" for name in scores)]
    for row in rows:
        cells = row.model_dump(mode="json", exclude={"scores"}).values()
        own = [" | ".join(cell) if isinstance(cell, list) else cell for cell in cells]
        yield [*own, *((row.scores or {}).get(name) for name in scores)]
