"""The labels as JSON Lines, as CSV and as an Excel workbook."""

from collections.abc import Iterator

from ...domain.spreadsheets import as_sheet, csv_pieces
from .schemas import LabelRow


def as_json_lines(rows: list[LabelRow]) -> bytes:
    return "".join(row.model_dump_json(exclude_none=True) + "\n" for row in rows).encode()


def as_csv(rows: list[LabelRow]) -> bytes:
    headings, *lines = table(rows)
    return b"".join(csv_pieces(headings, lines))


def as_workbook(rows: list[LabelRow]) -> bytes:
    return as_sheet("labels", table(rows))


def table(rows: list[LabelRow]) -> Iterator[list[str | float | None]]:
    """The header and the rows. A list shares one cell, and each score has a column."""
    fields = [name for name in LabelRow.model_fields if name != "scores"]
    scores = list(dict.fromkeys(name for row in rows for name in row.scores or ()))
    yield [*fields, *(f"score_{name.removeprefix('score_')}" for name in scores)]
    for row in rows:
        cells = row.model_dump(mode="json", exclude={"scores"}).values()
        own = [" | ".join(cell) if isinstance(cell, list) else cell for cell in cells]
        yield [*own, *((row.scores or {}).get(name) for name in scores)]
