"""An audit's panels, channels and latest large batch, as its journal has them."""

from dataclasses import dataclass, field

from ...domain.messages import BatchPlanned, BatchWanted
from .events import (
    ChannelClosed,
    ChannelOpened,
    CrowdEvent,
    PanelClosed,
    PanelOpened,
    WorkerJoined,
    WorkerLeft,
    WorkerReported,
)


@dataclass(slots=True)
class Panel:
    settings: PanelOpened
    open: bool = True
    workers: dict[str, WorkerJoined] = field(default_factory=dict)
    left: dict[str, bool] = field(default_factory=dict)
    """The workers whose visit has ended, and whether they completed it."""


class Crowd:
    def __init__(self) -> None:
        self.panels: dict[str, Panel] = {}
        self.panel_of: dict[str, Panel] = {}
        """The panel that each worker joined last."""
        self.channels: dict[str, ChannelOpened] = {}
        self.reported: dict[int, dict[str, str]] = {}
        """The version of the latest report, by task and then by annotator."""
        self.batch_wanted, self.batch_planned = BatchWanted(), BatchPlanned()

    def apply(self, event: CrowdEvent) -> None:
        match event:
            case BatchWanted():
                self.batch_wanted = event
            case BatchPlanned():
                self.batch_planned = event
            case PanelOpened():
                self.panels[event.code] = Panel(event)
            case PanelClosed():
                self.panels[event.code].open = False
            case WorkerJoined():
                panel = self.panel_of[event.annotator] = self.panels[event.code]
                panel.workers[event.annotator] = event
            case WorkerLeft():
                self.panels[event.code].left[event.annotator] = event.completed
            case ChannelOpened():
                self.channels[event.id] = event
            case ChannelClosed():
                del self.channels[event.id]
            case WorkerReported():
                self.reported.setdefault(event.task, {})[event.annotator] = event.version

    def quota_met(self, annotator: str, answers: int) -> bool:
        """Whether this is a panel's worker who owes no more answers."""
        panel = self.panel_of.get(annotator)
        return panel is not None and (annotator in panel.left or answers >= panel.workers[annotator].quota)

    def completion_url(self, annotator: str) -> str | None:
        """Where to send a panel's worker whose visit has ended."""
        panel = self.panel_of.get(annotator)
        if panel is None or annotator not in panel.left:
            return None
        return panel.settings.completion_url if panel.left[annotator] else panel.settings.screen_out_url
