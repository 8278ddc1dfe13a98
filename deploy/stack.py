"""The scaled set-up on one machine: PostgreSQL, NATS, replicas of each service, and the gateway."""

import asyncio
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from kgaudit.common.db.database import Database
from kgaudit.migrations import migrate

from .processes import SERVICES, Gateway, Nats, Postgres, Process, Service


class Stack:
    def __init__(self, folder: Path, admin_token: str, replicas: int = 2, port: int | None = None) -> None:
        self.postgres = Postgres(folder / "postgres")
        self.nats = Nats(folder / "nats")
        self.settings = {
            "KGAUDIT_ADMIN_TOKEN": admin_token,
            "KGAUDIT_DATA": str(folder.resolve() / "data"),
            "KGAUDIT_DATABASE_URL": self.postgres.url(),
            "KGAUDIT_BUS_URL": self.nats.url,
        }
        """The owner's, as for a backup. Each service connects under a role of its own."""
        self.services = [
            Service(
                folder / f"{name}-{number}", name, self.settings | {"KGAUDIT_DATABASE_URL": self.postgres.url(name)}
            )
            for name in SERVICES
            for number in range(1, replicas + 1)
        ]
        self.gateway = Gateway(folder / "gateway", self.services, port)

    @property
    def processes(self) -> list[Process]:
        return [self.postgres, self.nats, *self.services, self.gateway]

    def replicas(self, name: str) -> list[Service]:
        return [service for service in self.services if service.name == name]

    async def __aenter__(self) -> Self:
        try:
            await self.nats.start()
            await self.postgres.start()
            await self._migrate()
            for service in self.services:
                service.launch()
            for service in self.services:
                await service.ready()
            await self.gateway.start()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def _migrate(self) -> None:
        database = Database(self.postgres.url(), patience=None)
        try:
            await migrate(database)
        finally:
            await database.close()
        await self.postgres.grant_roles(self.postgres.url())

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(service.stop() for service in self.services))
        await asyncio.gather(self.gateway.stop(), self.nats.stop(), self.postgres.stop())


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that PostgreSQL and nginx can enter when root runs them as `nobody`."""
    with tempfile.TemporaryDirectory(prefix="kgaudit-") as name:
        Path(name).chmod(0o711)
        yield Path(name)
