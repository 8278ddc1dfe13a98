"""Has an audit's judge read the stretches that are drawn ahead of people. A task never waits for it."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import replace

from ...common.journal import Turn
from ...domain.facts import FactsQuestion
from ...domain.judging import JudgeStatus, Usage
from ...domain.messages import FactsProposed, JudgeReported
from ..completeness.cards import facts_card
from ..state import SamplerState
from .judges import Judge, Reply
from .proposals import FactsPrompt, ProposalCall
from .run import passes_cap

AT_ONCE = 3
"""Calls. A person takes about a minute for a stretch, so this keeps ahead of a team."""


class Proposer:
    def __init__(
        self,
        turn: Callable[[], AbstractAsyncContextManager[Turn[SamplerState]]],
        judge: Judge,
        committed: Callable[[], Usage],
    ) -> None:
        """`committed` is what the calls about triples that are out will cost. The two share the audit's caps."""
        self._turn, self._judge, self._committed = turn, judge, committed

    async def round(self) -> None:
        """Ask about the earliest stretches that wait. Each is sent once, unless the endpoint turns the call away."""
        calls: list[tuple[FactsQuestion, FactsPrompt]] = []
        async with self._turn() as turn:
            state, spec = turn.state, turn.state.controls.plan.spec.judge
            assert spec
            for question in state.stretches_to_propose()[:AT_ONCE]:
                card = await asyncio.to_thread(facts_card, state.graph, question)
                prompt = FactsPrompt.of(state.controls.instructions, card)
                booked = Usage(1, prompt.tokens)
                if passes_cap(spec, (state.judging or state.proposing).usage + self._committed() + booked):
                    await _record(turn, ProposalCall(place=question.place, usage=Usage()), capped=True)
                else:
                    turn.record(ProposalCall(place=question.place, usage=booked))
                    calls.append((question, prompt))
        replies = await asyncio.gather(*(self._ask(*call) for call in calls))
        await asyncio.sleep(max((reply.retry_after or 0 for reply in replies), default=0))

    async def _ask(self, question: FactsQuestion, prompt: FactsPrompt) -> Reply:
        reply = await self._judge.propose(prompt)
        usage = Usage(int(reply.tokens > 0) - 1, reply.tokens - prompt.tokens, failed_calls=int(bool(reply.problem)))
        again = reply.retry_after is not None
        async with self._turn() as turn:
            await _record(turn, ProposalCall(place=question.place, usage=usage, problem=reply.problem, again=again))
            if reply.proposed:
                turn.send(FactsProposed(about=question.key, facts=reply.proposed))
        return reply


async def _record(turn: Turn[SamplerState], call: ProposalCall, capped: bool = False) -> None:
    turn.record(call)
    state, spec = turn.state, turn.state.controls.plan.spec.judge
    assert spec
    if state.judging:
        status = await asyncio.to_thread(state.judging.status, state.demand)
    else:
        status = JudgeStatus(spec.model, "capped" if capped else "ahead", usage=state.proposing.usage)
    status = replace(status, problem=status.problem or state.proposing.problem)
    doubted = await asyncio.to_thread(state.doubted)
    turn.send(JudgeReported(status=status, opinions={}, revision=state.controls.revision, doubted=doubted))
