"""Checks graphs beside the requests, and tells each audit what was found. Nothing waits for a large graph."""

import asyncio
import sys
from contextlib import suppress

from ...common.background import Wakeups
from ...common.journal import Journal, Turn
from ...common.runtime import Runtime
from ...domain.errors import Unavailable, UserError
from ...domain.messages import GraphChecked
from ..graph import Graph
from ..graph_store import GraphStore
from ..state import SamplerState
from .registry import at_hand
from .report import check_report

PATIENCE = 25.0
"""Seconds for which a request waits: less than proxies usually allow."""
AT_ONCE = 2_000
"""A graph of up to this many rows is checked as its audit starts, since that audit may be over in a moment."""


class Checks:
    def __init__(self, runtime: Runtime, graphs: GraphStore, journal: Journal[SamplerState]) -> None:
        self._background, self._graphs, self._journal = runtime.background, graphs, journal
        self._running: dict[str, asyncio.Task[None]] = {}
        self._late = Wakeups(runtime.background, self._tell_later)
        journal.reactions.append(self._tell)

    async def checked(self, graph_id: str, patience: float | None = PATIENCE) -> Graph:
        """The graph, once its results are at hand."""
        graph = await asyncio.to_thread(self._graphs.open, (await self._graphs.ready(graph_id)).id)
        if not await asyncio.to_thread(at_hand, graph):
            if graph_id not in self._running:
                self._running[graph_id] = self._background.spawn(_check_apart(graph))
                self._running[graph_id].add_done_callback(lambda _: self._running.pop(graph_id))
            done, _ = await asyncio.wait([self._running[graph_id]], timeout=patience)
            if not await asyncio.to_thread(at_hand, graph):
                raise Unavailable("The graph could not be checked." if done else "The graph is still being checked.")
        return graph

    async def _tell(self, turn: Turn[SamplerState]) -> None:
        state = turn.state
        if state.wants_check and not state.controls.plan.population.pair:
            state.wants_check = False  # a restart asks again
            whole = await asyncio.to_thread(self._graphs.open, state.created.graph_id)
            if await asyncio.to_thread(at_hand, whole, AT_ONCE):
                turn.announce(GraphChecked(report=await asyncio.to_thread(check_report, whole)))
            else:
                self._late.wake((turn.audit_id, state.created.graph_id))

    async def _tell_later(self, ids: tuple[str, str]) -> None:
        audit_id, graph_id = ids
        with suppress(UserError):  # the audit or its graph has been deleted meanwhile
            report = await asyncio.to_thread(check_report, await self.checked(graph_id, patience=None))
            async with self._journal.turn(audit_id) as turn:
                turn.announce(GraphChecked(report=report))


async def _check_apart(graph: Graph) -> None:
    command = (sys.executable, "-P", "-m", f"{__package__}.job", str(graph.folder))
    process = await asyncio.create_subprocess_exec(*command, stdin=asyncio.subprocess.DEVNULL)
    try:
        await process.wait()
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
