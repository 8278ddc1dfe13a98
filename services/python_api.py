"""`kgaudit.audit`: a whole audit inside one's own program, answered by one's own function."""

import csv
import io
import json
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial, wraps
from html import escape
from pathlib import Path
from typing import Any

import duckdb

from .client import Client
from .collector.reporting.frames import breakdowns_frame, labels_frame
from .collector.reporting.page import for_notebook, section_html
from .collector.reporting.schemas import LabelRow, Report
from .common.settings import Settings
from .domain.cards import EntityCard, FactsCard, MentionCard, TripleCard
from .domain.checks import CheckReport
from .domain.cleaning.formats import check_outputs, kept_format
from .domain.cleaning.records import Kept
from .domain.comparisons import Comparison
from .domain.duplicates import Merge
from .domain.errors import UserError
from .domain.estimates import ByMeasure, Decision
from .domain.inference_graphs import Verdict
from .domain.judging import Acceptance
from .domain.measures import MEASURES, Measure
from .domain.scratch import scratch_folder
from .helper.schemas import DuplicateTask, FactsTask, Judgement, MentionTask, TripleTask
from .sampler.checks.report import check_report, limits_of, rows_file
from .sampler.graph import Graph
from .sampler.importing.options import ImportOptions
from .sampler.importing.pipeline import import_graph
from .sampler.judging.judges import JudgeFunction
from .sampler.schemas import GraphView
from .server.embedded import Embedded, embedded

Labeller = Callable[[TripleCard], bool | str | None]
"""True, False, or None for unsure."""
Linker = Callable[[MentionCard, Sequence[MentionCard]], MentionCard | Verdict | None]
"""The candidate that is the same thing, None for a new entity, or Verdict.UNSURE."""
Matcher = Callable[[EntityCard, Sequence[EntityCard]], Sequence[EntityCard] | Verdict]
"""The candidates that are the same thing as the entity, or Verdict.UNSURE."""
FactLister = Callable[[FactsCard, Callable[[str], list[TripleCard]]], Sequence[TripleCard | str] | Verdict]
"""Given a stretch and a search of all claims: for each fact, the claim that says it, or its words if there is none."""

_VERDICTS: dict[object, Verdict] = {True: Verdict.CORRECT, False: Verdict.INCORRECT, None: Verdict.UNSURE}
_PROBABILITIES = {Verdict.CORRECT: 1.0, Verdict.INCORRECT: 0.0, Verdict.UNSURE: None}


@dataclass(frozen=True)
class Result(ByMeasure):
    summary: str
    report: Report = field(repr=False)
    labels: list[LabelRow] = field(repr=False)
    html: str = field(repr=False)
    opinion: Acceptance | None = None
    """The share of triples that a model accepts, if no person was asked. `triples` is then None."""
    decision: Decision | None = None
    """Against a threshold. If there is an `opinion`, it is the model's."""
    merges: list[Merge] = field(default_factory=list, repr=False, kw_only=True)
    """If duplicates were measured: the confirmed pairs, and then the likely ones."""

    @property
    def comparison(self) -> Comparison | None:
        """From `compare`, where `triples` is the new graph's accuracy and `report.comparison` has what got worse."""
        return self.triples.comparison if self.triples else None

    def labels_frame(self) -> Any:
        """The labels as a pandas data frame, with the columns of the CSV."""
        return labels_frame(self.labels)

    def breakdowns_frame(self) -> Any:
        """A pandas data frame with a row for each group of each breakdown."""
        return breakdowns_frame(self.report.breakdowns)

    def _repr_html_(self) -> str:
        return for_notebook(self.report)


@dataclass(frozen=True)
class CleanResult:
    summary: str
    kept: Kept
    own_form: bool
    """The output, or else `rows`, is in the graph's own form, and is not a plain table of its triples."""
    rows: list[dict[str, Any]] = field(repr=False)
    """Those kept, ready for `pandas.DataFrame`."""
    dropped: list[dict[str, str]] = field(repr=False)
    """The others, each with its `reason`."""
    audit: Result = field(repr=False)

    def _repr_html_(self) -> str:
        return f"<p><strong>{escape(self.summary)}</strong></p>{section_html(self.audit.report, 'cleaning')}"


def audit(
    graph: Any,
    label: Labeller | None = None,
    link: Linker | None = None,
    *,
    match: Matcher | None = None,
    facts: FactLister | None = None,
    judge: str | dict[str, Any] | JudgeFunction | None = None,
    unattended: bool = False,
    label_is_model: bool = False,
    by: str | Sequence[str] = (),
    labels: Any = None,
    label_column: str | None = None,
    rules: Path | str | None = None,
    options: ImportOptions | None = None,
    data: Path | str | None = None,
    fresh: bool = False,
    **settings: Any,
) -> Result:
    """Audit a path, a data frame (pandas, Polars, Arrow) or a list of dicts.

    `label` measures triple accuracy, `link` linking accuracy, `match` duplicates and `facts` completeness.
    `by` names further columns to break the result down by. `settings` are those of `POST /v1/audits`.
    With `data`, answers are kept in that folder: a second call carries on an audit that has work left, unless
    `fresh`, and `baseline` can name an earlier one.

    `labels` are those that you already have: a path, a data frame, a list of dicts, or a dict by triple id.
    `label_column` names their column, there or else in the graph. Rows that match no triple raise a warning.

    `judge` predicts what `label` will say, so that less is asked. It is a model's name, or a function, plain or
    async, that gives a probability. To cap it, pass `{"model": that, "max_calls": …, "max_tokens": …}`.
    If `unattended`, or if `label_is_model`, the result is a model's `opinion` and has no accuracy.
    """
    given: dict[Measure, Any] = {"triples": label, "linking": link, "duplicates": match, "completeness": facts}
    functions = {measure: function for measure, function in given.items() if function}
    if label_is_model:
        if set(functions) != {"triples"} or not label or judge:
            raise UserError("`label_is_model` takes a `label` function, and neither `link` nor `judge`.")
        judge, functions, unattended = _as_judge(label), {}, True
    if unattended and (functions or not judge):
        raise UserError("An unattended audit takes a `judge`, and neither `label` nor `link`.")
    if not (functions or unattended):
        raise UserError("Give a `label`, `link`, `match` or `facts` function; or a `judge` with `unattended=True`.")
    settings.setdefault("measure", list(functions) or "triples")
    options = (options or ImportOptions()).also_by([by] if isinstance(by, str) else by)
    options = options.also_by([label_column] if label_column and labels is None else [])
    with _imported(graph, rules, options, data) as (server, imported):
        if labels is not None or label_column:
            settings["labels"] = _send_labels(server.client, imported.id, labels, label_column)
        if judge:
            settings |= {"judge": _judge_settings(server, judge), "unattended": unattended}
        audit_id = _start(server, imported.id, settings, fresh)
        if unattended:
            deque(server.client.watch(audit_id), maxlen=0)
        else:
            _answer_all(server.client, audit_id, functions)
        return _result(server.client, audit_id)


def clean(
    graph: Any,
    label: Labeller,
    *,
    keep_accuracy: float,
    output: Path | str | None = None,
    judge: str | dict[str, Any] | JudgeFunction | None = None,
    rules: Path | str | None = None,
    options: ImportOptions | None = None,
    data: Path | str | None = None,
    fresh: bool = False,
    **settings: Any,
) -> CleanResult:
    """Keep the largest part of a graph that is shown to be this accurate, and save it as `output` if that is given.

    The other arguments are those of `audit`. A `judge` reads every triple.
    """
    with _imported(graph, rules, options, data) as (server, imported):
        client, layout = server.client, imported.report.layout if imported.report else None
        format = kept_format(Path(output).suffix, layout) if output else None
        if output:
            check_outputs([Path(graph)] if isinstance(graph, str | Path) else [], Path(output))
        settings |= {"keep_accuracy": keep_accuracy} | ({"judge": _judge_settings(server, judge)} if judge else {})
        audit_id = _start(server, imported.id, settings, fresh)
        _answer_all(client, audit_id, {"triples": label})
        deque(client.watch(audit_id), maxlen=0)
        lines, own_form = client.kept(audit_id, "jsonl")
        if output and format:
            content, own_form = client.kept(audit_id, format)
            Path(output).write_bytes(content)
        found = _result(client, audit_id)
        assert found.report.cleaning
        rows = [json.loads(line) for line in lines.splitlines()]
        dropped = list(csv.DictReader(io.StringIO(client.dropped(audit_id).decode("utf-8-sig"), newline="")))
        return CleanResult(found.summary, found.report.cleaning.kept, own_form, rows, dropped, found)


@contextmanager
def _imported(
    graph: Any, rules: Path | str | None, options: ImportOptions | None, data: Path | str | None
) -> Iterator[tuple[Embedded, GraphView]]:
    with scratch_folder() as scratch:
        paths, options = _as_files(graph, rules, options, scratch)
        with embedded(Settings(data=Path(data or scratch / "data"), database_url=None, bus_url=None)) as server:
            yield server, server.graph(paths, options)


def _start(server: Embedded, graph_id: str, settings: dict[str, Any], fresh: bool) -> str:
    started, new = server.audit(graph_id, settings, fresh)
    if started.status == "finished" and not new:  # its answers may be another function's
        started, _ = server.audit(graph_id, settings, fresh=True)
    return started.id


def compare(
    old: Any,
    new: Any,
    label: Labeller,
    *,
    judge: str | dict[str, Any] | JudgeFunction | None = None,
    options: ImportOptions | None = None,
    data: Path | str | None = None,
    fresh: bool = False,
    **settings: Any,
) -> Result:
    """Find which of two graphs is better. `label` is not told which a claim is from. The rest is as for `audit`."""
    with scratch_folder() as scratch:
        old, new = _as_file(old, scratch, "old"), _as_file(new, scratch, "new")
        with _imported(new, None, options, data) as (server, graph):
            against = server.graph([old], options or ImportOptions())
            pair = server.pair(graph.id, against.id, settings.get("question"))
            if judge:
                settings["judge"] = _judge_settings(server, judge)
            audit_id = _start(server, pair.id, settings, fresh)
            _answer_all(server.client, audit_id, {"triples": label})
            return _result(server.client, audit_id)


def check(
    graph: Any,
    *,
    rules: Path | str | None = None,
    options: ImportOptions | None = None,
    fail_on: str | Sequence[str] = (),
    output: Path | str | None = None,
) -> CheckReport:
    """The faults that need no labels. `fail_on` decides `passed`, and `output` is a CSV file for every faulty row."""
    limits = limits_of([fail_on] if isinstance(fail_on, str) else fail_on)
    with scratch_folder() as scratch:
        paths, options = _as_files(graph, rules, options, scratch)
        import_graph(paths, scratch / "graph", options)
        opened = Graph.open(scratch / "graph")
        if output:
            with Path(output).open("wb") as file:
                file.writelines(rows_file(opened))
        return check_report(opened, limits)


def _send_labels(client: Client, graph_id: str, labels: Any, column: str | None) -> str:
    if isinstance(labels, dict):
        labels = [{"id": key, column or "label": value} for key, value in labels.items()]
    if isinstance(labels, list):
        rows = [row.model_dump(mode="json") if isinstance(row, LabelRow) else row for row in labels]
        labels = json.dumps(rows, default=str).encode()
    elif not isinstance(labels, str | Path | None):
        with scratch_folder() as scratch, duckdb.connect() as db:
            db.read_parquet(str(_as_file(labels, scratch))).write_csv(str(scratch / "labels.csv"))
            labels = (scratch / "labels.csv").read_bytes()
    matched = client.send_labels(graph_id, labels, column)
    if matched.unmatched:
        warnings.warn("\n".join(map(str, (matched, *matched.unmatched))), stacklevel=3)
    return matched.id


def _result(client: Client, audit_id: str) -> Result:
    report, html = client.report(audit_id), client.download(audit_id, "report.html").decode()
    found, opinion = report.result, None
    decision = found.decision
    if found.unattended and found.judge:
        if not found.judge.enough or found.judge.state == "unreachable":
            raise UserError(report.summary)
        opinion, decision = found.judge.accepts, found.judge.decision
    merges = client.merges(audit_id) if "duplicates" in found.margins else []
    estimates = {str(measure): getattr(found, measure) for measure in MEASURES}
    return Result(report.summary, report, client.labels(audit_id), html, opinion, decision, merges=merges, **estimates)


def _judge_settings(server: Embedded, judge: str | dict[str, Any] | JudgeFunction) -> dict[str, Any]:
    settings = judge if isinstance(judge, dict) else {"model": judge}
    if not callable(function := settings.get("model")):
        return settings
    name = f"{getattr(function, '__name__', type(function).__name__)}()"
    server.add_judge(name, function)
    return settings | {"model": name}


def _as_judge(label: Labeller) -> JudgeFunction:
    @wraps(label)
    def judge(card: TripleCard) -> float | None:
        return _PROBABILITIES[_verdict(label(card))]

    return judge


def _answer_all(client: Client, audit_id: str, functions: dict[Measure, Any]) -> None:
    """A rule may call for a question that has no function. Unsure proves nothing, so the rule is then left unused."""
    by_kind = {MEASURES[measure].kind: partial(_ASK[measure], function) for measure, function in functions.items()}
    for task in client.tasks(audit_id):
        client.answer(task, by_kind[task.kind](task, client) if task.kind in by_kind else Verdict.UNSURE)


def _label(label: Labeller, task: TripleTask, client: Client) -> Verdict:
    return _verdict(label(task.triple))


def _link(link: Linker, task: MentionTask, client: Client) -> MentionCard | Verdict | None:
    same = link(task.mention, task.candidates)
    if same not in (None, Verdict.UNSURE, *task.candidates):
        raise UserError(f"`link` returned {same!r}: it must be a candidate, None or Verdict.UNSURE.")
    return same


def _match(match: Matcher, task: DuplicateTask, client: Client) -> Judgement | Verdict:
    same = match(task.entity, task.candidates)
    if same is Verdict.UNSURE:
        return same
    if not isinstance(same, list | tuple) or any(card not in task.candidates for card in same):
        raise UserError(f"`match` returned {same!r}: it must be a list of candidates, or Verdict.UNSURE.")
    return task.judgement(same)


def _facts(facts: FactLister, task: FactsTask, client: Client) -> Judgement | Verdict:
    listed = facts(task.stretch, partial(client.claims, task))
    if listed is Verdict.UNSURE:
        return listed
    if not isinstance(listed, list | tuple) or not all(isinstance(fact, TripleCard | str) for fact in listed):
        raise UserError(f"`facts` returned {listed!r}: it must be a list of claims and strings, or Verdict.UNSURE.")
    return task.judgement(listed)


_ASK: dict[Measure, Callable[..., Any]] = {
    "triples": _label,
    "linking": _link,
    "duplicates": _match,
    "completeness": _facts,
}
"""Puts a task to the user's function for that measure, and checks what it returns."""


def _verdict(said: Any) -> Verdict:
    try:
        return Verdict(said) if isinstance(said, str) else _VERDICTS[said]
    except (ValueError, KeyError, TypeError):
        raise UserError(f"`label` returned {said!r}: it must be True, False or None.") from None


def _as_files(
    graph: Any, rules: Path | str | None, options: ImportOptions | None, folder: Path
) -> tuple[list[Path], ImportOptions]:
    paths, options = [_as_file(graph, folder)], options or ImportOptions()
    if not rules:
        return paths, options
    return [*paths, Path(rules)], options.model_copy(update={"rules_file": Path(rules).name})


def _as_file(graph: Any, folder: Path, name: str = "triples") -> Path:
    if isinstance(graph, str | Path):
        return Path(graph)
    if isinstance(graph, list):
        file = folder / f"{name}.jsonl"
        file.write_text("".join(json.dumps(row) + "\n" for row in graph), encoding="utf-8")
        return file
    file = folder / f"{name}.parquet"
    with duckdb.connect() as db:
        try:
            db.register("frame", graph)
        except duckdb.Error:
            raise UserError(
                f"Cannot audit a {type(graph).__name__}: give a path, a data frame or a list of dicts."
            ) from None
        db.table("frame").write_parquet(str(file))
    return file
