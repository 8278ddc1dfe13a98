"""Tables with no header that kgaudit knows. An unknown header must not be audited as a triple."""

import re
from collections.abc import Sequence

from ....domain.errors import UserError
from ..formats.grid import SAMPLE_ROWS
from ..options import Layout
from ..quoting import literal
from ..tables import Table, heading_key
from ..vocabulary import POSITIONS
from ..workspace import Workspace
from .headings import KNOWN, Roles, chosen_columns, first_cells, its_columns


def positional_columns(work: Workspace, tables: Sequence[Table]) -> tuple[Layout, Roles]:
    table = tables[0]
    chosen = chosen_columns(table, work.options)
    order = None if "subject" in chosen else _order(work, table)
    merged = dict(zip(POSITIONS.get(order or "", ()), range(len(table.columns)), strict=False)) | chosen
    roles = {role: column for role, column in merged.items() if column is not None}
    stated = work.options.layout in ("headerless", "openie")
    if "subject" not in roles or "object" not in roles:
        raise UserError(
            f"{table.file}: found no header with a subject, predicate and object. {its_columns(table)} "
            "Map them to those roles, as in --column subject=NAME. If that row is a triple, map them by number "
            "and choose the layout 'headerless'."
        )
    if "confidence" in roles and "confidence" not in chosen and _holds_years(work, table, roles["confidence"]):
        if not work.options.qualifiers:
            number = roles["confidence"] + 1
            raise UserError(
                f"{table.file}: column {number} holds years. If they are part of the claim, give --qualifier {number}; "
                "if not, give --column confidence=."
            )
        del roles["confidence"]
    has_score = "confidence" in roles and _holds_confidences(work, table, roles["confidence"])
    if not (stated or has_score or tables[-1].columns != table.columns or _starts_with_triple(work, table, roles)):
        raise UserError(
            f"{table.file}: found no header with a subject, predicate and object. {its_columns(table)} "
            + ("If that row is a header, choose the layout 'table'; " if chosen else "Map them to those roles; or, ")
            + "if that row is a triple, choose the layout 'headerless'."
        )
    return "openie" if order == "openie" else "headerless", roles


def _order(work: Workspace, table: Table) -> str | None:
    """The key in `POSITIONS`. More columns than these could be anything."""
    width = len(table.columns)
    if work.options.layout == "openie":
        return "openie"
    if table.columns[0].startswith("/a/["):
        return "conceptnet"
    if width == 3:
        return "openke" if "2id." in table.file else "headerless"
    if width == 4 and not work.options.layout and _holds_confidences(work, table, 0):
        return "openie"
    if width == 4 and work.options.layout:
        return "headerless" if any(re.fullmatch(r"[-\d.,e%]+", c) for c in first_cells(work, table, 3)) else None
    return "headerless" if width == 4 and _holds_confidences(work, table, 3) else None


def _holds_confidences(work: Workspace, table: Table, column: int) -> bool:
    """Numbers from the first row on, and not whole ones above 1, which would be ids or years."""
    full = f"c{len(table.columns) - 1} IS NOT NULL"
    sample = f"(SELECT number(c{column}) AS value FROM ({table.query}) WHERE {full} LIMIT {SAMPLE_ROWS})"
    whole = work.count(f"{sample} WHERE value = floor(value)") == work.count(sample)
    return not work.count(f"{sample} WHERE value IS NULL OR ({whole} AND value > 1)")


def _holds_years(work: Workspace, table: Table, column: int) -> bool:
    cells = first_cells(work, table, column)
    return bool(cells) and all(re.fullmatch(r"(1\d|20)\d\d(-\d\d){0,2}", cell) for cell in cells)


def _starts_with_triple(work: Workspace, table: Table, roles: Roles) -> bool:
    """Headings are words in one style that do not come again further down."""
    columns = [roles[role] for role in ("subject", "predicate", "object") if role in roles]
    cells = [table.columns[column] for column in columns]
    again = " OR ".join(f"c{column} IN ({', '.join(map(literal, cells))})" for column in columns)
    if work.count(f"(FROM ({table.query}) WHERE {again} LIMIT 2)") > 1 or all(map(str.isdecimal, cells)):
        return True
    if any(KNOWN.intersection(heading_key(cell).split("_")) for cell in cells):
        return False
    return bool(re.search(r"\w[:/]\w|^P\d+$", cells[1])) or (cells[0][:1].isupper() and cells[1][:1].islower())
