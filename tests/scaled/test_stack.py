"""Two replicas of each service behind the real gateway, with PostgreSQL and NATS, while things are killed."""

import asyncio
import json
import shutil
from collections import Counter
from contextlib import suppress

import asyncpg
import httpx
import pytest
from websockets.exceptions import WebSocketException

from deploy.stack import Stack, scratch_folder
from kgaudit.collector.reporting.export import Export
from kgaudit.common.db.database import Database, metadata, owner
from kgaudit.common.settings import Settings
from kgaudit.domain.draws import Draw
from kgaudit.domain.messages import Answer
from kgaudit.server.app import PARTS, create_app
from kgaudit.verification import agree, recompute
from tests.harness import ADMIN, Api, Oracle, all_correct, folder_files, plain_graph
from tests.scaled.parts import eventually, unacknowledged, watch

pytestmark = pytest.mark.scaled


class Patient(Api):
    """Sends a request again until it is served, as clients must. Any other error fails the test."""

    outages = 0

    async def request(self, *arguments, **options):
        while True:
            with suppress(httpx.TransportError):
                if (reply := await super().request(*arguments, **options)).status_code != 503:
                    return reply
            self.outages += 1
            await asyncio.sleep(0.2)


@pytest.fixture(scope="module")
async def stack():
    with scratch_folder() as folder:
        async with Stack(folder, ADMIN) as stack:
            yield stack


@pytest.fixture(scope="module")
async def gateway(stack):
    async with Patient(stack.gateway.url) as api:
        yield api


async def test_the_gateway_takes_every_route_to_its_service(stack):
    """A service that lacks the route says 404 before it asks for a token."""
    paths = create_app(Settings()).openapi()["paths"]
    async with Api(stack.gateway.url, token="wrong") as api:
        for name in PARTS:
            async with Api(stack.replicas(name)[0].url, token="wrong") as direct:
                own = (await direct.call("GET", "/openapi.json"))["paths"]
                for path in (path for path in own if path.startswith("/v1")):
                    method, address = next(iter(paths.pop(path))), path.translate(str.maketrans("", "", "{}"))
                    through, straight = await api.request(method, address), await direct.request(method, address)
                    assert (through.status_code, through.text) == (straight.status_code, straight.text), path
        assert not [path for path in paths if path.startswith("/v1")]
        assert "<html" in (await api.get("/")).text
        for size in (1_500_000, 3_000_000):
            refusal = await api.post("/v1/tasks/next", content=b" " * size)
            assert (refusal.status_code, refusal.json()["status"]) == (413, 413)


@pytest.mark.parametrize("name", PARTS)
async def test_a_service_can_use_its_own_tables_and_of_the_others_only_read_tokens(stack, name):
    (url,) = {service.environment["KGAUDIT_DATABASE_URL"] for service in stack.replicas(name)}
    connection = await asyncpg.connect(url)
    for table in metadata.tables:
        assert owner(table) in PARTS
        for right in ("SELECT", "INSERT", "UPDATE", "DELETE"):
            allowed = owner(table) == name or (table, right) == ("tokens", "SELECT")
            assert await connection.fetchval("SELECT has_table_privilege($1, $2)", table, right) == allowed, table
    await connection.close()


async def test_a_panel_worker_gets_a_token_that_works_at_once(gateway):
    audit = await gateway.audit((await gateway.upload(plain_graph(50)))["id"])
    panel = await gateway.call("POST", "/v1/panels", {"audit_id": audit, "completion_url": "https://panel.example/"})
    worker = await gateway.call("POST", f"/v1/panels/{panel['code']}/workers", {"query": {"PROLIFIC_PID": "w"}})
    assert await gateway.task(audit, worker["annotator"], worker["token"])
    await gateway.call("DELETE", f"/v1/audits/{audit}")
    assert (await gateway.get(f"/v1/estimates/{audit}")).status_code == 404


async def test_an_estimate_counts_every_answer_acknowledged_before_it(gateway):
    audit = await gateway.audit((await gateway.upload(plain_graph(500)))["id"])
    for number in range(1, 11):
        await gateway.work(audit, all_correct, most=1)
        assert (await gateway.estimate(audit))["answers"] == number


async def test_any_helper_takes_any_answer_and_any_collector_serves_any_watcher(stack, gateway):
    audit = await gateway.audit((await gateway.upload(plain_graph(80_000)))["id"])  # past nginx's default limit
    helpers, collectors = ([Api(each.url) for each in stack.replicas(name)] for name in ("helper", "collector"))
    names = [f"a{number}" for number in range(8)]
    async with watch(collectors[0], audit) as first, watch(collectors[1], audit) as second:
        tasks = await asyncio.gather(*(helper.task(audit, name) for name in names for helper in helpers))
        assert tasks[::2] == tasks[1::2]
        assert len({task["triple"]["id"] for task in tasks}) == len(names)
        twice = [(helper, *each) for each in zip(tasks[::2], names, strict=True) for helper in helpers]
        receipts = await asyncio.gather(*(helper.answer(task, all_correct(task), name) for helper, task, name in twice))
        assert sum(not receipt["duplicate"] for receipt in receipts) == len(names)
        for watcher in (first, second):
            while json.loads(await watcher.recv())["answers"] != len(names):
                pass
    for client in (*helpers, *collectors):
        await client.aclose()


class Team:
    """Three annotators and a watcher on one audit. They answer only as far as `allowance` lets them."""

    def __init__(self, api, audit, allowance):
        self.api, self.audit, self.allowance = api, audit, allowance
        self.acknowledged = []
        self.watched = None

    async def work(self):
        watching = asyncio.create_task(self._watch())
        try:
            await asyncio.gather(*map(self._annotate, ("ana", "ben", "cy")))
            await eventually(lambda: self.watched and self.watched["status"] == "finished")
            await eventually(lambda: self.watched["answers"] >= len(self.acknowledged))
        finally:
            watching.cancel()

    async def _annotate(self, name):
        token, oracle = await self.api.invite(self.audit, name, trusted=True), Oracle()
        while task := await self.api.task(self.audit, name, token, seconds=200):
            await self.allowance.acquire()
            await self.api.answer(task, oracle(task), name, token)
            self.acknowledged.append((int(task["id"].rpartition("-")[2]), name))

    async def _watch(self):
        while True:
            with suppress(WebSocketException, OSError):
                async with watch(self.api, self.audit) as watcher:
                    async for frame in watcher:
                        self.watched = json.loads(frame)
            await asyncio.sleep(0.2)


async def test_no_answer_is_lost_or_counted_twice_while_everything_is_killed_in_turn(stack, gateway):
    graph, allowance = (await gateway.upload(folder_files()))["id"], asyncio.Semaphore(0)
    teams = [Team(gateway, await gateway.audit(graph, seed=seed, margin=0.04), allowance) for seed in range(3)]

    def answers():
        return sum(len(team.acknowledged) for team in teams)

    async def progress(allowed, awaited):
        """The annotators are still in mid-request when this returns, if more were allowed than awaited."""
        goal = answers() + awaited
        for _ in range(allowed):
            allowance.release()
        await eventually(lambda: answers() >= goal)

    async with asyncio.TaskGroup() as working:
        for team in teams:
            working.create_task(team.work())
        for name in PARTS:
            first, second = stack.replicas(name)
            await progress(30, 10)
            await first.kill()
            await progress(30, 25)  # the other replica carries the load, and then dies too
            await second.kill()
            await asyncio.gather(first.start(), second.start())
        await progress(30, 10)
        task = await gateway.task(alone := await gateway.audit(graph))
        await stack.nats.kill()
        await gateway.answer(task, Oracle()(task))  # it is stored without the bus, which then comes back empty
        shutil.rmtree(stack.nats.folder / "data")
        await stack.nats.start()
        await gateway.until(f"/v1/estimates/{alone}", lambda estimate: estimate["answers"] == 1)
        for _ in range(2):
            await progress(30, 10)
            await stack.postgres.kill()
            await stack.postgres.start()
        await progress(10_000, 10)

    assert gateway.outages
    for team in teams:
        estimate = await gateway.estimate(team.audit)
        export = Export.model_validate(await gateway.call("GET", f"/v1/estimates/{team.audit}/export"))
        logged = [(step.task, step.annotator) for step in export.log if isinstance(step, Answer)]
        assert sorted(logged) == sorted(set(team.acknowledged)) == sorted(team.acknowledged)
        assert (estimate["status"], estimate["answers"], team.watched["answers"]) == ("finished", *[len(logged)] * 2)
        assert max(Counter(task for task, _ in logged).values()) == 1
        for measure, replayed in recompute(export).items():
            assert agree(export.estimates[measure], replayed)
            for figure in ("estimate", "low", "high"):
                assert estimate[measure][figure] == pytest.approx(getattr(replayed, figure))
            numbers = [step.key.number for step in export.log if isinstance(step, Draw) and step.key.measure == measure]
            assert numbers == list(range(len(numbers)))

    database = Database(stack.postgres.url())

    async def all_mail_is_read():
        return not await unacknowledged(database)

    await eventually(all_mail_is_read)
    await database.close()
    for service in stack.services:
        await service.ready()
        assert service.errors() == []
        assert not any(secret in service.log.read_text() for secret in (stack.postgres.secret(), stack.nats.secret()))


async def test_every_service_ends_cleanly_on_sigterm_and_the_gateway_says_so(stack):
    assert await asyncio.gather(*(service.stop() for service in stack.services)) == [0] * 6
    assert [line for service in stack.services for line in service.errors()] == []
    async with Api(stack.gateway.url) as api:
        for method, path in (("GET", "/v1/audits"), ("POST", "/v1/tasks/next"), ("GET", "/v1/estimates/a.html")):
            refusal = await api.request(method, path)
            assert (refusal.status_code, refusal.json()["status"], refusal.headers["retry-after"]) == (503, 503, "1")
            assert refusal.headers["content-type"] == "application/problem+json"
