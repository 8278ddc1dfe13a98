"""The results of the checks in words: a report with examples, and a file of all rows."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ...domain.checks import CheckReport, Example, Finding, Limit, amount, parse_limits
from ...domain.inference_graphs import NONE
from ...domain.spreadsheets import csv_pieces
from ...domain.wording import percent
from ..graph import Graph
from .check import Check, in_words
from .registry import CHECKS, Result, results

EXAMPLES = 10
LONGEST_EXAMPLE = 300
"""Characters."""
COLUMNS = ("check", "name", "remark", "id", "subject", "predicate", "object", "description", "source")


def limits_of(fail_on: Iterable[str] = ()) -> dict[str, Limit]:
    return parse_limits(list(fail_on) or ["default"], {check.name: check.limit for check in CHECKS})


def check_report(graph: Graph, limits: dict[str, Limit] | None = None) -> CheckReport:
    limits, size = limits_of() if limits is None else limits, graph.population.triples
    every, suspect = results(graph), np.zeros(size, np.bool_)
    findings = [_finding(graph, result) for result in every if len(result.rows)]
    findings = [replace(each, fails=limits.get(each.check, Limit()).exceeded(each, size)) for each in findings]
    for result in every:
        suspect[result.triples] |= result.check.doubts_triples
    return CheckReport(
        summary=_summary(len(findings), int(suspect.sum()), size),
        triples=size,
        suspect=int(suspect.sum()),
        findings=tuple(findings),
        nothing_found=tuple(result.check.name for result in every if not (len(result.rows) or result.obstacle)),
        not_run={result.check.name: result.obstacle for result in every if result.obstacle},
        passed=not any(each.fails for each in findings),
    )


def rows_file(graph: Graph) -> Iterator[bytes]:
    """As CSV: a row for each fault of each triple, and for each faulty entity that has no triple."""
    return csv_pieces(COLUMNS, (row for result in results(graph) for row in _rows(graph, result)))


def _summary(kinds: int, suspect: int, size: int) -> str:
    if not kinds:
        return "The checks that need no labels found no fault."
    found = f"The checks that need no labels found {kinds} {'kind' if kinds == 1 else 'kinds'} of fault"
    if not suspect:
        return f"{found}, and no triple is in doubt."
    verb = "puts" if kinds == 1 else "put"
    return f"{found}, which {verb} {suspect:,} of the {size:,} triples in doubt ({percent(suspect / size)})."


def _finding(graph: Graph, result: Result) -> Finding:
    check, count, triples = result.check, len(result.rows), len(result.triples)
    shown = np.arange(min(count, EXAMPLES))
    if check.counts == "triple":  # neighbours in the file tend to be alike
        shown = shown * count // len(shown)
    examples = [_example(graph, check, result.rows.item(at), result.details.item(at)) for at in shown.tolist()]
    return Finding(
        check.name,
        check.title,
        check.explanation,
        check.counts,
        count,
        triples,
        amount(count, check.counts, triples, graph.population.triples),
        tuple(dict.fromkeys(Example(_cut(each.name), _cut(each.remark)) for each in examples)),
    )


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_EXAMPLE else f"{text[:LONGEST_EXAMPLE]}…"


def _example(graph: Graph, check: Check, row: int, detail: int) -> Example:
    names = {"entity": graph.entity_label, "predicate": graph.predicate_name}
    name = names[check.counts](row) if check.counts in names else in_words(graph, row)
    return Example(name, check.remark(graph, row, detail))


def _rows(graph: Graph, result: Result) -> Iterator[tuple[str, ...]]:
    check, words = result.check, graph.words
    details = dict(zip(result.rows.tolist(), result.details.tolist(), strict=True))
    unlisted = dict(details)
    for triple in map(int, result.triples):
        subject, predicate, object_ = (column.item(triple) for column in (graph.subject, graph.predicate, graph.object))
        source = graph.source.item(triple)
        cells = (
            words.triple_id[triple],
            graph.entity_label(subject),
            graph.claimed_predicate(triple),
            graph.entity_label(object_),
            words.description[triple],
            "" if source == NONE else words.source_id[source],
        )
        rows = {"triple": [triple], "entity": [subject, object_], "predicate": [predicate]}[check.counts]
        for row in dict.fromkeys(row for row in rows if row in details):
            example = _example(graph, check, row, details[row])
            unlisted.pop(row, None)
            yield check.name, "" if check.counts == "triple" else example.name, example.remark, *cells
    for row, detail in unlisted.items():
        example = _example(graph, check, row, detail)
        yield check.name, example.name, example.remark, *[""] * (len(COLUMNS) - 3)
