"""As much of Label Studio as the channel uses, with its quirks. The same tests also run against the real one."""

import json
from datetime import UTC, datetime
from itertools import count
from typing import Annotated

import httpx
from fastapi import APIRouter, Body, Depends, FastAPI, Header, HTTPException

USERS = {"ana@example.org": 1, "ben@example.org": 2, "cai@example.org": 3}
PERSONAL_TOKEN = "personal.token.of-ana"


def legacy_token(email):
    return f"legacy-{USERS[email]}"


def user(authorization: Annotated[str, Header()] = ""):
    known = {f"Token {legacy_token(email)}": email for email in USERS} | {"Bearer short-lived": "ana@example.org"}
    if authorization not in known:
        raise HTTPException(401, f"Unknown credentials {authorization}")
    return known[authorization]


User = Annotated[str, Depends(user)]


class MockStudio:
    def __init__(self):
        self.projects, self.tasks, self.webhooks = {}, {}, {}
        self.refuses_webhooks = False
        self.loses_replies = 0
        """How many imports are to succeed and then reply 504."""
        self.imported = []
        self.hosted = False
        """As the Enterprise and hosted editions: imports run in the background, and every other one gets 429."""
        self.import_script = []
        """What the next polls of an import reply, before one completes it: a status, or an HTTP error."""
        self._imports, self._import_calls = {}, count()
        self._numbers = count(1)
        self.app = FastAPI()
        self.app.post("/api/token/refresh/")(self.refresh)
        api = APIRouter(prefix="/api", dependencies=[Depends(user)])
        for method, path, handler in (
            ("GET", "/users/", lambda: [{"id": id, "email": email} for email, id in USERS.items()]),
            ("POST", "/projects/", self.create_project),
            ("GET", "/projects/{id}/", self.get_project),
            ("PATCH", "/projects/{id}/", self.change_project),
            ("POST", "/projects/{id}/import", self.import_tasks),
            ("GET", "/projects/{id}/imports/{number}/", self.import_status),
            ("GET", "/projects/{id}/next/", self.next_task),
            ("GET", "/tasks/", self.list_tasks),
            ("PATCH", "/tasks/{id}/", self.change_task),
            ("DELETE", "/tasks/{id}/", self.delete_task),
            ("POST", "/dm/actions/", self.delete_unanswered),
            ("POST", "/tasks/{id}/annotations/", self.annotate),
            ("PATCH", "/annotations/{id}/", self.change_annotation),
            ("DELETE", "/annotations/{id}/", self.delete_annotation),
            ("GET", "/webhooks/", self.list_webhooks),
            ("POST", "/webhooks/", self.create_webhook),
            ("DELETE", "/webhooks/{id}/", self.delete_webhook),
        ):
            api.add_api_route(path, handler, methods=[method])
        self.app.include_router(api)

    async def refresh(self, body: dict):
        if body["refresh"] != PERSONAL_TOKEN:
            raise HTTPException(401, f"Unknown credentials {body}")
        return {"access": "short-lived"}

    async def create_project(self, body: dict):
        id = next(self._numbers)
        self.projects[id] = body | {"id": id}
        return self.projects[id]

    async def get_project(self, id: int):
        if id not in self.projects:
            raise HTTPException(404)
        controls = {"kgaudit_reply": {}} if "kgaudit_reply" in self.projects[id].get("label_config", "") else {}
        return self.projects[id] | {"task_number": len(self._of(id)), "parsed_label_config": controls}

    async def change_project(self, id: int, body: dict):
        self.projects[id] |= body

    async def import_tasks(self, id: int, body: Annotated[list[dict], Body()]):
        if not self.hosted:
            return self._import(id, body)
        if next(self._import_calls) % 2 == 0:
            raise HTTPException(429)
        self._imports[number := next(self._numbers)] = {"status": "created", "body": body}
        return {"import": number}

    async def import_status(self, id: int, number: int):
        job = self._imports[number]
        if job["status"] not in ("completed", "failed"):
            if isinstance(step := self.import_script.pop(0) if self.import_script else "completed", int):
                raise HTTPException(step)
            job["status"] = step
            job["task_ids"] = self._import(id, job["body"])["task_ids"] if step == "completed" else []
        return {"id": number, "status": job["status"], "task_ids": job["task_ids"]}

    def pushes(self, task_id):
        """How many of the imports that were accepted held this task."""
        return sum(task["data"]["kgaudit_task"] == task_id for job in self._imports.values() for task in job["body"])

    def _import(self, id, body):
        """The highest id is used again once it is free, and a task that comes with a skip counts as labelled."""
        emails, ids = {number: email for email, number in USERS.items()}, []
        for task in body:
            ids.append(max(self.tasks, default=0) + 1)
            given = [
                self._made(emails[a["completed_by"]], a | {"import_id": a["id"]}) for a in task.get("annotations", [])
            ]
            self.tasks[ids[-1]] = task | {"id": ids[-1], "project": id, "annotations": given, "is_labeled": bool(given)}
            self.imported.append(task["data"].get("kgaudit_task"))
        if self.loses_replies:
            self.loses_replies -= 1
            raise HTTPException(504)
        return {"task_ids": ids}

    async def next_task(self, id: int, email: User):
        for task in self._of(id):
            if not task["is_labeled"] and USERS[email] not in [a["completed_by"] for a in task["annotations"]]:
                return task
        raise HTTPException(404)

    async def list_tasks(self, project: int, page: int = 1, page_size: int = 100, query: str = "{}"):
        only = json.loads(query).get("selectedItems", {}).get("included")
        found = [task for task in self._of(project) if only is None or task["id"] in only]
        return {"total": len(found), "tasks": found[(page - 1) * page_size :][:page_size]}

    async def change_task(self, id: int, body: dict):
        self.tasks[id] |= body

    async def delete_task(self, id: int):
        del self.tasks[id]

    async def delete_unanswered(self, body: dict):
        for id in body["selectedItems"]["included"]:
            if id in self.tasks and not ("filters" in body and self._answered(self.tasks[id])):
                del self.tasks[id]

    async def annotate(self, id: int, body: dict, email: User):
        if id not in self.tasks:
            raise HTTPException(404)
        self.tasks[id]["annotations"].append(annotation := self._made(email, body))
        await self._changed(self.tasks[id], "ANNOTATION_CREATED")
        return annotation

    async def change_annotation(self, id: int, body: dict):
        task, annotation = self._annotation(id)
        annotation |= body | {"updated_at": datetime.now(UTC).isoformat()}
        await self._changed(task, "ANNOTATION_UPDATED")

    async def delete_annotation(self, id: int):
        task, annotation = self._annotation(id)
        task["annotations"].remove(annotation)
        await self._changed(task, "ANNOTATIONS_DELETED")

    async def list_webhooks(self, project: int):
        return [webhook for webhook in self.webhooks.values() if webhook["project"] == project]

    async def create_webhook(self, body: dict):
        if self.refuses_webhooks:
            raise HTTPException(403)
        self.webhooks[id := next(self._numbers)] = body
        return {"id": id}

    async def delete_webhook(self, id: int):
        del self.webhooks[id]

    def _of(self, project):
        return [task for task in self.tasks.values() if task["project"] == project]

    def _annotation(self, id):
        return next((task, a) for task in self.tasks.values() for a in task["annotations"] if a["id"] == id)

    def _answered(self, task):
        return not all(annotation["was_cancelled"] for annotation in task["annotations"])

    def _made(self, email, body):
        author = {"completed_by": USERS[email], "created_username": f"First Last {email}, {USERS[email]}"}
        return {
            "was_cancelled": False,
            **body,
            **author,
            "id": next(self._numbers),
            "updated_at": datetime.now(UTC).isoformat(),
        }

    async def _changed(self, task, action):
        task["is_labeled"] = self._answered(task)
        for webhook in await self.list_webhooks(task["project"]):
            async with httpx.AsyncClient(trust_env=False, verify=False) as client:
                await client.post(webhook["url"], headers=webhook["headers"], json={"action": action})
