"""A judge from the command line and from Python."""

import asyncio
import json
import re
from unittest.mock import Mock

import pytest
from typer.testing import CliRunner

import kgaudit
from kgaudit.cli.main import app
from tests.harness import ADMIN
from tests.judge.graphs import ACCURACY, files, knows, saved
from tests.judge.mock_model import MockModel, serving_model

CLAIMS_TOO_MUCH = re.compile("(?<!keep_)accuracy|human time", re.IGNORECASE)
"""`keep_accuracy` is the name of a setting, which every stored spec lists."""


async def command(*arguments, keys=""):
    return await asyncio.to_thread(CliRunner().invoke, app, list(map(str, arguments)), keys, catch_exceptions=False)


@pytest.fixture
def graph(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("kgaudit.sampler.judging.run.FIRST_PAUSE", 0.001)
    return saved(tmp_path, files())


async def test_an_unattended_gate_from_a_dead_endpoint_to_an_opinion_to_people(graph, monkeypatch):
    gate = ("audit", graph, "--port", 0, "--margin", 0.1, "--threshold", 0.5, "--judge", "m")
    async with serving_model(MockModel(knows), monkeypatch) as model:
        model.status = 503
        dead = await command(*gate, "--unattended", "--max-judge-calls", 1)
        assert (dead.exit_code, "not working" in dead.output, "replied 503" in dead.output) == (1, True, True)
        assert re.search(r"sent to 127.0.0.1:\d+: about \d+ calls and [\d,]+ tokens", dead.output)

        model.status = 200
        capped = await command(*gate, "--unattended")
        assert (capped.exit_code, "has no opinion" in capped.output, "its cap" in capped.output) == (5, True, True)

        done = await command(*gate, "--unattended", "--max-judge-calls", 100)
        assert (done.exit_code, "In the opinion of the model m" in done.output) == (0, True)
        [results] = graph.parent.glob("kgaudit-data/results/*")
        checked = await command("verify", results / "export.json")
        assert (checked.exit_code, "opinion follows" in checked.output) == (0, True)
        forms = [(results / name).read_text() for name in ("report.html", "report.json", "export.json")]
        for text in (*forms, done.output, checked.output):
            assert ("opinion of the model" in text, CLAIMS_TOO_MUCH.search(text)) == (True, None)
        assert "So the mock thinks." in forms[0]
        (graph.parent / "forged.json").write_text(forms[2].replace(":0.06", ":0.93", 1))
        assert (await command("verify", "forged.json")).exit_code == 1

        people = await command(*gate, "--terminal", keys="n\n" * 400)
    assert (people.exit_code, f"Resuming audit {results.name}" in people.output) == (3, True)
    assert "So the mock thinks." not in people.output


@pytest.mark.parametrize("flags", ["--unattended", "--max-judge-calls 5", "--judge m --unattended --terminal"])
async def test_flags_that_do_not_go_together_are_refused(graph, flags):
    assert (await command("audit", graph, *flags.split())).exit_code == 2


async def test_with_no_judge_and_no_terminal_it_says_what_it_waits_for(graph, monkeypatch):
    monkeypatch.setattr("kgaudit.cli.screens.display.follow", Mock(side_effect=KeyboardInterrupt))
    left = await command("audit", graph, "--port", 0)
    assert (left.exit_code, "Waiting for a person" in left.output) == (5, True)


async def test_on_a_server_an_opinion_is_marked_and_a_workbook_waits_for_the_judge(api, graph, monkeypatch):
    monkeypatch.setenv("KGAUDIT_URL", str(api.base_url))
    monkeypatch.setenv("KGAUDIT_TOKEN", ADMIN)
    async with serving_model(MockModel(knows, delay=0.02), monkeypatch):
        started = await command(
            "start", graph, "--judge", "remote", "--unattended", "--threshold", 0.9, "--margin", 0.1
        )
        audit = started.stdout.strip()
        assert "calls and" in started.stderr
        assert (await command("watch", audit)).exit_code == 3
        assert re.search(f"{audit}.*opinion", (await command("list")).output)
        assert (await api.post("/v1/workbooks", json={"audit_id": audit})).status_code == 409

        await api.call("PATCH", f"/v1/audits/{audit}", {"unattended": False})
        assert (await command("workbook", "out", audit, "-o", "tasks.xlsx")).exit_code == 0
        assert (await api.estimate(audit))["judge"]["judged"] == 300


def test_python_takes_an_opinion_and_then_has_it_corrected(graph):
    async def kind(triple):
        return 0.9

    settings = {"data": graph.parent / "data", "margin": 0.1, "seed": 1}
    alone = kgaudit.audit(graph, judge=kind, unattended=True, **settings)
    assert (alone.opinion.share, alone.triples, alone.labels, "kind()" in alone.summary) == (1, None, [], True)
    checked = kgaudit.audit(graph, lambda triple: knows(triple.object), judge=kind, **settings)
    assert (checked.opinion, checked.report.result.audit_id) == (None, alone.report.result.audit_id)
    assert checked.report.trust.judge.accepts_wrong.estimate == 1


def test_a_label_function_that_is_a_model_gives_only_an_opinion(graph):
    result = kgaudit.audit(graph, lambda triple: knows(triple.object), label_is_model=True, threshold=0.9)
    assert (result.opinion.share, result.decision, result.triples) == (ACCURACY, "fail", None)
    assert not CLAIMS_TOO_MUCH.search(f"{result} {result.html} {json.dumps(result.report.model_dump(mode='json'))}")
    with pytest.raises(kgaudit.UserError, match=r"no opinion.*ZeroDivisionError"):
        kgaudit.audit(graph, judge=lambda triple: 1 / 0, unattended=True, margin=0.3)
