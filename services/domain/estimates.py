"""What is known about one measure."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from .cleaning.records import Kept
from .comparisons import Comparison

Stop = Literal["margin", "budget", "exhausted", "decided", "unsure", "unattended", "cleaned"]
Decision = Literal["pass", "fail", "undecided"]


@dataclass(slots=True)
class Unsure:
    """How much people could not judge, and what accuracy would be were all of it wrong, or all of it right."""

    share: float
    if_wrong: float
    if_right: float


@dataclass(slots=True)
class Change:
    """Accuracy now, less accuracy at the earlier audit."""

    estimate: float
    low: float
    high: float


@dataclass(slots=True)
class Estimate:
    estimate: float | None
    """None until something has been judged."""
    low: float | None
    high: float | None
    """Both ends are None for a design that has no interval."""
    draws: int
    """The completed draws that it rests on."""
    stopped_by: Stop | None = None
    decision: Decision | None = None
    unsure: Unsure | None = None
    macro: float | None = None
    """kgeval only: the mean of the predicates' accuracies."""
    note: str | None = None
    """A caveat to show beside the figure."""
    change: Change | None = None
    """Re-audits only."""
    kept: Kept | None = None
    """Cleanings only. The figures above are then of the whole graph, from its pilot."""
    comparison: Comparison | None = None
    """For a pair of graphs. The figures above are then the new graph's accuracy."""


@dataclass(frozen=True, kw_only=True)
class ByMeasure:
    """A field for each measure, which is None if it has no estimate."""

    triples: Estimate | None = None
    linking: Estimate | None = None
    duplicates: Estimate | None = None
    completeness: Estimate | None = None


def overall(decisions: Iterable[Decision | None]) -> Decision | None:
    """Of an audit's gates: it fails as soon as one does, and passes once all have."""
    made = set(decisions)
    precedence: tuple[Decision | None, ...] = ("fail", None, "undecided", "pass")
    return next((decision for decision in precedence if decision in made), None)
