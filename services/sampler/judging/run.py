"""Keeps one audit's judge busy: calls go out side by side, and no lock is held while they are out."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Container
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from itertools import islice

from ...common.db.database import Database
from ...common.journal import Turn
from ...domain.instructions import ASKED, stated_question
from ...domain.judging import JudgeVerdict, Usage
from ...domain.messages import Controls
from ...domain.plans import JudgeSpec
from ..graph import Graph
from ..state import SamplerState, record_verdicts
from . import cache
from .calls import pack
from .judges import Judge, Reply
from .prompt import Prompt
from .state import Halt, Judged

ATTEMPTS = 3
"""At one claim, after which it goes without a verdict."""
OUTAGES = 4
"""Rounds of calls in a row that bring nothing, after which the endpoint counts as unreachable."""
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60.0
"""Seconds after a round that brought nothing. The pause doubles with each one."""
MISHAPS = 4
"""So many calls in a row that are rate-limited, malformed or too slow count as one such round."""
WINDOW = 600
"""The most urgent claims, among which those of one source are brought together."""
LOOK_SECONDS = 0.5
"""The longest time between two looks at the audit, which may have been paused or may want more."""


def prompt_of(state: SamplerState) -> Prompt:
    return Prompt(ASKED[stated_question(state.controls.plan)], state.controls.instructions)


@dataclass(slots=True)
class Call:
    triples: list[int]
    planned: Usage = field(default_factory=Usage)
    keys: dict[int, str] = field(default_factory=dict)
    cached: dict[int, JudgeVerdict] = field(default_factory=dict)
    asked: list[int] = field(default_factory=list)
    reply: Reply | None = None
    capped: bool = False
    deferred: bool = False
    """It would pass a cap together with the calls that are out, which may yet fail or cost less."""


class JudgeRun:
    def __init__(
        self,
        turn: Callable[[], AbstractAsyncContextManager[Turn[SamplerState]]],
        database: Database,
        judge: Judge,
        concurrency: int,
        controls: Controls,
    ) -> None:
        self._turn, self._database, self.judge = turn, database, judge
        self._most, self._concurrency = concurrency, float(concurrency)
        self._out: dict[asyncio.Task[None], Call] = {}
        self.committed = Usage()
        """What the calls that are not yet in the journal are expected to cost."""
        self._attempts: Counter[int] = Counter()
        self._failures = 0.0
        self._resume_at = 0.0
        self._controls = controls
        self._capped = self._reported = False
        self.retired = False
        """It starts no more calls, since the settings have changed or the lease is lost."""

    async def run(self) -> bool:
        """Until the audit wants nothing more, or a cap is reached. True if another run should take its place."""
        try:
            while await self._step():
                if self._out:
                    await asyncio.wait(self._out, timeout=LOOK_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                else:
                    await asyncio.sleep(min(LOOK_SECONDS, self._resume_at - time.monotonic()))
        finally:
            for task in self._out:
                task.cancel()
            await asyncio.gather(*self._out, return_exceptions=True)
            self._out.clear()
            self.committed = Usage()
        return self.retired

    async def _step(self) -> bool:
        """Store the calls that have ended and start others. Those that are out are paid for, so they are awaited."""
        async with self._turn() as turn:
            state = turn.state
            self.retired |= state.controls != self._controls
            if state.judging is None:
                return False
            ended = [self._out.pop(task) for task in list(self._out) if task.done() and task.result() is None]
            if ended or not self._reported or (state.owes_draws and not state.waits_for_judge(time.time())):
                event, self._reported = self._event(ended, state.judging.opinions), True
                keys = {triple: key for call in ended for triple, key in call.keys.items()}
                cache.keep(turn.session, turn.audit_id, keys, event.opinions)
                await asyncio.to_thread(record_verdicts, turn, event)
                self.committed = sum((call.planned for call in self._out.values()), Usage())
            busy = {triple for call in self._out.values() for triple in call.triples}
            wanted = [] if self._capped or self.retired else await asyncio.to_thread(state.claims_to_judge, busy)
            if time.monotonic() >= self._resume_at:
                free = (1 if self._failures >= 1 else int(self._concurrency)) - len(self._out)
                for triples in islice(self._calls(state.graph, wanted[:WINDOW]), max(0, free)):
                    call = Call(triples)
                    self._out[asyncio.create_task(self._call(state, call))] = call
        return bool(self._out or wanted)

    def _calls(self, graph: Graph, triples: list[int]) -> list[list[int]]:
        """A claim's last attempt is made alone, in case another claim was what spoilt its calls."""
        last = {triple for triple in triples if self._attempts[triple] == ATTEMPTS - 1}
        return [[triple] for triple in last] + list(pack(graph, [triple for triple in triples if triple not in last]))

    async def _call(self, state: SamplerState, call: Call) -> None:
        judging, spec, prompt = state.judging, state.controls.plan.spec.judge, prompt_of(state)
        assert judging
        assert spec
        cards = await asyncio.to_thread(lambda: {triple: state.graph.triple_card(triple) for triple in call.triples})
        if self.judge.cacheable:
            call.keys = {triple: prompt.cache_key(spec.model, card) for triple, card in cards.items()}
            call.cached = await cache.look_up(self._database, call.keys)
        if asked := {triple: card for triple, card in cards.items() if triple not in call.cached}:
            planned = Usage(1, prompt.tokens(list(asked.values())) if self.judge.cacheable else 0)
            call.capped = self._capped or passes_cap(spec, judging.usage + planned)
            call.deferred = passes_cap(spec, judging.usage + self.committed + planned)
            if not (call.capped or call.deferred):
                self.committed += planned
                call.planned, call.asked = planned, list(asked)
                call.reply = await self.judge.ask(prompt, list(asked.values()))

    def _event(self, calls: list[Call], known: Container[int]) -> Judged:
        opinions: dict[int, JudgeVerdict] = {}
        usage, problem = Usage(), None
        for call in calls:
            opinions |= call.cached
            usage += Usage(cached=len(call.cached))
            self._capped |= call.capped
            if call.deferred:
                self._most, self._concurrency = 1, 1.0
            if reply := call.reply:
                served = not reply.outage and reply.retry_after is None
                usage += Usage(int(served), reply.tokens, failed_calls=reply.problem is not None)
                problem = reply.problem or problem
                for place, triple in enumerate(call.asked if served else ()):
                    alone_next = ATTEMPTS - (len(call.asked) > 1)
                    self._attempts[triple] = alone_next if reply.too_long else self._attempts[triple] + 1
                    if place in reply.opinions or self._attempts[triple] == ATTEMPTS:
                        opinions[triple] = reply.opinions.get(place, JudgeVerdict(None))
                if not reply.too_long or len(call.asked) == 1:
                    self._pace(reply)
        halted: Halt | None = "unreachable" if self._failures >= OUTAGES and not self.retired else None
        if self._capped and not (self._out or self.retired):
            halted = "capped"
        fresh = {triple: opinion for triple, opinion in opinions.items() if triple not in known}
        return Judged(opinions=fresh, usage=usage, problem=problem, halted=halted)

    def _pace(self, reply: Reply) -> None:
        """Calls at once rise slowly while they succeed and halve when they fail, as in TCP."""
        now = time.monotonic()
        if reply.opinions:
            self._failures = 0.0
            self._concurrency = min(self._most, self._concurrency + 1 / self._concurrency)
        elif now >= self._resume_at:  # the other calls of a failed round are no news
            self._concurrency = max(1.0, self._concurrency / 2)
            self._failures += 1 if reply.outage else 1 / MISHAPS
            backoff = min(LONGEST_PAUSE, FIRST_PAUSE * 2 ** min(self._failures - 1, 10)) if self._failures >= 1 else 0
            self._resume_at = now + max(backoff, reply.retry_after or 0)


def passes_cap(spec: JudgeSpec, usage: Usage) -> bool:
    return usage.calls > (spec.max_calls or usage.calls) or usage.tokens > (spec.max_tokens or usage.tokens)
