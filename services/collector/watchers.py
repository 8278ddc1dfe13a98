"""Hands each audit's latest estimate to its watchers. A slow one misses states in between, and holds no one up."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from prometheus_client import Gauge

FRAMES_PER_SECOND = 4000
"""The most that one process sends: four a second to each of 1,000 watchers. With more, only the latest state goes."""

WATCHERS = Gauge("kgaudit_watchers", "Open estimate streams")


class Feed:
    """The latest state of one audit. States can arrive out of order from several replicas, so each has a version."""

    def __init__(self, pause: Callable[[], float]) -> None:
        self.version = -1
        self.state: str | None = None
        """None once the audit is deleted."""
        self.watchers = 0
        self._pause = pause
        self._changed = asyncio.Event()
        self._quiet_until = 0.0
        self._held_back = False

    def offer(self, version: int, state: str | None) -> None:
        if state is None or version > self.version:
            self.correct(version, state)

    def correct(self, version: int, state: str | None) -> None:
        """Take the database's word, even for an earlier version: it may have been restored."""
        self.version = version
        if state != self.state:
            self.state = state
            if not self._held_back:
                self._held_back = True
                asyncio.get_running_loop().call_later(max(0, self._quiet_until - time.monotonic()), self._release)

    def _release(self) -> None:
        self._held_back, self._quiet_until = False, time.monotonic() + self._pause()
        self._changed.set()
        self._changed = asyncio.Event()

    async def after(self, sent: str | None) -> str | None:
        while self.state == sent:
            await self._changed.wait()
        return self.state


class Watchers:
    def __init__(self) -> None:
        self.feeds: dict[str, Feed] = {}

    @contextmanager
    def watching(self, audit_id: str) -> Iterator[Feed]:
        feed = self.feeds.setdefault(audit_id, Feed(self._pause))
        feed.watchers += 1
        try:
            with WATCHERS.track_inprogress():
                yield feed
        finally:
            feed.watchers -= 1
            if not feed.watchers:
                del self.feeds[audit_id]

    def _pause(self) -> float:
        return sum(feed.watchers for feed in self.feeds.values()) / FRAMES_PER_SECOND

    def hear(self, news: bytes) -> None:
        audit_id, version, state = news.decode().split(" ", 2)
        if feed := self.feeds.get(audit_id):
            feed.offer(int(version), state or None)


def news(audit_id: str, version: int, state: str = "") -> bytes:
    """What `Watchers.hear` reads. No state means that the audit is gone."""
    return f"{audit_id} {version} {state}".encode()
