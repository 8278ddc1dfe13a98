"""What is known about one measure."""

from dataclasses import dataclass
from typing import Literal

Stop = Literal["margin", "budget", "exhausted", "decided", "unsure", "unattended"]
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
