"""The bodies of `/v1/panels`."""

from typing import Annotated

from pydantic import ConfigDict, Field, HttpUrl

from ....common.http.schemas import View
from ....domain.plans import Options

PREFIX = "panel"
"""Workers are known as `panel/ID`."""


class NewPanel(Options):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"audit_id": "9b2e6d0c41f7a385", "tasks": 20, "completion_url": "https://panel.example/done?cc=C1X7"}
            ]
        }
    )

    audit_id: str
    completion_url: HttpUrl
    """For a worker who has given their answers, or as many as there were to give."""
    screen_out_url: HttpUrl | None = None
    """For a worker who got no task at all. Without it, they are asked to return their submission."""
    wait_seconds: float = Field(30, ge=0, le=3600)
    """How long a worker waits for another task before their visit ends."""
    tasks: int = Field(20, ge=1, le=10_000)
    """How many answers each worker gives."""
    max_workers: int = Field(500, ge=1, le=10_000)
    parameter: str = Field("PROLIFIC_PID", pattern=r"^[A-Za-z0-9_.-]{1,64}$")
    """The query parameter in which the panel puts the worker's id."""


class PanelView(View):
    code: str
    link: str
    """Relative to the server's address. The panel adds the worker's id."""
    open: bool
    parameter: str
    tasks: int
    max_workers: int
    completion_url: str
    screen_out_url: str | None
    wait_seconds: float
    workers: int
    completed: list[str]
    """The ids of the workers who have earned the completion URL."""
    screened_out: list[str]
    """The ids of those whose visit ended with no task to do."""


class Arrival(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"query": {"PROLIFIC_PID": "5f3c9a1e7b"}}]})

    query: Annotated[dict[str, str], Field(max_length=100)]
    """The query parameters of the link that the worker followed."""


class Admission(View):
    token: str
    """An annotator's token. A worker who comes again gets the same one."""
    audit_id: str
    annotator: str
    tasks: int
    """The worker is done when `answered` reaches this."""
