"""The report and the labels, as the API gives them."""

from datetime import datetime
from typing import Literal

from ...common.http.schemas import View
from ...domain.cards import EntityCard, MentionCard, RuleCard, TripleCard
from ...domain.checks import CheckReport
from ...domain.cleaning.records import CurvePoint, Kept
from ...domain.comparisons import Comparison, Pairing
from ...domain.costs import Costs
from ...domain.groups import Breakdown, Suspect
from ...domain.inference_graphs import Verdict
from ...domain.messages import Fault
from ...domain.plans import AuditSpec, Population
from ...domain.review import ReviewPolicy
from ..schemas import EstimateView
from .missed_facts import CompletenessReport
from .trust import JudgedClaim, Trust


class Slice(View):
    """Part of the graph. Its interval holds for it alone, not for all the parts at once."""

    name: str
    labels: int
    errors: int
    estimate: float | None = None
    """Null when there are too few labels to say."""
    low: float | None = None
    high: float | None = None


class WrongTriple(View):
    triple: TripleCard
    rule: str | None
    """The rule that showed it to be wrong, if no person did."""
    faults: list[Fault]
    notes: list[str]
    """Of the answers that called it wrong."""
    overruled_notes: list[str]
    """Of the answers that did not."""


class ChangedTriple(View):
    id: str
    """In the one graph that has it."""
    triple: TripleCard
    faults: list[Fault]
    notes: list[str]


class ComparisonFindings(View):
    """The lists are of the claims that were checked."""

    pair: Pairing
    figures: Comparison | None
    new_errors: list[ChangedTriple]
    """Wrong, and only in the new graph."""
    lost_facts: list[ChangedTriple]
    """Right, and with a subject, predicate and object that only the old one has."""

    def got_worse(self) -> list[tuple[str, list[ChangedTriple]]]:
        """The two lists, each with a title."""
        return [
            (f"Errors found that only {self.pair.new} has: {len(self.new_errors):,}", self.new_errors),
            (f"Right facts found that only {self.pair.old} has: {len(self.lost_facts):,}", self.lost_facts),
        ]


class WrongLink(View):
    entity: str
    groups: list[list[MentionCard]]
    """The different things that were linked to this one entity."""


class Duplicate(View):
    entity: EntityCard
    same_as: list[EntityCard]


class RuleRecord(View):
    rule: RuleCard
    checked: int
    """The rule's conclusions that people judged, where they also confirmed its premises."""
    held: int
    inferred: int
    contradicted: bool


class Method(View):
    spec: AuditSpec
    costs: Costs
    review: ReviewPolicy
    seed: int
    graph: str
    fingerprint: str
    baseline: str | None
    """For a re-audit, the earlier audit."""
    population: Population
    annotators: int
    retracted: int = 0
    """Answers that the owner took out, which count in the cost alone."""
    started_at: datetime
    version: str


class Cleaned(View):
    summary: str
    kept: Kept
    curve: list[CurvePoint]
    """Accuracy against the share kept. Empty during the pilot."""


class Report(View):
    summary: str
    name: str
    result: EstimateView
    checks: CheckReport | None = None
    """Faults that need no labels. Null while a very large graph is still being checked."""
    comparison: ComparisonFindings | None = None
    """For a pair of graphs."""
    cleaning: Cleaned | None = None
    """For an audit with `keep_accuracy`."""
    trust: Trust | None = None
    """How far to trust the judge and each `score_*` column. Null if there is neither, or no label yet."""
    rejected_by_judge: tuple[JudgedClaim, ...] = ()
    """In an unattended audit, the claims that the model rejects."""
    breakdowns: tuple[Breakdown, ...] = ()
    """Accuracy by predicate, document, entity type, score and kept column."""
    suspects: tuple[Suspect, ...] = ()
    """The unchecked triples most likely to be wrong."""
    by_predicate: list[Slice]
    by_confidence: list[Slice]
    errors: list[WrongTriple]
    wrong_links: list[WrongLink]
    completeness: CompletenessReport | None = None
    duplicates: list[Duplicate]
    rules: list[RuleRecord]
    """Those that the audit met."""
    method: Method


class LabelRow(View):
    kind: Literal["triple", "mention"]
    id: str
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    description: str | None = None
    label: Verdict | None = None
    """A mention is correct if it is of the thing that most of its entity's checked mentions are of.

    Null for one that waits for more votes.
    """
    origin: Literal["answered", "inferred", "given"]
    rule: str | None = None
    """The rule that inferred it."""
    weight: float | None = None
    """The share of the graph that it stands for. Null for a label that the estimate does not rest on."""
    surface: str | None = None
    entity: str | None = None
    same_as: str | None = None
    """One mention that stands for all of the entity's that are the same thing."""
    faults: list[Fault] | None = None
    notes: list[str] | None = None
    overruled_notes: list[str] | None = None
    """Of answers that differ from the label."""
    sources: list[str] | None = None
    documents: list[str] | None = None
    """The titles of the documents that the sources are chunks of."""
    confidence: float | None = None
    judge_probability: float | None = None
    judge_reason: str | None = None
    scores: dict[str, float] | None = None
    """Besides the confidence. In a table each has a column."""
    new_id: str | None = None
    old_id: str | None = None
    """In a comparison: its id in each graph that has it."""
