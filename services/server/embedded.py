"""All three services on a thread of the calling program, and audits of files on this machine."""

import asyncio
import filecmp
import hashlib
import secrets
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import uvloop
from pydantic import SecretStr

from ..client import Client, Progress
from ..common.ids import new_id
from ..common.settings import Settings
from ..domain.errors import NotFound
from ..domain.folders import graph_files
from ..domain.plans import AuditSpec, make_plan
from ..sampler.graph import Graph
from ..sampler.importing.options import ImportOptions
from ..sampler.importing.report import SKIPPED_FILE
from ..sampler.schemas import AuditView, GraphView, NewAudit
from ..sampler.service import Sampler
from .running import Running, running

_ADJUSTABLE = {"margin", "linking_margin", "budget", "instructions", "name"}
"""When an audit is resumed these may differ, and those not given stay as they are."""


@dataclass
class Embedded:
    client: Client
    token: str
    data: Path
    _sampler: Sampler
    _loop: asyncio.AbstractEventLoop

    def graph(self, paths: Sequence[Path], options: ImportOptions, progress: Progress | None = None) -> GraphView:
        """Import the files where they lie, unless they are untouched since an earlier import."""
        memo = self.data / "imported" / _signature(paths, options)
        with suppress(FileNotFoundError, NotFound):
            return self.client.imported(memo.read_text())
        adding = self._sampler.graphs.add(new_id(), paths[0].resolve().name, paths, options)
        graph = self.client.imported(asyncio.run_coroutine_threadsafe(adding, self._loop).result().id, progress)
        for earlier in self.client.graphs():
            same_name = earlier.id != graph.id and (earlier.name, earlier.status) == (graph.name, "ready")
            if same_name and _identical(self.opened(earlier.id), self.opened(graph.id)):
                self.client.delete_graph(graph.id)
                graph = self.client.imported(earlier.id)
                break
        memo.parent.mkdir(exist_ok=True)
        memo.write_text(graph.id)
        return graph

    def audit(self, graph_id: str, settings: dict[str, Any], fresh: bool = False) -> tuple[AuditView, bool]:
        """The graph's latest audit that these settings can carry on, or else a new one; and whether it is new."""
        asked = NewAudit(graph_id=graph_id, **settings)
        given = asked.model_dump(exclude_unset=True, mode="json")
        for audit in [] if fresh else self.client.audits():
            if audit.graph_id == graph_id and audit.status != "cancelled" and _carries_on(audit, asked):
                changes = {name: value for name, value in given.items() if name in _ADJUSTABLE}
                changes["budget"] = audit.spec.budget.model_dump() | changes.get("budget", {})
                self.client.change_audit(audit.id, **changes)
                return self.client.steer(audit.id, "resume"), False
        return self.client.start_audit(**given), True

    def opened(self, graph_id: str) -> Graph:
        return self._sampler.graphs.open(graph_id)


@contextmanager
def embedded(settings: Settings, host: str = "127.0.0.1", port: int = 0) -> Iterator[Embedded]:
    """Without a configured admin token, one is made that lasts only as long as the block."""
    token = settings.admin_token.get_secret_value() if settings.admin_token else secrets.token_urlsafe(24)
    settings = settings.model_copy(update={"admin_token": SecretStr(token)})
    started: Future[tuple[Running, asyncio.AbstractEventLoop]] = Future()
    stop: Future[None] = Future()

    async def serve() -> None:
        try:
            async with running(settings, host=host, port=port) as server:
                started.set_result((server, asyncio.get_running_loop()))
                await asyncio.wrap_future(stop)
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    thread = threading.Thread(target=lambda: uvloop.run(serve()), name="kgaudit", daemon=True)
    thread.start()
    try:
        server, loop = started.result()
        with Client(server.url, token) as client:
            yield Embedded(client, token, settings.data, server.app.state.sampler, loop)
    finally:
        stop.set_result(None)
        thread.join()


def _carries_on(audit: AuditView, asked: NewAudit) -> bool:
    """It measures the same things in the same way, to margins no narrower than those asked."""

    def essence(spec: AuditSpec) -> object:
        plan = make_plan(spec, audit.population)
        resolved = {"seed", "measure", "cost_model", "costs"}
        return plan.measures, plan.costs, spec.model_dump(exclude=_ADJUSTABLE | resolved)

    margins = {"margin": audit.spec.margin, "linking_margin": audit.spec.linking_margin or audit.spec.margin}
    looser = any((getattr(asked, name) or 0) > margins[name] for name in margins.keys() & asked.model_fields_set)
    return (
        not looser
        and essence(asked.spec) == essence(audit.spec)
        and (asked.review, asked.lease_seconds) == (audit.review, audit.lease_seconds)
        and asked.seed in (None, audit.seed)
        and asked.baseline in (None, "last", audit.baseline)
    )


def _signature(paths: Sequence[Path], options: ImportOptions) -> str:
    """Changes when a file is touched."""
    files = [file.resolve() for path in paths for file in graph_files(path)]
    stamps = [(file, file.stat().st_size, file.stat().st_ctime_ns) for file in files]
    return hashlib.sha256(repr((stamps, options)).encode()).hexdigest()


def _identical(first: Graph, second: Graph) -> bool:
    """In every stored byte, so also in ids, text, scores and rules. What designs have derived does not count."""
    stored = [file.relative_to(second.folder) for file in second.folder.rglob("*") if file.is_file()]
    own = [str(name) for name in stored if name.parts[0] != "derived" and name.name != SKIPPED_FILE]
    return (
        first.fingerprint == second.fingerprint and filecmp.cmpfiles(first.folder, second.folder, own, False)[0] == own
    )
