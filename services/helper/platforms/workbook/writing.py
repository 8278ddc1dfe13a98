"""Tasks as an Excel workbook: a row for each, the instructions, and the sources in full."""

import io
import re
import textwrap
from collections.abc import Sequence

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.dimensions import RowDimension
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.worksheet import Worksheet

from ....domain.messages import Controls
from ...schemas import Task
from ..plain_text import PlainTask, plain
from .columns import CLAIM, EVIDENCE, NOTE, NUMBER, QUESTION, TASK, VERDICT, WHOLE_TEXT

WIDTHS = {NUMBER: 6, QUESTION: 16, CLAIM: 44, EVIDENCE: 70, WHOLE_TEXT: 18, VERDICT: 20, NOTE: 28, TASK: 23}
LIST_LENGTH = 255
"""Excel's limit on the text of a drop-down list."""
LINE_HEIGHT = 15
MOST_LINES = 27
"""Points for a line of 11-point text, and how many fit in Excel's tallest row, of 409 points."""
PAGE_WIDTH = 120
"""Of the one column of the instructions and of the sources, in characters."""
HOW_TO = (
    f"Choose a {VERDICT} for each row of the sheet Tasks. A {NOTE} is optional.",
    "You may sort and filter the rows, stop part of the way, and send the file back more than once.",
    f"If you stop early, work in the order of {NUMBER}, since the result can use rows only up to the first blank one.",
    "Do not leave a row blank for being hard: it would be asked again.",
    f"Keep the column {TASK} as it is. Save the file as Excel, OpenDocument or CSV.",
)

_TOP = Alignment(horizontal="left", vertical="top", wrap_text=True)
_BOLD = Font(name="Calibri", size=11, bold=True)
_LINK = Font(name="Calibri", size=11, color="0563C1", underline="single")
_FAINT = Font(name="Calibri", size=11, color="767676")
_TO_FILL = PatternFill("solid", fgColor="FFF9E5")
_LINE = Side("thin", color="D9D9D9")
_RULED = Border(left=_LINE, right=_LINE, top=_LINE, bottom=_LINE)
_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_NOT_XML = re.compile(f"{ILLEGAL_CHARACTERS_RE.pattern}|[\ufffe\uffff]")


class _FittedRow(RowDimension):
    """A height that holds until the program fits the row itself, as it does after a sort. Not all do on opening."""

    @property
    def customHeight(self) -> bool:
        return False


def write_workbook(tasks: Sequence[Task], controls: Controls) -> bytes:
    """The tasks are the first sheet, since that is the one which saving as CSV keeps."""
    shown = [_with_overflow(plain(task)) for task in tasks]
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "Tasks"
    _write_instructions(book.create_sheet("Instructions"), controls)
    unused = {EVIDENCE: not any(task.evidence for task in shown), WHOLE_TEXT: not any(task.passages for task in shown)}
    columns = {name: number for number, name in enumerate((name for name in WIDTHS if not unused.get(name)), 1)}
    for name, column in columns.items():
        sheet.column_dimensions[get_column_letter(column)].width = WIDTHS[name]
        _text(sheet, 1, column, name).font = _BOLD
    for row, (task, text) in enumerate(zip(tasks, shown, strict=True), 2):
        sheet.cell(row, columns[NUMBER], row - 1).alignment = _TOP
        for name, value in ((QUESTION, text.question), (CLAIM, text.claim), (EVIDENCE, text.evidence)):
            if value:
                _text(sheet, row, columns[name], value)
        for name in (VERDICT, NOTE):
            cell = sheet.cell(row, columns[name])
            cell.fill, cell.border, cell.alignment, cell.number_format = _TO_FILL, _RULED, _TOP, "@"
        _text(sheet, row, columns[TASK], task.id).font = _FAINT
    if WHOLE_TEXT in columns:
        _write_sources(book.create_sheet("Sources"), shown, sheet, columns[WHOLE_TEXT])
    letter = get_column_letter(columns[VERDICT])
    sheet.add_data_validation(_drop_down(shown, f"{letter}2:{letter}{len(tasks) + 1}"))
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _with_overflow(task: PlainTask) -> PlainTask:
    """What is too tall for its row is also given in full among the sources."""
    cells = ((CLAIM, task.claim), (EVIDENCE, task.evidence))
    too_tall = [text for name, text in cells if _lines(text, WIDTHS[name]) > MOST_LINES]
    return task._replace(passages="\n\n".join(filter(None, [*too_tall, task.passages])))


def _write_instructions(sheet: Worksheet, controls: Controls) -> None:
    sheet.column_dimensions["A"].width = PAGE_WIDTH
    _text(sheet, 1, 1, controls.name).font = _BOLD
    for row, line in enumerate(["", *_paragraphs(controls.instructions), "", *HOW_TO], 2):
        _text(sheet, row, 1, line)


def _write_sources(sheet: Worksheet, shown: Sequence[PlainTask], tasks: Worksheet, link_column: int) -> None:
    sheet.column_dimensions["A"].width = PAGE_WIDTH
    row = 1
    for number, task in enumerate(shown, 1):
        if task.passages:
            link = _text(tasks, number + 1, link_column, f"Sources, row {row}")
            link.font, link.hyperlink = _LINK, Hyperlink(ref=link.coordinate, location=f"Sources!A{row}")
            title, *_ = task.claim.split("\n")
            _text(sheet, row, 1, f"{NUMBER} {number}: {title}").font = _BOLD
            paragraphs = _paragraphs(task.passages)
            for offset, paragraph in enumerate(paragraphs, 1):
                _text(sheet, row + offset, 1, paragraph)
            row += len(paragraphs) + 2


def _drop_down(shown: Sequence[PlainTask], cells: str) -> DataValidation:
    """One list for all rows, since sorting moves a row's cells but not its list. What does not fit can be typed."""
    words = ",".join(dict.fromkeys(choice.words for task in shown for choice in task.choices))
    return DataValidation(
        type="list",
        formula1=f'"{words if len(words) <= LIST_LENGTH else words[:LIST_LENGTH].rpartition(",")[0]}"',
        sqref=cells,
        allow_blank=True,
        showErrorMessage=True,
        errorStyle="warning",
        error="Choose from the list.",
        showInputMessage=True,
        prompt="The sheet Instructions says how to judge.",
    )


def _paragraphs(text: str) -> list[str]:
    """The text in pieces that each fit in a row. They end at a blank line, or else at a line's end."""
    pieces = []
    for block in re.split(r"\n\s*\n", text):
        parts = [part for line in block.splitlines() for part in textwrap.wrap(line, PAGE_WIDTH * MOST_LINES // 3)]
        piece: list[str] = []
        for part in parts:
            if piece and _lines("\n".join([*piece, part]), PAGE_WIDTH) > MOST_LINES:
                pieces.append("\n".join(piece))
                piece = []
            piece.append(part)
        pieces.append("\n".join(piece))
    return pieces


def _lines(text: str, width: float) -> int:
    """About how many it takes in a column of that width. Scripts that need three bytes are mostly twice as wide."""
    return sum(1 + int((len(line) + len(line.encode())) / 2 / width) for line in text.split("\n"))


def _text(sheet: Worksheet, row: int, column: int, text: str) -> Cell:
    """Never a formula, a number or a date, even after someone has edited the cell."""
    cell = sheet.cell(row, column, _ESCAPE.sub("_x005F_", _NOT_XML.sub(" ", text)))
    assert isinstance(cell, Cell)
    cell.data_type, cell.quotePrefix, cell.alignment = "s", True, _TOP
    lines = min(MOST_LINES, _lines(text, sheet.column_dimensions[cell.column_letter].width))
    if (height := lines * LINE_HEIGHT) > (sheet.row_dimensions[row].ht or LINE_HEIGHT):
        sheet.row_dimensions[row] = _FittedRow(sheet, index=row, ht=height)
    return cell
