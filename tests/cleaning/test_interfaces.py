import asyncio
import csv
import io
import json
import shutil

import pytest
from typer.testing import CliRunner

import kgaudit
from kgaudit.cli.main import app
from kgaudit.client import Client
from kgaudit.common.settings import Settings
from kgaudit.domain.errors import UserError
from kgaudit.server.backup import back_up, restore
from tests.harness import ADMIN, serving
from tests.judge.graphs import files, knows, person, saved

GRAPH = files(600, confidence=lambda n: (n % 10 < 7) + n % 3 / 10, note=lambda n: f"my {n}")


async def test_an_uploaded_graph_is_downloaded_cleaned_and_its_export_verifies(api, tmp_path):
    audit = await api.audit((await api.upload(GRAPH))["id"], keep_accuracy=0.85, budget={"answers": 95})
    assert (await api.get(f"/v1/audits/{audit}/kept")).status_code == 409
    await api.work(audit, person)
    await api.until(f"/v1/audits/{audit}", lambda view: view["status"] == "finished")
    kept = (await api.estimate(audit))["triples"]["kept"]
    reply = await api.get(f"/v1/audits/{audit}/kept", params={"format": "tsv"})
    assert reply.headers["Kgaudit-Own-Form"] == "true"
    assert set(reply.text.splitlines()) < set(GRAPH["triples.tsv"].splitlines())
    assert len(reply.text.splitlines()) - 1 == kept["triples"] > 250
    dropped = list(csv.DictReader(io.StringIO((await api.get(f"/v1/audits/{audit}/dropped")).text)))
    assert len(dropped) == 600 - kept["triples"]
    assert {row["reason"].split(" (")[0] for row in dropped} == {"labelled incorrect", "below the cut by confidence"}
    assert (await api.get(f"/v1/audits/{audit}/kept", params={"format": "ttl"})).is_client_error

    export, file = await api.call("GET", f"/v1/estimates/{audit}/export"), tmp_path / "export.json"
    for change, code in ((0, 0), (12, 1)):
        export["estimates"]["triples"]["kept"]["cut"] += change
        file.write_text(json.dumps(export))
        assert CliRunner().invoke(app, ["verify", str(file)]).exit_code == code


def test_python_cleans_with_a_judge_and_the_command_line_finds_that_audit(tmp_path):
    folder, data = saved(tmp_path, GRAPH), tmp_path / "data"
    settings = {"keep_accuracy": 0.85, "budget": {"answers": 100}, "seed": 1, "data": data}
    result = kgaudit.clean(folder, lambda t: knows(t.object), judge=lambda t: float(knows(t.object)), **settings)
    assert (len(result.rows), len(result.dropped)) == (result.kept.triples, 600 - result.kept.triples)
    assert result.rows[0]["note"] == "my 0"
    assert "judge's verdict" in result.summary
    assert result.audit.report.trust.saving is None
    assert "<svg" in result._repr_html_()

    result = kgaudit.clean(folder, lambda t: knows(t.object), **settings)
    command = ["clean", str(folder), "--keep-accuracy", "0.85", "--data", str(data), "--port", "0", "-o"]
    done = CliRunner().invoke(app, [*command, str(tmp_path / "out.csv")])
    assert (done.exit_code, result.summary in done.output) == (0, True), done.output
    assert len((tmp_path / "out.csv").read_text().splitlines()) == len(result.rows) + 1
    assert (tmp_path / "out.dropped.csv").exists()
    assert CliRunner().invoke(app, [*command, str(folder / "triples.tsv")]).exit_code not in (0, 3)
    assert (folder / "triples.tsv").read_text() == GRAPH["triples.tsv"]


async def test_nested_json_comes_as_a_plain_table(api):
    nested = json.dumps([{"doc": "d", "triples": [{"subject": "a", "predicate": "p", "object": "thing1"}]}])
    audit = await api.audit((await api.upload({"graph.json": nested}))["id"], keep_accuracy=0.9)
    await api.work(audit, person)
    await api.until(f"/v1/audits/{audit}", lambda view: view["status"] == "finished")
    reply = await api.get(f"/v1/audits/{audit}/kept", params={"format": "json"})
    assert (reply.headers["Kgaudit-Own-Form"], reply.json()[0]["object"]) == ("false", "thing1")


async def test_a_crowd_is_refused_and_a_reaudit_builds_on_the_fuller_audit(api):
    graph = (await api.upload(GRAPH))["id"]
    full = await api.audit(graph, margin=0.12)
    await api.work(full, person)
    cleaning = await api.audit(graph, keep_accuracy=0.85)
    await api.work(cleaning, person, most=15)
    await api.invite(cleaning, "ann", trusted=True)
    url = str(api.base_url).rstrip("/")
    ways = {"tokens": {"role": "annotator"}, "channels": {}, "panels": {"completion_url": url}}

    def as_the_owner():
        with Client(url, ADMIN) as client:
            for way, body in ways.items():
                named = {} if way == "panels" else {"name": "crowd"}
                with pytest.raises(UserError, match="Only trusted people"):
                    client.request("POST", f"/v1/{way}", json={"audit_id": cleaning} | named | body)
            return client.best_baseline([audit for audit in client.audits() if audit.graph_id == graph]).id

    assert await asyncio.to_thread(as_the_owner) == full


async def test_a_restored_upload_is_cleaned_into_its_own_columns(tmp_path):
    async with serving(tmp_path / "old") as api:
        audit = await api.audit((await api.upload(GRAPH))["id"], keep_accuracy=0.85, budget={"answers": 5})
        await api.work(audit, person)
        await api.until(f"/v1/audits/{audit}", lambda view: view["status"] == "finished")
    await back_up(Settings(data=tmp_path / "old"), tmp_path / "saved.zip")
    shutil.rmtree(tmp_path / "old")
    await restore(Settings(data=tmp_path / "new"), tmp_path / "saved.zip")
    async with serving(tmp_path / "new") as api:
        reply = await api.get(f"/v1/audits/{audit}/kept", params={"format": "tsv"})
    assert (reply.headers["Kgaudit-Own-Form"], "note" in reply.text) == ("true", True)
