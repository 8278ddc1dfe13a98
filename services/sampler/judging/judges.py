"""What a judge is, and one that is a Python function."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ...domain.cards import TripleCard
from ...domain.judging import Opinion
from .prompt import Prompt

JudgeFunction = Callable[[TripleCard], float | Opinion | Awaitable[float | Opinion | None] | None]
"""Returns the probability that the claim is correct, or None if it has no view."""


@dataclass(frozen=True, slots=True)
class Reply:
    opinions: dict[int, Opinion] = field(default_factory=dict)
    """By the claim's place in the call. Those that are missing may be asked again."""
    tokens: int = 0
    problem: str | None = None
    outage: bool = False
    """The problem has nothing to do with these claims, and any other call would fail too."""
    retry_after: float | None = None
    """The endpoint asked for fewer calls, and for a pause of these seconds."""


class Judge(Protocol):
    cacheable: bool
    """Its name is enough to tell it from another judge."""

    async def ask(self, prompt: Prompt, cards: Sequence[TripleCard]) -> Reply:
        """Never raises: a failure is a reply with a problem."""

    async def close(self) -> None: ...


class FunctionJudge:
    """A plain function runs in a thread, one claim at a time. An async one has several claims at once."""

    cacheable = False

    def __init__(self, function: JudgeFunction) -> None:
        self._function = function
        self._alone = asyncio.Lock()

    async def ask(self, prompt: Prompt, cards: Sequence[TripleCard]) -> Reply:
        async with self._alone:
            results = await asyncio.to_thread(lambda: [self._call(card) for card in cards])
        opinions, problem = {}, None
        for place, result in enumerate(results):
            try:
                opinions[place] = _as_opinion(await result if inspect.isawaitable(result) else result)
            except Exception as error:
                problem = f"The judge function failed: {error!r:.200}"
        return Reply(opinions, problem=problem)

    async def close(self) -> None:
        pass

    def _call(self, card: TripleCard) -> object:
        try:
            return self._function(card)
        except Exception as error:
            return error


def _as_opinion(said: object) -> Opinion:
    if isinstance(said, Exception):
        raise said
    opinion = said if isinstance(said, Opinion) else Opinion(None if said is None else float(said))  # type: ignore[arg-type]
    if opinion.probability is not None and not 0 <= opinion.probability <= 1:
        raise ValueError(f"{opinion.probability} is not a probability")
    return opinion
