"""Starts a judge when its audit wants verdicts, on one replica at a time, and again after a restart."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module

from sqlalchemy import or_, select

from ...common.background import Wakeups
from ...common.ids import new_id
from ...common.journal import Journal, Turn
from ...common.runtime import Runtime
from ...domain.cards import TripleCard
from ...domain.errors import NotFound, UserError
from ...domain.judging import Usage
from ...domain.messages import Controls
from ...domain.plans import JudgeSpec
from ..state import SamplerState
from ..tables import judge_jobs, verdicts
from .endpoint import Endpoint
from .judges import FunctionJudge, Judge, JudgeFunction, Reply
from .prompt import Prompt
from .proposals import FactsPrompt
from .proposer import Proposer
from .run import JudgeRun

LEASE_SECONDS = 15.0
"""Another replica takes over a judge whose own has been silent this long."""
FUNCTION = "function"
"""Stands in for an endpoint's digest."""


class Judges:
    def __init__(self, runtime: Runtime, journal: Journal[SamplerState]) -> None:
        self._functions: dict[str, JudgeFunction] = {}
        self._runtime, self._journal, self._replica = runtime, journal, new_id()
        self._wakeups = Wakeups(runtime.background, self._work)
        self._proposals = Wakeups(runtime.background, self._propose)
        self._runs: dict[str, JudgeRun] = {}
        """Those whose lease this replica holds."""
        journal.reactions.append(self._react)
        journal.erasures.append(_erase)

    def start(self) -> None:
        self._runtime.background.every(LEASE_SECONDS / 3, self._renew_leases)

    async def close(self) -> None:
        for audit_id in list(self._runs):
            await self._runs.pop(audit_id).judge.close()

    def add_function(self, model: str, function: JudgeFunction) -> None:
        """For a program that embeds the services. An audit that was resumed before this call starts over with it."""
        self._functions[model] = function
        for run in self._runs.values():
            run.retired |= isinstance(run.judge, _Absent)

    def bind(self, spec: JudgeSpec | None) -> str | None:
        """What an audit keeps of where its judge runs. Raises if there is nowhere."""
        if spec is None:
            return None
        Endpoint.read()
        return FUNCTION if spec.model in self._functions else Endpoint.configured().digest

    def host(self, spec: JudgeSpec) -> str:
        return "this program" if spec.model in self._functions else Endpoint.configured().host

    async def _react(self, turn: Turn[SamplerState]) -> None:
        """Each running audit with a judge has a row, by which a restart or another replica finds it."""
        state = turn.state
        if not state.controls.plan.spec.judge:
            return
        if any(event.topic.startswith("audit.") for event in turn.events):
            ours = judge_jobs.c.audit_id == turn.audit_id
            listed = await turn.session.fetch(select(judge_jobs.c.audit_id).where(ours))
            if state.running and not listed:
                turn.session.write(judge_jobs.insert(), {"audit_id": turn.audit_id, "replica": "", "until": 0.0})
            elif listed and not state.running:
                turn.session.write(judge_jobs.delete().where(ours))
        if state.running and any(event.topic != "judged" for event in turn.events):
            turn.committed.append(partial(self._wake, turn.audit_id))

    async def _wake(self, audit_id: str) -> None:
        self._wakeups.wake(audit_id)
        self._proposals.wake(audit_id)

    async def _renew_leases(self) -> None:
        jobs = {job.audit_id for job in await self._runtime.database.fetch(select(judge_jobs.c.audit_id))}
        for audit_id in jobs | set(self._runs):
            if await self._lease(audit_id):
                await self._wake(audit_id)
            elif run := self._runs.get(audit_id):
                run.retired = True
                self._wakeups.wake(audit_id)

    async def _lease(self, audit_id: str) -> bool:
        database, now = self._runtime.database, time.time()
        job = judge_jobs.update().where(judge_jobs.c.audit_id == audit_id)
        if database.shared:
            job = job.where(or_(judge_jobs.c.replica == self._replica, judge_jobs.c.until < now))
        return bool(await database.write(job.values(replica=self._replica, until=now + LEASE_SECONDS)))

    async def _work(self, audit_id: str) -> None:
        """A run keeps its pace from one wake to the next, and is replaced when the audit's settings change."""
        with suppress(NotFound):  # the audit was deleted
            while (run := await self._current_run(audit_id)) and await run.run():
                pass

    async def _current_run(self, audit_id: str) -> JudgeRun | None:
        if (run := self._runs.get(audit_id)) and run.retired:
            await self._runs.pop(audit_id).judge.close()
        if audit_id not in self._runs and await self._lease(audit_id):
            async with self._journal.turn(audit_id) as turn:
                controls = turn.state.controls
            judge, concurrency = await self._judge_or_absent(controls)
            turns = partial(self._journal.turn, audit_id)
            self._runs[audit_id] = JudgeRun(turns, self._runtime.database, judge, concurrency, controls)
        return self._runs.get(audit_id)

    async def _propose(self, audit_id: str) -> None:
        """One round. What it records wakes the next, which has the audit's settings as they are by then."""
        turns = partial(self._journal.turn, audit_id)
        with suppress(NotFound):  # the audit was deleted
            async with turns() as turn:
                controls, wanted = turn.state.controls, turn.state.stretches_to_propose()
            if wanted and await self._lease(audit_id):
                judge, _ = await self._judge_or_absent(controls)
                try:
                    await Proposer(turns, judge, partial(self._committed, audit_id)).round()
                finally:
                    await judge.close()

    def _committed(self, audit_id: str) -> Usage:
        return run.committed if (run := self._runs.get(audit_id)) else Usage()

    async def _judge_or_absent(self, controls: Controls) -> tuple[Judge, int]:
        """With the calls that it takes at once."""
        try:
            endpoint = Endpoint.read()
            return await self._judge(controls, endpoint), endpoint.concurrency
        except UserError as error:
            return _Absent(str(error)), 1

    async def _judge(self, controls: Controls, endpoint: Endpoint) -> Judge:
        assert controls.plan.spec.judge
        model = controls.plan.spec.judge.model
        if controls.judge_endpoint == FUNCTION:
            if model not in self._functions:
                raise UserError("The judge was a function of another program.")
            return FunctionJudge(self._functions[model], endpoint.timeout)
        if controls.judge_endpoint != endpoint.digest:
            raise UserError("OPENAI_BASE_URL has changed since the judge was named. Name it again to send text there.")
        chat = await asyncio.to_thread(import_module, ".chat", __package__)
        try:
            judge: Judge = await asyncio.to_thread(chat.ChatJudge, model, endpoint)
        except Exception as error:  # its words may hold a password
            raise UserError(
                f"OPENAI_BASE_URL, or a proxy or TLS setting, is unusable ({type(error).__name__})."
            ) from None
        return judge


class _Absent:
    """A judge that this process may not call."""

    cacheable = False

    def __init__(self, reason: str) -> None:
        self._reason = reason

    async def ask(self, prompt: Prompt, cards: Sequence[TripleCard]) -> Reply:
        return Reply(problem=self._reason, outage=True)

    async def propose(self, prompt: FactsPrompt) -> Reply:
        return Reply(problem=self._reason, outage=True)

    async def close(self) -> None:
        pass


def _erase(turn: Turn[SamplerState]) -> None:
    for table in (judge_jobs, verdicts):
        turn.session.write(table.delete().where(table.c.audit_id == turn.audit_id))
