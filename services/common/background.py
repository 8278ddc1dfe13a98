"""Tasks that run beside the requests, and end with the service."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Hashable
from typing import Any, Generic, TypeVar

from ..domain.errors import Unavailable

K = TypeVar("K", bound=Hashable)

log = logging.getLogger(__name__)


class Background:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def spawn(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        task = asyncio.create_task(_logged(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())  # a task cancelled before its first step never starts `work`
        return task

    def every(self, seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
        """Do the chore now and after each pause, whether or not it failed."""

        async def repeat() -> None:
            while True:
                await _logged(chore())
                await asyncio.sleep(seconds)

        self.spawn(repeat())

    async def close(self) -> None:
        while self._tasks:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks, timeout=1)


class Wakeups(Generic[K]):
    """Runs `work(key)` when the key is woken, one run at a time. Any number of wakes during a run cause one more."""

    def __init__(self, background: Background, work: Callable[[K], Awaitable[object]]) -> None:
        self._background = background
        self._work = work
        self._again: dict[K, bool] = {}

    @property
    def running(self) -> int:
        """How many keys are being worked on."""
        return len(self._again)

    def wake(self, key: K) -> None:
        if key not in self._again:
            self._background.spawn(self._run(key))
        self._again[key] = True

    async def _run(self, key: K) -> None:
        try:
            while self._again[key]:
                self._again[key] = False
                await self._work(key)
        finally:
            del self._again[key]


async def _logged(work: Awaitable[object]) -> None:
    try:
        await work
    except Unavailable as outage:
        log.warning("%s (%r)", outage, outage.__cause__)
    except Exception:
        log.exception("background work failed")
