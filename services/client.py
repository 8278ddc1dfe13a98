"""A typed client of the HTTP API. A refusal raises the error that the server raised, with its message."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, TypeVar

import httpx
from pydantic import TypeAdapter
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from .collector.reporting.frames import labels_frame
from .collector.reporting.schemas import LabelRow, Report
from .collector.schemas import EstimateView
from .domain.cards import EntityCard, MentionCard, Passage, TripleCard
from .domain.checks import CheckReport
from .domain.cleaning.formats import OWN_HEADER, KeptFormat
from .domain.duplicates import Merge
from .domain.errors import STATUS_CODES, Unavailable, UserError
from .domain.folders import graph_files
from .domain.given_labels import MatchedLabels
from .domain.groups import SUSPECTS_LISTED, Breakdown, Suspect
from .domain.inference_graphs import Verdict
from .domain.plans import Focus
from .domain.waiting import Waiting
from .helper.platforms.workbook.schemas import DEFAULT_EXPERT, ROWS_HEADER, WorkbookReceipt
from .helper.schemas import AnyTask, FactsTask, Judgement, NextTask, Receipt
from .sampler.importing.options import ImportOptions
from .sampler.schemas import AuditView, Forecast, GraphSummary, GraphView, IssuedToken

T = TypeVar("T")
Progress = Callable[[str, float], None]
Download = Literal[
    "report.html",
    "report.json",
    "labels.csv",
    "labels.jsonl",
    "labels.xlsx",
    "export.json",
    "merges.csv",
    "merges.json",
]

_ERRORS = {status: kind for kind, status in STATUS_CODES.items()}
_RETRY_PAUSES = (0.1, 0.5, 1, 2)


class Workbook(NamedTuple):
    content: bytes
    """An .xlsx file."""
    rows: int


class Client:
    def __init__(self, url: str, token: str) -> None:
        if not (url.startswith(("http://", "https://")) and token.isascii() and token.isprintable()):
            raise UserError("The server's address must start with http:// or https://, and a token is plain ASCII.")
        self.url = url.rstrip("/")
        self._headers = {"Authorization": f"Bearer {token.strip()}"}
        self._direct = httpx.URL(url).host in ("127.0.0.1", "localhost", "::1")
        self._http = httpx.Client(base_url=self.url, headers=self._headers, timeout=120, trust_env=not self._direct)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def upload(
        self,
        *paths: Path | str,
        name: str | None = None,
        options: ImportOptions | None = None,
        progress: Progress | None = None,
    ) -> GraphView:
        """Send files, or the files in a folder, and wait for the import. Gold labels are never sent."""
        files = _files([Path(path) for path in paths])
        form = {
            "name": name or Path(paths[0]).resolve().name,
            "options": (options or ImportOptions()).model_dump_json(),
        }
        with ExitStack() as stack:
            parts = [("files", (file.name, stack.enter_context(file.open("rb")))) for file in files]
            graph = self.call(GraphView, "POST", "/v1/graphs", files=parts, data=form)
        return self.imported(graph.id, progress)

    def pair(
        self, graph_id: str, against: str, question: str | None = None, progress: Progress | None = None
    ) -> GraphView:
        """One graph made of two. An audit of it gives the accuracy of `graph_id` less that of `against`."""
        body = {"graph_id": graph_id, "against": against, "question": question}
        return self.imported(self.call(GraphView, "POST", "/v1/graphs/pairs", json=body).id, progress)

    def imported(self, graph_id: str, progress: Progress | None = None) -> GraphView:
        """Wait until the graph is ready."""
        while (graph := self.call(GraphView, "GET", f"/v1/graphs/{graph_id}")).status == "importing":
            if progress:
                progress(graph.stage, graph.progress)
            time.sleep(0.05)
        if graph.error:
            self.delete_graph(graph_id)
            raise UserError(graph.error)
        return graph

    def graphs(self) -> list[GraphSummary]:
        return self.call(list[GraphSummary], "GET", "/v1/graphs")

    def delete_graph(self, graph_id: str) -> None:
        self.request("DELETE", f"/v1/graphs/{graph_id}")

    def check(self, graph_id: str, fail_on: Sequence[str] = ()) -> CheckReport:
        """The faults that need no labels."""
        return self.call(CheckReport, "GET", f"/v1/graphs/{graph_id}/check", params={"fail_on": list(fail_on)})

    def faulty_rows(self, graph_id: str) -> bytes:
        """Every row that a check found, as CSV."""
        return self.request("GET", f"/v1/graphs/{graph_id}/check/rows").content

    def send_labels(self, graph_id: str, file: Path | str | bytes | None, column: str | None = None) -> MatchedLabels:
        """Labels that people already have: in a file, or in a kept column. An audit takes their id as `labels`."""
        content, params = None if file is None else _content(file), {"column": column} if column else {}
        path = f"/v1/graphs/{graph_id}/labels"
        return self.call(MatchedLabels, "POST", path, params=params, content=content, again=True)

    def forecast(self, graph_id: str, **settings: Any) -> Forecast:
        return self.call(Forecast, "POST", "/v1/audits/forecast", json={"graph_id": graph_id, **settings})

    def start_audit(self, graph_id: str, **settings: Any) -> AuditView:
        """Settings are those of `POST /v1/audits`, such as `margin` and `threshold`. `baseline` may also be "last"."""
        if settings.get("baseline") == "last":
            settings["baseline"] = self.last_audit(graph_id, settings.get("focus"))
        return self.call(AuditView, "POST", "/v1/audits", json={"graph_id": graph_id, **settings})

    def last_audit(self, graph_id: str, focus: object = None, of_others: bool = False) -> str | None:
        """The newest reusable audit of another graph: one of the same name, if there is one.

        An audit of its own graph serves an audit of one group, or when there is no other and not `of_others`.
        """
        name = self.call(GraphView, "GET", f"/v1/graphs/{graph_id}").name
        audits = [audit for audit in self.audits() if not (of_others and audit.graph_id == graph_id)]
        audits.sort(key=lambda audit: (not focus and audit.graph_id == graph_id, audit.graph_name != name))
        return best.id if (best := self.best_baseline(audits, focus)) else None

    def best_baseline(self, audits: list[AuditView], focus: object = None) -> AuditView | None:
        """The first that is reusable. A cleaning gives way to an audit of its graph that has a narrower interval.

        An audit of one group serves only a later one with the same `focus`.
        """
        group = Focus.model_validate(focus) if focus else None
        audits = [audit for audit in audits if audit.spec.focus in (None, group)]
        first = next(filter(self._reusable, audits), None)
        if first is None or not first.spec.keep_accuracy:
            return first

        def width(audit: AuditView) -> float:
            found = self.estimate(audit.id).triples
            return found.high - found.low if found and found.low is not None and found.high is not None else 1.0

        return min((audit for audit in audits if audit.graph_id == first.graph_id and self._reusable(audit)), key=width)

    def _reusable(self, audit: AuditView) -> bool:
        """Whether it has answers for a re-audit to build on. It need not have finished."""
        usable = audit.status != "cancelled" and not audit.population.pair
        return usable and bool(audit.baseline or self.estimate(audit.id).answers)

    def audits(self) -> list[AuditView]:
        return self.call(list[AuditView], "GET", "/v1/audits")

    def change_audit(self, audit_id: str, **changes: Any) -> AuditView:
        return self.call(AuditView, "PATCH", f"/v1/audits/{audit_id}", json=changes)

    def steer(self, audit_id: str, action: Literal["pause", "resume", "cancel"]) -> AuditView:
        return self.call(AuditView, "POST", f"/v1/audits/{audit_id}/{action}", again=True)

    def delete_audit(self, audit_id: str) -> None:
        self.request("DELETE", f"/v1/audits/{audit_id}")

    def invite(
        self, audit_id: str, name: str, role: Literal["annotator", "viewer"] = "annotator", trusted: bool = False
    ) -> IssuedToken:
        body = {"audit_id": audit_id, "name": name, "role": role, "trusted": trusted}
        return self.call(IssuedToken, "POST", "/v1/tokens", json=body)

    def tasks(
        self, audit_id: str, annotator: str | None = None, on_wait: Callable[[Waiting], None] | None = None
    ) -> Iterator[AnyTask]:
        """Until the audit finishes. A task comes again until it is answered or skipped.

        `on_wait` is called when there is no task, once for each new reason.
        """
        body, told = {"audit_id": audit_id, "annotator": annotator}, None
        while (reply := self.call(NextTask, "POST", "/v1/tasks/next", json=body, again=True)).status != "finished":
            if on_wait and reply.waiting and reply.waiting.reason not in (told, "draws"):
                on_wait(reply.waiting)
                told = reply.waiting.reason
            if reply.task:
                told = None
                yield reply.task
            else:
                time.sleep(1 if reply.paused else 0.05)

    def answer(
        self,
        task: AnyTask,
        reply: Judgement | Verdict | MentionCard | None,
        annotator: str | None = None,
        seconds: float | None = None,
    ) -> Receipt:
        """A `Judgement` answers any task. For a mention, so does the candidate that is the same thing, or None."""
        judgement: dict[str, Any]
        if isinstance(reply, Judgement):
            judgement = reply.model_dump(mode="json", exclude_unset=True)
        else:
            judgement = {"verdict": reply} if isinstance(reply, str) else {"same_as": reply.id if reply else None}
        body = {"annotator": annotator, "seconds": seconds, **judgement}
        return self.call(Receipt, "POST", f"/v1/tasks/{task.id}/answer", json=body, again=True)

    def search_entities(self, task: AnyTask, name: str) -> list[EntityCard]:
        """For a task on duplicates: the entities whose names are most like this one."""
        audit_id = task.id.partition("-")[0]
        return self.call(list[EntityCard], "GET", f"/v1/audits/{audit_id}/entities", params={"name": name[:200]})

    def claims(self, task: FactsTask, fact: str) -> list[TripleCard]:
        """The whole graph's nearest claims to a fact, to see before calling it missing."""
        path, query = f"/v1/audits/{task.id.partition('-')[0]}/claims", {"q": fact, "stretch": task.stretch.id}
        return self.call(list[TripleCard], "GET", path, params=query)

    def undo(self, task: AnyTask, annotator: str | None = None) -> None:
        """The task is then the next one again."""
        self.request("DELETE", f"/v1/tasks/{task.id}/answer", params={"annotator": annotator} if annotator else None)

    def skip(self, task: AnyTask) -> None:
        self.request("POST", f"/v1/tasks/{task.id}/skip", again=True)

    def source_page(
        self, task: AnyTask, source: str, start: int = 0, backwards: bool = False, find: str = ""
    ) -> Passage:
        """More of a source of which the task shows only a `part`."""
        query = {"id": source, "start": start, "backwards": backwards, "find": find}
        return TypeAdapter(Passage).validate_json(self.request("GET", f"/v1/tasks/{task.id}/source", params=query).text)

    def workbook(
        self, audit_id: str, annotator: str | None = None, max_rows: int | None = None, days: float | None = None
    ) -> Workbook:
        """The tasks that the audit will probably need, for an expert to answer in a spreadsheet."""
        options = {"audit_id": audit_id, "annotator": annotator, "max_rows": max_rows, "days": days}
        body = {name: value for name, value in options.items() if value is not None}
        reply = self.request("POST", "/v1/workbooks", json=body, again=True)
        return Workbook(reply.content, int(reply.headers[ROWS_HEADER]))

    def return_workbook(self, audit_id: str, file: Path | str | bytes, annotator: str | None = None) -> WorkbookReceipt:
        """Store the answers in a workbook, saved as Excel, OpenDocument or CSV. Safe to send again."""
        content = _content(file)
        params = {"audit_id": audit_id} | ({"annotator": annotator} if annotator else {})
        return self.call(WorkbookReceipt, "POST", "/v1/workbooks/answers", params=params, content=content, again=True)

    def cancel_workbook(self, audit_id: str, annotator: str | None = None) -> None:
        """Its tasks go to others."""
        self.request("DELETE", "/v1/workbooks", params={"audit_id": audit_id, "annotator": annotator or DEFAULT_EXPERT})

    def estimate(self, audit_id: str) -> EstimateView:
        return self.call(EstimateView, "GET", f"/v1/estimates/{audit_id}")

    def watch(self, audit_id: str) -> Iterator[EstimateView]:
        """The estimate now and at each change, until the audit ends. A lost connection is made again."""
        for estimate in self._estimates(audit_id):
            yield estimate
            if estimate.status in ("finished", "cancelled"):
                return

    def _estimates(self, audit_id: str) -> Iterator[EstimateView]:
        """While the stream is not to be had, as behind a proxy that does not pass it, this polls."""
        address = f"ws{self.url.removeprefix('http')}/v1/estimates/{audit_id}/stream"
        while True:
            with (
                suppress(WebSocketException, OSError, UnicodeError),
                connect(address, additional_headers=self._headers, proxy=None if self._direct else True) as socket,
            ):
                while True:
                    with suppress(TimeoutError):  # on Windows, Ctrl-C cannot end a wait that has no limit
                        yield EstimateView.model_validate_json(socket.recv(timeout=0.5))
            yield self.estimate(audit_id)
            time.sleep(1)

    def report(self, audit_id: str) -> Report:
        return Report.model_validate_json(self.download(audit_id, "report.json"))

    def labels(self, audit_id: str) -> list[LabelRow]:
        return [LabelRow.model_validate_json(line) for line in self.download(audit_id, "labels.jsonl").splitlines()]

    def merges(self, audit_id: str) -> list[Merge]:
        """Of an audit of duplicates: the confirmed pairs, and then the likely ones."""
        return self.call(list[Merge], "GET", f"/v1/audits/{audit_id}/merges")

    def breakdowns(self, audit_id: str) -> list[Breakdown]:
        return self.call(list[Breakdown], "GET", f"/v1/estimates/{audit_id}/breakdowns")

    def suspects(self, audit_id: str, limit: int = SUSPECTS_LISTED) -> list[Suspect]:
        """The unchecked triples that are most likely to be wrong."""
        return self.call(list[Suspect], "GET", f"/v1/audits/{audit_id}/suspects", params={"limit": limit})

    def labels_frame(self, audit_id: str) -> Any:
        """The labels as a pandas data frame."""
        return labels_frame(self.labels(audit_id))

    def download(self, audit_id: str, what: Download) -> bytes:
        name, format = what.split(".")
        owner = "audits" if name == "merges" else "estimates"
        return self.request("GET", f"/v1/{owner}/{audit_id}/{name}", params={"format": format}).content

    def kept(self, audit_id: str, format: KeptFormat = "csv") -> tuple[bytes, bool]:
        """A cleaned graph, and whether it is in the user's own form rather than a plain table of its triples."""
        reply = self.request("GET", f"/v1/audits/{audit_id}/kept", params={"format": format}, timeout=None)
        return reply.content, reply.headers[OWN_HEADER] == "true"

    def dropped(self, audit_id: str) -> bytes:
        """What a cleaning drops, with the reasons, as CSV."""
        return self.request("GET", f"/v1/audits/{audit_id}/dropped", timeout=None).content

    def call(self, returns: type[T], method: str, path: str, **arguments: Any) -> T:
        """Any route that replies with JSON."""
        return TypeAdapter(returns).validate_json(self.request(method, path, **arguments).content)

    def request(self, method: str, path: str, again: bool = False, **arguments: Any) -> httpx.Response:
        """`again` says that the request is safe to repeat while the server is away, as a GET always is."""
        for pause in _RETRY_PAUSES if again or method == "GET" else ():
            try:
                return self._once(method, path, arguments)
            except Unavailable:
                time.sleep(pause)
        return self._once(method, path, arguments)

    def _once(self, method: str, path: str, arguments: dict[str, Any]) -> httpx.Response:
        try:
            reply = self._http.request(method, path, **arguments)
        except httpx.TransportError as error:
            raise Unavailable(f"Cannot reach {self.url}: {error}") from error
        if reply.is_success:
            return reply
        explained = reply.headers.get("content-type") == "application/problem+json"
        kind = _ERRORS.get(reply.status_code, Unavailable if reply.is_server_error else UserError)
        raise kind(reply.json()["detail"] if explained else f"{self.url} replied {reply.status_code}.")


def _content(file: Path | str | bytes) -> bytes:
    try:
        return file if isinstance(file, bytes) else Path(file).read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {error.filename}: {error.strerror}.") from None


def _files(paths: Sequence[Path]) -> list[Path]:
    """The last of each name, so that a file given beside a folder wins over the folder's own."""
    if not (by_name := {file.name: file for path in paths for file in graph_files(path)}):
        raise UserError("There is no file to upload.")
    return list(by_name.values())
