"""What panels and channels add to an audit's journal. A field may be added, with a default, but never changed."""

from typing import Literal

from ...domain.messages import Event


class PanelOpened(Event):
    topic: Literal["panel.opened"] = "panel.opened"
    code: str
    parameter: str
    tasks: int
    max_workers: int
    completion_url: str


class PanelClosed(Event):
    topic: Literal["panel.closed"] = "panel.closed"
    code: str


class WorkerJoined(Event):
    topic: Literal["panel.joined"] = "panel.joined"
    code: str
    annotator: str
    quota: int
    """How many answers they will have given when they are done, counting those for earlier panels."""


class ChannelOpened(Event):
    """Its settings and secrets are in a table, from which they can be deleted."""

    topic: Literal["channel.opened"] = "channel.opened"
    id: str
    name: str
    polled: bool


class ChannelClosed(Event):
    topic: Literal["channel.closed"] = "channel.closed"
    id: str


class Heard(Event):
    """A channel's latest word on what one worker did with one task."""

    topic: Literal["channel.heard"] = "channel.heard"
    task: int
    annotator: str
    version: str


CrowdEvent = PanelOpened | PanelClosed | WorkerJoined | ChannelOpened | ChannelClosed | Heard
