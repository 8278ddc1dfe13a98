"""A comparison's result on a terminal."""

from rich.console import Group
from rich.table import Table
from rich.text import Text

from ...collector.reporting.schemas import ComparisonFindings
from ...domain.comparison_wording import side_by_side
from ...domain.excerpts import claim_text, short_id
from ..terminal import inert

CLAIMS_SHOWN = 5
WINNER_CODES = {"new": 0, "old": 3}
NO_WINNER = 4
"""As for a gate that passes, fails or is undecided."""


def comparison_lines(found: ComparisonFindings) -> Group:
    lines: list[Table | Text] = []
    if found.figures:
        header, *rows = ([inert(cell) for cell in row] for row in side_by_side(found.figures, found.pair))
        lines.append(table := Table(*header, box=None, pad_edge=False))
        for row in rows:
            table.add_row(*row)
    for title, items in found.got_worse():
        if items:
            lines.append(Text(f"\n{inert(title)}", style="bold"))
        for item in items[:CLAIMS_SHOWN]:
            lines.append(
                Text(inert(f"  {short_id(item.id)}  {claim_text(item.triple)}"), overflow="ellipsis", no_wrap=True)
            )
    return Group(*lines)
