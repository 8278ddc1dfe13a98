"""A comparison from Python and the command line, through the real services."""

import json

import pytest
from typer.testing import CliRunner

import kgaudit
from kgaudit.cli.main import app


def claims(name, labels):
    return [
        {"id": f"{name}{row}", "subject": f"<{name}{row}>", "predicate": "is", "object": "right" if label else "wrong"}
        for row, label in enumerate(labels)
    ]


def test_python_lists_what_got_worse_and_the_command_line_finds_and_verifies_it(tmp_path):
    shared, asked = claims("s", [1, 0, 1]), []
    for name, rows in (("old", claims("o", [1, 1, 1, 1])), ("new", claims("n", [0, 0, 1]))):
        (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in shared + rows), "utf-8")
    paths, data = [str(tmp_path / f"{name}.jsonl") for name in ("old", "new")], tmp_path / "data"

    def label(card):
        asked.append(card.id)
        return card.object == "right"

    result = kgaudit.compare(*paths, label, data=data)
    assert sorted(asked) == [f"claim-{row}" for row in range(10)]
    assert (result.comparison.winner, result.comparison.difference.low) == ("old", pytest.approx(3 / 6 - 6 / 7))
    assert [error.id for error in result.report.comparison.new_errors] == ["n0", "n1"]
    assert [fact.id for fact in result.report.comparison.lost_facts] == ["o0", "o1", "o2", "o3"]
    assert ("s1", "s1") in {(row.new_id, row.old_id) for row in result.labels}
    for page in (result.html, result._repr_html_()):
        assert "new.jsonl is worse than old.jsonl" in page
        assert "&lt;n0&gt;" in page

    run = CliRunner().invoke(app, ["compare", *paths, "--data", str(data), "--port", "0"])
    assert run.exit_code == 3, run.output
    assert "Found the finished" in run.output
    assert "Errors found that only new.jsonl has: 2" in run.output
    [export] = data.glob("results/*/export.json")
    assert CliRunner().invoke(app, ["verify", str(export)]).exit_code == 0
    export.write_text(export.read_text("utf-8").replace('"winner":"old"', '"winner":"new"'), "utf-8")
    assert CliRunner().invoke(app, ["verify", str(export)]).exit_code == 1
