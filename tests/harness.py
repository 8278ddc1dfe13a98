"""What tests of the services need: an outside client, an annotator who knows the truth, and a server to kill."""

import asyncio
import csv
import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx

from kgaudit import example
from kgaudit.collector.reporting.export import Export
from kgaudit.common.settings import Settings
from kgaudit.server.app import PARTS
from kgaudit.server.running import running
from kgaudit.verification import agree, recompute

ADMIN = "admin-token-for-tests"
SETTLING_ROUNDS = 50
"""Mail that a test has made undeliverable never settles."""


class Oracle:
    """Answers tasks from a folder's gold files."""

    def __init__(self, folder=example.FOLDER):
        self.triples = self._table(folder / "gold_triples.tsv")
        self.mentions = self._table(folder / "gold_mentions.tsv")

    @property
    def accuracy(self):
        return sum(label == "1" for label in self.triples.values()) / len(self.triples)

    def __call__(self, task):
        if task["kind"] == "triple":
            return {"verdict": "correct" if self.triples[task["triple"]["id"]] == "1" else "incorrect"}
        same = [c["id"] for c in task["candidates"] if self.mentions[c["id"]] == self.mentions[task["mention"]["id"]]]
        return {"same_as": same[0] if same else None}

    @staticmethod
    def _table(path):
        return dict(list(csv.reader(path.read_text().splitlines(), delimiter="\t"))[1:]) if path.exists() else {}


def all_correct(task):
    return {"verdict": "correct"}


def plain_graph(size):
    """Triples t0, t1, … with nothing in common."""
    rows = "".join(f"t{n}\ts{n}\tp\to{n}\n" for n in range(size))
    return {"triples.tsv": f"id\tsubject\tpredicate\tobject\n{rows}"}


def folder_files(folder=example.FOLDER):
    wanted = (file for file in folder.iterdir() if file.suffix in (".tsv", ".jsonl", ".txt"))
    return {file.name: file.read_bytes() for file in wanted if not file.name.startswith("gold_")}


class Api(httpx.AsyncClient):
    app = None

    def __init__(self, url, token=ADMIN):
        super().__init__(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=120, trust_env=False)

    async def call(self, method, path, body=None, *, token=None, **params):
        """The reply's JSON. Anything but success fails the test."""
        headers = {"Authorization": f"Bearer {token}"} if token else None
        reply = await self.request(method, path, json=body, params=params or None, headers=headers)
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json() if reply.content else None

    async def until(self, path, holds, seconds=120):
        async with asyncio.timeout(seconds):
            while not holds(state := await self.call("GET", path)):
                await asyncio.sleep(0.02)
        return state

    async def upload(self, files, **fields):
        """The graph, once it is ready or has failed."""
        reply = await self.post("/v1/graphs", files=[("files", file) for file in files.items()], data=fields)
        assert reply.status_code == 202, reply.text
        return await self.until(f"/v1/graphs/{reply.json()['id']}", lambda graph: graph["status"] != "importing")

    async def audit(self, graph_id, **settings):
        return (await self.call("POST", "/v1/audits", {"graph_id": graph_id, "seed": 1, **settings}))["id"]

    async def invite(self, audit_id, name, **more):
        return (await self.call("POST", "/v1/tokens", {"audit_id": audit_id, "name": name, **more}))["token"]

    async def next(self, audit_id, annotator="ann", token=None):
        return await self.call("POST", "/v1/tasks/next", {"audit_id": audit_id, "annotator": annotator}, token=token)

    async def task(self, audit_id, annotator="ann", token=None, seconds=60):
        """The next task, or None when the audit has finished."""
        async with asyncio.timeout(seconds):
            while (reply := await self.next(audit_id, annotator, token))["status"] == "wait":
                await asyncio.sleep(0.01)
        return reply["task"]

    async def answer(self, task, judgement, annotator="ann", token=None):
        body = {"annotator": annotator, **judgement}
        return await self.call("POST", f"/v1/tasks/{task['id']}/answer", body, token=token)

    async def work(self, audit_id, judge, annotator="ann", token=None, most=None):
        """Answer until the audit finishes, or `most` tasks. Returns the tasks answered."""
        done = []
        while len(done) != most:
            await self.settle(audit_id)
            if not (task := await self.task(audit_id, annotator, token)):
                break
            await self.answer(task, judge(task), annotator, token)
            done.append(task)
        return done

    async def settle(self, audit_id):
        """Let services in this process act on all their mail, as they do while a person reads.

        A draw depends on the answers that the sampler has heard of, so without this a seed would not fix the sample.
        """
        services = (
            [getattr(self.app.state, name) for name in PARTS if hasattr(self.app.state, name)] if self.app else []
        )
        for _ in range(SETTLING_ROUNDS):
            if not (busy := [service.inbox for service in services if service.inbox.holds(audit_id)]):
                return
            for inbox in busy:
                await inbox.deliver(audit_id)

    async def estimate(self, audit_id):
        return await self.call("GET", f"/v1/estimates/{audit_id}")

    async def assert_follows(self, audit_id, oracle):
        """The labels are the oracle's, and the estimate is theirs. Unlike coverage, this holds for every sample."""
        rows = map(json.loads, (await self.get(f"/v1/estimates/{audit_id}/labels?format=jsonl")).iter_lines())
        labels = {row["id"]: row["label"] == "correct" for row in rows if row["kind"] == "triple"}
        assert labels
        assert labels == {id: oracle.triples[id] == "1" for id in labels}
        export = Export.model_validate(await self.call("GET", f"/v1/estimates/{audit_id}/export"))
        assert all(agree(export.estimates[measure], found) for measure, found in recompute(export).items())


@asynccontextmanager
async def serving(data, **settings):
    """All three services in this process. Yields a client with the admin token; its `app` is the server's."""
    async with running(Settings(data=data, admin_token=ADMIN, **settings)) as server, Api(server.url) as api:
        api.app = server.app
        yield api


def start_server(data, *arguments, **environment):
    """`kgaudit serve` as a process of its own. Returns it and its address."""
    command = [sys.executable, "-m", "kgaudit", "serve", "--port", "0", "--data", str(data), *arguments]
    environment = os.environ | {"KGAUDIT_ADMIN_TOKEN": ADMIN} | environment
    process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
    return process, process.stdout.readline().split()[-1]
