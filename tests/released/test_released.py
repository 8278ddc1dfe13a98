"""What the last release stored still opens, gives its old figures, and can be carried on."""

import json
import zipfile
from pathlib import Path

import pytest

from kgaudit.collector.reporting.export import Export
from kgaudit.common.settings import Settings
from kgaudit.server.backup import restore
from kgaudit.verification import agree, recompute
from tests.crowd.outside import Platform
from tests.harness import Oracle, serving

HERE = Path(__file__).parent
KNOWN = json.loads((HERE / "known.json").read_bytes())
ESTIMATES = KNOWN["estimates"]
AUDITS = {name: estimate["audit_id"] for name, estimate in ESTIMATES.items()}


def figures(view):
    """What a user would have quoted."""
    found = {name: view.get(name) for name in ("status", "answers", "cost_s", "decision")}
    for measure in ("triples", "linking"):
        estimate = view[measure] or {}
        for end in ("estimate", "low", "high"):
            found[measure, end] = estimate.get(end)
            found[measure, "change", end] = (estimate.get("change") or {}).get(end)
    return found


def verifies(export):
    export = Export.model_validate_json(export)
    return all(agree(export.estimates[measure], found) for measure, found in recompute(export).items())


async def assert_old_figures(api):
    for name, audit in AUDITS.items():
        assert figures(await api.estimate(audit)) == pytest.approx(figures(ESTIMATES[name])), name
    assert await api.call("GET", "/v1/dead-letters") == []


@pytest.fixture(scope="module")
async def upgraded(tmp_path_factory):
    """A server on the release's data folder, whose figures are checked before any test changes them."""
    data = tmp_path_factory.mktemp("released")
    with zipfile.ZipFile(HERE / "data.zip") as archive:
        archive.extractall(data)
    async with serving(data) as api:
        await assert_old_figures(api)
        yield api


@pytest.mark.parametrize("name", AUDITS)
def test_an_export_verifies(name):
    with zipfile.ZipFile(HERE / "exports.zip") as archive:
        assert verifies(archive.read(f"{name}.json"))


async def test_the_backup_restores_to_the_old_figures(tmp_path):
    await restore(Settings(data=tmp_path), HERE / "backup.zip")
    async with serving(tmp_path) as api:
        await assert_old_figures(api)


@pytest.mark.parametrize("name", AUDITS)
async def test_every_download_is_still_written(upgraded, name):
    address = f"/v1/estimates/{AUDITS[name]}"
    assert "triples are" in (await upgraded.get(f"{address}/report?format=html")).text
    assert "\ntriple," in (await upgraded.get(f"{address}/labels")).text
    assert verifies((await upgraded.get(f"{address}/export")).content)


async def test_the_crowd_carries_on_with_its_old_tokens(upgraded):
    audit = AUDITS["crowd"]
    for name, token in 2 * list(KNOWN["tokens"].items()):
        assert await upgraded.work(audit, Oracle(), name, token, most=2)
    await upgraded.work(audit, Oracle())
    found = await upgraded.estimate(audit)
    assert (found["status"], found["answers"] > ESTIMATES["crowd"]["answers"] + 8) == ("finished", True)
    assert verifies((await upgraded.get(f"/v1/estimates/{audit}/export")).content)


async def test_the_platform_carries_on_with_its_old_secret(upgraded):
    await Platform(upgraded, KNOWN["channel"]).work(Oracle(), ["w1", "w2"])
    assert (await upgraded.estimate(AUDITS["channel"]))["stopped_by"] == "margin"


@pytest.mark.parametrize(("name", "margin"), [("finished", 0.09), ("reaudit", 0.075)])
async def test_a_finished_audit_can_be_tightened(upgraded, name, margin):
    await upgraded.call("PATCH", f"/v1/audits/{AUDITS[name]}", {"margin": margin})
    assert await upgraded.work(AUDITS[name], Oracle())
    found = (await upgraded.estimate(AUDITS[name]))["triples"]
    assert found["high"] - found["low"] <= 2 * margin + 1e-9


async def test_a_new_audit_builds_on_an_old_one(upgraded):
    graph = (await upgraded.call("GET", f"/v1/audits/{AUDITS['reaudit']}"))["graph_id"]
    audit = await upgraded.audit(graph, margin=0.15, measure="triples", baseline=AUDITS["finished"])
    await upgraded.work(audit, Oracle())
    assert (await upgraded.estimate(audit))["triples"]["change"]
