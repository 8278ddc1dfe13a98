"""Excel and OpenDocument workbooks. A cell is read as the sheet would show it without formatting."""

import datetime
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ....domain.errors import UserError
from ....domain.workbook_size import check_size
from ..files import InputFile
from ..quoting import excerpt, listing
from ..tables import IsHeader, Table, spool
from ..workspace import Workspace
from .grid import SAMPLE_ROWS, Sample, filled, grid_table

_LOST_DATE = datetime.time(0)
"""What calamine makes of a date before 1900."""


def read_workbook(work: Workspace, file: InputFile, is_header: IsHeader, sheet_name: str | None) -> Table:
    try:
        with file.path.open("rb") as stream:
            check_size(file.name, stream)
        with file.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            merges = file.suffix not in (".ods", ".xlsb")
            names = _sheet_names(file, book, sheet_name)
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=merges) for name in names}
    except (CalamineError, zipfile.BadZipFile, zlib.error, ExpatError, EOFError, ValueError):
        raise UserError(f"{file.name} is damaged, protected by a password, or not a workbook.") from None
    samples: dict[str, Sample] = {name: list(islice(_rows(sheet), SAMPLE_ROWS)) for name, sheet in sheets.items()}
    used = [name for name, sample in samples.items() if sample]
    fitting = [name for name in used if any(is_header(cells) for _, cells in samples[name])] or used
    if not fitting:
        raise UserError(f"{file.name} is empty.")
    if len(fitting) > 1:
        raise UserError(f"{file.name} has several sheets that could be meant: {listing(fitting)}. Name the sheet.")
    (name,) = fitting
    if others := [other for other in used if other != name]:
        work.note(f"{file.name}: read the sheet {excerpt(name)}, and not {listing(others)}.")
    if lost := [row for row, values in enumerate(sheets[name].iter_rows(), 1) if _LOST_DATE in values]:
        work.note(
            f"{file.name}: {len(lost):,} rows, from line {lost[0]}, hold a date before 1900 or a bare midnight. "
            "A workbook does not give these back, so they were taken as empty. Save it as CSV to keep them."
        )
    return grid_table(work, file.name, samples[name], is_header, spool(work, file, _rows(sheets[name])))


def sheet_named(file: InputFile, names: Sequence[str]) -> str | None:
    """Of a workbook that has been read, and so is known to fit in memory."""
    with file.path.open("rb") as stream, suppress(CalamineError), CalamineWorkbook.from_filelike(stream) as book:
        return next((name for name in book.sheet_names if name.strip().casefold() in names), None)
    return None


def _sheet_names(file: InputFile, book: CalamineWorkbook, wanted: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if names := [sheet.name for sheet in sheets if sheet.name.casefold() == wanted.casefold()]:
        return names
    raise UserError(f"{file.name} has no sheet {excerpt(wanted)}. It has {listing([sheet.name for sheet in sheets])}.")


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    """A cell that is merged downwards holds for each row that it spans."""
    if sheet.start is None:
        return
    first_column = sheet.start[1]
    merged = {(top, left - first_column): bottom for (top, left), (bottom, _) in sheet.merged_cell_ranges or ()}
    spanning: dict[int, tuple[int, str]] = {}
    for row, values in enumerate(sheet.iter_rows()):
        cells = [_shown(value) for value in values]
        for column, cell in enumerate(cells if merged else ()):
            if (row, column) in merged:
                spanning[column] = merged[row, column], cell
            elif column in spanning and row <= spanning[column][0]:
                cells[column] = spanning[column][1]
        if filled(cells):
            yield row + 1, cells


def _shown(value: object) -> str:
    match value:
        case bool():
            return str(value).upper()
        case float():
            return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
        case _:
            return "" if value == _LOST_DATE else str(value)
