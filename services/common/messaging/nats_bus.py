"""The bus between processes: a JetStream stream for the queues, and plain NATS for topics and requests.

Sending never waits for the server, because the outbox makes up for whatever is lost. A server that comes back empty
is set up anew. Each process has consumers of its own, which start at the stream's end, so a service that starts on a
restored database hears nothing from before the restore.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import unquote, urlsplit

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.api import AckPolicy, ConsumerConfig, DeliverPolicy, StorageType, StreamConfig
from nats.js.errors import NotFoundError

from ...domain.errors import Unavailable, UserError
from ..background import Background
from ..ids import new_id
from . import pieces
from .bus import Handler, Responder, unanswered

STREAM = "kgaudit-messages"
KEPT_SECONDS, KEPT_BYTES = 10, 128 * 2**20
"""Enough to bridge a reconnection. After a longer gap the messages come from their outboxes again."""
HEADER_BYTES = 1024
"""Room for a piece's headers, which count towards the server's limit on a message."""
REPLY_SECONDS = 1.5
REQUEST_SECONDS = 5
"""How long a responder may take. That there is none is known at once."""
RETRY_SECONDS = 0.5
TEND_SECONDS = 2

log = logging.getLogger(__name__)


class NatsBus:
    def __init__(self, url: str) -> None:
        """`url` may list the servers of a cluster, with commas between."""
        self._servers = [_checked(server.strip()) for server in url.split(",")]
        self._id = new_id()
        self._client = Client()
        self._connected = asyncio.Event()
        self._background = Background()
        self._queues: set[str] = set()
        self._subscriptions: list[tuple[str, str, Callable[[Msg, bytes], object]]] = [
            (f"kgaudit.reply.{self._id}.*", "", self._hear_reply)
        ]
        self._replies: dict[str, asyncio.Future[bytes]] = {}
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
        await self._send(f"kgaudit.messages.{queue}", payload)

    async def consume(self, queue: str, handler: Handler) -> None:
        self._queues.add(queue)
        self._subscriptions.append((f"kgaudit.deliver.{queue}.{self._id}", "", lambda _, payload: handler(payload)))
        await self._tend()

    async def broadcast(self, topic: str, payload: bytes) -> None:
        await self._send(f"kgaudit.topic.{topic}", payload)

    async def listen(self, topic: str, handler: Handler) -> None:
        self._subscriptions.append((f"kgaudit.topic.{topic}", "", lambda _, payload: handler(payload)))
        await self._tend()

    async def request(self, subject: str, payload: bytes) -> bytes:
        address = f"kgaudit.reply.{self._id}.{new_id()}"
        reply: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        self._replies[address] = reply
        try:
            await self._send(f"kgaudit.request.{subject}", payload, address)
            await asyncio.wait([reply], timeout=REQUEST_SECONDS)
        finally:
            del self._replies[address]
        if not (reply.done() and reply.result()):  # the server itself sends an empty reply if no one responds
            raise unanswered(subject)
        return reply.result()

    async def respond(self, subject: str, responder: Responder) -> None:
        """A request must fit in one piece, since each piece might reach another responder."""

        async def reply(address: str, payload: bytes) -> None:
            result = b""
            try:
                result = await responder(payload)
            finally:
                await self._send(address, result)

        def hear(message: Msg, payload: bytes) -> None:
            self._background.spawn(reply(message.reply, payload))

        self._subscriptions.append((f"kgaudit.request.{subject}", "responders", hear))
        await self._tend()

    async def check(self) -> None:
        """Also makes whatever the server lacks."""
        async with self._reachable(), self._tending:
            for subject, group, handler in self._subscriptions[self._subscribed :]:
                await self._subscribe(subject, group, handler)
                self._subscribed += 1
            jetstream = self._client.jetstream()
            try:
                await jetstream.stream_info(STREAM)
            except NotFoundError:
                await jetstream.add_stream(_stream())
            for queue in sorted(self._queues):
                try:
                    await jetstream.consumer_info(STREAM, f"{queue}-{self._id}")
                except NotFoundError:
                    await jetstream.add_consumer(STREAM, _consumer(queue, self._id))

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
            **_login(self._servers),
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

    async def _subscribe(self, subject: str, group: str, handler: Callable[[Msg, bytes], object]) -> None:
        joiner = pieces.Joiner()

        async def deliver(message: Msg) -> None:
            if (payload := joiner.add(message.data, message.headers)) is not None:
                handler(message, payload)

        await self._client.subscribe(subject, group, deliver)

    def _hear_reply(self, message: Msg, payload: bytes) -> None:
        if (reply := self._replies.get(message.subject)) and not reply.done():
            reply.set_result(payload)

    async def _send(self, subject: str, payload: bytes, reply_to: str = "") -> None:
        async with self._reachable():
            for piece, headers in pieces.cut(payload, self._client.max_payload - HEADER_BYTES):
                await self._client.publish(subject, piece, reply_to, headers)

    @asynccontextmanager
    async def _reachable(self) -> AsyncIterator[None]:
        if not self._client.is_connected:
            raise Unavailable("The bus is not connected.")
        try:
            async with asyncio.timeout(REPLY_SECONDS):
                yield
        except (OSError, nats.errors.Error) as error:
            raise Unavailable("The bus is not answering, or has JetStream turned off.") from error


def _stream() -> StreamConfig:
    """In memory, so that no passage or answer is left on the server's disk."""
    return StreamConfig(
        name=STREAM,
        subjects=["kgaudit.messages.*"],
        storage=StorageType.MEMORY,
        max_age=KEPT_SECONDS,
        max_bytes=KEPT_BYTES,
    )


def _consumer(queue: str, process: str) -> ConsumerConfig:
    """A receiver acknowledges to the sender, not to the server, which may lose what it holds."""
    return ConsumerConfig(
        durable_name=f"{queue}-{process}",
        filter_subject=f"kgaudit.messages.{queue}",
        deliver_subject=f"kgaudit.deliver.{queue}.{process}",
        deliver_policy=DeliverPolicy.NEW,
        ack_policy=AckPolicy.NONE,
        inactive_threshold=KEPT_SECONDS,
    )


def _login(servers: list[str]) -> dict[str, Any]:
    """The first user and password, or token, in the URLs. The client would not percent-decode them."""
    for parts in map(urlsplit, servers):
        if parts.username and parts.password is not None:
            return {"user": unquote(parts.username), "password": unquote(parts.password)}
        if parts.username:
            return {"token": unquote(parts.username)}
    return {}


def _checked(server: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(server)
        if parts.scheme in ("nats", "tls") and parts.hostname and parts.port != 0:
            return server
    raise UserError("KGAUDIT_BUS_URL must be a nats:// or tls:// URL.")
