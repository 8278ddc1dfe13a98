"""Label Studio as a platform: connecting sets a project up, and the poller does the rest."""

from collections.abc import Collection
from typing import Any, ClassVar

from sqlalchemy import select

from ....common.journal import Journal
from ....common.runtime import Runtime
from ....domain.messages import Controls
from ...actions import Actions
from ...state import HelperState
from ..channel import Channel, OpenTurn
from ..plain_text import MEASURES
from ..platform import Finish
from ..schemas import NewChannel
from ..tables import projects
from .connection import connect, describe_project
from .poller import Poller


class LabelStudio:
    kind: ClassVar[str] = "label-studio"
    measures: ClassVar[Collection[str] | None] = MEASURES
    signs: ClassVar[bool] = False
    polled: ClassVar[bool] = True

    def __init__(self, runtime: Runtime, journal: Journal[HelperState], open_turn: OpenTurn) -> None:
        self._settings = runtime.settings
        self.poller = Poller(runtime, open_turn)
        journal.reactions.append(self.poller.react)

    def is_named_by(self, request: NewChannel) -> bool:
        return request.label_studio is not None

    async def start(self) -> None:
        await self.poller.start()

    async def connect(self, request: NewChannel, channel: Channel, controls: Controls) -> Finish:
        assert request.label_studio
        connection = await connect(self._settings, request.label_studio, channel, controls)

        async def store(actions: Actions) -> None:
            actions.turn.session.write(projects.insert(), {"id": channel.id, "link": connection.model_dump_json()})
            actions.turn.committed.append(self.poller.sweep)

        return store

    async def disconnect(self, channel: Channel) -> None:
        await self.poller.disconnect(channel)

    async def describe(self, actions: Actions, channel: Channel) -> dict[str, Any]:
        (row,) = await actions.turn.session.fetch(select(projects).where(projects.c.id == channel.id))
        return {"label_studio": describe_project(row)}
