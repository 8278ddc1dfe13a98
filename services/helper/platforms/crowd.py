"""An audit's panels and channels, as its journal has them."""

from dataclasses import dataclass, field

from .events import ChannelClosed, ChannelOpened, CrowdEvent, Heard, PanelClosed, PanelOpened, WorkerJoined


@dataclass(slots=True)
class Panel:
    terms: PanelOpened
    open: bool = True
    quotas: dict[str, int] = field(default_factory=dict)


class Crowd:
    def __init__(self) -> None:
        self.panels: dict[str, Panel] = {}
        self.panel_of: dict[str, Panel] = {}
        """The panel that each worker joined last."""
        self.channels: dict[str, ChannelOpened] = {}
        self.heard: dict[int, dict[str, str]] = {}
        """The version of the latest report, by task and then by annotator."""

    def apply(self, event: CrowdEvent) -> None:
        match event:
            case PanelOpened():
                self.panels[event.code] = Panel(event)
            case PanelClosed():
                self.panels[event.code].open = False
            case WorkerJoined():
                panel = self.panel_of[event.annotator] = self.panels[event.code]
                panel.quotas[event.annotator] = event.quota
            case ChannelOpened():
                self.channels[event.id] = event
            case ChannelClosed():
                del self.channels[event.id]
            case Heard():
                self.heard.setdefault(event.task, {})[event.annotator] = event.version

    def quota_met(self, annotator: str, answers: int) -> bool:
        panel = self.panel_of.get(annotator)
        return panel is not None and answers >= panel.quotas[annotator]

    def completion_url(self, annotator: str) -> str | None:
        panel = self.panel_of.get(annotator)
        return panel.terms.completion_url if panel else None
