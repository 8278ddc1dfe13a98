import json

from typer.testing import CliRunner

import kgaudit
from kgaudit.cli.main import app
from kgaudit.sampler.checks import registry

TRIPLES = "subject\tpredicate\tobject\na\tp\ta\nb\tp\tunknown\nc\tp\td\n"


def test_the_command_exits_by_what_fails(tmp_path):
    (graph := tmp_path / "g.csv").write_text(TRIPLES)

    def check(*flags):
        return CliRunner().invoke(app, ["check", str(graph), *map(str, flags)])

    failed = check("--json", "-o", tmp_path / "rows.csv")
    assert failed.exit_code == 3
    assert [each["examples"][0]["name"] for each in json.loads(failed.stdout)["findings"]] == ["unknown", "a → p → a"]
    assert len((tmp_path / "rows.csv").read_bytes().splitlines()) == 3
    assert check("--fail-on", "rule-breaches").exit_code == 0
    assert (check("-o", graph).exit_code, graph.read_text()) == (2, TRIPLES)


def test_python_takes_rows():
    report = kgaudit.check([{"subject": "a", "predicate": "p", "object": "a"}], fail_on="any")
    assert (report.passed, "Self-loops" in report._repr_html_()) == (False, True)


async def test_the_api_and_the_report_show_the_findings(api):
    graph_id = (await api.upload({"triples.tsv": TRIPLES}))["id"]
    found = await api.call("GET", f"/v1/graphs/{graph_id}/check")
    assert (found["suspect"], found["passed"]) == (2, False)
    assert (await api.call("GET", f"/v1/graphs/{graph_id}/check", fail_on="none"))["passed"]
    assert "self-loops,,,t0,a,p,a" in (await api.get(f"/v1/graphs/{graph_id}/check/rows")).text
    audit_id = await api.audit(graph_id)
    assert (await api.call("GET", f"/v1/estimates/{audit_id}/report"))["checks"] == found
    assert "Placeholder names" in (await api.get(f"/v1/estimates/{audit_id}/report?format=html")).text


async def test_a_large_graph_is_checked_beside_its_audit(api, monkeypatch):
    monkeypatch.setattr(registry, "QUICK_BYTES", -1)
    audit_id = await api.audit((await api.upload({"triples.tsv": TRIPLES}))["id"])
    assert await api.task(audit_id)
    report = await api.until(f"/v1/estimates/{audit_id}/report", lambda report: report["checks"])
    assert report["checks"]["suspect"] == 2
