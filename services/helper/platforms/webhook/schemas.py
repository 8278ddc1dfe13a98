"""The bodies of `/v1/hooks`."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from ....common.http.schemas import Name, Prose, View
from ....domain.plans import Options
from ...schemas import Judgement, Task

WorkerId = Annotated[Name, Field(max_length=150)]


class Rejection(View):
    message_id: str
    error: str


class BatchRequest(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"size": 20}]})

    size: int = Field(ge=0, le=1000)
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


class TaskAndWorker(BaseModel):
    task_id: Annotated[Name, Field(max_length=64)]
    worker: WorkerId


class AnswerGiven(TaskAndWorker, Judgement):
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
    data: TaskAndWorker


Report = Annotated[AnswerReport | NoAnswerReport, Field(discriminator="type")]
