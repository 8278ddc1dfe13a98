"""From the audit of one version of a graph to the baseline of the next.

docs/methods/decisions.md gives the reasoning.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray

from ....domain.baselines import (
    DELETED,
    WHOLE,
    Baseline,
    DifferenceBaseline,
    Edits,
    LinkSample,
    Sample,
    TripleBaseline,
    WeightedSum,
)
from ....domain.cards import TripleCard
from ....domain.draws import AnyDraw, Draw, DrawKey, LinkingDraw
from ....domain.given_labels import GivenLabels
from ....domain.inference_graphs import NONE, InferenceGraph, Outcome, TripleNode, Verdict
from ....domain.plans import Measure, Plan
from ....domain.ratio_baselines import RatioBaseline
from ....domain.tallies import Patterns, confirmed, patterns_of
from ...graph import Graph, Rows
from ...groupings import Groupings
from ..tags import Tags, cited_triple_tags, mention_tags, reseeded, successors, triple_tags
from .deleted import DeletedTriples
from .joint import Group, Shown, joint_draws, shown_by
from .mentions import Relinking
from .regrouping import Regrouping

SPARE_DELETED = 2.0
"""The best number of draws from a deleted share d is under d times the earlier evidence. Twice that is kept ready."""
MOST_DELETED = 1000
"""Their text is stored with the audit. With a tenth deleted, this is enough down to a margin of 1%."""
JOINT_CHANGES = (0.02, 0.5)
"""The changed shares for which joint draws are made. Outside them, few of a re-audit's labels could share a subject."""
JOINT_SAMPLED = 0.1
"""Joint draws are with replacement, which wastes more than they save once this share of a graph has been sampled."""
JOINT_UNEXPLAINED = 0.8
"""They save about a fifth, and use no predictions. Predictions that leave less of the variance than this save more."""
MOST_RETIRED = 20_000
"""They are stored with the audit. This is years of weekly audits."""
FORGOTTEN_CHANGE = 0.25
"""Once this share of the links has changed, a sample at ±5% is worth under 1% of a fresh one and is dropped."""


@dataclass(frozen=True, slots=True)
class EarlierAudit:
    """The audit that a re-audit names. It need not have finished."""

    graph: Graph
    plan: Plan
    baseline: Baseline | None
    draws: Mapping[DrawKey, AnyDraw]
    outcomes: Mapping[DrawKey, Outcome | None]
    same_files: bool = False
    """The new graph was imported from the very files that this one was, so nothing in it follows from the labels."""
    draws_used: int | None = None
    """The draws of triples that its result rests on, if it has finished. A re-audit starts from that same figure."""

    @property
    def built_on(self) -> TripleBaseline | None:
        return self.baseline.triples if isinstance(self.baseline, DifferenceBaseline) else None

    def completed(self, measure: Measure) -> Iterator[tuple[AnyDraw, Outcome]]:
        """Up to the first draw that is still open: hard ones finish late, so any beyond it are no fair sample."""
        for number in count():
            key = DrawKey(measure, number)
            if (outcome := self.outcomes.get(key)) is None:
                return
            yield self.draws[key], outcome

    def sampled_triples(self) -> list[tuple[Draw, Outcome]]:
        used = islice(self.completed("triples"), self.draws_used)
        return [(draw, outcome) for draw, outcome in used if isinstance(draw, Draw)]


def make_baseline(
    graph: Graph, plan: Plan, earlier: EarlierAudit, given: GivenLabels | None = None
) -> DifferenceBaseline:
    """Match the two versions by content. This reads both graphs whole, and stores one array with the new one.

    Labels that are `given` to the re-audit replace the earlier ones, in the earlier samples too.
    """
    earlier = replace(earlier, outcomes={key: confirmed(outcome) for key, outcome in earlier.outcomes.items()})
    own = earlier.baseline if isinstance(earlier.baseline, DifferenceBaseline) else None
    seed = reseeded(plan.seed, own.seed if own else earlier.plan.seed)
    tags = cited_triple_tags if plan.question == "supported" else triple_tags
    rows = successors(tags(earlier.graph), tags(graph))
    same_question = earlier.plan.question in (None, plan.question)
    verdicts = _verdicts(earlier) if same_question else {}
    corrected = {node.triple: verdict for node, verdict in given.labels} if given else {}
    returned, retired = _returning(own.retired if own and same_question else (), tags(graph))
    retired += [(tags(earlier.graph).item(old), verdict) for old, verdict in verdicts.items() if rows.item(old) == NONE]
    labels = returned | {rows.item(old): verdict for old, verdict in verdicts.items() if rows.item(old) != NONE}
    relinking = Relinking(earlier.graph, graph, successors(mention_tags(earlier.graph), mention_tags(graph)))
    groups = relinking.groups(earlier.baseline.placed if earlier.baseline else (), earlier.outcomes.values())
    sound = not isinstance(earlier.baseline, RatioBaseline)  # whose estimate an edit may have biased
    sound &= plan.spec.focus == earlier.plan.spec.focus  # a group is often chosen because its labels looked bad
    votes: dict[Measure, Patterns] = {
        measure: patterns_of(earlier.completed(measure), own.votes.get(measure, ()) if own else ())
        for measure in plan.measures
        if measure == "linking" or (measure == "triples" and same_question)  # the other measures ask afresh
    }
    # The allowance for a crowd's errors would be made twice for the labels that given ones replace.
    mixed = corrected and not all(pattern.trusted for pattern, _ in votes.get("triples", ()))
    samples_triples = not mixed and "triples" in plan.measures and plan.spec.design != "kgeval" and same_question
    triples = _triples(graph, plan, earlier, rows, verdicts, seed) if sound and samples_triples else None
    return DifferenceBaseline(
        labels=tuple(
            (TripleNode(row, graph.subject.item(row), graph.source.item(row), 0.5), verdict)
            for row, verdict in sorted((labels | corrected).items())
        ),
        placed=relinking.carry(groups),
        votes=votes,
        retired=tuple(retired[-MOST_RETIRED:]),
        seed=seed,
        triples=triples and _with_corrections(triples, corrected),
        links=_links(plan, earlier, relinking) if sound and "linking" in plan.measures else (),
    )


def deleted_cards(baseline: Baseline | None, draw: AnyDraw) -> dict[int, TripleCard]:
    """The words of a draw's deleted triples, which the graph no longer has."""
    stored = baseline.triples.deleted_sample if isinstance(baseline, DifferenceBaseline) and baseline.triples else ()
    return {node.triple: card for node, card in stored if node in draw.ig.triples}


def _returning(
    retired: Sequence[tuple[int, Verdict]], tags: Tags
) -> tuple[dict[int, Verdict], list[tuple[int, Verdict]]]:
    """The labels of the triples that have come back, by row; and the others."""
    found = np.flatnonzero(np.isin(tags, np.array([tag for tag, _ in retired], np.uint64)))
    rows = dict(zip(tags[found].tolist(), found.tolist(), strict=True))
    returned = {rows[tag]: verdict for tag, verdict in retired if tag in rows}
    return returned, [(tag, verdict) for tag, verdict in retired if tag not in rows]


def _with_corrections(baseline: TripleBaseline, labels: Mapping[int, Verdict]) -> TripleBaseline:
    def corrected(sample: Sample) -> Sample:
        own = {triple: labels[row] for triple, row in sample.rows.items() if row in labels}
        return replace(sample, verdicts=sample.verdicts | own)

    estimates = (
        replace(each, samples=tuple((weight, corrected(sample)) for weight, sample in each.samples))
        for each in baseline.estimates
    )
    return replace(baseline, estimates=tuple(estimates))


def _verdicts(earlier: EarlierAudit) -> dict[int, Verdict]:
    """What people said of its graph. What a rule inferred can be inferred again, if the rule is still there."""
    verdicts = {node.triple: verdict for node, verdict in earlier.baseline.labels} if earlier.baseline else {}
    for outcome in filter(None, earlier.outcomes.values()):
        verdicts.update((triple, label.verdict) for triple, label in outcome.triples.items() if label.rule == NONE)
    return {triple: verdict for triple, verdict in verdicts.items() if triple < earlier.graph.population.triples}


def _triples(
    graph: Graph, plan: Plan, earlier: EarlierAudit, rows: Rows, verdicts: dict[int, Verdict], seed: int
) -> TripleBaseline | None:
    estimates, evidence = _estimates(earlier)
    if not evidence:
        return None

    def mark_added() -> dict[str, NDArray[np.bool_]]:
        added = np.ones(graph.population.triples, np.bool_)
        added[rows[rows != NONE]] = False
        return {"added": added}

    name = f"added-1-{plan.question}-{earlier.graph.fingerprint[-24:]}"
    labelled = {triple: verdict for triple, verdict in verdicts.items() if rows.item(triple) == NONE}
    unlabelled = np.setdiff1d(np.flatnonzero(rows == NONE), np.array(list(labelled), np.intp), assume_unique=True)
    added, random = graph.derived(name, mark_added)["added"], np.random.default_rng(seed)
    deleted = DeletedTriples(graph, earlier.graph, rows)
    joint = None
    if shown := _favouring_joint_draws(graph, plan, earlier, evidence, int(added.sum()) + len(unlabelled)):
        kept, new = (Group(np.flatnonzero(mask), graph.subject[mask]) for mask in (~added, added))
        joint = joint_draws((kept, new, deleted.group(unlabelled)), shown, plan.costs, deleted.node, random)
        picked = sorted({unit.triple for draw in joint.draws for unit in draw.units if unit.triple >= len(added)})
    else:
        wanted = math.ceil(1 + SPARE_DELETED * min(evidence, len(rows)) * len(unlabelled) / len(rows))
        picked = (len(added) + random.choice(unlabelled, min(len(unlabelled), MOST_DELETED, wanted), False)).tolist()
    edits = Edits.ANY if (rows == NONE).any() else Edits.NONE if earlier.same_files else Edits.NO_DELETIONS
    older = earlier.built_on if len(estimates) > 1 else None
    edits = max(edits, older.edits) if older else edits
    regrouping = Regrouping(earlier.graph, graph, rows) if edits else None
    groupings = Groupings(earlier.graph), Groupings(graph)
    return TripleBaseline(
        estimates=tuple(_followed(estimate, rows, *groupings, regrouping) for estimate in estimates),
        evidence=None if math.isinf(evidence) else evidence,
        earlier_size=len(rows),
        size=graph.population.triples,
        added=int(np.count_nonzero(added)),
        added_array=name,
        labelled_deleted=labelled,
        unlabelled_deleted=len(unlabelled),
        deleted_sample=deleted.in_words(picked),
        joint=joint,
        edits=edits,
        turnovers=regrouping.turnovers(older.turnovers if older else {}, estimates[-1].earlier) if regrouping else {},
    )


def _followed(
    estimate: WeightedSum, rows: Rows, before: Groupings, after: Groupings, regrouping: Regrouping | None
) -> WeightedSum:
    """With the rows and groups that its samples' triples have in the next version. No `regrouping` means no edit."""

    def moved(sample: Sample) -> Sample:
        old = {triple: row for triple, row in sample.rows.items() if row < len(rows)}
        new = {triple: rows.item(row) for triple, row in old.items() if rows.item(row) != NONE}
        if regrouping:
            groups = sample.drawn_in or before.of(old)
            drawn_in = {triple: regrouping.followed(each) for triple, each in groups.items()}
        else:
            groups = after.of(new.values())
            drawn_in = {triple: groups[row] for triple, row in new.items()}
        return replace(sample, rows=new, drawn_in=drawn_in)

    return replace(estimate, samples=tuple((weight, moved(sample)) for weight, sample in estimate.samples))


def _estimates(earlier: EarlierAudit) -> tuple[tuple[WeightedSum, ...], float]:
    """The earlier audit's estimate after those that it rests on, and the evidence behind it."""
    completed = [(draw, outcome) for draw, outcome in earlier.sampled_triples() if draw.units]
    if (before := earlier.built_on) is None:
        sample = _sample(earlier.graph.population.triples, completed, WHOLE)
        return (WeightedSum(0.0, ((1.0, sample),)),), sample.evidence if completed else 0.0
    samples = {part: _sample(size, completed, part) for part, size in before.sizes().items()}
    weights = before.weights({part: sample.evidence for part, sample in samples.items()})
    weighted = [(weights.parts[part], sample) for part, sample in samples.items()]
    weighted.append((weights.labelled_deleted, before.labelled_deleted_sample()))
    own = WeightedSum(weights.earlier, tuple((weight, sample) for weight, sample in weighted if weight))
    return (*before.estimates, own) if weights.earlier else (own,), weights.evidence


def _sample(size: int, completed: list[tuple[Draw, Outcome]], part: int) -> Sample:
    completed = [(draw, outcome) for draw, outcome in completed if draw.part == part]
    verdicts = {unit.triple: outcome.triples[unit.triple].verdict for draw, outcome in completed for unit in draw.units}
    draws = tuple(replace(draw, ig=InferenceGraph(), reach=None, last=False) for draw, _ in completed)
    return Sample(size, draws, verdicts, {triple: triple for triple in verdicts})


def _favouring_joint_draws(
    graph: Graph, plan: Plan, earlier: EarlierAudit, evidence: float, changed: int
) -> Shown | None:
    """What the earlier audit has shown, if a shared subject would save more than `auto` does on separate parts."""
    size, spec = graph.population.triples, plan.spec
    if spec.design != "auto" or spec.judge or graph.grounding.certain.any() or plan.costs.subject < plan.costs.triple:
        return None
    if not (JOINT_CHANGES[0] * size <= changed <= JOINT_CHANGES[1] * size and evidence <= JOINT_SAMPLED * size):
        return None
    shown = shown_by([(draw, outcome) for draw, outcome in earlier.sampled_triples() if draw.part != DELETED], evidence)
    return shown if shown.unexplained > JOINT_UNEXPLAINED else None


def _links(plan: Plan, earlier: EarlierAudit, relinking: Relinking) -> tuple[LinkSample, ...]:
    completed = [(draw, outcome) for draw, outcome in earlier.completed("linking") if isinstance(draw, LinkingDraw)]
    before = earlier.baseline.links if isinstance(earlier.baseline, DifferenceBaseline) else ()
    if not (completed or before) or plan.spec.linking_unit != earlier.plan.spec.linking_unit:
        return ()
    own = LinkSample(
        earlier.graph.population.linked_mentions,
        tuple(draw for draw, _ in completed),
        {mention: group for _, outcome in completed for mention, group in outcome.groups.items()},
        relinking.changed(plan.spec.linking_unit),
    )
    while sum(sample.changed for sample in before) > FORGOTTEN_CHANGE:
        before = before[1:]
    return (*before, own)
