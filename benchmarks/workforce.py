"""Simulated annotators and watchers, light enough to share two cores with the server that they load.

Each annotator answers on a timetable that the server cannot slow down, and a wait is counted from the moment that the
answer was due. So a stall costs every answer that it delays, not only the first (Tene's "coordinated omission").
"""

import asyncio
import json
import random
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from websockets.asyncio.client import connect

from tests.harness import ADMIN, Api, Oracle

ANNOTATORS, WATCHERS = 10, 50
"""Of each audit."""
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)
_ANSWERS = re.compile(rb'"answers":(\d+)')


@dataclass
class Window:
    """What is measured in one stretch of time."""

    gap: float
    """The mean seconds between one annotator's answers. At 0 they answer as fast as they are served."""
    answers: int = 0
    frames: int = 0
    waits: list[float] = field(default_factory=list)
    delays: list[float] = field(default_factory=list)


@dataclass
class Workforce:
    """Teams that each work through one audit after another, until `working` is turned off."""

    api: Api
    oracle: Oracle
    settings: dict[str, object]
    window: Window
    working: bool = True
    started: int = 0
    errors: int = 0
    lost: int = 0
    """Acknowledged answers that the audit's log lacks."""
    miscounted: int = 0
    """By how many answers the estimates, or the last that a watcher saw of them, are out."""
    rollouts: int = 0
    draws: int = 0
    ruled_draws: int = 0

    async def team(self, seed: int, design: str) -> None:
        while self.working:
            seed += 1000
            await _Audit(self, await self.api.audit(**self.settings, seed=seed, design=design)).run()


class _Audit:
    def __init__(self, force: Workforce, audit_id: str) -> None:
        self._force = force
        self._id = audit_id
        self._url = urlsplit(str(force.api.base_url))
        self._sent: list[float] = []
        self._acknowledged: set[tuple[int, str]] = set()
        self._seen = [-1] * WATCHERS

    async def run(self) -> None:
        force, names = self._force, [f"a{number}" for number in range(ANNOTATORS)]
        tokens = {name: await force.api.invite(self._id, name, trusted=n % 2 == 0) for n, name in enumerate(names)}
        async with asyncio.TaskGroup() as group:
            watchers = [group.create_task(self._watch(number)) for number in range(WATCHERS)]
            await self._until_seen(0)
            force.started += 1
            await asyncio.gather(*(self._annotate(name, token) for name, token in tokens.items()))
            await self._reconcile()
            for watcher in watchers:
                watcher.cancel()

    async def _annotate(self, name: str, token: str) -> None:
        force, dice = self._force, random.Random(f"{self._id} {name}")
        line = _Line(force, self._url.hostname, self._url.port, token)
        task, due = await self._task(line), time.monotonic() + dice.random() * force.window.gap
        while task and force.working:
            if (early := due - time.monotonic()) > 0:
                await asyncio.sleep(early)
            window = force.window
            self._sent.append(time.monotonic())
            await line.post(f"/v1/tasks/{task['id']}/answer", force.oracle(task))
            self._acknowledged.add((int(task["id"].rpartition("-")[2]), name))
            force.window.answers += 1
            if task := await self._task(line):
                window.waits.append(time.monotonic() - due)
            due = (due if window.gap else time.monotonic()) + dice.uniform(0.5, 1.5) * force.window.gap
        line.close()

    async def _task(self, line: "_Line") -> dict | None:
        while (reply := await line.post("/v1/tasks/next", {"audit_id": self._id}))["status"] == "wait":
            if not self._force.working:
                return None
            await asyncio.sleep(0.05)
        return reply["task"]

    async def _watch(self, number: int) -> None:
        address = f"ws://{self._url.netloc}/v1/estimates/{self._id}/stream"
        headers = {"Authorization": f"Bearer {ADMIN}"}
        async with connect(address, additional_headers=headers, proxy=None, ping_interval=None, open_timeout=120) as ws:
            while True:
                answers = int(_ANSWERS.search(await ws.recv(decode=False))[1])
                self._force.window.frames += 1
                if number % 10 == 0:
                    now = time.monotonic()
                    self._force.window.delays += [now - at for at in self._sent[max(0, self._seen[number]) : answers]]
                self._seen[number] = answers

    async def _until_seen(self, answers: int) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(60):
                while min(self._seen) < answers:
                    await asyncio.sleep(0.1)

    async def _reconcile(self) -> None:
        force, given = self._force, len(self._acknowledged)
        estimate = await force.api.estimate(self._id)
        counted = estimate["answers"]
        force.rollouts += estimate["machine"]["rollouts"]
        log = (await force.api.call("GET", f"/v1/estimates/{self._id}/export"))["log"]
        force.lost += len(self._acknowledged - {(step["task"], step["annotator"]) for step in log if "reply" in step})
        force.draws += sum("ig" in step for step in log)
        force.ruled_draws += sum(bool(step["ig"]["instances"]) for step in log if "ig" in step)
        await self._until_seen(counted)
        force.miscounted += abs(counted - given) + max(abs(seen - counted) for seen in self._seen)


class _Line:
    """One kept-alive HTTP connection. It costs a tenth of what httpx does."""

    def __init__(self, force: Workforce, host: str | None, port: int | None, token: str) -> None:
        self._force = force
        self._address = host, port
        self._head = f"Host: {host}:{port}\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json\r\n"
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def post(self, path: str, body: object) -> dict:
        """Sends it again after a 503, as a client should. The wait goes on being counted."""
        text = json.dumps(body)
        while True:
            reader, writer = self._streams = self._streams or await asyncio.open_connection(*self._address)
            writer.write(f"POST {path} HTTP/1.1\r\n{self._head}Content-Length: {len(text)}\r\n\r\n{text}".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            reply = await reader.readexactly(int(_LENGTH.search(head)[1]))
            if b"connection: close" in head.lower():
                self.close()
            if head.startswith(b"HTTP/1.1 200"):
                return json.loads(reply)
            if not head.startswith(b"HTTP/1.1 503"):
                raise RuntimeError(f"POST {path}: {reply.decode()}")
            self._force.errors += 1
            await asyncio.sleep(0.1)

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None
