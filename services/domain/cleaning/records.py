"""What a cleaning records with its draws, and what it finds. These are stored for ever: a new field needs a default."""

from dataclasses import dataclass
from typing import NamedTuple

JUDGE, LEARNED = "(judge)", "(learned)"
"""What a graph can be ranked by, besides the name of one of its scores."""


@dataclass(frozen=True, slots=True)
class Ranking:
    """The order in which triples are kept. It is fixed after the pilot, before the draws that test it."""

    by: str
    sizes: tuple[int, ...]
    """For each cut, how many of the best-ranked triples it holds."""
    risks: tuple[float, ...]
    """For each cut, its own part of the chance of a false claim."""
    lowest: tuple[float | None, ...]
    """For each cut, the score of its last triple, if that has one."""
    pilot_bands: tuple[int, ...]
    """For each draw of the pilot, the strictest cut that holds its triple."""
    checksum: int
    """Of the whole order, which is worked out again when it is needed."""
    planned: int = 300
    """The number of labels for which the bets are sized."""


class Place(NamedTuple):
    """Where a draw after the pilot fell."""

    band: int
    """The strictest cut that holds its triple."""
    widest: int
    """The cut from which it was drawn at random."""
    rank: int = 0


@dataclass(frozen=True, slots=True)
class Kept:
    """The part of a graph that is shown to reach the target, at the audit's confidence."""

    target: float
    triples: int
    share: float
    accuracy: float | None
    """A best guess. What is shown is that it is at least `target`. None if nothing is kept."""
    confirmed: int
    """Those labelled correct. They are kept wherever they rank, and no other labelled triple is."""
    cut: int
    """The unlabelled triples among this many best-ranked ones are kept. 0 if no cut is shown to reach the target."""
    ranked_by: str | None = None
    """A score's name, `(judge)` or `(learned)`. None during the pilot."""
    lowest_score: float | None = None
    """At the cut. Of the triples that tie there, some may be dropped."""

    @property
    def reached(self) -> bool:
        """The target was met by more than leaving out all that no one had checked."""
        return bool(self.cut and self.triples)


@dataclass(frozen=True, slots=True)
class CurvePoint:
    """What one cut would keep. These are estimates, which carry no guarantee."""

    share: float
    accuracy: float
    low: float
    high: float
