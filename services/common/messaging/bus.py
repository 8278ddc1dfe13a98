"""The bus carries news between services. It may lose or repeat any of it: the outbox is the record."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from typing import Protocol

Handler = Callable[[bytes], None]
"""Must return at once, and not raise."""


class Bus(Protocol):
    async def start(self) -> None: ...

    async def publish(self, queue: str, payload: bytes) -> None:
        """Reach one of the queue's consumers, now or when one appears. Raises Unavailable if the bus is down."""

    async def consume(self, queue: str, handler: Handler) -> None: ...

    async def broadcast(self, topic: str, payload: bytes) -> None:
        """Reach everyone who is listening now, in any process. Raises Unavailable if the bus is down."""

    async def listen(self, topic: str, handler: Handler) -> None: ...

    async def check(self) -> None:
        """Raises Unavailable if the bus is down."""

    async def close(self) -> None: ...


class LocalBus:
    """For three services in one process."""

    def __init__(self) -> None:
        self._queues: defaultdict[str, asyncio.Queue[bytes]] = defaultdict(asyncio.Queue)
        self._listeners: defaultdict[str, list[Handler]] = defaultdict(list)
        self._consumers: list[asyncio.Task[None]] = []

    async def start(self) -> None:
        pass

    async def publish(self, queue: str, payload: bytes) -> None:
        self._queues[queue].put_nowait(payload)

    async def consume(self, queue: str, handler: Handler) -> None:
        async def deliver() -> None:
            while True:
                handler(await self._queues[queue].get())

        self._consumers.append(asyncio.create_task(deliver()))

    async def broadcast(self, topic: str, payload: bytes) -> None:
        for handler in self._listeners[topic]:
            handler(payload)

    async def listen(self, topic: str, handler: Handler) -> None:
        self._listeners[topic].append(handler)

    async def check(self) -> None:
        pass

    async def close(self) -> None:
        for consumer in self._consumers:
            consumer.cancel()
        await asyncio.gather(*self._consumers, return_exceptions=True)
