"""What a draw records when it is made, so that it stays valid however late its answers come.

With `y` 1 for a correct triple and 0 for a wrong one, each draw of triples gives an unbiased estimate, its term:

    sum of y/N over the units of earlier draws  +  baseline  +  sum of weight·(y − prediction) over its own units

Draws are stored for ever: a field added here needs a default.
"""

from dataclasses import dataclass, field, replace
from typing import Annotated, NamedTuple

from pydantic import Discriminator, Tag

from .cleaning.records import Place, Ranking
from .comparisons import Portion
from .inference_graphs import InferenceGraph
from .plans import Measure
from .visits import Visit


class DrawKey(NamedTuple):
    measure: Measure
    number: int
    """From 0, in the order drawn. Each measure counts its own."""


class Unit(NamedTuple):
    """A scored triple, or whatever else the measure counts."""

    triple: int
    """Its row number."""
    weight: float
    """1/(N·π), where π is the probability with which this draw took it."""
    prediction: float


class Inferred(NamedTuple):
    """Accuracy as a design without an interval (kgeval) has inferred it so far."""

    micro: float
    macro: float
    covered: float
    """The share of triples that have a label, asked or inferred."""


class Nomination(NamedTuple):
    """The stretch of the judge's random sample from which a draw was picked."""

    start: int
    end: int
    ready: bool
    """The judge had finished all of it."""


class Outlook(NamedTuple):
    """What the design expected of a draw that a judge steered."""

    variance: float
    """Of its term, if the predictions are right."""
    exposure: float
    """The least chance that it gave any nominee, against a simple random draw's."""
    reliance: float = 1.0
    """From 0, if the predictions explain nothing and the draw is like one without a judge, to 1."""


@dataclass(slots=True)
class BaseDraw:
    key: DrawKey
    ig: InferenceGraph
    last: bool
    """Nothing is left to draw after this."""
    part: int = field(default=0, kw_only=True)
    """In a re-audit or a comparison, the part of the graph that it was drawn from."""
    given: bool = field(default=False, kw_only=True)
    """It holds the labels that people had beforehand. They are no sample, and it has no weight."""


@dataclass(slots=True)
class LinkingDraw(BaseDraw):
    """Some mentions of one entity."""

    visit: Visit


@dataclass(slots=True)
class InferredDraw(BaseDraw):
    """A triple that was picked and not sampled, by a design without an interval."""

    inferred: Inferred | None
    """None until something has a label."""


@dataclass(slots=True)
class Draw(BaseDraw):
    """Units taken at known probabilities: triples, entities or stretches of text."""

    units: tuple[Unit, ...] = ()
    baseline: float = 0.0
    """An unbiased estimate of the sum of prediction/N over all the triples that could have been drawn."""
    weight: float = 1.0
    """Of its term in the average. It is fixed before anything about this draw is known; zero for a mere probe."""
    reach: tuple[float, float] | None = None
    """Bounds on the term without its known part, whatever might have been drawn and whatever its labels."""
    replacing: bool = False
    """It was drawn from the whole population, with replacement, so its term has no known part."""
    nomination: Nomination | None = None
    outlook: Outlook | None = None
    ranking: Ranking | None = None
    """In a cleaning, the first draw after the pilot fixes this."""
    place: Place | None = None
    portions: tuple[Portion, ...] = ()
    """For a draw that takes from several parts, each of which has a term of its own."""
    ceiling: float = 1.0
    """For a draw of a whole block: the largest share of correct triples that certain rules leave to such a draw."""

    def by_part(self) -> "list[Draw]":
        """Itself, or each of its portions as a draw."""
        draws, start = [], 0
        for part, count, weight in self.portions:
            draws.append(replace(self, units=self.units[start : start + count], weight=weight, part=part, portions=()))
            start += count
        return draws or [self]


def _kind(draw: object) -> str:
    """By the field that only that kind has. Release 0.1.0 stored every draw with all the fields, some null."""
    if not isinstance(draw, dict):
        return "visit" if isinstance(draw, LinkingDraw) else "inferred" if isinstance(draw, InferredDraw) else "units"
    inferred = draw.get("inferred") or ("inferred" in draw and "units" not in draw)
    return "visit" if draw.get("visit") else "inferred" if inferred else "units"


AnyDraw = Annotated[
    Annotated[Draw, Tag("units")] | Annotated[LinkingDraw, Tag("visit")] | Annotated[InferredDraw, Tag("inferred")],
    Discriminator(_kind),
]
