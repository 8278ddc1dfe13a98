"""What a user asks of an audit, and the plan that this becomes for one graph."""

import secrets
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from .comparisons import Pairing, check_comparison
from .costs import PRESETS, CostModel, Costs
from .errors import UserError
from .measures import MEASURES
from .measures import Measure as Measure

AuditQuestion = Literal["supported", "true"]
"""What makes a triple correct: that its source supports it, or that it is true."""
DesignName = Literal["auto", "srs", "twcs", "weighted", "stratified", "kgeval"]

Margin = Annotated[float, Field(ge=0.001, lt=0.5)]
Threshold = Annotated[float, Field(gt=0, lt=1)]
MeasureName = Literal[Measure, "both"]
"""`both` is triples and linking."""
Seconds = Annotated[float, Field(ge=0, le=86_400)]

METHOD = 2
"""In version 1, that of release 0.1.0, gates ignore unsure labels and intervals can stop short of 0 and 1."""

DRAWS_AHEAD = 3
"""How many draws of each measure wait ready beyond those that annotators hold."""

MOST_JUDGED_TO_CLEAN = 100_000
"""An audit holds its verdicts in memory and in its journal."""

_NEARLY = 1 - 1e-9
"""Sums of seconds and prices pick up rounding errors."""


class Options(BaseModel):
    """Users' settings: a misspelt name is refused rather than ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Budget(Options):
    """The audit ends when any of these is used up."""

    answers: int | None = Field(None, ge=1, le=10**9)
    seconds: float | None = Field(None, gt=0)
    """Human time: as measured, and by the cost model for answers that carry no `seconds`."""
    money: float | None = Field(None, gt=0)
    """Needs `hourly_rate` or `price_per_answer`."""
    hourly_rate: float = Field(0, ge=0, le=10**9)
    price_per_answer: float = Field(0, ge=0, le=10**9)

    @model_validator(mode="after")
    def _money_has_a_price(self) -> Self:
        if self.money and not (self.hourly_rate or self.price_per_answer):
            raise ValueError("a money budget needs an hourly_rate or a price_per_answer")
        return self

    def price(self, answers: int, seconds: float) -> float:
        return answers * self.price_per_answer + seconds * self.hourly_rate / 3600

    def used_up(self, answers: int, seconds: float) -> bool:
        return (
            (self.answers is not None and answers >= self.answers)
            or (self.seconds is not None and seconds >= self.seconds * _NEARLY)
            or (self.money is not None and self.price(answers, seconds) >= self.money * _NEARLY)
        )


class CostOverrides(Options):
    """Seconds that replace the cost model's own."""

    subject: Seconds | None = None
    triple: float | None = Field(None, ge=0.01, le=86_400)
    new_entity: float | None = Field(None, ge=0.01, le=86_400)
    known_entity: float | None = Field(None, ge=0.01, le=86_400)
    same_source: Seconds | None = None
    word: float | None = Field(None, ge=0, le=60)


class DesignOptions(Options):
    """Constants of the papers' designs. `auto` has none."""

    cluster_size: int = Field(5, ge=1, le=50)
    """twcs: the most triples taken from one subject."""
    strata: int = Field(10, ge=1, le=100)
    """stratified: k, the strata to start with."""
    patience: int = Field(10, ge=0, le=10_000)
    """stratified: h, the failed adjustments after which the strata are stable."""
    fewest_strata: int = Field(3, ge=1, le=100)
    """stratified: t, the fewest strata that merging may leave."""
    seed_set: int = Field(50, ge=0, le=10_000)
    """kgeval: the triples asked at random before greedy control starts."""
    inferable: float = Field(0.8, gt=0.5, lt=1)
    """kgeval: how sure soft logic must be for a triple to count as inferred."""


class JudgeSpec(Options):
    """A model that predicts people's answers. Where it runs, and its key, are the operator's settings."""

    model: str = Field(min_length=1, max_length=200)
    max_calls: int | None = Field(None, ge=1, le=10**9)
    max_tokens: int | None = Field(None, ge=1, le=10**12)
    """When either cap is reached, the audit goes on without new verdicts."""


class OwnMargins(Options):
    """A measure's own margin. Default: `margin`."""

    linking_margin: Margin | None = None
    duplicates_margin: Margin | None = None
    completeness_margin: Margin | None = None


class OwnThresholds(Options):
    """A gate on one measure. An audit passes if all of its gates do."""

    linking_threshold: Threshold | None = None
    duplicates_threshold: Threshold | None = None
    """It passes below this share."""
    completeness_threshold: Threshold | None = None


class Focus(Options):
    """One group of a breakdown."""

    by: str = Field(min_length=1, max_length=2_000)
    """Such as `predicate`, `document`, `subject_type`, a score or a kept column."""
    group: str = Field(min_length=1, max_length=20_000)
    """Its name in the breakdown, or in the input."""


class AuditSpec(OwnThresholds, OwnMargins):
    margin: Margin = 0.05
    """Half the width of the interval at which the audit ends."""
    confidence: float = Field(0.95, ge=0.9, le=0.999)
    """How often the interval holds the truth. Below 0.9, audits stop too early for that to be promised."""
    measure: MeasureName | tuple[MeasureName, ...] | None = None
    """One or several. Default: triples and linking where the graph allows them, but not linking where mentions are
    only entities' own names. With a `threshold`, only the first of them."""
    question: AuditQuestion | None = None
    """Is a triple `supported` by its source, or `true`? Under the first, a rule settles labels only within a source.
    Default: `supported` if triples come with text, unless certain rules relate triples of different sources."""
    linking_unit: Literal["pairs", "mentions"] = "pairs"
    """Count every linked pair alike, or every mention alike (B-cubed precision)."""
    design: DesignName = "auto"
    design_options: DesignOptions = DesignOptions()
    seed: int | None = Field(None, ge=0, lt=2**53)
    cost_model: CostModel | None = None
    """Default: `reading` if sources have text, `text` if there are sources without, else `entity`."""
    costs: CostOverrides = CostOverrides()
    budget: Budget = Budget()
    threshold: Threshold | None = None
    """Makes the audit a gate: its first measure ends as soon as it is shown to be above or below this."""
    keep_accuracy: Threshold | None = None
    """Makes the audit a cleaning: it finds the largest part of the graph that is shown to be this accurate."""
    judge: JudgeSpec | None = None
    """Without one, no text leaves the machine."""
    unattended: bool = False
    """Ask no one: end with the judge's opinion, which is not an accuracy. People can take the audit up later."""
    focus: Focus | None = None
    """Audit only this group's triples. With the whole graph's audit as `baseline`, none is asked again."""
    anytime: bool = False
    """Report a wider interval that holds whenever one chooses to stop."""
    to_margin: bool = False
    """For a pair of graphs: go on to the margin even if the winner is clear before."""

    @field_validator("measure", mode="before")
    @classmethod
    def _names_measures(cls, given: object) -> object:
        """One plain message, in place of one for each type that the field allows."""
        names, known = given if isinstance(given, list | tuple) else [given], [*MEASURES, "both"]
        if given is not None and not (names and all(name in known for name in names)):
            raise ValueError(f"give one or more of {', '.join(known)}")
        return given

    def margin_of(self, measure: Measure) -> float:
        return getattr(self, f"{measure}_margin", None) or self.margin

    def own_threshold(self, measure: Measure) -> float | None:
        return getattr(self, f"{measure}_threshold", None)


@dataclass(frozen=True, slots=True)
class Population:
    """What there is to audit in one graph."""

    triples: int
    mentions: int
    linked_mentions: int
    """Mentions that share their entity with another."""
    pairs: int
    has_sources: bool
    has_text: bool = False
    """Nearly every triple has a source with text."""
    source_words: int = 0
    """The words in the passages of an average triple."""
    source_triples: float = 1.0
    """The triples of an average source."""
    rules_cross_sources: bool = False
    """Certain rules relate triples of different sources."""
    mentions_are_names: bool = False
    """A mention is only its entity's own name in a chunk, with no wording or place of its own."""
    entities: int = 0
    """Every subject, object and linked or listed entity, literal values included."""
    text_bytes: int = 0
    """Of all its sources, whether or not they gave a triple."""
    pair: Pairing | None = None
    """Set if the graph is the union of two, which its audits compare."""


@dataclass(frozen=True, slots=True)
class Plan:
    """A spec with nothing left to default."""

    spec: AuditSpec
    population: Population
    measures: tuple[Measure, ...]
    costs: Costs
    seed: int
    wald: bool = False
    """For simulations only: the papers' interval, which does not keep its promise."""
    trust_all_rules: bool = False
    """For simulations only: let uncertain rules settle labels, as the papers do."""
    question: AuditQuestion | None = None
    """None in an audit that was stored without one. There, as under `true`, rules reach across sources."""
    method: int = 1
    """The version of the statistics, so that a stored audit replays to the same figures. New audits get METHOD."""
    fact_scope: str = ""
    """For completeness: what counts as a fact, by the graph's own predicates and entity types."""
    decided_with_margin: float | None = None
    """Set when a gate that has decided is given a tighter margin: the one that it had. It then runs to the new one."""

    def margin(self, measure: Measure) -> float:
        return self.spec.margin_of(measure)

    def threshold(self, measure: Measure) -> float | None:
        return self.spec.own_threshold(measure) or (self.spec.threshold if measure == self.measures[0] else None)

    @property
    def thresholds(self) -> dict[Measure, float]:
        return {measure: threshold for measure in self.measures if (threshold := self.threshold(measure))}


def make_plan(spec: AuditSpec, population: Population) -> Plan:
    if spec.keep_accuracy:
        _check_cleaning(spec, population)
    if spec.unattended and not spec.judge:
        raise UserError("An unattended audit needs a judge.")
    if spec.unattended and any(map(spec.own_threshold, MEASURES)):
        raise UserError("A judge reads only triples, so an unattended audit takes no threshold for another measure.")
    judged = {"triples"} if spec.unattended else {"triples", "completeness"}
    if spec.judge and judged.isdisjoint(_measures(spec, population)):
        raise UserError("A judge reads triples, and this audit does not measure them.")
    if spec.focus and (population.pair or spec.keep_accuracy or _measures(spec, population) != ("triples",)):
        raise UserError("An audit of one group measures triple accuracy alone. It can neither compare nor clean.")
    if spec.judge and spec.design != "auto":
        raise UserError("Only the auto design can use a judge.")
    if population.pair:
        check_comparison(spec, population.pair)
    elif spec.to_margin:
        raise UserError("`to_margin` is for a comparison of two graphs.")
    usual: CostModel = "reading" if population.source_words else "text" if population.has_sources else "entity"
    preset = PRESETS[spec.cost_model or usual]
    costs = replace(preset, **spec.costs.model_dump(exclude_none=True))
    seed = secrets.randbits(32) if spec.seed is None else spec.seed
    return Plan(
        spec, population, _measures(spec, population), costs, seed, method=METHOD, question=_question(spec, population)
    )


def _check_cleaning(spec: AuditSpec, population: Population) -> None:
    if _measures(spec, population) != ("triples",) or population.pair:
        raise UserError("Cleaning keeps the triples of one graph, and measures nothing else.")
    if spec.unattended:
        raise UserError("Cleaning needs people's answers: a model's opinion shows nothing to be accurate.")
    if spec.threshold or spec.anytime or spec.design != "auto":
        raise UserError("Cleaning has its own design, and may be stopped at any time. It takes no threshold either.")
    if spec.judge and population.triples > MOST_JUDGED_TO_CLEAN:
        raise UserError(f"To clean, a judge reads every triple, and {MOST_JUDGED_TO_CLEAN:,} at most. Rank by a score.")


def _question(spec: AuditSpec, population: Population) -> AuditQuestion:
    """Someone who vouches for a rule between sources is speaking of truth: no text supports another's claim."""
    if spec.question == "supported" and not population.has_sources:
        raise UserError("Cannot ask whether triples are supported by their source: the graph has no sources.")
    return spec.question or ("supported" if population.has_text and not population.rules_cross_sources else "true")


def _measures(spec: AuditSpec, population: Population) -> tuple[Measure, ...]:
    gated = {measure for measure in MEASURES if spec.own_threshold(measure)}
    if spec.design == "kgeval" and (spec.threshold is not None or spec.anytime):
        raise UserError("The kgeval design has no interval, so it takes neither a threshold nor an anytime interval.")
    named: set[str]
    if spec.measure is None:
        usual = [measure for measure, definition in MEASURES.items() if definition.by_default(population)]
        allowed = [measure for measure in usual if not MEASURES[measure].obstacle(spec, population)] or usual
        named = {*(allowed[:1] if spec.threshold or spec.keep_accuracy or spec.focus else allowed), *gated}
    else:
        named = {spec.measure} if isinstance(spec.measure, str) else {*spec.measure}
        named |= {"triples", "linking"} if "both" in named else set()
    if left_out := sorted(gated - named):
        raise UserError(f"There is a threshold for {left_out[0]}, which this audit does not measure.")
    asked = tuple(measure for measure in MEASURES if measure in named)
    for measure in asked:
        if obstacle := MEASURES[measure].obstacle(spec, population):
            raise UserError(f"Cannot measure {measure}: {obstacle}.")
    return asked
