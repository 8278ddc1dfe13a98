"""Sets a project up for an audit."""

import html
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Row

from ....common.settings import Settings
from ....domain.errors import Conflict
from ....domain.messages import Controls
from ..channel import Channel
from .api import Created, Project, StudioClient, StudioError, signed_in
from .layout import CONFIG, CONTROL
from .schemas import ProjectView, StudioOptions

SECRET_HEADER = "x-kgaudit-secret"
NEW_ANSWER = "ANNOTATION_CREATED"
_TITLE_LENGTH = 50


class Connection(BaseModel):
    """How to reach a project. Stored as JSON, so a field may be added, with a default, but never changed."""

    url: str
    token: str = Field(repr=False)
    project: int
    webhook: int | None
    queue: int
    poll_seconds: float
    running_import: int | None = None
    """An import that was started and has not been seen to end."""


async def connect(settings: Settings, options: StudioOptions, channel: Channel, controls: Controls) -> Connection:
    url, token = str(options.url).rstrip("/"), options.token.get_secret_value()
    async with signed_in(settings, url, token) as studio:
        project = await _prepare(studio, options.project, controls)
        webhook = (
            await _subscribe(studio, project, str(options.callback_url), channel) if options.callback_url else None
        )
    return Connection(
        url=url, token=token, project=project, webhook=webhook, queue=options.queue, poll_seconds=options.poll_seconds
    )


def describe_project(row: Row[*tuple[Any, ...]]) -> ProjectView:
    connection = Connection.model_validate_json(row.link)
    return ProjectView(
        url=f"{connection.url}/projects/{connection.project}/data",
        project=connection.project,
        webhooks=connection.webhook is not None,
        synced_at=row.synced_at,
        error=row.error,
    )


async def _prepare(studio: StudioClient, project: int | None, controls: Controls) -> int:
    settings = {
        "label_config": CONFIG,
        "maximum_annotations": 1,
        "skip_queue": "REQUEUE_FOR_OTHERS",
        "sampling": "Sequential sampling",
        "enable_empty_annotation": False,
        "show_collab_predictions": False,
    }
    if controls.instructions:
        as_html = html.escape(controls.instructions).replace("\n", "<br>")
        settings |= {"expert_instruction": as_html, "show_instruction": True}
    if project is None:
        title = f"kgaudit: {controls.name}"[:_TITLE_LENGTH]
        return (await studio.call(Created, "POST", "api/projects/", json=settings | {"title": title})).id
    found = await studio.call(Project, "GET", f"api/projects/{project}/")
    if found.task_number and CONTROL not in (found.parsed_label_config or {}):
        raise Conflict(f"Project {project} holds other work, which needs its labelling config. Use an empty project.")
    await studio.request("PATCH", f"api/projects/{project}/", json=settings)
    return project


async def _subscribe(studio: StudioClient, project: int, server: str, channel: Channel) -> int | None:
    """None if Label Studio refuses the address, as by default it does a private one."""
    webhook = {
        "project": project,
        "url": f"{server.rstrip('/')}/v1/hooks/{channel.id}/label-studio",
        "headers": {SECRET_HEADER: channel.keys.current},
        "send_payload": False,
        "send_for_all_actions": False,
        "actions": [NEW_ANSWER, "ANNOTATION_UPDATED", "ANNOTATIONS_DELETED"],
    }
    try:
        return (await studio.call(Created, "POST", "api/webhooks/", json=webhook)).id
    except StudioError as error:
        if error.status not in (400, 403):
            raise
        return None
