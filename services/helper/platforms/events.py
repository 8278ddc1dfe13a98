"""What panels and channels add to an audit's journal. A field may be added, with a default, but never changed."""

from typing import Literal

from ...domain.messages import BatchPlanned, BatchWanted, Event


class PanelOpened(Event):
    topic: Literal["panel.opened"] = "panel.opened"
    code: str
    parameter: str
    tasks: int
    max_workers: int
    completion_url: str
    screen_out_url: str | None = None
    wait_seconds: float = 30


class PanelClosed(Event):
    topic: Literal["panel.closed"] = "panel.closed"
    code: str


class WorkerJoined(Event):
    topic: Literal["panel.joined"] = "panel.joined"
    code: str
    annotator: str
    quota: int
    """How many answers they will have given when they are done, counting those for earlier panels."""
    at: float = 0


class WorkerLeft(Event):
    """A worker's visit ended, and they were sent back to the panel."""

    topic: Literal["panel.left"] = "panel.left"
    code: str
    annotator: str
    completed: bool
    """They gave at least one answer, and so were given the completion URL."""


class ChannelOpened(Event):
    """Its settings and secrets are in a table, from which they can be deleted."""

    topic: Literal["channel.opened"] = "channel.opened"
    id: str
    name: str
    polled: bool


class ChannelClosed(Event):
    topic: Literal["channel.closed"] = "channel.closed"
    id: str


class WorkerReported(Event):
    """A platform reported what one worker did with one task. A later version replaces it."""

    topic: Literal["channel.heard"] = "channel.heard"
    task: int
    annotator: str
    version: str


CrowdEvent = (
    BatchWanted
    | BatchPlanned
    | PanelOpened
    | PanelClosed
    | WorkerJoined
    | WorkerLeft
    | ChannelOpened
    | ChannelClosed
    | WorkerReported
)
