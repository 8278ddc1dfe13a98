"""The few calls of Label Studio's API that are needed. No error repeats a reply's body, which may hold a token."""

import json
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from itertools import count
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, Field, RootModel, ValidationError

from ....common.http.targets import guarded_client
from ....common.settings import Settings
from ....domain.errors import UserError

REQUEST_SECONDS = 30
PAGE = 100

Json = dict[str, Any]
M = TypeVar("M", bound=BaseModel)

_EMAIL = re.compile(r"([^\s\x00-\x1f]{1,150}), \d+$")
_UNANSWERED = {"filter": "filter:tasks:total_annotations", "operator": "equal", "type": "Number", "value": 0}
_HINTS = {
    401: " It refused the token. Legacy tokens are off by default: use a personal access token.",
    403: " The token's user may not do this.",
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


class Made(BaseModel):
    id: int


class Project(Made):
    task_number: int | None = None
    parsed_label_config: Json | None = None


class _User(Made):
    email: str = ""


class _Page(BaseModel):
    total: int
    tasks: list[RemoteTask]


class _Imported(BaseModel):
    task_ids: list[int]


class _Access(BaseModel):
    access: str = Field(pattern=r"^[!-~]+$")


class Studio:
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

    async def add(self, project: int, tasks: list[Json]) -> list[int]:
        path, params = f"api/projects/{project}/import", {"return_task_ids": "true"}
        return (await self.call(_Imported, "POST", path, params=params, json=tasks)).task_ids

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
            reply = await self._client.request(method, path, **arguments)
        except (httpx.HTTPError, httpx.InvalidURL) as failure:
            raise StudioError(f"Label Studio did not reply to {method} /{path}: {type(failure).__name__}.") from None
        if not reply.is_success:
            status = reply.status_code
            hint = " Redirects are not followed." if reply.is_redirect else _HINTS.get(status, "")
            raise StudioError(f"Label Studio replied {status} to {method} /{path}.{hint}", status)
        return reply


@asynccontextmanager
async def signed_in(settings: Settings, url: str, token: str) -> AsyncIterator[Studio]:
    """A personal token is a JWT, which is traded for one that lasts five minutes. A legacy token is sent as it is."""
    async with await guarded_client(settings, REQUEST_SECONDS) as client:
        client.base_url = url
        studio = Studio(client)
        if token.count(".") == 2:
            traded = await studio.call(_Access, "POST", "api/token/refresh/", json={"refresh": token})
            client.headers["authorization"] = f"Bearer {traded.access}"
        else:
            client.headers["authorization"] = f"Token {token}"
        yield studio
