"""The bus carries messages between services. It may lose or repeat any of them: the sender's outbox is the record."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import Protocol

from ...domain.errors import Unavailable

Handler = Callable[[bytes], None]
"""Must return at once, and not raise."""
Responder = Callable[[bytes], Awaitable[bytes]]
"""Its reply is never empty."""


class Bus(Protocol):
    """A payload may have any size. Whatever sends one raises Unavailable if the bus is down."""

    async def start(self) -> None: ...

    async def publish(self, queue: str, payload: bytes) -> None:
        """Reach each of the queue's consumers, even one that has lost its connection for a moment."""

    async def consume(self, queue: str, handler: Handler) -> None:
        """Hear what is published from now on."""

    async def broadcast(self, topic: str, payload: bytes) -> None:
        """Reach everyone who is listening now, in any process."""

    async def listen(self, topic: str, handler: Handler) -> None: ...

    async def request(self, subject: str, payload: bytes) -> bytes:
        """The reply of one of the subject's responders. Also raises Unavailable if none can give one."""

    async def respond(self, subject: str, responder: Responder) -> None: ...

    async def check(self) -> None:
        """Raises Unavailable if the bus is down."""

    async def close(self) -> None: ...


class LocalBus:
    """For three services in one process."""

    def __init__(self) -> None:
        self._consumers: defaultdict[str, list[Handler]] = defaultdict(list)
        self._listeners: defaultdict[str, list[Handler]] = defaultdict(list)
        self._responders: dict[str, Responder] = {}

    async def start(self) -> None:
        pass

    async def publish(self, queue: str, payload: bytes) -> None:
        for handler in self._consumers[queue]:
            handler(payload)

    async def consume(self, queue: str, handler: Handler) -> None:
        self._consumers[queue].append(handler)

    async def broadcast(self, topic: str, payload: bytes) -> None:
        for handler in self._listeners[topic]:
            handler(payload)

    async def listen(self, topic: str, handler: Handler) -> None:
        self._listeners[topic].append(handler)

    async def request(self, subject: str, payload: bytes) -> bytes:
        if subject not in self._responders:
            raise unanswered(subject)
        return await self._responders[subject](payload)

    async def respond(self, subject: str, responder: Responder) -> None:
        self._responders[subject] = responder

    async def check(self) -> None:
        pass

    async def close(self) -> None:
        pass


def unanswered(subject: str) -> Unavailable:
    """A request's subject starts with the name of the service that responds."""
    return Unavailable(f"The {subject.partition('.')[0]} is not answering. Try again.")
