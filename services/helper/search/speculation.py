"""Search while the annotator reads (Qi et al., section 5.4): one search for each reply that they might give.

All of this is a cache. A result is used only if the inference has reached the very state that it was searched from, so
nothing breaks when another replica takes the answer or another annotator the draw.
"""

import asyncio
import time
from collections import OrderedDict
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from ...domain.costs import CostMeter
from ...domain.draws import DrawKey
from ...domain.effort import MachineTime
from ...domain.inference_graphs import NONE
from ...domain.questions import Question, Reply
from ..inference.graphs import Inference
from .layout import State
from .order import choose_by_source
from .position import Position, live_clauses
from .tree import Tree, compile_kernels, replies

ROLLOUTS = 40_000
"""For all the replies to one task, when a thread is free for it: about a tenth of a second."""
SLICE = 2_000
"""Rollouts for all the replies to one task before the next annotator has a turn: a few milliseconds."""
QUICK_ROLLOUTS, QUICK_SLICE, QUICK_SECONDS = 1_000, 200, 0.0005
"""The search that an annotator waits for when nothing was foreseen. It runs on the event loop, so it is kept short."""
MOST_BRANCHES = 256
"""While this many searches are running, no more are begun. Each holds a tree of up to 12 MB."""
MOST_KEPT = 2_048
"""Speculations kept for their answers, oldest dropped first. It bounds the memory that abandoned tasks hold."""


@dataclass(slots=True)
class Branch:
    """One reply, and the search from the state that it leads to."""

    state: State
    chance: float
    best: int | None = None
    """The task to ask next, once the search is at least as good as a quick one."""
    cancelled: bool = False


@dataclass(slots=True)
class Speculation:
    position: Position
    question: Question | None
    """The task that is out; None for an inference graph that waits for its first."""
    task: int
    branches: dict[int | None, Branch]
    annotator: str | None
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held for each slice, so that a task with many replies gets no more of the pool than any other."""

    def branch(self, reply: Reply | None) -> Branch | None:
        return self.branches.get(None if reply is None else self.position.code(self.task, reply))

    def cancel(self, keep: Branch | None = None) -> None:
        for branch in self.branches.values():
            branch.cancelled |= branch is not keep


class Speculator:
    def __init__(self, threads: int = 1) -> None:
        self._threads = threads
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="search")
        self._compiling: Future[None] | None = None
        self._closed = False
        self._kept: OrderedDict[tuple[str, DrawKey], Speculation] = OrderedDict()
        self._out: dict[tuple[str, str], Speculation] = {}
        self._running: set[asyncio.Task[None]] = set()
        self._efforts: dict[str, MachineTime] = {}

    async def warm_up(self) -> None:
        """Compile the kernels now, rather than when a rule first needs them."""
        await asyncio.shield(asyncio.wrap_future(self._compile()))

    def choose(
        self, audit_id: str, inference: Inference, key: DrawKey, meter: CostMeter, annotator: str
    ) -> Question | None:
        """The next question, or None if the inference graph is complete."""
        started, effort = time.perf_counter(), self._efforts.setdefault(audit_id, MachineTime())
        source = meter.last_source.get(annotator, NONE)
        if not (clauses := live_clauses(inference, key)):
            self._discard(audit_id, key)
            question = choose_by_source(inference, key, source)
        elif question := self._foreseen(audit_id, inference, key, source):
            effort.hits += 1
        else:
            position = Position(inference, key, meter, source, clauses)
            effort.misses += len(position.tasks) > 1
            question = inference.question(key, position.tasks[self._search_quickly(position, inference, effort)])
        effort.machine_s += time.perf_counter() - started
        return question

    def begin(
        self, audit_id: str, inference: Inference, key: DrawKey, meter: CostMeter, annotator: str, question: Question
    ) -> None:
        """A task has gone out: search on from each reply to it."""
        self._discard(audit_id, key)
        position = self._snapshot(inference, key, meter, meter.last_source.get(annotator, NONE))
        task = position.task_of(question.key) if position else None
        if position and task is not None:
            branches: dict[int | None, Branch] = {
                code: Branch(state, chance) for code, chance, state in replies(position, task)
            }
            speculation = self._out[audit_id, annotator] = Speculation(position, question, task, branches, annotator)
            self._start(audit_id, key, speculation, inference.plan.seed)

    def prepare(self, audit_id: str, inference: Inference, key: DrawKey, meter: CostMeter) -> None:
        """Search for the first task of an inference graph that no one holds yet. Asking again costs nothing."""
        if (audit_id, key) not in self._kept and (position := self._snapshot(inference, key, meter, NONE)):
            speculation = Speculation(position, None, NONE, {None: Branch(position.root, 1.0)}, None)
            self._start(audit_id, key, speculation, inference.plan.seed)

    def answered(self, audit_id: str, annotator: str, reply: Reply) -> None:
        """Cancel the searches from every other reply."""
        if speculation := self._out.pop((audit_id, annotator), None):
            speculation.cancel(keep=speculation.branch(reply))

    def forget(self, audit_id: str) -> None:
        for key in [key for audit, key in self._kept if audit == audit_id]:
            self._discard(audit_id, key)
        self._efforts.pop(audit_id, None)

    def drain(self, audit_id: str) -> MachineTime:
        """The effort since the last call."""
        effort = self._efforts.get(audit_id)
        if effort is None:
            return MachineTime()
        self._efforts[audit_id] = MachineTime()
        return effort

    async def idle(self) -> None:
        """Wait until no search is running."""
        while self._running:
            await asyncio.wait(self._running)

    async def close(self) -> None:
        self._closed = True
        for audit_id, key in list(self._kept):
            self._discard(audit_id, key)
        await self.idle()
        self._pool.shutdown(wait=False)

    def _compile(self) -> Future[None]:
        self._compiling = self._compiling or self._pool.submit(compile_kernels)
        return self._compiling

    def _can_search(self) -> bool:
        """The first call starts to compile the kernels. Until that is done, tasks are chosen greedily."""
        return not self._closed and self._compile().done()

    def _snapshot(self, inference: Inference, key: DrawKey, meter: CostMeter, source: int) -> Position | None:
        if len(self._running) >= MOST_BRANCHES or not (clauses := live_clauses(inference, key)):
            return None
        if not self._can_search():
            return None
        return Position(inference, key, meter, source, clauses)

    def _foreseen(self, audit_id: str, inference: Inference, key: DrawKey, source: int) -> Question | None:
        speculation = self._kept.get((audit_id, key))
        if speculation is None:
            return None
        position, asked = speculation.position, speculation.question
        reply = inference.reply(asked) if asked else None
        if asked and reply is None:  # It wants another vote, or its lease ran out.
            again = inference.question(key, position.tasks[speculation.task])
            return again if again and again.options == asked.options else None
        self._discard(audit_id, key)
        branch = speculation.branch(reply)
        if branch is None or branch.best is None or not position.describes(branch.state, inference, key, source):
            return None
        return inference.question(key, position.tasks[branch.best])

    def _search_quickly(self, position: Position, inference: Inference, effort: MachineTime) -> int:
        if not self._can_search():
            return 0
        deadline = time.perf_counter() + QUICK_SECONDS
        tree = Tree(position, position.root, QUICK_ROLLOUTS, inference.plan.seed)
        while tree.growing and time.perf_counter() < deadline:
            tree.grow(QUICK_SLICE)
        effort.rollouts += tree.rollouts
        return tree.best()

    def _start(self, audit_id: str, key: DrawKey, speculation: Speculation, seed: int) -> None:
        if len(self._kept) >= MOST_KEPT:
            self._discard(*next(iter(self._kept)))
        self._kept[audit_id, key] = speculation
        self._efforts.setdefault(audit_id, MachineTime())
        budget = ROLLOUTS * min(1.0, 4 * self._threads / (len(self._running) + 1))
        for branch in sorted(speculation.branches.values(), key=lambda branch: -branch.chance):
            if branch.state.open & speculation.position.problem["scored"]:
                rollouts = max(QUICK_SLICE, round(budget * branch.chance))
                task = asyncio.create_task(self._search(audit_id, speculation, branch, rollouts, seed))
                self._running.add(task)
                task.add_done_callback(self._running.discard)

    def _discard(self, audit_id: str, key: DrawKey) -> None:
        if speculation := self._kept.pop((audit_id, key), None):
            speculation.cancel()
            if speculation.annotator is not None and self._out.get((audit_id, speculation.annotator)) is speculation:
                del self._out[audit_id, speculation.annotator]

    async def _search(self, audit_id: str, speculation: Speculation, branch: Branch, rollouts: int, seed: int) -> None:
        """A kernel cannot be interrupted, so it runs in slices, and cancelling takes effect between two of them."""
        tree, loop = Tree(speculation.position, branch.state, rollouts, seed), asyncio.get_running_loop()
        finished = False
        while not (finished or branch.cancelled):
            before = tree.rollouts
            async with speculation.turn:
                finished, seconds = await loop.run_in_executor(self._pool, _grow_slice, tree, branch)
            if effort := self._efforts.get(audit_id):
                effort.rollouts += tree.rollouts - before
                effort.machine_s += seconds
                effort.overlapped_s += seconds


def _grow_slice(tree: Tree, branch: Branch) -> tuple[bool, float]:
    """Runs in the pool. Returns whether the search is finished, and the processor's seconds."""
    if branch.cancelled:
        return True, 0.0
    started = time.thread_time()
    tree.grow(max(QUICK_SLICE, round(SLICE * branch.chance)))
    finished = not tree.growing or tree.is_clear()
    if finished or tree.rollouts >= QUICK_ROLLOUTS:
        branch.best = tree.best()
    return finished, time.thread_time() - started
