"""What a service's logic needs of a turn: one atomic step on one audit, stored in a database or kept in memory."""

from typing import Protocol, TypeVar

from .messages import Event, Message

S_co = TypeVar("S_co", covariant=True)


class Turn(Protocol[S_co]):
    @property
    def state(self) -> S_co: ...

    @property
    def events(self) -> list[Event]:
        """Those recorded in this turn so far."""

    def record(self, event: Event) -> None:
        """Apply an event to the state, and keep it."""

    def send(self, message: Message) -> None:
        """Send a message to its recipients once the turn ends."""

    def announce(self, message: Message) -> None:
        """Both record and send."""
