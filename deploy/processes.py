"""PostgreSQL, NATS, nginx and kgaudit as child processes that can be stopped, killed and started again."""

import asyncio
import ctypes
import hmac
import os
import random
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import asyncpg
import httpx
import psutil

HOST = "127.0.0.1"
START_SECONDS = 180
STOP_SECONDS = 30
GATEWAY = Path(__file__).parent / "gateway"
ROLES = Path(__file__).parent / "roles.sql"
SERVICES = ("sampler", "helper", "collector")

_PR_SET_PDEATHSIG = 1
_taken: set[int] = set()


class StartError(Exception):
    """A program is missing, or would not start."""


class Process:
    """Listens on one port of the loopback address, and keeps it across restarts."""

    stop_signal = signal.SIGTERM
    refuses_root = False

    def __init__(self, folder: Path, port: int | None = None) -> None:
        self.folder = folder.resolve()
        self.port = port or free_port()
        if not _is_free(self.port):
            raise StartError(f"Port {self.port} is in use.")
        self.log = self.folder / "log"
        self.environment: Mapping[str, str] = {}
        self.child: subprocess.Popen[bytes] | None = None
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._own(self.folder)

    def command(self) -> Sequence[object]:
        raise NotImplementedError

    async def is_ready(self) -> bool:
        with suppress(OSError):
            _, writer = await asyncio.open_connection(HOST, self.port)
            writer.close()
            return True
        return False

    async def start(self) -> None:
        self.launch()
        await self.ready()

    def launch(self) -> None:
        self.child = self._spawn(self.command())

    async def ready(self) -> None:
        assert self.child
        with suppress(TimeoutError):
            async with asyncio.timeout(START_SECONDS):
                while self.child.poll() is None:
                    if await self.is_ready():
                        return
                    await asyncio.sleep(0.1)
        raise self._failure()

    async def stop(self) -> int | None:
        """Ask it to end, and return its exit code."""
        if child := self.child:
            self.send(signal.SIGCONT)
            child.send_signal(self.stop_signal)
            with suppress(subprocess.TimeoutExpired):
                await asyncio.to_thread(child.wait, STOP_SECONDS)
            await self.kill()
        return child.returncode if child else None

    async def kill(self) -> None:
        family = self.family()
        self.send(signal.SIGKILL)
        if self.child:
            await asyncio.to_thread(self.child.wait)
        while any(map(_is_alive, family)):  # noqa: ASYNC110  # they are not our children, so cannot be waited for
            await asyncio.sleep(0.02)
        self.child = None

    def send(self, number: signal.Signals) -> None:
        """Signal it and all that it started."""
        for member in self.family():
            with suppress(psutil.NoSuchProcess):
                member.send_signal(number)

    def family(self) -> list[psutil.Process]:
        if self.child and self.child.poll() is None:
            with suppress(psutil.NoSuchProcess):
                head = psutil.Process(self.child.pid)
                return [head, *head.children(recursive=True)]
        return []

    def secret(self) -> str:
        """Made at first use, and kept in the folder."""
        if not (file := self.folder / "secret").exists():
            self._write("secret", secrets.token_hex(24))
        return file.read_text()

    def _spawn(self, command: Sequence[object]) -> "subprocess.Popen[bytes]":
        """In a session of its own, so that Ctrl-C reaches only us, and we stop things in order."""
        account: dict[str, Any] = {"user": "nobody", "group": 65534, "extra_groups": []} if self._demoted else {}
        with self.log.open("ab") as log:
            return subprocess.Popen(
                list(map(str, command)),
                cwd=self.folder,
                env={**os.environ, **self.environment},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=self._end_with_parent,
                **account,
            )

    def _end_with_parent(self) -> None:
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(self.stop_signal))

    def _write(self, name: str, text: str) -> Path:
        file = self.folder / name
        file.write_text(text)
        self._own(file)
        return file

    def _own(self, path: Path) -> None:
        if self._demoted:
            shutil.chown(path, "nobody")

    @property
    def _demoted(self) -> bool:
        return self.refuses_root and os.geteuid() == 0

    def _failure(self) -> StartError:
        return StartError(f"{self.folder.name} did not start. The end of {self.log}:\n{self.log.read_text()[-2000:]}")


class Postgres(Process):
    stop_signal = signal.SIGINT
    refuses_root = True

    def url(self, service: str | None = None) -> str:
        """For the database's owner, or for one service's role."""
        login = f"kgaudit_{service}:{self._password(service)}" if service else f"kgaudit:{self.secret()}"
        return f"postgresql://{login}@{HOST}:{self.port}/postgres"

    async def grant_roles(self, owner_url: str) -> None:
        """On a database that has been migrated."""
        connection = await asyncpg.connect(owner_url)
        try:
            await connection.execute(await asyncio.to_thread(ROLES.read_text))
            for service in SERVICES:
                await connection.execute(f"ALTER ROLE kgaudit_{service} PASSWORD '{self._password(service)}'")
        finally:
            await connection.close()

    def _password(self, service: str) -> str:
        return hmac.new(self.secret().encode(), service.encode(), "sha256").hexdigest()

    def command(self) -> Sequence[object]:
        settings = ["-c", "unix_socket_directories=", "-c", "max_connections=200"]
        return [program("postgres"), "-D", "data", "-h", HOST, "-p", self.port, *settings]

    async def start(self) -> None:
        if not (self.folder / "data").exists():
            self.secret()
            options = ["-U", "kgaudit", "--pwfile=secret", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale"]
            if await asyncio.to_thread(self._spawn([program("initdb"), "-D", "data", "--no-sync", *options]).wait):
                raise self._failure()
        await super().start()

    async def is_ready(self) -> bool:
        with suppress(OSError, asyncpg.PostgresError):
            await (await asyncpg.connect(self.url())).close()
            return True
        return False


class Nats(Process):
    @property
    def url(self) -> str:
        return f"nats://kgaudit:{self.secret()}@{HOST}:{self.port}"

    def command(self) -> Sequence[object]:
        login = self._write("nats.conf", f'authorization {{ user: kgaudit, password: "{self.secret()}" }}\n')
        return [program("nats-server"), "-c", login, "-js", "-sd", "data", "-a", HOST, "-p", self.port]


class WebProcess(Process):
    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    async def is_ready(self) -> bool:
        if await super().is_ready():
            with suppress(httpx.TransportError):
                async with httpx.AsyncClient(trust_env=False, verify=False) as client:
                    return (await client.get(f"{self.url}/readyz")).is_success
        return False


class Service(WebProcess):
    """One service, or all three if `name` is None."""

    def __init__(self, folder: Path, name: str | None, settings: Mapping[str, str]) -> None:
        super().__init__(folder)
        self.name = name
        self.environment = {"OPENBLAS_NUM_THREADS": "1", "KGAUDIT_DATABASE_URL": "", "KGAUDIT_BUS_URL": "", **settings}

    def errors(self) -> list[str]:
        """The lines of its log that report a bug."""
        return [line for line in self.log.read_text().splitlines() if '"level": "error"' in line]

    def command(self) -> Sequence[object]:
        return [sys.executable, "-m", "kgaudit", "serve", *([self.name] if self.name else []), "--port", self.port]


class Gateway(WebProcess):
    """nginx with the configuration that Compose uses. Only the addresses differ."""

    refuses_root = True

    def __init__(self, folder: Path, services: Sequence[Service], port: int | None = None) -> None:
        super().__init__(folder, port)
        self._services = services

    def command(self) -> Sequence[object]:
        def replicas(line: re.Match[str]) -> str:
            ports = [service.port for service in self._services if service.name == line[1]]
            return " ".join(f"server {HOST}:{port}{line[2]};" for port in ports)

        site = re.sub(r"server (\w+):8000 resolve(.*);", replicas, (GATEWAY / "compose.conf").read_text())
        self._write("site.conf", re.sub(r"resolver .*;", "", site))
        main = (GATEWAY / "nginx.conf").read_text().replace("listen 8080;", f"listen {HOST}:{self.port};")
        return [program("nginx"), "-p", self.folder, "-e", "stderr", "-c", self._write("nginx.conf", main)]


def program(name: str) -> str:
    """Debian keeps these off the PATH."""
    folders = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), "/usr/sbin"]
    if found := shutil.which(name) or shutil.which(name, path=os.pathsep.join(map(str, folders))):
        return found
    raise StartError(f"{name} is not installed. On Debian: apt-get install postgresql nats-server nginx-light")


def free_port() -> int:
    """From below the range that outgoing connections use, so that none takes it while its owner restarts."""
    while True:
        port = random.SystemRandom().randrange(20_000, 32_000)
        if port not in _taken and _is_free(port):
            _taken.add(port)
            return port


def _is_free(port: int) -> bool:
    with suppress(OSError), socket.create_server((HOST, port)):
        return True
    return False


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False
