import json
import shutil

import pytest
from typer.testing import CliRunner

from kgaudit import example
from kgaudit.cli.main import app
from kgaudit.simulator import trials


def simulate(*options, folder=example.FOLDER):
    return CliRunner().invoke(app, ["simulate", str(folder), "--runs", "3", "--rollouts", "20", *options])


def printed(*options):
    result = simulate("--json", *options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_json_has_the_published_shape():
    output = printed("--measure", "triples", "--threshold", "0.3")
    assert len(output["runs"]) == 3
    for run in output["runs"]:
        assert run["triples"]["low"] <= run["triples"]["estimate"] <= run["triples"]["high"]
        assert (run["linking"], run["decision"]) == (None, "pass")
        assert run["cost_s"] > run["answers"] > 0


def test_results_depend_on_the_seed_and_not_on_the_processes(monkeypatch):
    monkeypatch.setattr(trials, "WORTH_SHARING", 0.0)
    alone, shared, other = (
        [(run["cost_s"], run["triples"], run["linking"]) for run in printed("--jobs", jobs, "--seed", seed)["runs"]]
        for jobs, seed in (("1", "5"), ("2", "5"), ("1", "6"))
    )
    assert alone == shared != other


def test_costs_budgets_and_rules_reach_the_audit():
    options = "--measure triples --no-rules --cost-model text --cost triple=100 --cost same-source=0 --max-seconds 1000"
    for run in printed(*options.split())["runs"]:
        assert (run["cost_s"], run["answers"], run["inferred"]) == (1000, 10, 0)
        assert run["triples"]["stopped_by"] == "budget"


def test_designs_stand_side_by_side():
    lines = simulate("--design", "auto", "--design", "twcs").stdout.splitlines()
    assert ["auto", "twcs"] in [line.split() for line in lines]
    assert sum("coverage" in line and line.count("%") == 2 for line in lines) == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--margin 0.9", "margin"),
        ("--design best", "design"),
        ("--cost triple", "NAME=SECONDS"),
        ("--cost tea=1", "tea"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    result = simulate(*options.split())
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: None, "There is no"),
        (lambda text: text.replace("correct", "label"), "needs the tab-separated columns"),
        (lambda text: text.replace("\t0", "\t7", 1), "'7'"),
        (lambda text: text[: text.rstrip().rindex("\n")], "for 1 of the ids"),
    ],
)
def test_a_bad_gold_file_is_named(tmp_path, spoil, cause):
    file = shutil.copytree(example.FOLDER, tmp_path / "graph") / "gold_triples.tsv"
    text = spoil(file.read_text())
    file.unlink() if text is None else file.write_text(text)
    result = simulate(folder=file.parent)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert "gold_triples.tsv" in result.stderr
