"""What a judge is, and one that is a Python function."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ...domain.cards import TripleCard
from ...domain.judging import JudgeVerdict
from .prompt import Prompt
from .proposals import FactsPrompt

JudgeFunction = Callable[[TripleCard], float | JudgeVerdict | Awaitable[float | JudgeVerdict | None] | None]
"""Returns the probability that the claim is correct, or None if it has no view."""


@dataclass(frozen=True, slots=True)
class Reply:
    opinions: dict[int, JudgeVerdict] = field(default_factory=dict)
    """By the claim's place in the call. Those that are missing may be asked again."""
    tokens: int = 0
    problem: str | None = None
    outage: bool = False
    """The problem has nothing to do with these claims, and any other call would fail too."""
    retry_after: float | None = None
    """The endpoint asked for fewer calls, and for a pause of these seconds."""
    too_long: bool = False
    """The call did not fit the model's context."""
    proposed: tuple[str, ...] = ()
    """The missing facts, if it was asked for those."""


class Judge(Protocol):
    cacheable: bool
    """Its name is enough to tell it from another judge."""

    async def ask(self, prompt: Prompt, cards: Sequence[TripleCard]) -> Reply:
        """Never raises: a failure is a reply with a problem."""

    async def propose(self, prompt: FactsPrompt) -> Reply:
        """Nor does this."""

    async def close(self) -> None: ...


class FunctionJudge:
    """A plain function runs in a thread, one claim at a time. An async one has a claim of each call at once."""

    cacheable = False

    def __init__(self, function: JudgeFunction, timeout: float) -> None:
        """Only an async function can be given up after `timeout` seconds: a thread cannot be stopped."""
        self._function, self._timeout = function, timeout
        self._alone = asyncio.Lock()

    async def ask(self, prompt: Prompt, cards: Sequence[TripleCard]) -> Reply:
        opinions, problem = {}, None
        for place, card in enumerate(cards):
            try:
                opinions[place] = _as_opinion(await self._call(card))
            except Exception as error:
                problem = f"The judge function failed: {error!r:.200}"
                if isinstance(error, TimeoutError):
                    break
        return Reply(opinions, problem=problem)

    async def propose(self, prompt: FactsPrompt) -> Reply:
        """The function reads only triples."""
        return Reply()

    async def close(self) -> None:
        pass

    async def _call(self, card: TripleCard) -> object:
        if inspect.iscoroutinefunction(self._function):
            said: object = self._function(card)
        else:
            async with self._alone:
                said = await asyncio.to_thread(self._call_plain, card)
        return await asyncio.wait_for(said, self._timeout) if inspect.isawaitable(said) else said

    def _call_plain(self, card: TripleCard) -> object:
        """An error is returned, because a future cannot carry a StopIteration."""
        try:
            return self._function(card)
        except Exception as error:
            return error


def _as_opinion(said: object) -> JudgeVerdict:
    if isinstance(said, Exception):
        raise said
    opinion = said if isinstance(said, JudgeVerdict) else JudgeVerdict(None if said is None else float(said))  # type: ignore[arg-type]
    if opinion.probability is not None and not 0 <= opinion.probability <= 1:
        raise ValueError(f"{opinion.probability} is not a probability")
    return opinion
