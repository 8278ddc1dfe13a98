"""Puts an audit's messages in causal order, and tells a repeat from a new one.

The collector must hear of a draw from the sampler before it hears of the draw's labels from the helper, however the bus
delays either. This is the matrix clock of Raynal, Schiper and Toueg (1991), "The causal ordering abstraction and a
simple way to implement it".
"""

from collections.abc import Mapping

from ...domain.messages import ServiceName
from .envelopes import Envelope, others


class Clock:
    """How many of an audit's messages each service has sent to each other, as far as one service knows.

    Where that service is the recipient, the count is of the messages that it has acted on.
    """

    def __init__(self, service: ServiceName, began: dict[str, int]) -> None:
        self.service: ServiceName = service
        self.began = began
        self.counts = dict(began)
        """By `route`."""

    def received(self) -> dict[ServiceName, int]:
        return {sender: self.counts.get(route(sender, self.service), 0) for sender in others(self.service)}

    def send(self, recipient: ServiceName) -> int:
        """The sequence number of one more message."""
        key = route(self.service, recipient)
        self.counts[key] = self.counts.get(key, 0) + 1
        return self.counts[key]

    def receive(self, waiting: Mapping[tuple[ServiceName, int], Envelope], limit: int) -> list[Envelope]:
        """Count, and return in order, up to `limit` of them. Repeats are left out, and so are any that came early."""
        due: list[Envelope] = []
        while len(due) < limit and (envelope := self._next(waiting)):
            due.append(envelope)
            for key, count in envelope.clock.items():
                self.counts[key] = max(self.counts.get(key, 0), count)
        return due

    def _next(self, waiting: Mapping[tuple[ServiceName, int], Envelope]) -> Envelope | None:
        """A sender's next message, if all that the sender knew to be on its way here from others has come."""
        received = self.received()
        for sender, last in received.items():
            if (envelope := waiting.get((sender, last + 1))) and all(
                envelope.clock.get(route(other, self.service), 0) <= count
                for other, count in received.items()
                if other != sender
            ):
                return envelope
        return None


def route(sender: ServiceName, recipient: ServiceName) -> str:
    return f"{sender}>{recipient}"
