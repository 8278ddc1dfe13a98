"""Where the errors are, on a terminal."""

import shlex
from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from ...collector.reporting.schemas import Report
from ...domain import group_wording as words
from ...domain.excerpts import short_id
from ...domain.groups import Breakdown, named_worse, noun
from ..terminal import inert

GROUPS_SHOWN = 4
"""Of each breakdown, besides any that is worse and the pooled row."""
BREAKDOWNS_SHOWN = 8
SUSPECTS_SHOWN = 3


def where_errors_are(report: Report) -> Iterator[RenderableType]:
    if report.breakdowns:
        yield Text("\n" + inert(words.worse_groups(report.breakdowns)), style="bold")
    if shown := words.telling(report.breakdowns)[:BREAKDOWNS_SHOWN]:
        yield _table(shown)
    for by, group in [(by, group) for by, group in named_worse(report.breakdowns) if group.groups == 1][:1]:
        focus = shlex.quote(inert(f"{by}={group.name}"))
        yield Text(f"\nTo measure that group more closely, add: --focus {focus} --margin 0.1", style="dim")
    if report.suspects:
        yield Text("\nUnchecked, and most likely to be wrong:")
    for suspect in report.suspects[:SUSPECTS_SHOWN]:
        card, chance = suspect.triple, min(0.99, suspect.chance_wrong)
        yield Text(inert(f"{chance:5.0%}  {card.subject} | {card.predicate or '—'} | {card.object}"))


def _table(breakdowns: list[Breakdown]) -> Table:
    figures = (Column(heading, no_wrap=True) for heading in ("Wrong/checked", "Accuracy", "Errors in graph"))
    table = Table(Column("", overflow="fold"), *figures, box=None, pad_edge=False)
    for breakdown in breakdowns:
        table.add_row(f"By {inert(noun(breakdown.by))}", style="bold")
        shown = [each for at, each in enumerate(breakdown.groups) if at < GROUPS_SHOWN or each.worse or each.groups > 1]
        for group in shown:
            name = f"{'!' if group.worse else ' '} {inert(short_id(group.name))}"
            cells = f"{group.errors:,}/{group.labels:,}", words.accuracy(group), words.errors_held(group)
            table.add_row(name, *cells, style="red" if group.worse else None)
        if hidden := len(breakdown.groups) - len(shown):
            table.add_row(f"  {hidden} more in the report", style="dim")
    return table
