"""One row for each triple and mention that the audit labelled."""

import csv
import io

from ...domain.inference_graphs import NONE, Label, TripleNode, Verdict
from ..estimation.triples import TripleEstimator, Weighted
from ..state import CollectorState
from .schemas import LabelRow

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def triple_labels(state: CollectorState) -> dict[int, Label]:
    """Those of completed draws, and trusted answers in draws that are not."""
    labels = {
        answer.question.triple: Label(answer.reply)
        for answer in sorted(state.answers.values(), key=lambda answer: answer.authority == "owner")
        if isinstance(answer.question, TripleNode) and isinstance(answer.reply, Verdict) and answer.authority != "crowd"
    }
    for outcome in filter(None, state.outcomes.values()):
        labels |= outcome.triples
    return labels


def mention_groups(state: CollectorState) -> dict[int, int]:
    return {m: group for outcome in filter(None, state.outcomes.values()) for m, group in outcome.groups.items()}


def weights(state: CollectorState) -> dict[int, Weighted]:
    """Empty for a design that does not sample the whole graph."""
    if "triples" not in state.plan.measures or state.plan.spec.design == "kgeval":
        return {}
    estimator = state.estimation.estimator("triples")
    return estimator.weighted() if isinstance(estimator, TripleEstimator) else {}


def rule_text(state: CollectorState, label: Label) -> str | None:
    return state.rules[label.rule].text if label.rule in state.rules else None


def label_rows(state: CollectorState) -> list[LabelRow]:
    rows, weighted = [], weights(state)
    for triple, label in triple_labels(state).items():
        card = state.triples[triple]
        rows.append(
            LabelRow(
                kind="triple",
                label=label.verdict,
                origin="answered" if label.rule == NONE else "inferred",
                rule=rule_text(state, label),
                weight=weighted[triple].weight if triple in weighted else None,
                **{name: getattr(card, name) for name in ("id", "subject", "predicate", "object", "description")},
            )
        )
    asked = [answer.question for answer in state.answers.values() if not isinstance(answer.question, TripleNode)]
    read = {node.mention for question in asked for node in (question.node, *question.candidates)}
    for mention, group in mention_groups(state).items():
        named = state.mentions[mention]
        rows.append(
            LabelRow(
                kind="mention",
                id=named.id,
                surface=named.surface,
                entity=named.entity,
                label=Verdict.UNSURE if group == NONE else None,
                same_as=state.mentions[group].id if group in state.mentions else None,
                origin="answered" if mention in read else "inferred",
            )
        )
    return rows


def as_json_lines(rows: list[LabelRow]) -> str:
    return "".join(row.model_dump_json(exclude_none=True) + "\n" for row in rows)


def as_csv(rows: list[LabelRow]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(LabelRow.model_fields)
    for row in rows:
        writer.writerow(f"'{cell}" if _runs(cell) else cell for _, cell in row)
    return text.getvalue()


def _runs(cell: object) -> bool:
    return isinstance(cell, str) and (cell.startswith(_FORMULA_STARTS) or cell.lstrip().startswith(_FORMULA_STARTS))
