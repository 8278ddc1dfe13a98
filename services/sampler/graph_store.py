"""The graphs that the sampler holds: importing, listing, opening and deleting them."""

import asyncio
import logging
import shutil
import sys
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from sqlalchemy import exc, select

from ..common.ids import checked, new_id, unknown
from ..common.runtime import Runtime
from ..domain.errors import Conflict, NotFound, Unavailable, UserError
from . import import_job
from .disk import disk_space
from .graph import Graph
from .import_job import Job, JobNews, PairJob
from .importing.options import ImportOptions
from .importing.report import SKIPPED_FILE, ImportReport
from .integrity import DamagedGraph, open_whole
from .original_files import OriginalFiles
from .schemas import GraphSummary, GraphView, NewPair
from .tables import graphs

CONCURRENT_IMPORTS = 2
HEARTBEAT_SECONDS = 0.5
SILENT_SECONDS = 30
"""An import that has had no heartbeat for this long has died with its process."""
STALE_UPLOAD_SECONDS = 86_400
_TO_ERASE = ".deleted"
_CRASHED = JobNews(stage="Failed", progress=1, error="The import crashed, perhaps for lack of memory or disk.")

log = logging.getLogger(__name__)


class GraphStore:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._database = runtime.database
        self._graphs = runtime.settings.data.resolve() / "graphs"
        self._uploads = runtime.settings.data.resolve() / "uploads"
        self.originals = OriginalFiles(runtime.settings.data.resolve() / "originals")
        self._slots = asyncio.Semaphore(CONCURRENT_IMPORTS)
        self._jobs: dict[str, asyncio.Task[None]] = {}
        self._news: dict[str, JobNews] = {}
        self._opened: WeakValueDictionary[str, Graph] = WeakValueDictionary()

    async def start(self) -> None:
        for folder in (self._graphs, self._uploads):
            await asyncio.to_thread(folder.mkdir, parents=True, exist_ok=True)
        if not self._database.shared:
            await self._remove_orphans(silent=0, stale=0)
        self._runtime.background.every(HEARTBEAT_SECONDS, self._send_heartbeats)
        self._runtime.background.every(
            SILENT_SECONDS / 2, lambda: self._remove_orphans(SILENT_SECONDS, STALE_UPLOAD_SECONDS)
        )

    def open(self, graph_id: str) -> Graph:
        return self._opened.get(graph_id) or self._opened.setdefault(graph_id, open_whole(self._graphs / graph_id))

    @asynccontextmanager
    async def upload_folder(self) -> AsyncIterator[Path]:
        """A folder named for the new graph's id. It is removed afterwards, unless `add` has started its import."""
        folder = self._uploads / new_id()
        try:
            with disk_space():
                await asyncio.to_thread(folder.mkdir)
                yield folder
        finally:
            if folder.name not in self._jobs:
                await _remove(folder)

    async def add(
        self,
        graph_id: str,
        name: str,
        paths: Sequence[Path],
        options: ImportOptions,
        pair: PairJob | None = None,
        in_thread: bool = False,
    ) -> GraphView:
        """Start the import. Paths come from this process, never from a request."""
        now = time.time()
        row = {"id": graph_id, "name": name, "status": "importing", "created_at": now, "seen_at": now}
        sent = options.model_dump_json(exclude_defaults=True)
        await self._database.write(graphs.insert(), row | {"stage": "Waiting", "progress": 0, "options": sent})
        job = Job(paths=list(paths), destination=self._graphs / graph_id, options=options, pair=pair)
        self._jobs[graph_id] = self._runtime.background.spawn(self._import(graph_id, job, in_thread))
        return await self.get(graph_id)

    async def pair(self, request: NewPair) -> GraphView:
        """Start to make the union of two graphs. It keeps all that it needs of them."""
        new, old = await self.ready(request.graph_id), await self.ready(request.against)
        if pair := next((each for each in (new, old) if each.report and each.report.pair), None):
            raise UserError(f"{pair.name} is itself a pair of graphs. Choose a graph that was imported.")
        name, paths = f"{new.name[:95]} against {old.name[:95]}", [self._graphs / new.id, self._graphs / old.id]
        job = PairJob(names=(new.name, old.name), question=request.question)
        return await self.add(new_id(), name, paths, ImportOptions(), job)

    async def get(self, graph_id: str) -> GraphView:
        for row in await self._database.fetch(select(graphs).where(graphs.c.id == checked("graph", graph_id))):
            report = row.report and ImportReport.model_validate_json(row.report)
            options = row.options and ImportOptions.model_validate_json(row.options)
            return GraphView(**row._asdict() | {"report": report, "options": options})
        raise unknown("graph", graph_id)

    async def rename(self, graph_id: str, name: str) -> GraphView:
        await self._database.write(graphs.update().where(graphs.c.id == checked("graph", graph_id)).values(name=name))
        return await self.get(graph_id)

    async def ready(self, graph_id: str) -> GraphView:
        graph = await self.get(graph_id)
        if graph.status != "ready":
            raise Conflict(
                f"The graph's import failed: {graph.error}" if graph.error else "The graph is still importing."
            )
        return graph

    async def skipped_rows(self, graph_id: str) -> Path:
        graph = await self.ready(graph_id)
        if not (graph.report and graph.report.skipped):
            raise NotFound("The import skipped no rows.")
        if not await asyncio.to_thread((file := self._graphs / graph_id / SKIPPED_FILE).exists):
            raise DamagedGraph(f"{SKIPPED_FILE} is missing")
        return file

    async def summaries(self) -> list[GraphSummary]:
        query = select(*(graphs.c[name] for name in GraphSummary.model_fields)).order_by(graphs.c.created_at.desc())
        return [GraphSummary(**row._asdict()) for row in await self._database.fetch(query)]

    async def delete(self, graph_id: str) -> None:
        """Also cancels an import. One on another replica notices at its next heartbeat."""
        try:
            if not await self._database.write(graphs.delete().where(graphs.c.id == checked("graph", graph_id))):
                raise unknown("graph", graph_id)
        except exc.IntegrityError:
            raise Conflict("The graph has audits. Delete them first.") from None
        if job := self._jobs.get(graph_id):
            job.cancel()
            await asyncio.wait([job])
        await _remove(self._uploads / graph_id, self.originals.folder / graph_id)
        await asyncio.to_thread(_erase, self._graphs / graph_id)

    async def _import(self, graph_id: str, job: Job, in_thread: bool) -> None:
        kept = False
        try:
            async with self._slots:
                news = await (self._run_in_thread if in_thread else self._run_in_process)(graph_id, job)
            if news.report and job.paths[0].is_relative_to(self._uploads):
                await asyncio.to_thread(self.originals.keep_upload, graph_id, job.paths[0], job.options)
            await _remove(self._uploads / graph_id)
            if news.report:
                kept = True  # the commit may land even if we never hear of it
                kept = await self._update(graph_id, news, status="ready", report=news.report.model_dump_json())
            else:
                await _remove(job.destination)
                await self._update(graph_id, news, status="failed", error=news.error)
        finally:
            self._news.pop(graph_id, None)
            await _remove(
                self._uploads / graph_id, *([] if kept else [job.destination, self.originals.folder / graph_id])
            )
            del self._jobs[graph_id]

    async def _run_in_thread(self, graph_id: str, job: Job) -> JobNews:
        """A thread cannot be killed, so a cancelled import runs to its end before its folder is removed."""
        work = asyncio.create_task(asyncio.to_thread(import_job.run, job, partial(self._news.__setitem__, graph_id)))
        try:
            return await asyncio.shield(work)
        except Exception:
            log.exception("the import of graph %s failed", graph_id)
            return _CRASHED
        finally:
            await asyncio.wait([work])

    async def _run_in_process(self, graph_id: str, job: Job) -> JobNews:
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", import_job.__name__, stdin=pipe, stdout=pipe, limit=2**28
        )
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(job.model_dump_json().encode() + b"\n")
            async for line in process.stdout:
                news = JobNews.model_validate_json(line)
                if news.report or news.error:
                    return news
                self._news[graph_id] = news
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
        log.error("the import of graph %s ended without a result", graph_id)
        return _CRASHED

    async def _update(self, graph_id: str, news: JobNews | None, **values: Any) -> bool:
        """False if the import has been cancelled or given up on."""
        values |= {"seen_at": time.time()} | ({"stage": news.stage, "progress": news.progress} if news else {})
        importing = graphs.update().where(graphs.c.id == graph_id, graphs.c.status == "importing")
        while True:
            with suppress(Unavailable):
                return bool(await self._database.write(importing.values(values)))
            await asyncio.sleep(1)

    async def _send_heartbeats(self) -> None:
        for graph_id, job in list(self._jobs.items()):
            if not await self._update(graph_id, self._news.get(graph_id)):
                job.cancel()

    async def _remove_orphans(self, silent: float, stale: float) -> None:
        """Remove what a process that died left behind."""
        now = time.time()
        dead = graphs.c.status == "importing", graphs.c.seen_at <= now - silent, graphs.c.id.not_in(list(self._jobs))
        for (graph_id,) in await self._database.fetch(select(graphs.c.id).where(*dead)):
            failure = {"status": "failed", "stage": "Failed", "error": "The server stopped during the import."}
            if await self._database.write(graphs.update().where(graphs.c.id == graph_id, *dead).values(failure)):
                await _remove(self._graphs / graph_id, self._uploads / graph_id, self.originals.folder / graph_id)
        await _remove(*await asyncio.to_thread(_older, self._uploads, now - stale))
        for marker in await asyncio.to_thread(list, self._graphs.glob(f"*{_TO_ERASE}")):
            await asyncio.to_thread(_erase, marker.with_suffix(""))


def _erase(folder: Path) -> None:
    """Windows cannot delete a file while it is mapped, so a marker has the next sweep try again."""
    marker = folder.with_suffix(_TO_ERASE)
    with suppress(OSError):  # deleting must work on a full disk
        marker.touch()
    shutil.rmtree(folder, ignore_errors=True)
    if not folder.exists():
        marker.unlink(missing_ok=True)


def _older(folder: Path, moment: float) -> list[Path]:
    return [entry for entry in folder.iterdir() if entry.stat().st_mtime <= moment]


async def _remove(*folders: Path) -> None:
    for folder in folders:
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
