"""The bus between processes: a JetStream stream with one durable consumer for each queue, and plain NATS for topics.

Nothing here waits for the server on behalf of a request, and nothing is acknowledged or sent again, because the
outbox makes up for any news that is lost. A server that comes back empty is set up anew.
"""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.api import AckPolicy, ConsumerConfig, StreamConfig
from nats.js.errors import NotFoundError

from ...domain.errors import Unavailable, UserError
from ..background import Background
from .bus import Handler

STREAM = StreamConfig(name="kgaudit", subjects=["kgaudit.queue.*"], max_age=600, max_msgs=100_000)
REPLY_SECONDS = 1.5
RETRY_SECONDS = 0.5
TEND_SECONDS = 2

log = logging.getLogger(__name__)


class NatsBus:
    def __init__(self, url: str) -> None:
        """`url` may list the servers of a cluster, with commas between."""
        self._servers = [_checked(server.strip()) for server in url.split(",")]
        self._client = Client()
        self._connected = asyncio.Event()
        self._background = Background()
        self._queues: set[str] = set()
        self._subscriptions: list[tuple[str, str, Handler]] = []
        self._subscribed = 0
        self._tending = asyncio.Lock()
        self._last_error = ""

    async def start(self) -> None:
        """A server that is down does not keep the service from starting."""
        self._background.every(RETRY_SECONDS, self._connect)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._connected.wait(), REPLY_SECONDS)
        self._background.every(TEND_SECONDS, self._tend)

    async def publish(self, queue: str, payload: bytes) -> None:
        await self._send(f"kgaudit.queue.{queue}", payload)

    async def consume(self, queue: str, handler: Handler) -> None:
        self._queues.add(queue)
        self._subscriptions.append((f"kgaudit.deliver.{queue}", queue, handler))
        await self._tend()

    async def broadcast(self, topic: str, payload: bytes) -> None:
        await self._send(f"kgaudit.topic.{topic}", payload)

    async def listen(self, topic: str, handler: Handler) -> None:
        self._subscriptions.append((f"kgaudit.topic.{topic}", "", handler))
        await self._tend()

    async def check(self) -> None:
        """Also makes whatever the server lacks."""
        async with self._reachable(), self._tending:
            for subject, group, handler in self._subscriptions[self._subscribed :]:
                await self._subscribe(subject, group, handler)
                self._subscribed += 1
            jetstream = self._client.jetstream()
            try:
                await jetstream.stream_info("kgaudit")
            except NotFoundError:
                await jetstream.add_stream(STREAM)
            for queue in sorted(self._queues):
                try:
                    await jetstream.consumer_info("kgaudit", queue)
                except NotFoundError:
                    await jetstream.add_consumer("kgaudit", _consumer(queue))

    async def close(self) -> None:
        await self._background.close()
        with suppress(Unavailable):
            async with self._reachable():
                await self._client.flush()
        with suppress(OSError, RuntimeError, nats.errors.Error):
            await asyncio.wait_for(self._client.close(), REPLY_SECONDS)

    async def _connect(self) -> None:
        """The client reconnects by itself, but gives up for good if the server ever reports an error."""
        if self._connected.is_set() and not self._client.is_closed:
            return
        self._connected.clear()
        self._client, self._subscribed = Client(), 0
        await self._client.connect(
            self._servers,
            name="kgaudit",
            max_reconnect_attempts=-1,
            reconnect_time_wait=RETRY_SECONDS,  # type: ignore[arg-type]
            ping_interval=5,
            pending_size=0,  # never hold a sender up to flush
            error_cb=self._note,
            reconnected_cb=self._reconnected,
        )
        self._connected.set()
        await self._tend()

    async def _reconnected(self) -> None:
        self._last_error = ""
        log.info("the bus is back")
        self._background.spawn(self._tend())

    async def _tend(self) -> None:
        try:
            await self.check()
        except Unavailable as outage:
            if isinstance(outage.__cause__, Exception):
                await self._note(outage.__cause__)

    async def _note(self, error: Exception) -> None:
        if repr(error) != self._last_error:
            self._last_error = repr(error)
            log.warning("the bus failed: %s", str(error) or type(error).__name__)

    async def _subscribe(self, subject: str, group: str, handler: Handler) -> None:
        async def deliver(message: Msg) -> None:
            handler(message.data)

        await self._client.subscribe(subject, group, deliver)

    async def _send(self, subject: str, payload: bytes) -> None:
        async with self._reachable():
            await self._client.publish(subject, payload)

    @asynccontextmanager
    async def _reachable(self) -> AsyncIterator[None]:
        if not self._client.is_connected:
            raise Unavailable("The bus is not connected.")
        try:
            async with asyncio.timeout(REPLY_SECONDS):
                yield
        except (OSError, nats.errors.Error) as error:
            raise Unavailable("The bus is not answering, or has JetStream turned off.") from error


def _consumer(queue: str) -> ConsumerConfig:
    return ConsumerConfig(
        durable_name=queue,
        filter_subject=f"kgaudit.queue.{queue}",
        deliver_subject=f"kgaudit.deliver.{queue}",
        deliver_group=queue,
        ack_policy=AckPolicy.NONE,
    )


def _checked(server: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(server)
        if parts.scheme in ("nats", "tls") and parts.hostname and parts.port != 0:
            return server
    raise UserError("KGAUDIT_BUS_URL must be a nats:// or tls:// URL.")
