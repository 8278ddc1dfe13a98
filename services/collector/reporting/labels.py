"""One row for each triple and mention that the audit labelled."""

from collections.abc import Iterator
from typing import Any

from ...domain.cards import MentionCard, TripleCard
from ...domain.inference_graphs import NONE, Verdict
from ...domain.judging import JudgeVerdict
from ..state import CollectorState
from .findings import Findings
from .schemas import LabelRow


def label_rows(state: CollectorState) -> list[LabelRow]:
    findings = Findings(state)
    return [*_triple_rows(findings), *_mention_rows(findings)]


def _triple_rows(findings: Findings) -> Iterator[LabelRow]:
    state, weighted = findings.state, findings.weighted
    for triple, label in findings.labels.items():
        card, facts = state.triples[triple], state.facts[triple]
        opinion = state.opinions.get(triple, JudgeVerdict(None))
        yield LabelRow(
            kind="triple",
            label=label.verdict,
            origin="given" if triple in findings.given else "answered" if label.rule == NONE else "inferred",
            rule=findings.rule_text(label),
            weight=weighted[triple].weight if triple in weighted else None,
            confidence=facts.confidence,
            new_id=facts.origin.new if facts.origin else None,
            old_id=facts.origin.old if facts.origin else None,
            judge_probability=opinion.probability,
            judge_reason=opinion.reason or None,
            **{name: getattr(card, name) for name in ("id", "subject", "predicate", "object", "description")},
            **_given(scores=facts.scores, **findings.remarks(triple)._asdict(), **_provenance(card)),
        )


def _mention_rows(findings: Findings) -> Iterator[LabelRow]:
    cards, groups, shown = findings.state.mentions, findings.groups, findings.mention_answers
    labels = {mention: Verdict.UNSURE for mention, group in groups.items() if group == NONE}
    for own, *strays in findings.things:
        labels |= dict.fromkeys(own, Verdict.CORRECT)
        labels |= {mention: Verdict.INCORRECT for thing in strays for mention in thing}
    for mention in groups | shown:
        card, same = cards[mention], cards.get(groups.get(mention, NONE))
        notes = [answer.note for answer in shown.get(mention, []) if answer.note]
        yield LabelRow(
            kind="mention",
            id=card.id,
            surface=card.surface,
            entity=card.entity,
            label=labels.get(mention),
            same_as=same.id if same else None,
            origin="answered" if mention in shown else "inferred",
            **_given(notes=notes, **_provenance(card)),
        )


def _provenance(card: TripleCard | MentionCard) -> dict[str, list[str]]:
    return {
        "sources": list(dict.fromkeys(passage.source for passage in card.passages)),
        "documents": list(dict.fromkeys(passage.document for passage in card.passages if passage.document)),
    }


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
