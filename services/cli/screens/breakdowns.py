"""Where the errors are, on a terminal."""

import shlex
from collections.abc import Iterator
from textwrap import shorten

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from ...collector.reporting.schemas import Report
from ...domain import group_wording as words
from ...domain.excerpts import short_id
from ...domain.groups import Breakdown, named_worse, noun
from ..terminal import inert

GROUPS_SHOWN = 5
"""Of each breakdown, besides any that is worse and the pooled row."""
BREAKDOWNS_SHOWN = 8
SUSPECTS_SHOWN, CLAIM_WIDTH = 3, 150


def where_errors_are(report: Report) -> Iterator[RenderableType]:
    if report.breakdowns:
        yield Text("\n" + inert(words.worse_groups(report.breakdowns)), style="bold")
    if shown := words.telling(report.breakdowns)[:BREAKDOWNS_SHOWN]:
        yield _table(shown)
    for remark in filter(None, (words.undivided(report.breakdowns), words.after_edits(report.breakdowns))):
        yield Text(inert(remark), style="dim")
    named = [f"{by}={group.name}" for by, group in named_worse(report.breakdowns) if group.groups == 1]
    if named and not report.method.spec.focus:
        flags = f"--focus {shlex.quote(inert(named[0]))} --margin 0.05"
        yield Text(f"\nTo measure a group to a margin of its own, add: {flags}", style="dim")
    if report.suspects:
        yield Text("\nUnchecked, and most likely to be wrong:")
    for suspect in report.suspects[:SUSPECTS_SHOWN]:
        card, chance = suspect.triple, min(0.99, suspect.chance_wrong)
        claim = f"{card.subject} | {card.predicate} | {card.object}" if card.predicate else card.description
        yield Text(inert(f"{chance:5.0%}  {shorten(claim or f'{card.subject} → {card.object}', CLAIM_WIDTH)}"))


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
