"""Breakdowns in words, the same in the report, the terminal and a notebook."""

from collections.abc import Sequence

from .estimates import Estimate
from .groups import Breakdown, GroupResult, named_worse, noun
from .wording import with_interval

MOST_NAMED = 3
"""In one sentence."""
REGROUPED = 0.2
"""A turnover that widens most intervals by tens of points."""


def title(by: str, group: GroupResult) -> str:
    return f"{noun(by)} “{group.name}”" if group.groups == 1 else f"the {group.name} by {noun(by)}"


def accuracy(group: GroupResult) -> str:
    return with_interval(Estimate(group.estimate, group.low, group.high, 0))


def errors_held(group: GroupResult) -> str:
    if group.wrong_low == group.wrong_high:
        return f"{group.wrong_low:,}"
    bounds = f"{group.wrong_low:,} to {group.wrong_high:,}"
    return bounds if group.wrong is None else f"{group.wrong:,} ({bounds})"


def faults(group: GroupResult) -> str:
    return ", ".join(f"{tag} {count:,}" for tag, count in sorted(group.faults.items(), key=lambda pair: -pair[1]))


def worse_groups(breakdowns: Sequence[Breakdown]) -> str:
    named = named_worse(breakdowns)
    if not named:
        return "No group is shown to be worse than the rest of the graph."
    said = [f"{title(by, group)} at {accuracy(group)}" for by, group in named[:MOST_NAMED]]
    more = [f"and {len(named) - MOST_NAMED} more"] if named[MOST_NAMED:] else []
    return f"Worse than the rest of the graph: {'; '.join([*said, *more])}."


def undivided(breakdowns: Sequence[Breakdown]) -> str:
    """Empty if every breakdown has more than the pooled row."""
    names = " and by ".join(noun(breakdown.by) for breakdown in breakdowns if not breakdown.groups[1:])
    return names and f"By {names}, every group is too small for a row of its own."


def after_edits(breakdowns: Sequence[Breakdown]) -> str:
    """Empty unless a re-audit's groups have lost triples."""
    if not any(breakdown.turnover for breakdown in breakdowns):
        return ""
    said = "The figures also rest on earlier labels of triples since deleted or moved, which the counts leave out."
    names = " and by ".join(noun(each.by) for each in breakdowns if each.turnover > REGROUPED)
    advice = f" By {names}, the groups have changed so much that those labels say little: use --fresh or --focus."
    return said + advice * bool(names)


def telling(breakdowns: Sequence[Breakdown]) -> list[Breakdown]:
    """Those with more than the pooled row. The ones that name a group come first."""
    divided = [breakdown for breakdown in breakdowns if breakdown.groups[1:]]
    return sorted(divided, key=lambda breakdown: not any(group.worse for group in breakdown.groups))
