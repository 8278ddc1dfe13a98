"""`kgaudit.audit`: a whole audit inside one's own program, answered by one's own function."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from .client import Client
from .collector.reporting.schemas import LabelRow, Report
from .common.settings import Settings
from .domain.cards import MentionCard, TripleCard
from .domain.errors import UserError
from .domain.estimates import Estimate
from .domain.inference_graphs import Verdict
from .domain.scratch import scratch_folder
from .helper.schemas import TripleTask
from .sampler.importing.options import ImportOptions
from .server.embedded import embedded

Labeller = Callable[[TripleCard], bool | str | None]
"""True, False, or None for unsure."""
Linker = Callable[[MentionCard, Sequence[MentionCard]], MentionCard | Verdict | None]
"""The candidate that is the same thing, None for a new entity, or Verdict.UNSURE."""

_VERDICTS: dict[object, Verdict] = {True: Verdict.CORRECT, False: Verdict.INCORRECT, None: Verdict.UNSURE}


@dataclass(frozen=True)
class Result:
    summary: str
    triples: Estimate | None
    linking: Estimate | None
    report: Report = field(repr=False)
    labels: list[LabelRow] = field(repr=False)
    html: str = field(repr=False)


def audit(
    graph: Any,
    label: Labeller | None = None,
    link: Linker | None = None,
    *,
    rules: Path | str | None = None,
    options: ImportOptions | None = None,
    data: Path | str | None = None,
    fresh: bool = False,
    **settings: Any,
) -> Result:
    """Audit a path, a data frame (pandas, Polars, Arrow) or a list of dicts.

    `label` measures triple accuracy and `link` linking accuracy. `settings` are those of `POST /v1/audits`.
    With `data`, answers are kept in that folder: a second call carries on an audit that has work left, unless
    `fresh`, and `baseline` can name an earlier one.
    """
    if not (label or link):
        raise UserError("Give a `label` function, a `link` function, or both.")
    settings.setdefault("measure", "both" if label and link else "triples" if label else "linking")
    with scratch_folder() as scratch:
        paths, options = [_as_file(graph, scratch)], options or ImportOptions()
        if rules:
            paths.append(Path(rules))
            options = options.model_copy(update={"rules_file": Path(rules).name})
        own = Settings(data=Path(data or scratch / "data"), database_url=None, bus_url=None)
        with embedded(own) as server:
            client = server.client
            graph_id = server.graph(paths, options).id
            started, new = server.audit(graph_id, settings, fresh)
            if started.status == "finished" and not new:  # its answers may be another function's
                started, _ = server.audit(graph_id, settings, fresh=True)
            _answer_all(client, started.id, label, link)
            report, html = client.report(started.id), client.download(started.id, "report.html").decode()
            found = report.result
            return Result(report.summary, found.triples, found.linking, report, client.labels(started.id), html)


def _answer_all(client: Client, audit_id: str, label: Labeller | None, link: Linker | None) -> None:
    """A rule may call for a question of the other kind. Unsure proves nothing, so the rule is then left unused."""
    for task in client.tasks(audit_id):
        if isinstance(task, TripleTask):
            client.answer(task, _verdict(label(task.triple) if label else None))
        else:
            same = link(task.mention, task.candidates) if link else Verdict.UNSURE
            if same not in (None, Verdict.UNSURE, *task.candidates):
                raise UserError(f"`link` returned {same!r}: it must be a candidate, None or Verdict.UNSURE.")
            client.answer(task, same)


def _verdict(said: Any) -> Verdict:
    try:
        return Verdict(said) if isinstance(said, str) else _VERDICTS[said]
    except (ValueError, KeyError, TypeError):
        raise UserError(f"`label` returned {said!r}: it must be True, False or None.") from None


def _as_file(graph: Any, folder: Path) -> Path:
    if isinstance(graph, str | Path):
        return Path(graph)
    if isinstance(graph, list):
        file = folder / "triples.jsonl"
        file.write_text("".join(json.dumps(row) + "\n" for row in graph), encoding="utf-8")
        return file
    file = folder / "triples.parquet"
    with duckdb.connect() as db:
        try:
            db.register("frame", graph)
        except duckdb.Error:
            raise UserError(
                f"Cannot audit a {type(graph).__name__}: give a path, a data frame or a list of dicts."
            ) from None
        db.table("frame").write_parquet(str(file))
    return file
