"""Label Studio's part of `/v1/channels`, and the body of its webhook."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, SecretStr, field_validator

from ....common.http.schemas import View
from ....common.http.targets import Target
from ....domain.plans import Options


class StudioOptions(Options):
    url: Target
    token: SecretStr = Field(min_length=1, max_length=2000)
    """A personal access token or a legacy token."""
    project: int | None = Field(None, ge=1, lt=2**31)
    """An empty project, or one that kgaudit has used. Default: a new one."""
    callback_url: HttpUrl | None = None
    """This server's address, as Label Studio reaches it. Without it, answers are found by polling alone."""
    queue: int = Field(10, ge=1, le=50)
    """How many unanswered tasks to keep there, besides second votes."""
    poll_seconds: float = Field(5, ge=0.1, le=3600)

    @field_validator("token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr) -> SecretStr:
        text = token.get_secret_value().strip()
        if not (text and text.isascii() and text.isprintable()):
            raise ValueError("a token is plain ASCII")
        return SecretStr(text)


class ProjectView(View):
    url: str
    """The project's page."""
    project: int
    webhooks: bool
    """False if none was asked for, or if Label Studio refused the address."""
    synced_at: datetime | None
    error: str | None
    """Why the last round failed."""


class StudioEvent(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"action": "ANNOTATION_CREATED"}]})

    action: str
