"""An audit's findings, as data. The HTML page shows exactly this."""

from collections import Counter, defaultdict
from importlib.metadata import version

import numpy as np

from ...domain.cards import MentionCard
from ...domain.inference_graphs import NONE, Label, TripleNode, Verdict
from ..estimation.subsets import subset_accuracy
from ..estimation.triples import Weighted
from ..state import CollectorState
from .labels import mention_groups, rule_text, triple_labels, weights
from .schemas import Method, Report, RuleRecord, Slice, WrongLink, WrongTriple
from .summary import summary

BANDS = 4


def build_report(state: CollectorState) -> Report:
    plan, created, view = state.plan, state.created, state.view()
    labels, weighted = triple_labels(state), weights(state)
    predicates = {triple: state.triples[triple].predicate or "(no predicate)" for triple in weighted}
    return Report(
        summary=summary(state.controls.name, view, plan),
        name=state.controls.name,
        result=view,
        by_predicate=sorted(_slices(state, weighted, predicates), key=lambda part: (-part.labels, part.name)),
        by_confidence=_slices(state, weighted, _bands(state, weighted)),
        errors=_errors(state, labels),
        wrong_links=_wrong_links(state),
        rules=_rules(state, labels),
        method=Method.model_validate(
            {
                **{name: getattr(plan, name) for name in ("spec", "costs", "seed", "population")},
                "review": created.review,
                "baseline": created.baseline,
                "graph": created.graph_name,
                "fingerprint": created.fingerprint,
                "annotators": len({annotator for _, annotator in state.answers}),
                "started_at": created.created_at,
                "version": version("kgaudit"),
            }
        ),
    )


def _slices(state: CollectorState, weighted: dict[int, Weighted], names: dict[int, str]) -> list[Slice]:
    members: defaultdict[str, list[Weighted]] = defaultdict(list)
    for triple, name in names.items():
        members[name].append(weighted[triple])
    census = len(weighted) == state.plan.population.triples
    slices = []
    for name, labels in members.items():
        accuracy = subset_accuracy(labels, state.plan.spec.confidence, census)
        errors = sum(label.verdict == Verdict.INCORRECT for label in labels)
        slices.append(Slice(name=name, labels=len(labels), errors=errors, **(accuracy._asdict() if accuracy else {})))
    return slices


def _bands(state: CollectorState, weighted: dict[int, Weighted]) -> dict[int, str]:
    """Each triple's band, lowest first. A confidence can be on any scale, so the bands are quantiles."""
    scores = {triple: score for triple in weighted if (score := state.facts[triple].confidence) is not None}
    if not scores:
        return {}
    ranked = sorted(scores, key=scores.__getitem__)
    values = np.array([scores[triple] for triple in ranked])
    bands = np.searchsorted(np.quantile(values, np.arange(1, BANDS) / BANDS, method="lower"), values)
    ends = {band: dict.fromkeys(f"{end:.3g}" for end in values[bands == band][[0, -1]]) for band in set(bands)}
    named = {triple: " to ".join(ends[band]) for triple, band in zip(ranked, bands, strict=True)}
    return named | {triple: "none given" for triple in weighted if triple not in scores}


def _errors(state: CollectorState, labels: dict[int, Label]) -> list[WrongTriple]:
    errors = {
        triple: WrongTriple(triple=state.triples[triple], rule=rule_text(state, label), faults=[], notes=[])
        for triple, label in labels.items()
        if label.verdict == Verdict.INCORRECT
    }
    for answer in state.answers.values():
        if isinstance(answer.question, TripleNode) and (error := errors.get(answer.question.triple)):
            error.faults += [answer.fault] if answer.fault and answer.fault not in error.faults else []
            error.notes += [answer.note] if answer.note else []
    return sorted(errors.values(), key=lambda error: (error.triple.predicate, error.triple.subject))


def _wrong_links(state: CollectorState) -> list[WrongLink]:
    entity_of = {node.mention: node.entity for draw in state.draws.values() for node in draw.ig.mentions}
    entities: defaultdict[int, defaultdict[int, list[MentionCard]]] = defaultdict(lambda: defaultdict(list))
    for mention, group in mention_groups(state).items():
        if group != NONE:
            entities[entity_of[mention]][group].append(state.mentions[mention])
    split = [sorted(groups.values(), key=len, reverse=True) for groups in entities.values() if len(groups) > 1]
    return [WrongLink(entity=groups[0][0].entity, groups=groups) for groups in split]


def _rules(state: CollectorState, labels: dict[int, Label]) -> list[RuleRecord]:
    inferred = Counter(label.rule for label in labels.values())
    held: defaultdict[int, list[bool]] = defaultdict(list)
    for triple, label in labels.items():
        if label.rule == NONE and label.verdict != Verdict.UNSURE:
            for rule, correct in state.facts[triple].concluded_by:
                held[rule].append(correct == (label.verdict == Verdict.CORRECT))
    records = [
        RuleRecord(
            rule=card,
            checked=len(held[rule]),
            held=sum(held[rule]),
            inferred=inferred[rule],
            contradicted=rule in state.effort.distrusted,
        )
        for rule, card in state.rules.items()
    ]
    met = [record for record in records if record.checked or record.inferred or record.contradicted]
    return sorted(met, key=lambda record: (not record.contradicted, -record.inferred - record.checked))
