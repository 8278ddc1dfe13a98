"""Whole audits over HTTP, with a judge behind a mock of the OpenAI API."""

import asyncio
import json

import pytest

from tests.harness import serving
from tests.judge.graphs import ACCURACY, SIZE, files, knows, person
from tests.judge.mock_model import KEY, MockModel, serving_model


@pytest.fixture(scope="module")
async def graph_id(api):
    return (await api.upload(files()))["id"]


async def judge_reaches(api, audit, *states):
    return (await api.until(f"/v1/estimates/{audit}", lambda view: view["judge"]["state"] in states))["judge"]


async def test_a_slow_limited_and_sloppy_judge_still_saves_answers(api, graph_id, monkeypatch):
    model = MockModel(knows, wrong=0.02, malformed=0.15, refusing=0.1, delay=0.02, at_once=3, structured=False)
    async with serving_model(model, monkeypatch):
        settings = {"judge": {"model": "sloppy"}, "margin": 0.06, "cost_model": "text"}
        forecast = (await api.call("POST", "/v1/audits/forecast", {"graph_id": graph_id, **settings}))["judge"]
        assert not model.requests
        audit = await api.audit(graph_id, **settings)
        judge = await judge_reaches(api, audit, "ahead")
        tasks = await api.work(audit, person)
    found = await api.estimate(audit)
    assert found["triples"]["estimate"] == pytest.approx(ACCURACY, abs=0.12)
    assert len(tasks) < 100  # random sampling takes about 128
    assert model.limited
    assert model.busiest > 1
    assert judge["judged"] + judge["without_verdict"] == forecast["claims"] == SIZE
    assert judge["usage"]["failed_calls"]
    assert forecast["calls"] <= judge["usage"]["calls"] < SIZE / 2
    assert "So the mock thinks" not in json.dumps(tasks)
    (passage,) = tasks[-1]["triple"]["passages"]
    first = next(span for span in passage["spans"] if span["role"] == "evidence")
    assert "The last sentence" in passage["text"][first["start"] : first["end"]]


async def test_the_next_build_pays_only_for_what_is_new(api, graph_id, monkeypatch):
    async with serving_model(MockModel(knows), monkeypatch) as model:
        await judge_reaches(api, await api.audit(graph_id, judge={"model": "weekly"}), "ahead")
        model.claims.clear()
        grown = (await api.upload(files(SIZE + 5)))["id"]
        judge = await judge_reaches(api, await api.audit(grown, judge={"model": "weekly"}, seed=2), "ahead")
    assert (len(model.claims), judge["usage"]["cached"]) == (5, SIZE)


async def test_a_model_that_is_loading_and_has_a_small_context_judges_all_with_no_request_uncounted(api, monkeypatch):
    async with serving_model(MockModel(knows), monkeypatch) as model:
        model.loading, model.most_claims = 6, 1
        audit = await api.audit((await api.upload(files(30)))["id"], judge={"model": "small"})
        judge = await judge_reaches(api, audit, "ahead")
    assert (judge["judged"], judge["usage"]["calls"]) == (30, len(model.requests) - 6)


async def test_a_cap_is_kept_and_can_be_raised(api, graph_id, monkeypatch):
    async with serving_model(MockModel(knows), monkeypatch) as model:
        audit = await api.audit(graph_id, judge={"model": "capped", "max_calls": 3})
        assert (await judge_reaches(api, audit, "capped"))["usage"]["calls"] == len(model.requests) == 3
        assert await api.work(audit, person, most=2)
        await api.call("PATCH", f"/v1/audits/{audit}", {"judge": {"model": "capped"}})
        assert (await judge_reaches(api, audit, "ahead"))["judged"] == SIZE


async def test_people_finish_while_the_endpoint_refuses_and_its_key_is_kept_nowhere(api, graph_id, monkeypatch, caplog):
    monkeypatch.setattr("kgaudit.sampler.judging.run.FIRST_PAUSE", 0.01)
    async with serving_model(MockModel(knows), monkeypatch) as model:
        model.status = 401
        audit = await api.audit(graph_id, judge={"model": "locked"}, margin=0.2)
        assert "OPENAI_API_KEY" in (await judge_reaches(api, audit, "unreachable"))["problem"]
        await api.work(audit, person)
    assert (await api.estimate(audit))["stopped_by"] == "margin"
    assert KEY not in caplog.text
    stored = api.app.state.runtime.settings.data.glob("kgaudit.db*")
    assert not any(KEY.encode() in file.read_bytes() for file in stored)


async def test_an_unattended_audit_ends_with_an_opinion_and_people_can_take_it_up(api, graph_id, monkeypatch):
    async with serving_model(MockModel(lambda claim: True), monkeypatch):
        audit = await api.audit(graph_id, judge={"model": "kind"}, unattended=True, threshold=0.9, margin=0.1)
        found = await api.until(f"/v1/estimates/{audit}", lambda view: view["status"] == "finished")
        assert (found["stopped_by"], found["triples"], found["decision"]) == ("unattended", None, None)
        assert (found["judge"]["accepts"]["share"], found["judge"]["decision"], found["cost_s"]) == (1, "pass", 0)
        await api.call("PATCH", f"/v1/audits/{audit}", {"unattended": False})
        await api.work(audit, person)
    assert (await api.estimate(audit))["decision"] == "fail"


async def test_a_restart_carries_on_but_sends_nothing_to_another_endpoint(tmp_path, monkeypatch):
    monkeypatch.setattr("kgaudit.sampler.judging.run.FIRST_PAUSE", 0.01)
    monkeypatch.setenv("KGAUDIT_JUDGE_CONCURRENCY", "1")
    async with serving_model(MockModel(knows, delay=0.05), monkeypatch), serving(tmp_path) as api:
        audit = await api.audit((await api.upload(files()))["id"], judge={"model": "m"})
        await api.until(f"/v1/estimates/{audit}", lambda view: view["judge"]["judged"])
    async with serving_model(MockModel(knows), monkeypatch) as other, serving(tmp_path) as api:
        judge = await judge_reaches(api, audit, "unreachable")
        await asyncio.sleep(0.05)
        assert not other.requests
        await api.call("PATCH", f"/v1/audits/{audit}", {"judge": {"model": "m"}})
        await judge_reaches(api, audit, "ahead")
    assert len(other.claims) == SIZE - judge["judged"] < SIZE


async def test_a_judge_needs_an_endpoint(api, graph_id, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    reply = await api.post("/v1/audits", json={"graph_id": graph_id, "judge": {"model": "m"}})
    assert reply.status_code == 422
    assert "OPENAI_BASE_URL" in reply.text
