"""The few calls of Label Studio's API that are needed. No error repeats a reply's body, which may hold a token."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from http import HTTPStatus
from itertools import count
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, Field, RootModel, ValidationError

from ....common.http.retry_after import seconds_asked
from ....common.http.targets import guarded_client
from ....common.settings import Settings
from ....domain.errors import UserError

REQUEST_SECONDS = 30
PAGE = 100
RATE_LIMIT_SECONDS = 1.0
"""The hosted edition takes one import a second. This is the pause after a 429 that asks for none."""
RATE_LIMIT_TRIES = 5
IMPORT_POLL_SECONDS = 0.5

Json = dict[str, Any]
M = TypeVar("M", bound=BaseModel)

_EMAIL = re.compile(r"([^\s\x00-\x1f]{1,150}), \d+$")
_UNANSWERED = {"filter": "filter:tasks:total_annotations", "operator": "equal", "type": "Number", "value": 0}
_HINTS = {
    401: " It refused the token. Legacy tokens are off by default: use a personal access token.",
    403: " The token's user may not do this.",
    429: " It limits how often it may be called.",
    404: " Check its address and the project's number.",
}


class StudioError(UserError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Annotation(BaseModel):
    id: int
    result: list[Json] | None = None
    completed_by: int | None
    created_username: str = ""
    """`First Last email, id`"""
    was_cancelled: bool
    updated_at: str
    import_id: int | None = None
    parent_prediction: int | None = None
    lead_time: float | None = None

    @property
    def author(self) -> str:
        """Their email address, or their number where that is hidden."""
        email = _EMAIL.search(self.created_username)
        return email[1] if email else str(self.completed_by)


class RemoteTask(BaseModel):
    id: int
    data: Json
    is_labeled: bool
    annotations: list[Annotation]

    @property
    def answered(self) -> bool:
        return not all(annotation.was_cancelled for annotation in self.annotations)


class Created(BaseModel):
    id: int


class Project(Created):
    task_number: int | None = None
    parsed_label_config: Json | None = None


class _User(Created):
    email: str = ""


class _Page(BaseModel):
    total: int
    tasks: list[RemoteTask]


class Imported(BaseModel):
    """The community edition's reply to an import."""

    task_ids: list[int]


class ImportStarted(BaseModel):
    """The reply of the Enterprise and hosted editions, which import in the background."""

    id: int = Field(alias="import")


class _ImportStatus(BaseModel):
    status: str
    task_ids: list[int] | None = None


class _Access(BaseModel):
    access: str = Field(pattern=r"^[!-~]+$")


class StudioClient:
    def __init__(self, client: httpx.AsyncClient) -> None:
        self._client = client

    async def tasks(self, project: int, only: Sequence[int] | None) -> list[RemoteTask]:
        """The export would be simpler, but Label Studio keeps a file of every export."""
        if only is not None and not only:
            return []
        chosen = {"all": True, "excluded": []} if only is None else {"all": False, "included": only}
        query = json.dumps({"selectedItems": chosen, "ordering": ["tasks:id"]}, separators=(",", ":"))
        params = {"project": project, "fields": "all", "resolve_uri": "false", "page_size": PAGE, "query": query}
        found: list[RemoteTask] = []
        for number in count(1):
            page = await self.call(_Page, "GET", "api/tasks/", params=params | {"page": number})
            found += page.tasks
            if len(found) >= page.total or not page.tasks:
                break
        return found

    async def add(self, project: int, tasks: list[Json]) -> Imported | ImportStarted:
        path, params = f"api/projects/{project}/import", {"return_task_ids": "true"}
        return (await self.call(RootModel[Imported | ImportStarted], "POST", path, params=params, json=tasks)).root

    async def wait_for_import(self, project: int, import_id: int) -> list[int] | None:
        """The ids of its tasks, or None if it failed or Label Studio has forgotten it."""
        while True:
            try:
                found = await self.call(_ImportStatus, "GET", f"api/projects/{project}/imports/{import_id}/")
            except StudioError as error:
                if error.status != HTTPStatus.NOT_FOUND:
                    raise
                return None
            if found.status in ("completed", "failed"):
                return (found.task_ids or []) if found.status == "completed" else None
            await asyncio.sleep(IMPORT_POLL_SECONDS)

    async def reopen(self, task: int) -> None:
        await self.request("PATCH", f"api/tasks/{task}/", json={"is_labeled": False})

    async def remove_unanswered(self, project: int, tasks: Sequence[int]) -> None:
        """The filter spares a task that has been answered since it was last read."""
        if tasks:
            which = {"selectedItems": {"all": False, "included": tasks}}
            body = which | {"filters": {"conjunction": "and", "items": [_UNANSWERED]}}
            await self.request("POST", "api/dm/actions/", params={"id": "delete_tasks", "project": project}, json=body)

    async def user_ids(self) -> dict[str, int]:
        """By each name that `Annotation.author` may give."""
        users = await self.call(RootModel[list[_User]], "GET", "api/users/")
        return {name: user.id for user in users.root for name in (user.email, str(user.id))}

    async def call(self, returns: type[M], method: str, path: str, **arguments: Any) -> M:
        try:
            return returns.model_validate_json((await self.request(method, path, **arguments)).content)
        except ValidationError:
            raise StudioError(f"The reply to {method} /{path} is not Label Studio's. Check the address.") from None

    async def request(self, method: str, path: str, **arguments: Any) -> httpx.Response:
        try:
            reply = await self._send_within_rate_limit(method, path, arguments)
        except (httpx.HTTPError, httpx.InvalidURL) as failure:
            raise StudioError(f"Label Studio did not reply to {method} /{path}: {type(failure).__name__}.") from None
        if not reply.is_success:
            status = reply.status_code
            hint = " Redirects are not followed." if reply.is_redirect else _HINTS.get(status, "")
            raise StudioError(f"Label Studio replied {status} to {method} /{path}.{hint}", status)
        return reply

    async def _send_within_rate_limit(self, method: str, path: str, arguments: dict[str, Any]) -> httpx.Response:
        """A request that got 429 was not acted on, so it is safe to send again."""
        for _ in range(RATE_LIMIT_TRIES):
            reply = await self._client.request(method, path, **arguments)
            if reply.status_code != HTTPStatus.TOO_MANY_REQUESTS:
                break
            asked = seconds_asked(reply.headers.get("retry-after", ""), REQUEST_SECONDS)
            await asyncio.sleep(asked or RATE_LIMIT_SECONDS)
        return reply


@asynccontextmanager
async def signed_in(settings: Settings, url: str, token: str) -> AsyncIterator[StudioClient]:
    """A personal token is a JWT, which is traded for one that lasts five minutes. A legacy token is sent as it is."""
    async with await guarded_client(settings, REQUEST_SECONDS) as client:
        client.base_url = url
        studio = StudioClient(client)
        if token.count(".") == 2:
            traded = await studio.call(_Access, "POST", "api/token/refresh/", json={"refresh": token})
            client.headers["authorization"] = f"Bearer {traded.access}"
        else:
            client.headers["authorization"] = f"Token {token}"
        yield studio
