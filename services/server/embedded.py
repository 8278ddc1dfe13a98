"""All three services on a thread of the calling program, and audits of files on this machine."""

import asyncio
import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from ..client import Client, Progress
from ..common.ids import new_id
from ..common.settings import Settings
from ..domain.errors import NotFound
from ..domain.folders import graph_files
from ..domain.plans import AuditSpec, OwnMargins, make_plan
from ..sampler.graph import Graph
from ..sampler.importing.options import ImportOptions
from ..sampler.integrity import damage
from ..sampler.judging.judges import JudgeFunction
from ..sampler.original_files import Original
from ..sampler.schemas import AuditView, GraphSummary, GraphView, NewAudit
from ..sampler.service import Sampler
from .local_graphs import ImportMemory, identical, mend, signature
from .running import Running, run_loop, running
from .sign_in import SignInLinks

SMALL_BYTES = 2**21
"""Files up to this size import in about the time that it takes to start a process for them, so none is started."""

_ADJUSTABLE = {"margin", *OwnMargins.model_fields, "budget", "instructions", "name", "judge"}
"""When an audit is resumed these may differ, and those not given stay as they are."""


@dataclass
class Embedded:
    client: Client
    token: str
    """An admin token that lasts only as long as the server."""
    data: Path
    sign_in_links: SignInLinks
    _imports: ImportMemory
    _sampler: Sampler
    _loop: asyncio.AbstractEventLoop

    def graph(self, paths: Sequence[Path], options: ImportOptions, progress: Progress | None = None) -> GraphView:
        """Import the files where they lie, unless they are untouched since an earlier import."""
        original = Original.as_it_is(paths, options)
        graph = self._imported(paths, options, progress)
        self._sampler.graphs.originals.remember(graph.id, original)
        return graph

    def _imported(self, paths: Sequence[Path], options: ImportOptions, progress: Progress | None) -> GraphView:
        stamp = signature(paths, options)
        if (known := self._imports.graph_id(stamp)) and self._is_whole(known):
            with suppress(NotFound):
                return self.client.imported(known)
        small = sum(file.stat().st_size for path in paths for file in graph_files(path)) <= SMALL_BYTES
        adding = self._sampler.graphs.add(new_id(), paths[0].resolve().name, paths, options, in_thread=small)
        graph = self.client.imported(asyncio.run_coroutine_threadsafe(adding, self._loop).result().id, progress)
        for earlier in self._versions(paths[0], or_moved=True):
            if not self._is_whole(earlier.id):
                self._mend(earlier.id, self.opened(graph.id), same_files=earlier.id == known)
            comparable = earlier.id != graph.id and self._is_whole(earlier.id)
            if comparable and identical(self.opened(earlier.id), self.opened(graph.id)):
                self.client.delete_graph(graph.id)
                graph = self.client.imported(earlier.id)
                break
        self._imports.remember(stamp, paths[0], graph.id)
        return graph

    def pair(self, graph_id: str, against: str, question: str | None, progress: Progress | None = None) -> GraphView:
        """The pair that was made of these two before, so that its audit can go on, or else a new one."""
        stamp = f"{graph_id}-{against}-{question}"
        if (known := self._imports.graph_id(stamp)) and self._is_whole(known):
            with suppress(NotFound):
                return self.client.imported(known)
        graph = self.client.pair(graph_id, against, question, progress)
        self._imports.remember(stamp, self.data / "graphs" / graph.id, graph.id)
        return graph

    def earlier_audit(self, path: Path, focus: object = None) -> AuditView | None:
        """The one to build on, among the audits of every version of the graph at this path."""
        here = path.resolve()
        versions = {
            graph.id
            for graph in self._versions(path)
            if self._imports.origin(graph.id) in (None, here) or self._moved(graph)
        }
        audits = [audit for audit in self.client.audits() if audit.graph_id in versions]
        return self.client.best_baseline(audits, focus)

    def can_build_on(self, audit: AuditView) -> bool:
        return self._is_whole(audit.graph_id)

    def audit(
        self,
        graph_id: str,
        settings: dict[str, Any],
        fresh: bool = False,
        baseline: str | None = None,
        before_new: Callable[[], None] = lambda: None,
    ) -> tuple[AuditView, bool]:
        """The graph's latest audit that these settings can carry on, or else a new one; and whether it is new.

        A new one builds on `baseline`, if that is given.
        """
        asked = NewAudit(graph_id=graph_id, **settings)
        given = asked.model_dump(exclude_unset=True, mode="json")
        for audit in [] if fresh else self.client.audits():
            if audit.graph_id == graph_id and audit.status != "cancelled" and _carries_on(audit, asked):
                changes = {name: value for name, value in given.items() if name in _ADJUSTABLE}
                changes["budget"] = audit.spec.budget.model_dump() | changes.get("budget", {})
                if audit.spec.judge and "judge" in changes:
                    changes["judge"] = audit.spec.judge.model_dump() | changes["judge"] if changes["judge"] else None
                if audit.spec.unattended and not asked.unattended:
                    changes["unattended"] = False
                self.client.change_audit(audit.id, **changes)
                return self.client.steer(audit.id, "resume"), False
        before_new()
        if fresh and not baseline and asked.baseline == "last":
            given["baseline"] = self.client.last_audit(graph_id, asked.focus, of_others=not asked.focus)
        return self.client.start_audit(**given | ({"baseline": baseline} if baseline else {})), True

    def add_judge(self, model: str, function: JudgeFunction) -> None:
        """Audits that name this model call the function."""
        self._loop.call_soon_threadsafe(self._sampler.judges.add_function, model, function)

    def opened(self, graph_id: str) -> Graph:
        return self._sampler.graphs.open(graph_id)

    def _versions(self, path: Path, or_moved: bool = False) -> list[GraphSummary]:
        """The graphs that came from this path, or from another with the same name."""
        path = path.resolve()
        return [
            graph
            for graph in self.client.graphs()
            if graph.status == "ready"
            and (graph.name == path.name or self._imports.origin(graph.id) == path or (or_moved and self._moved(graph)))
        ]

    def _moved(self, graph: GraphSummary) -> bool:
        """Its files are no longer where they were, so they may be the ones at hand."""
        origin = self._imports.origin(graph.id)
        return origin is not None and not origin.exists()

    def _mend(self, graph_id: str, imported: Graph, same_files: bool) -> None:
        """So that its audits go on. What a re-audit stored beside the graph is in no import."""
        folder = self.data / "graphs" / graph_id
        audits = [audit for audit in self.client.audits() if audit.graph_id == graph_id]
        beyond_mending = any(audit.baseline for audit in audits) and not (folder / "derived").exists()
        if not beyond_mending and all(audit.fingerprint == imported.fingerprint for audit in audits):
            mend(folder, imported.folder, same_files)

    def _is_whole(self, graph_id: str) -> bool:
        return not damage(self.data / "graphs" / graph_id)


@contextmanager
def embedded(settings: Settings, host: str = "127.0.0.1", port: int = 0) -> Iterator[Embedded]:
    """A configured admin token is accepted, but is never used or handed out here."""
    token = secrets.token_urlsafe(24)
    settings = settings.model_copy(update={"admin_token": settings.admin_token or SecretStr(token)})
    started: Future[tuple[Running, asyncio.AbstractEventLoop]] = Future()
    stop: Future[None] = Future()

    async def serve() -> None:
        try:
            async with running(settings, host=host, port=port, warm_up=False) as server:
                started.set_result((server, asyncio.get_running_loop()))
                await asyncio.wrap_future(stop)
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    thread = threading.Thread(target=lambda: run_loop(serve()), name="kgaudit", daemon=True)
    thread.start()
    try:
        server, loop = started.result()
        server.app.state.runtime.passing_token = token
        links, imports = SignInLinks(server.app, token), ImportMemory(settings.data)
        with Client(server.url, token) as client:
            yield Embedded(client, token, settings.data, links, imports, server.app.state.sampler, loop)
    finally:
        stop.set_result(None)
        thread.join()


def _carries_on(audit: AuditView, asked: NewAudit) -> bool:
    """It measures the same things in the same way, to margins no narrower than those asked."""

    def essence(spec: AuditSpec) -> object:
        plan = make_plan(spec, audit.population)
        resolved = {"seed", "measure", "question", "cost_model", "costs", "unattended"}
        return plan.measures, plan.question, plan.costs, spec.model_dump(exclude=_ADJUSTABLE | resolved)

    margins = {name: getattr(audit.spec, name) or audit.spec.margin for name in ("margin", *OwnMargins.model_fields)}
    given = asked.model_fields_set
    looser = any((getattr(asked, name) or 0) > margins[name] for name in margins.keys() & given)
    return (
        not looser
        and essence(asked.spec) == essence(audit.spec)
        and all(getattr(asked, name) == getattr(audit, name) for name in {"review", "lease_seconds"} & given)
        and (asked.judge is None or asked.judge.model == (audit.spec.judge and audit.spec.judge.model))
        and audit.spec.unattended >= asked.unattended
        and asked.seed in (None, audit.seed)
        and asked.labels in (None, audit.labels)
        and asked.baseline in (None, "last", audit.baseline)
    )
