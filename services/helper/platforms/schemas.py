"""The bodies of `/v1/channels`."""

from datetime import datetime

from pydantic import ConfigDict, Field, field_validator

from ...common.http.schemas import View
from ...domain.plans import Options
from .label_studio.schemas import ProjectView, StudioOptions
from .panel.schemas import PREFIX
from .webhook.schemas import Rejection


class NewChannel(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"audit_id": "9b2e6d0c41f7a385", "name": "acme"}]})

    audit_id: str
    name: str | None = Field(None, pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,39}$")
    """Its workers are known as `name/worker`. Default: `platform` or `label-studio`."""
    trusted: bool = False
    """Its workers' answers need no second vote."""
    lease_seconds: float = Field(1800, ge=0.05, le=7 * 86_400)
    label_studio: StudioOptions | None = None
    """Without it, the channel is for a platform that calls `/v1/hooks`."""

    @field_validator("name")
    @classmethod
    def _is_free(cls, name: str | None) -> str | None:
        if name == PREFIX:
            raise ValueError("this name is kept for panels")
        return name


class ChannelSettings(View):
    """Stored as JSON, so a field may be added, with a default, but never changed."""

    name: str
    kind: str
    """`platform` or `label-studio`."""
    trusted: bool
    lease_seconds: float


class ChannelView(ChannelSettings):
    id: str
    audit_id: str
    created_at: datetime
    tasks_out: int
    label_studio: ProjectView | None = None
    rejected: list[Rejection] = Field(default_factory=list)
    """The last 100 reports that could not be used."""


class CreatedChannel(ChannelView):
    secret: str | None
    """What a platform signs its requests with. Shown only here."""
