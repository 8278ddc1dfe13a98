"""What the report, the files and annotators' routes say of a judge."""

import csv
import json
import re

import pytest

from kgaudit import JudgeVerdict
from kgaudit.collector.reporting.export import Export
from kgaudit.verification import agree, recompute
from tests.judge.graphs import ACCURACY, SIZE, files, knows, person

REASON = "A <b>private</b> reason."


def lenient(card):
    """Accepts a third of the wrong claims, and every right one."""
    return JudgeVerdict(0.912345 if knows(card.object) or card.object.endswith("9") else 0.012345, REASON)


@pytest.fixture(scope="module")
async def graph_id(api):
    api.app.state.sampler.judges.add_function("lenient", lenient)
    scores = {"score_harsh": lambda n: 0.9 * (n % 10 < 6), "score_rank": lambda n: 10 - n % 10}
    return (await api.upload(files(**scores)))["id"]


async def started(api, graph_id, **settings):
    audit = await api.audit(graph_id, judge={"model": "lenient"}, cost_model="text", **settings)
    await api.until(f"/v1/estimates/{audit}", lambda view: view["judge"]["state"] == "ahead")
    return audit


async def verifies(api, audit):
    export = Export.model_validate_json((await api.get(f"/v1/estimates/{audit}/export")).content)
    return agree(export.estimates["triples"], recompute(export)["triples"])


@pytest.fixture(scope="module")
async def audit(api, graph_id):
    audit = await started(api, graph_id, margin=0.07)
    await api.work(audit, person)
    return audit


def assert_weighted(rate, labels, label, last_digit):
    """The mistakes are the claims with this label whose id ends in this digit."""
    rows = [row for row in labels if row["label"] == label and "weight" in row]
    share = sum(row["weight"] for row in rows if row["id"].endswith(last_digit)) / sum(row["weight"] for row in rows)
    assert rate["low"] <= rate["estimate"] == pytest.approx(share)
    assert rate["estimate"] < rate["high"] < 1


async def test_the_report_says_how_far_to_trust_the_judge_and_each_score(api, audit):
    report = await api.call("GET", f"/v1/estimates/{audit}/report")
    judge, (harsh, rank), saving = (report["trust"][name] for name in ("judge", "scores", "saving"))
    assert (judge["accepts"]["share"], harsh["accepts"]["share"], rank["accepts"]) == (0.8, 0.6, None)
    labels = list(map(json.loads, (await api.get(f"/v1/estimates/{audit}/labels?format=jsonl")).iter_lines()))
    assert_weighted(judge["accepts_wrong"], labels, "incorrect", "9")
    assert (judge["rejects_right"]["estimate"], harsh["accepts_wrong"]["estimate"]) == (0, 0)
    assert_weighted(harsh["rejects_right"], labels, "correct", "6")
    assert (rank["name"], rank["cutoff"], rank["ranking"]) == ("score_rank", 6, pytest.approx(1))
    assert judge["ranking"] == pytest.approx(1 - judge["accepts_wrong"]["estimate"] / 2)
    wrongly_accepted = {error["triple"]["id"] for error in report["errors"] if error["triple"]["id"].endswith("9")}
    assert {(claim["triple"]["id"], claim["reason"]) for claim in judge["disagreements"]} == {
        (id, REASON) for id in wrongly_accepted
    }
    assert saving["questions"] == report["result"]["answers"] < saving["random_questions"]
    page = (await api.get(f"/v1/estimates/{audit}/report?format=html")).text
    assert all(words in page for words in ("How far to trust it", "Human time saved", "A &lt;b&gt;private", "cut at 6"))


async def test_the_labels_carry_verdicts_and_the_export_verifies_without_a_model(api, audit):
    table = (await api.get(f"/v1/estimates/{audit}/labels")).content.decode("utf-8-sig")
    said = {(row["judge_probability"], row["judge_reason"]) for row in csv.DictReader(table.splitlines())}
    assert said == {("0.912345", REASON), ("0.012345", REASON)}
    assert await verifies(api, audit)


async def test_a_gate_with_a_judge_decides_and_verifies(api, graph_id):
    gate = await started(api, graph_id, threshold=0.5)
    await api.work(gate, person)
    assert (await api.estimate(gate))["decision"] == "pass"
    assert await verifies(api, gate)


async def test_a_reaudit_with_a_judge_and_an_unattended_one_that_inherits_no_accuracy(api, graph_id, audit):
    again = await started(api, (await api.upload(files(SIZE + 100)))["id"], baseline=audit, margin=0.07)
    await api.work(again, person)
    found = (await api.call("GET", f"/v1/estimates/{again}/report"))["result"]
    assert found["triples"]["estimate"] == pytest.approx(ACCURACY, abs=0.15)
    assert found["judge"]["judged"] >= 100
    assert await verifies(api, again)

    unattended = await started(api, graph_id, baseline=audit, unattended=True, threshold=0.5)
    report = await api.call("GET", f"/v1/estimates/{unattended}/report")
    assert report["breakdowns"] == report["by_predicate"] == report["suspects"] == []
    alone = report["result"]
    assert (alone["triples"], alone["decision"], alone["judge"]["decision"]) == (None, None, "pass")


async def test_no_route_shows_an_annotator_a_verdict(api, graph_id):
    audit = await started(api, graph_id)
    token = await api.invite(audit, "Ana", trusted=True)
    tasks = await api.work(audit, person, "Ana", token, most=3)
    places = {"audit_id": audit, "task_id": tasks[-1]["id"], "graph_id": graph_id}
    shown = {"tasks": json.dumps(tasks)}
    for path, methods in api.app.openapi()["paths"].items():
        url = re.sub(r"{(\w+)}", lambda name: places.get(name[1], audit), path)
        for method in methods:
            body = {"audit_id": audit} if path.endswith("/next") else None
            headers = {"Authorization": f"Bearer {token}"}
            reply = await api.request(method, url, params={"audit_id": audit}, json=body, headers=headers)
            if reply.is_success and path.startswith("/v1"):
                shown[f"{method} {path}"] = reply.text
    assert {"post /v1/tasks/next", "delete /v1/tasks/{task_id}/answer"} <= shown.keys()
    assert not [route for route, text in shown.items() if re.search("private|12345|probability|opinion", text)]
