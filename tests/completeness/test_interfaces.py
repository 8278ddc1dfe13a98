"""Completeness over HTTP, with a judge, in the terminal and in Python."""

import asyncio
import json

import pytest
from typer.testing import CliRunner

import kgaudit
from kgaudit.cli.main import app
from kgaudit.collector.reporting.export import Export
from kgaudit.verification import agree, recompute
from tests.completeness.graphs import SOURCES, files, write
from tests.judge.mock_model import MockModel, serving_model

ANSWERS = {
    "a": {"ticked": ["t0"], "missing": ["Ada <b>married</b> William", " ada <b>married</b>  william", ""]},
    "b": {"ticked": ["t1"], "missing": ["London is on the Thames"]},
    "c": {"ticked": [], "found": ["London → capital of → England"]},
}


def person(task):
    return ANSWERS[task["stretch"]["passage"]["source"]] if task["kind"] == "facts" else {"verdict": "correct"}


class Proposing(MockModel):
    def _message(self, asked):
        if "highlighted" not in asked:
            return super()._message(asked)
        return {"content": f"```json\n{json.dumps({'missing': [asked['highlighted'][:9]] * 2})}\n```"}


@pytest.fixture(scope="module")
async def graph_id(api):
    return (await api.upload(files()))["id"]


async def test_an_audit_reports_missed_facts_and_f1_and_verifies(api, graph_id):
    audit = await api.audit(graph_id, measure=["triples", "completeness"])
    token = await api.invite(audit, "ann", trusted=True)
    assert "born in" in (await api.call("GET", f"/v1/work/{audit}/briefing"))["instructions"]
    assert [c["id"] for c in await api.call("GET", f"/v1/audits/{audit}/claims", token=token, q="turing")] == ["t2"]
    tasks = await api.work(audit, person, token=token)
    await api.until(f"/v1/estimates/{audit}", lambda view: view["status"] == "finished")
    report = await api.call("GET", f"/v1/estimates/{audit}/report")
    assert report["result"]["completeness"]["estimate"] == pytest.approx(0.6)
    assert report["completeness"]["f1"]["estimate"] == pytest.approx(0.75)
    missed = {source["source"]: source["missed"] for source in report["completeness"]["by_source"]}
    assert (sorted(missed), missed["b"]) == (["a", "b"], [{"text": SOURCES["b"], "facts": ["London is on the Thames"]}])
    assert "Ada &lt;b&gt;married" in (await api.get(f"/v1/estimates/{audit}/report?format=html")).text

    task = next(task for task in tasks if task["kind"] == "facts" and person(task) is ANSWERS["b"])
    for bad in ({"ticked": ["t2"]}, {"verdict": "correct"}, {"ticked": [], "missing": ["x" * 1001]}):
        assert (await api.put(f"/v1/tasks/{task['id']}/ruling", json=bad)).status_code in (400, 422)
    await api.call("PUT", f"/v1/tasks/{task['id']}/ruling", {"ticked": ["t1"]})
    await api.until(f"/v1/estimates/{audit}", lambda view: view["completeness"]["estimate"] == 0.75)
    export = Export.model_validate_json((await api.get(f"/v1/estimates/{audit}/export")).content)
    assert all(agree(export.estimates[measure], found) for measure, found in recompute(export).items())

    again = await api.audit(graph_id, measure=["triples", "completeness"], baseline=audit)
    assert [task["kind"] for task in await api.work(again, person)] == ["facts"] * 3


async def test_it_needs_text_and_the_search_needs_it(api, plain_id):
    refusal = await api.post("/v1/audits", json={"graph_id": plain_id, "measure": "completeness"})
    assert "without the text of its sources" in refusal.text
    assert (await api.get(f"/v1/audits/{await api.audit(plain_id)}/claims?q=a")).status_code == 409


@pytest.mark.parametrize("measure", ["completeness", ["triples", "completeness"]])
async def test_a_judge_proposes_missing_facts(api, graph_id, monkeypatch, measure):
    async with serving_model(Proposing(lambda claim: True), monkeypatch) as model:
        audit = await api.audit(graph_id, measure=measure, judge={"model": "mock"})
        async with asyncio.timeout(60):
            while (task := await api.task(audit))["kind"] != "facts" or not task["stretch"]["proposed"]:
                await (asyncio.sleep(0.02) if task["kind"] == "facts" else api.answer(task, person(task)))
        assert task["stretch"]["proposed"] == [task["stretch"]["passage"]["text"][:9].strip()]
        await api.until(
            f"/v1/estimates/{audit}", lambda view: view["judge"]["usage"]["tokens"] == 100 * len(model.requests)
        )
        await api.call("POST", f"/v1/audits/{audit}/cancel")


async def test_no_one_waits_for_a_judge_and_its_cap_holds(api, graph_id, monkeypatch):
    async with serving_model(Proposing(None, delay=600), monkeypatch) as model:
        audit = await api.audit(graph_id, measure="completeness", judge={"model": "mock", "max_calls": 1})
        await api.until(f"/v1/estimates/{audit}", lambda view: view["judge"]["state"] == "capped" and model.requests)
        assert len(await api.work(audit, person)) == 3
        assert len(model.requests) == 1


def test_in_the_terminal_a_missing_fact_is_looked_up_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = write(tmp_path / "in", sources={"a": SOURCES["a"]})
    keys = "1\n99\nw\n+ Ada married William King\n+ Turing was at Cambridge\n4\n+ bananas\nd\n"
    arguments = ["audit", str(folder), "--measure", "completeness", "--terminal", "--port", "0"]
    done = CliRunner().invoke(app, arguments, input=keys)
    assert (done.exit_code, "exactly 50.0%" in done.output) == (0, True), done.output


def test_in_python(tmp_path):
    def facts(stretch, search):
        return [*search("Turing"), "one", "two", "three"]

    assert kgaudit.audit(write(tmp_path / "in"), facts=facts).completeness.estimate == 0.25
