"""Starts the application on a socket, after the checks that are better made before it serves."""

import asyncio
import signal
import socket
import sys
from collections.abc import AsyncIterator, Collection, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

import uvicorn
from fastapi import FastAPI
from uvicorn.loops.auto import auto_loop_factory

from ..common.db.database import Database
from ..common.settings import Settings
from ..common.tokens import first_admin_token
from ..domain.errors import UserError
from ..domain.messages import ServiceName
from ..migrations import migrate
from .app import PARTS, create_app
from .data_folder import data_folder

T = TypeVar("T")

DRAIN_SECONDS = 20


class PortTaken(UserError):
    """Or the address cannot be bound for another reason."""


@dataclass
class Running:
    app: FastAPI
    url: str
    new_admin_token: str | None


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signals to the caller: uvicorn would raise them again after draining."""
        yield


@asynccontextmanager
async def running(
    settings: Settings,
    names: Collection[ServiceName] = tuple(PARTS),
    host: str = "127.0.0.1",
    port: int = 0,
    warm_up: bool = True,
) -> AsyncIterator[Running]:
    """Serve for as long as the block lasts. Port 0 takes any free one. Leaving it drains the requests in hand."""
    database = Database(settings.database, patience=None)  # a migration takes as long as it takes
    if len(names) < len(PARTS) and not (database.shared and settings.bus_url):
        raise UserError("One service alone needs KGAUDIT_DATABASE_URL (PostgreSQL) and KGAUDIT_BUS_URL (NATS).")
    sys.setswitchinterval(0.0005)  # a thread that draws or replays must not keep the event loop from the GIL
    with data_folder(settings.data, database, "sampler" in names), _listener(host, port) as listener:
        try:
            await migrate(database)
            token = None if settings.admin_token or "sampler" not in names else await first_admin_token(database)
        finally:
            await database.close()
        app = create_app(settings, names, warm_up)
        server = _Server(
            uvicorn.Config(
                app,
                lifespan="on",
                log_config=None,
                access_log=False,
                server_header=False,
                timeout_keep_alive=620,
                timeout_graceful_shutdown=DRAIN_SECONDS,
                ws_max_size=4096,
                ws_per_message_deflate=False,
            )
        )
        stopped = asyncio.create_task(server.serve([listener]))
        try:
            while not server.started and not stopped.done():
                await asyncio.wait([stopped], timeout=0.005)
            shown = f"[{host}]" if ":" in host else host
            yield Running(app, f"http://{shown}:{listener.getsockname()[1]}", token)
        finally:
            server.should_exit = True
            await stopped


async def migrate_only(settings: Settings) -> tuple[str | None, str | None]:
    """The schema's version before and after."""
    database = Database(settings.database, patience=None)
    try:
        with nullcontext() if database.shared else data_folder(settings.data, database):
            return await migrate(database)
    finally:
        await database.close()


def run_loop(work: Coroutine[Any, Any, T]) -> T:
    """On uvloop where there is one, and otherwise on an asyncio loop that can start processes."""
    with asyncio.Runner(loop_factory=auto_loop_factory()) as runner:
        return runner.run(work)


def interruption() -> asyncio.Event:
    """Set at the next SIGINT or SIGTERM."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(stop.set))
    return stop


def _listener(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise PortTaken(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
