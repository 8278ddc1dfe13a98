"""The commands as a user runs them."""

import asyncio
import json
import re
import subprocess
import sys

import pytest
from openpyxl import load_workbook
from typer.testing import CliRunner

from kgaudit import example
from kgaudit.cli.main import app
from tests.harness import ADMIN, Api, Oracle, plain_graph


def kgaudit(*arguments, keys="", **environment):
    return CliRunner().invoke(
        app, [str(argument) for argument in arguments], input=keys, env=environment, catch_exceptions=False
    )


@pytest.fixture
def graph(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "triples.tsv").write_text(plain_graph(500)["triples.tsv"])
    return tmp_path / "triples.tsv"


def results(graph):
    reports = sorted(graph.parent.glob("kgaudit-data/results/*/report.json"), key=lambda file: file.stat().st_mtime)
    return [json.loads(file.read_text())["result"] for file in reports]


def test_a_terminal_audit_resumes_and_its_export_verifies(graph):
    audit = ("audit", graph, "--terminal", "--port", 0, "--margin")
    left = kgaudit(*audit, 0.2, keys="y\nwhat\nn\nu\ny\nq\n")
    assert (left.exit_code, results(graph)[-1]["answers"]) == (5, 3)
    graph.write_text(graph.read_text())
    done = kgaudit(*audit, 0.1, "--report", "mine.html", keys="y\n" * 100)
    [found] = results(graph)
    assert (done.exit_code, "Resuming" in done.output, found["status"]) == (0, True, "finished")
    assert (found["triples"]["estimate"], found["margins"]) == (pytest.approx(1, abs=0.1), {"triples": 0.1})
    assert "of the 500 triples are " in (graph.parent / "mine.html").read_text()

    [export] = graph.parent.glob("kgaudit-data/results/*/export.json")
    assert kgaudit("verify", export).exit_code == 0
    export.write_text(export.read_text().replace('"reply":"correct"', '"reply":"incorrect"', 3))
    assert kgaudit("verify", export).exit_code == 1
    assert kgaudit("verify", graph).exit_code == 2


def test_the_exit_code_carries_a_gates_decision_and_the_next_build_reuses_answers(graph):
    gate = ("audit", graph, "--terminal", "--port", 0, "--threshold", 0.5, "--baseline", "last")
    assert kgaudit(*gate, keys="n\n" * 100).exit_code == 3
    graph.write_text(graph.read_text().replace("\tp\t", "\tq\t"))
    assert kgaudit(*gate, keys="y\n" * 100).exit_code == 0
    assert kgaudit(*gate, "--fresh", "--max-answers", 2, keys="y\nn\n").exit_code == 4


@pytest.mark.parametrize(
    "command",
    [("audit",), ("compare", "old.tsv"), ("clean", "--keep-accuracy", 0.9, "-o", "kept.tsv")],
    ids=lambda c: c[0],
)
def test_the_commands_that_ask_share_their_flags_and_exit_codes(graph, command):
    (graph.parent / "old.tsv").write_text(graph.read_text().replace("\tp\t", "\tq\t"))
    left = kgaudit(*command, graph, "--terminal", "--port", 0, "--json", "--report", "mine.json", keys="y\nq\n")
    printed, saved = json.loads(left.stdout), json.loads((graph.parent / "mine.json").read_text())
    assert (left.exit_code, printed["result"]["answers"], printed["summary"]) == (5, 1, saved["summary"])
    assert "Run the same command to carry on." in left.stderr


def test_after_an_edit_the_answers_of_an_unfinished_audit_are_reused(graph):
    def audit(path, *more, answers):
        return kgaudit("audit", path, "--terminal", "--port", 0, "--margin", 0.001, *more, keys="y\n" * answers + "q\n")

    text = plain_graph(20)["triples.tsv"]
    graph.write_text(text)
    assert audit(graph, answers=15).exit_code == 5
    graph.write_text(text.replace("\to19\n", "\tmended\n"))
    second = audit(graph, answers=6)
    assert (second.exit_code, "The graph has changed" in second.output, "reused" in second.output) == (0, True, True)

    (namesake := graph.parent / "other" / graph.name).parent.mkdir()
    namesake.write_text(text.replace("\to18\n", "\tanother\n"))
    assert "builds on" not in audit(namesake, answers=1).output
    assert "builds on" not in audit(graph, "--fresh", answers=0).output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("audit", "missing.tsv", "--port", 0), "missing.tsv"),
        (("audit", "triples.tsv", "--margin", 5), "margin"),
        (("audit", "triples.tsv", "--cost", "fast"), "NAME=SECONDS"),
        (("audit", "triples.tsv", "--report", "r.md"), "Cannot write a .md file"),
        (("report", "1", "-o", "r.md", "--token", "t"), "Cannot write a .md file"),
        (("export", "1", "-o", "x.parquet", "--token", "t"), ".json, .csv, .jsonl, .xlsx"),
        (("export", "1", "-o", "x.csv", "--format", "json", "--token", "t"), "End it in .json"),
        (("serve", "helper"), "KGAUDIT_DATABASE_URL"),
        (("list",), "token"),
    ],
)
def test_a_mistake_gets_one_message(graph, arguments, cause):
    result = kgaudit(*arguments, KGAUDIT_TOKEN=None, KGAUDIT_ADMIN_TOKEN=None)
    assert (result.exit_code, cause in result.stderr) == (2, True)


async def test_audit_prints_where_to_annotate_and_ends_with_the_report(tmp_path):
    command = ("-m", "kgaudit", "audit", example.FOLDER, "--margin", "0.15", "--port", "0", "--data", tmp_path)
    process = await asyncio.create_subprocess_exec(sys.executable, *command, stdout=subprocess.PIPE)
    try:
        async for line in process.stdout:
            if link := re.search(r"(http://\S+)/#token=(\S+)&audit=(\w+)", line.decode()):
                break
        async with Api(link[1], link[2]) as api:
            await api.work(link[3], Oracle())
        assert "of the 435 triples are " in " ".join((await process.stdout.read()).decode().split())
        assert await process.wait() == 0
    finally:
        if process.returncode is None:
            process.kill()


async def test_the_commands_for_a_running_server(api, tmp_path):
    async def remote(*arguments):
        server = {"KGAUDIT_URL": str(api.base_url), "KGAUDIT_TOKEN": ADMIN}
        result = await asyncio.to_thread(kgaudit, *arguments, **server)
        assert result.exit_code == 0, result.output
        return result.stdout

    audit = (await remote("start", example.FOLDER, "--margin", 0.15, "--measure", "triples")).strip()
    assert re.search(f"{audit} .* running +example", await remote("list"))
    token = (await remote("invite", audit, "Ana", "--trusted")).strip().split("#token=")[1]
    watched, _ = await asyncio.gather(remote("watch", audit, "--json"), api.work(audit, Oracle(), "Ana", token))
    assert json.loads(watched.splitlines()[-1])["status"] == "finished"
    assert "triples are " in await remote("report", audit)
    await remote("export", audit, "-o", tmp_path / "labels.csv")
    await remote("export", audit, "-o", tmp_path / "export.json")
    assert (tmp_path / "labels.csv").read_text("utf-8-sig").startswith("kind,id,subject")
    await remote("export", audit, "-o", tmp_path / "labels.xlsx")
    assert load_workbook(tmp_path / "labels.xlsx").active["A2"].value == "triple"
    assert "as the export says" in await remote("verify", tmp_path / "export.json")


def test_the_demo_shows_that_inference_and_search_save_answers():
    result = kgaudit("demo", "--no-browser")
    random_sampling, random_order, searched, judged = map(
        int, re.findall(r"(\d+) answers, +\d+ more saved", result.output)
    )
    assert result.exit_code == 0
    assert random_sampling > random_order > searched > judged
    assert "stand-in alone says" in result.output


def test_help_loads_none_of_the_machinery():
    code = "import sys, kgaudit.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pydantic", "httpx", "sqlalchemy", "duckdb"} & set(loaded)
