"""The bodies of `/v1/channels` and `/v1/hooks`."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, HttpUrl, SecretStr, field_validator

from ...common.http.schemas import Name, Prose, View
from ...common.http.targets import Target
from ...domain.plans import Options
from ..schemas import Judgement, Task
from .panels import PREFIX

WorkerId = Annotated[Name, Field(max_length=150)]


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


class Terms(View):
    """Stored as JSON, so a field may be added, with a default, but never changed."""

    name: str
    kind: Literal["platform", "label-studio"]
    trusted: bool
    lease_seconds: float


class ProjectView(View):
    url: str
    """The project's page."""
    project: int
    webhooks: bool
    """False if none was asked for, or if Label Studio refused the address."""
    synced_at: datetime | None
    error: str | None
    """Why the last round failed."""


class Rejection(View):
    message_id: str
    error: str


class ChannelView(Terms):
    id: str
    audit_id: str
    created_at: datetime
    tasks_out: int
    label_studio: ProjectView | None
    rejected: list[Rejection]
    """The last 100 reports that could not be used."""


class CreatedChannel(ChannelView):
    secret: str | None
    """What a platform signs its requests with. Shown only here."""


class BatchRequest(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"size": 20}]})

    size: int = Field(ge=0, le=200)
    """How many tasks to hold in all, counting those held already."""


class Assignment(View):
    task: Task
    expires_at: datetime
    excluded_workers: list[str]
    """They have answered this question before, and must not get the task."""


class Batch(View):
    status: Literal["running", "paused", "finished"]
    assignments: list[Assignment]
    """All that the platform now holds. A task that has dropped out is no longer wanted."""


class Deed(BaseModel):
    task_id: Annotated[Name, Field(max_length=64)]
    worker: WorkerId


class AnswerGiven(Deed, Judgement):
    model_config = ConfigDict(json_schema_extra=None)

    same_as: Prose | None = None
    """A candidate's id, or null for a new entity."""


class _Report(BaseModel):
    timestamp: AwareDatetime = Field(gt=datetime.fromisoformat("1970-01-01T00:00Z"))
    """When the worker did it. For each task and worker, the latest report holds."""


class AnswerReport(_Report):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "type": "answer.created",
                    "timestamp": "2027-01-15T09:30:00.250Z",
                    "data": {"task_id": "9b2e6d0c41f7a385-7", "worker": "w12", "verdict": "correct"},
                }
            ]
        }
    )

    type: Literal["answer.created", "answer.updated"]
    data: AnswerGiven


class NoAnswerReport(_Report):
    type: Literal["answer.deleted", "task.skipped"]
    data: Deed


Report = Annotated[AnswerReport | NoAnswerReport, Field(discriminator="type")]


class StudioNews(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"action": "ANNOTATION_CREATED"}]})

    action: str
