"""People at a Label Studio, real or mock, who use it as its own page does."""

import asyncio

import httpx

from kgaudit.helper.schemas import Judgement
from kgaudit.helper.tasks import as_task, parse_task_id
from tests.scaled.parts import eventually

ANA, BEN, CAI = EMAILS = ["ana@example.org", "ben@example.org", "cai@example.org"]


class Studio:
    def __init__(self, url, legacy_tokens, personal_token, mock=None):
        self.url, self.legacy_tokens, self.personal_token, self.mock = url, legacy_tokens, personal_token, mock
        self.http = httpx.AsyncClient(base_url=f"{url}/api", trust_env=False, timeout=60)

    async def call(self, method, path, body=None, by=ANA, **params):
        """None for 404."""
        headers = {"Authorization": f"Token {self.legacy_tokens[by]}"}
        reply = await self.http.request(method, path, json=body, params=params, headers=headers)
        assert reply.is_success or reply.status_code == 404, reply.text
        return reply.json() if reply.is_success and reply.content else None

    async def connect(self, api, audit_id, webhooks=False, terms=None, **options):
        """With webhooks, polling is too slow to help."""
        way = {"callback_url": str(api.base_url), "poll_seconds": 3600} if webhooks else {"poll_seconds": 0.1}
        link = {"url": self.url, "token": self.legacy_tokens[ANA], "queue": 4, **way, **options}
        body = {"audit_id": audit_id, "label_studio": link, **({"trusted": True} if terms is None else terms)}
        return Project(self, api, await api.call("POST", "/v1/channels", body))


class Project:
    def __init__(self, studio, api, channel):
        self.call, self.api, self.channel = studio.call, api, channel
        self.id, self.audit_id = channel["label_studio"]["project"], channel["audit_id"]

    async def tasks(self):
        return (await self.call("GET", "/tasks/", project=self.id, fields="all", page_size=1000))["tasks"]

    async def queue(self):
        return [task for task in await self.tasks() if all(a["was_cancelled"] for a in task["annotations"])]

    async def queue_when(self, holds):
        async def look():
            return holds(queue := await self.queue()) and [queue]

        return (await eventually(look, 60))[0]

    async def next(self, by=ANA):
        return await eventually(lambda: self.call("GET", f"/projects/{self.id}/next/", by=by), 60)

    async def submit(self, remote, words, by=ANA):
        return await self.call("POST", f"/tasks/{remote['id']}/annotations/", chosen(remote, words), by)

    async def skip(self, remote, by=ANA):
        await self.call("POST", f"/tasks/{remote['id']}/annotations/", {"result": [], "was_cancelled": True}, by)

    async def original(self, remote):
        """The task as the server has it. It names the rows by which the oracle knows the truth."""
        audit_id, number = parse_task_id(remote["data"]["kgaudit_task"])
        async with self.api.app.state.helper.actions(audit_id) as actions:
            return as_task(actions.state, actions.state.leases.tasks[number]).model_dump()

    async def triple(self, remote):
        return (await self.original(remote))["triple"]["id"]

    async def work(self, oracle, people):
        """Take turns until the audit finishes. Returns what each submitted, in the form of `votes`."""
        given = {}
        async with asyncio.timeout(900):
            while (await self.api.estimate(self.audit_id))["status"] != "finished":
                for person in people:
                    if not (remote := await self.call("GET", f"/projects/{self.id}/next/", by=person)):
                        await asyncio.sleep(0.02)
                        continue
                    task = await self.original(remote)
                    truth = Judgement(**oracle(task))
                    if await self.submit(remote, _words(task, truth), person):
                        given[task[task["kind"]]["id"], f"label-studio/{person}"] = truth.verdict or truth.same_as
        return given


def chosen(remote, words):
    (alias,) = [choice["alias"] for choice in remote["data"]["choices"] if choice["value"] == words]
    region = {"from_name": "kgaudit_reply", "to_name": "subject", "type": "choices", "value": {"choices": [alias]}}
    return {"result": [region], "lead_time": 1.5}


def _words(task, judgement):
    if judgement.verdict:
        return judgement.verdict.capitalize()
    ids = [candidate["id"] for candidate in task["candidates"]]
    return f"Same as candidate {ids.index(judgement.same_as) + 1}" if judgement.same_as else "Something else"
