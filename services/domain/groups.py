"""Groups of a graph's triples, such as those of one predicate, and what an audit finds in each."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from .cards import TripleCard

BUILT_IN = ("predicate", "document", "source", "subject_type", "object_type", "confidence")
"""The groupings that need no column to be kept."""

SUSPECTS = "sampler.suspects"
"""The subject on which the sampler is asked for an audit's suspects."""
SUSPECTS_LISTED = 20
"""In a report."""

Membership = dict[str, int]
"""The code of one triple's group in each grouping."""
GroupKey = tuple[str, int]
"""A grouping's `by`, and a group's code."""

UNLISTED, GONE = -1, -2
"""In place of a code: any group too small to be listed, and a group of an earlier version of which nothing is left."""


class Turnover(NamedTuple):
    """How a group differs from the groups of an earlier version that it succeeds, in shares of the graph."""

    left: float = 0.0
    """Triples that were deleted, or moved to another group."""
    joined: float = 0.0
    """Triples that were moved here from another."""


Turnovers = dict[str, dict[int, Turnover]]
"""By grouping and code."""


class Group(NamedTuple):
    code: int
    name: str
    size: int


@dataclass(frozen=True, slots=True)
class Grouping:
    """One way to divide a graph. It is fixed before any label is seen, and stored with the audit."""

    by: str
    count: int
    """Of its groups."""
    largest: tuple[Group, ...]


@dataclass(frozen=True, slots=True)
class GroupResult:
    name: str
    groups: int
    """More than 1 for the row that pools the small groups."""
    triples: int
    labels: int
    errors: int
    """Among the labels."""
    estimate: float | None
    """Its accuracy. Null if none of it has been judged."""
    low: float
    high: float
    """The interval holds for this row alone."""
    wrong: int | None
    """The errors that it holds in the whole graph."""
    wrong_low: int
    wrong_high: int
    worse: bool = False
    """It is less accurate than the rest of the graph, even allowing for all the groups of all the breakdowns."""
    faults: dict[str, int] = field(default_factory=dict)
    """How many of its `errors` people put down to the subject, the predicate and the object."""


@dataclass(frozen=True, slots=True)
class Breakdown:
    by: str
    groups: list[GroupResult]
    """Most errors first, and the pooled row last."""
    turnover: float = 0.0
    """In a re-audit, the share of the graph that has left its group since the earlier labels, by their weight."""


@dataclass(frozen=True, slots=True)
class Suspect:
    """A triple that no one has checked."""

    triple: TripleCard
    chance_wrong: float
    """A prediction, with no guarantee."""


def noun(by: str) -> str:
    return by.replace("_", " ") if by in BUILT_IN else by


def named_worse(breakdowns: Iterable[Breakdown]) -> list[tuple[str, GroupResult]]:
    """Each with its breakdown's `by`, most errors first."""
    named = [(breakdown.by, group) for breakdown in breakdowns for group in breakdown.groups if group.worse]
    return sorted(named, key=lambda pair: -(pair[1].wrong or 0))
