"""Cuts a payload into pieces that NATS accepts, and joins them again."""

from collections.abc import Iterator, Mapping

from ..ids import new_id

HEADER = "Kgaudit-Piece"
UNFINISHED = 32
"""How many payloads can be arriving at once: more than there are senders. One that lost a piece is pushed out."""


def cut(payload: bytes, size: int) -> Iterator[tuple[bytes, dict[str, str] | None]]:
    """Each piece with its headers. A payload that fits goes as it is."""
    if len(payload) <= size:
        yield payload, None
        return
    name, starts = new_id(), range(0, len(payload), size)
    for number, start in enumerate(starts):
        yield payload[start : start + size], {HEADER: f"{name} {number} {len(starts)}"}


class Joiner:
    def __init__(self) -> None:
        self._unfinished: dict[str, dict[int, bytes]] = {}

    def add(self, piece: bytes, headers: Mapping[str, str] | None) -> bytes | None:
        """The whole payload, once this piece completes it."""
        if not headers or HEADER not in headers:
            return piece
        name, number, count = headers[HEADER].split()
        pieces = self._unfinished.pop(name, {}) | {int(number): piece}
        if len(pieces) == int(count):
            return b"".join(pieces[each] for each in sorted(pieces))
        self._unfinished[name] = pieces
        if len(self._unfinished) > UNFINISHED:
            del self._unfinished[next(iter(self._unfinished))]
        return None
