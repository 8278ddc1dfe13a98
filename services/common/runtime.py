"""What the services of one process share, and what a service looks like from outside."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, Protocol

from fastapi import Depends
from starlette.requests import HTTPConnection

from .background import Background
from .db.database import Database
from .messaging.bus import Bus
from .settings import Settings

Check = Callable[[], Awaitable[None]]
"""Raises Unavailable while its dependency is not ready."""


@dataclass
class Runtime:
    settings: Settings
    database: Database
    bus: Bus
    warm_up: bool = True
    """Compile every kernel at the start, for a server that will see many audits. Otherwise, each at its first use."""
    background: Background = field(default_factory=Background)
    checks: dict[str, Check] = field(default_factory=dict)
    """What `/readyz` asks."""
    passing_token: str | None = field(default=None, repr=False)
    """An admin token that is stored nowhere, and so ends with this process."""


class Service(Protocol):
    async def start(self) -> None: ...

    async def close(self) -> None: ...


def part(name: str) -> Any:
    """A route's dependency on the runtime, or on a service, of the app that serves it."""

    async def find(connection: HTTPConnection) -> Any:
        return getattr(connection.app.state, name)

    return Depends(find)


CurrentRuntime = Annotated[Runtime, part("runtime")]
