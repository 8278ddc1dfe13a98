"""What the registry of channels needs of a crowd platform."""

from collections.abc import Awaitable, Callable, Collection
from typing import Any, ClassVar, Protocol

from ...domain.messages import Controls
from ..actions import Actions
from .channel import Channel
from .schemas import NewChannel

Finish = Callable[[Actions], Awaitable[None]]
"""What is left to do inside the turn that opens or closes a channel."""


class Platform(Protocol):
    """Calls to the outside happen in `connect` and `disconnect`, which hold no turn on the audit."""

    kind: ClassVar[str]
    """Stored with each channel, and its default name."""
    measures: ClassVar[Collection[str] | None]
    """Those whose tasks it can show; None for all. A channel on an audit of any other is refused."""
    signs: ClassVar[bool]
    """It signs its requests, so the owner is shown the channel's secret and can replace it."""
    polled: ClassVar[bool]
    """The server calls it, and not the other way round."""

    def is_named_by(self, request: NewChannel) -> bool: ...

    async def start(self) -> None:
        """Begin background work for the channels that are open."""

    async def connect(self, request: NewChannel, channel: Channel, controls: Controls) -> Finish | None: ...

    async def disconnect(self, channel: Channel) -> Finish | None:
        """Take the last answers."""

    async def describe(self, actions: Actions, channel: Channel) -> dict[str, Any]:
        """Its own fields of `ChannelView`."""
