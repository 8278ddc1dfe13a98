"""What an operator sees of one process: probes, metrics, logs, dead letters, slow watchers and SIGTERM."""

import asyncio
import gc
import json
import logging
import signal
import socket
import weakref
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed

from deploy.processes import HOST, Service
from kgaudit.collector import service as collector
from kgaudit.collector import watchers
from kgaudit.common import journal
from kgaudit.common.db.database import Database
from kgaudit.common.logs import JsonLines, about_audit
from kgaudit.common.messaging import inbox
from kgaudit.common.messaging.tables import OUTBOXES
from kgaudit.common.settings import Settings
from kgaudit.domain.errors import UserError
from kgaudit.server.running import running
from tests.harness import ADMIN, Api, Oracle, all_correct, plain_graph, serving
from tests.scaled.parts import eventually, frozen, metric, new_database, unacknowledged, watch


def chained_graph():
    """Each subject has five triples that imply one another in a row, so the order of tasks is worth a search."""
    rows = "".join(f"s{n}\tp{k}\to{n}\n" for n in range(100) for k in range(5))
    rules = "".join(f"certain: p{k}(X, Y) -> p{k + 1}(X, Y)\n" for k in range(4))
    return {"triples.tsv": f"subject\tpredicate\tobject\n{rows}", "rules.txt": rules}


async def checks_are(api, **wanted):
    reply = await api.get("/readyz")
    found = {name: result == "ok" for name, result in reply.json()["checks"].items()}
    return all(found[name] == ok for name, ok in wanted.items()) and reply.is_success == all(wanted.values())


async def test_an_audit_runs_on_any_database_with_any_bus(database_url, bus_url, tmp_path):
    async with serving(tmp_path, database_url=database_url, bus_url=bus_url) as api:
        audit = await api.audit((await api.upload(chained_graph()))["id"], margin=0.2, design="weighted")
        names = ["answers_total", "rollouts_total", "speculations_total", "task_wait_seconds_count"]
        before = [await metric(api, f"kgaudit_{name}") for name in names]
        done = await api.work(audit, all_correct)
        estimate = await api.estimate(audit)
        assert (estimate["status"], estimate["answers"]) == ("finished", len(done))
        grown = [await metric(api, f"kgaudit_{name}") - old for name, old in zip(names, before, strict=True)]
        assert grown[0] == len(done)
        assert min(grown) > 0
        assert "kgaudit_webhook_failures_total" in (await api.get("/metrics")).text

        async def outbox_is_empty():
            return not await unacknowledged(api.app.state.runtime.database)

        await eventually(outbox_is_empty)


@pytest.mark.parametrize("name", ["sampler", "helper", "collector"])
async def test_an_audit_that_leaves_memory_needs_no_garbage_collection(api, example_id, name, monkeypatch):
    """A server runs a full collection only rarely, so a cycle would make its memory climb."""
    audit, service = await api.audit(example_id), getattr(api.app.state, name)
    await api.work(audit, Oracle(), most=10)
    monkeypatch.setattr(journal, "KEPT_SECONDS", -1)
    monkeypatch.setattr(journal, "IDLE_SECONDS", -1)
    async with service.journal.turn(audit) as turn:
        parts = [weakref.ref(turn.state), *([weakref.ref(turn.state.inference)] if name == "helper" else [])]
    del turn

    async def freed():
        await service.journal.trim()
        return not any(part() for part in parts)

    gc.disable()
    try:
        assert await eventually(freed, seconds=20)
    finally:
        gc.enable()


async def test_one_service_alone_needs_the_shared_database_and_bus(tmp_path):
    with pytest.raises(UserError, match="KGAUDIT_DATABASE_URL"):
        async with running(Settings(data=tmp_path), ["helper"]):
            pass


async def test_a_dead_letter_is_shown_lets_the_audit_go_on_and_can_be_retried(api, plain_id, monkeypatch):
    audit, apply = await api.audit(plain_id), collector.CollectorState.apply

    def choke(tally, event):
        if event.topic == "answer.stored" and event.answer.task == 0 and tally.created.audit_id == audit:
            raise ValueError("choked")
        apply(tally, event)

    with monkeypatch.context() as patch:
        patch.setattr(collector.CollectorState, "apply", choke)
        patch.setattr(inbox, "RETRY_SECONDS", 0)
        await api.work(audit, all_correct, most=12)
        (letter,) = await api.until("/v1/dead-letters", bool)
        await api.until(f"/v1/estimates/{audit}", lambda estimate: estimate["answers"] == 12)
    assert (letter["audit_id"], letter["topic"], letter["error"]) == (audit, "answer.stored", "ValueError('choked')")
    await eventually(lambda: metric(api, "kgaudit_dead_letters", service="collector"))
    await api.call("POST", f"/v1/dead-letters/{letter['id']}/retry")
    assert (await api.estimate(audit))["answers"] == 12
    log = (await api.call("GET", f"/v1/estimates/{audit}/export"))["log"]
    assert sum("reply" in step for step in log) == 12
    assert await api.call("GET", "/v1/dead-letters") == []


async def test_a_watcher_that_stops_reading_holds_no_one_up_and_then_gets_the_latest(tmp_path, monkeypatch):
    """The states are made up, so the periodic refresh from the database, which would replace them, is put off."""
    monkeypatch.setattr(collector, "REFRESH_SECONDS", 3600)
    async with serving(tmp_path) as api:
        audit = await api.audit((await api.upload(plain_graph(20)))["id"])
        bus, padding, states = api.app.state.runtime.bus, "x" * 200_000, 150
        narrow = socket.create_connection((HOST, api.base_url.port))
        narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        async with watch(api, audit, sock=narrow, max_queue=1) as slow, watch(api, audit) as quick:
            for number in range(states):
                await bus.broadcast(collector.TOPIC, watchers.news(audit, 10**6 + number, f"{number} {padding}"))
                while not (await quick.recv()).startswith(f"{number} "):
                    pass
            frames = 1
            while not (await slow.recv()).startswith(f"{states - 1} "):
                frames += 1
    assert frames < states / 2


def test_a_bug_is_logged_with_its_audit_even_after_it_has_left_the_turn():
    with pytest.raises(KeyError) as bug, about_audit("0123"):
        raise KeyError
    record = logging.makeLogRecord({"msg": "failed", "exc_info": (bug.type, bug.value, bug.tb)})
    assert json.loads(JsonLines().format(record))["audit_id"] == "0123"


async def test_sigterm_finishes_the_request_in_hand_and_the_log_has_ids_but_no_secrets(tmp_path, database_url):
    settings = {"KGAUDIT_ADMIN_TOKEN": ADMIN, "KGAUDIT_DATABASE_URL": database_url, "KGAUDIT_LOG_LEVEL": "debug"}
    server, database = Service(tmp_path / "server", None, settings), Database(database_url)
    try:
        await server.start()
        async with Api(server.url) as api:
            audit = await api.audit((await api.upload(plain_graph(50)))["id"])
            token = await api.invite(audit, "ann")
            letter = {"audit_id": "f" * 16, "recipient": "sampler", "sequence": 1, "clock": '{"helper>sampler": 1}'}
            await database.write(
                OUTBOXES["helper"].insert(), letter | {"topic": "spoilt", "body": "{", "created_at": 0}
            )
            await eventually(server.errors)
            assert await metric(api, "kgaudit_outbox_lag_seconds", service="helper") > 0
            task = await api.task(audit, token=token)
            async with watch(api, audit) as watcher:
                reader, writer = await asyncio.open_connection(HOST, server.port)
                body = b'{"verdict": "correct"}'
                head = f"POST /v1/tasks/{task['id']}/answer HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {token}\r\n"
                more = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n"
                writer.write(f"{head}{more}".encode())
                await reader.readuntil(b"100 Continue\r\n\r\n")
                server.child.send_signal(signal.SIGTERM)
                with suppress(ConnectionClosed):
                    async for _ in watcher:
                        pass
                assert watcher.close_code == 1012  # "service restart"
                writer.write(body)
                assert (await reader.read()).startswith(b"HTTP/1.1 200")
                writer.close()
        assert await asyncio.to_thread(server.child.wait) == 0
    finally:
        await server.kill()
        await database.close()
    async with serving(server.folder / "kgaudit-data", database_url=database_url) as api:
        assert (await api.estimate(audit))["answers"] == 1
    text = server.log.read_text()
    lines = [json.loads(line) for line in text.splitlines() if not line.startswith("kgaudit is serving")]
    assert {line["audit_id"] for line in lines if line["level"] == "error"} == {letter["audit_id"]}
    assert {line["audit_id"] for line in lines if line["message"] == "sent answer.stored"} == {audit}
    assert not any(secret in text for secret in (ADMIN, token, urlsplit(database_url).password or ADMIN))


@pytest.mark.scaled
async def test_readiness_names_the_dependency_that_is_away_and_liveness_does_not_care(postgres, nats, tmp_path):
    async with serving(tmp_path, database_url=await new_database(postgres), bus_url=nats.url) as api:
        await eventually(lambda: checks_are(api, database=True, bus=True))
        with frozen(postgres):
            await eventually(lambda: checks_are(api, database=False, bus=True))
            assert (await api.get("/healthz")).is_success
        await nats.kill()
        await eventually(lambda: checks_are(api, database=True, bus=False))
        assert (await api.get("/readyz?ignore=bus")).is_success
        await postgres.kill()
        await eventually(lambda: checks_are(api, database=False, bus=False))
        assert (await api.get("/healthz")).is_success
        assert (await api.get("/readyz?ignore=bus")).status_code == 503
        refusal = await api.get("/v1/audits")
        assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "1")
        await postgres.start()
        await nats.start()
        await eventually(lambda: checks_are(api, database=True, bus=True))
