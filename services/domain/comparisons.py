"""Two graphs that are audited as one *pair*: the union of their claims, each in one of three parts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from .errors import UserError

if TYPE_CHECKING:
    from .plans import AuditSpec

ONLY_NEW, ONLY_OLD, SHARED, PAIRED = 4, 5, 6, 7
"""The values of `Draw.part` in a comparison. A PAIRED draw takes from the first two at once."""

FEWEST_DRAWS = 6
"""From each part before a comparison may stop. Fewer say next to nothing about their own variance."""

EARLY_MISSES = 0.3
"""The part of the allowed misses that goes to stopping early. The interval at the margin has the rest."""

Winner = Literal["new", "old", "trade-off", "unclear"]
"""A `trade-off`: one graph is the more accurate, but has fewer right facts by more than the margin."""


@dataclass(frozen=True, slots=True)
class Pairing:
    """How the claims of two graphs overlap."""

    new: str
    old: str
    """The graphs' names."""
    only_new: int
    only_old: int
    shared: int
    sources: int
    """Those with a claim in either graph."""
    by_source: bool
    """A claim counts as shared only if both graphs give the same sources for it."""

    def sizes(self) -> dict[int, int]:
        """Of the parts that are not empty."""
        sizes = {ONLY_NEW: self.only_new, ONLY_OLD: self.only_old, SHARED: self.shared}
        return {part: size for part, size in sizes.items() if size}

    def shares(self, own: int) -> dict[int, float]:
        """Each part's share of the graph that alone has the part `own`."""
        sizes = {part: size for part, size in self.sizes().items() if part in (own, SHARED)}
        return {part: size / sum(sizes.values()) for part, size in sizes.items()}

    def weights(self) -> dict[int, float]:
        """Of each part's accuracy in the new graph's accuracy less the old one's."""
        new, old = self.shares(ONLY_NEW), self.shares(ONLY_OLD)
        return {part: new.get(part, 0.0) - old.get(part, 0.0) for part in self.sizes()}


_SETTINGS = {
    "margin",
    "confidence",
    "question",
    "design",
    "seed",
    "cost_model",
    "costs",
    "budget",
    "judge",
    "to_margin",
}
"""Those of an audit that a comparison can have."""


def check_comparison(spec: "AuditSpec", pair: Pairing) -> None:
    given = spec.model_dump(exclude_defaults=True, exclude=_SETTINGS)
    if given.get("measure") in ("triples", ("triples",)):
        del given["measure"]
    if given:
        raise UserError(f"A comparison cannot have `{next(iter(given))}`. For that, audit each graph by itself.")
    if spec.design not in ("auto", "srs"):
        raise UserError("A comparison draws by the design auto or srs.")
    if spec.question == "supported" and not pair.by_source:
        raise UserError("These graphs were paired without regard to sources. Pair them with the question `supported`.")


class Portion(NamedTuple):
    """What a paired draw took from one part."""

    part: int
    units: int
    """How many. The draw lists its units in the order of its portions."""
    weight: float
    """Of its term in that part's average."""


@dataclass(frozen=True, slots=True)
class Origin:
    """A claim's id in each of the graphs that has it."""

    new: str | None
    old: str | None
    reworded: bool = False
    """Only the old graph has it, but the new one has the same subject, predicate and object."""


@dataclass(frozen=True, slots=True)
class Figure:
    estimate: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Comparison:
    winner: Winner | None
    """Null until the audit stops."""
    difference: Figure
    """The new graph's accuracy less the old one's."""
    right_facts: Figure
    """The new graph's correct triples less the old one's: for each source, or in all if there are no sources."""
    new_accuracy: Figure
    old_accuracy: Figure
    """These two can be far less precise than their difference, since few shared claims are asked."""
    new_facts: float
    old_facts: float
    """Estimates of each graph's correct triples, counted like `right_facts`."""
