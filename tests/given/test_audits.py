"""Labels that were picked for being errors settle their own triples and say nothing of the rest."""

from dataclasses import replace
from statistics import fmean

import numpy as np
import pandas as pd
import pytest

import kgaudit
from benchmarks.given_labels import picked_errors
from benchmarks.populations import Recipe, write_population
from kgaudit.collector.reporting.export import Export
from kgaudit.domain.inference_graphs import Verdict
from kgaudit.sampler.given.store import given_labels
from kgaudit.simulator.loop import LocalAudit, Person
from kgaudit.simulator.trials import run_once
from kgaudit.verification import agree, recompute
from tests.harness import plain_graph
from tests.statistics.audits import open_folder, plan_for


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """A fifth of it is wrong, and three quarters of those are given."""
    folder = tmp_path_factory.mktemp("given")
    write_population(folder / "files", Recipe(0.8, triples=2000))
    graph, gold = open_folder(folder / "files", folder / "graph")
    return graph, replace(gold, given=picked_errors(graph, gold, 300, seed=1))


@pytest.mark.parametrize("settings", [{}, {"design": "srs", "margin": 0.1}, {"judge": {"model": "recorded"}}])
def test_the_estimate_is_not_pulled_down(bench, settings):
    graph, gold = bench
    gold = replace(gold, votes=(0.2 + 0.6 * gold.verdicts).tolist())
    runs = [run_once(graph, gold, plan_for(graph, seed=seed, **settings), 0).triples for seed in range(12)]
    assert fmean(run.estimate for run in runs) == pytest.approx(gold.verdicts.mean(), abs=0.04)
    assert sum(run.low <= gold.verdicts.mean() <= run.high for run in runs) >= 10


def test_predictions_keep_the_level_of_the_rest_and_no_one_is_asked_again(bench):
    graph, gold = bench
    given, asked = {node.triple for node, _ in gold.given.labels}, set()
    audit = LocalAudit(graph, plan_for(graph, margin=0.03), 0, given=gold.given)
    audit.run(lambda question: asked.add(question.triple) or gold.answer(question))
    assert not asked & given
    late = [draw.baseline for draw in audit.draws.values() if draw.weight][-10:]
    assert fmean(late) == pytest.approx(gold.verdicts.mean() - len(asked) / 2000, abs=0.08)
    assert sum(each.weight for each in audit.estimation.estimator("triples").weighted().values()) == pytest.approx(
        1, 0.1
    )


def test_a_gate_that_the_labels_already_fail_ends_at_once(bench):
    graph, gold = bench
    run = run_once(graph, gold, plan_for(graph, threshold=0.9), 0)
    assert (run.decision, run.answers <= 3) == ("fail", True)
    assert run_once(graph, gold, plan_for(graph, threshold=0.65), 0).decision == "pass"


def test_labels_for_everything_are_a_census(bench):
    graph, gold = bench
    gold = replace(gold, given=given_labels(graph, dict(enumerate(gold.verdicts.astype(bool).tolist()))))
    run = run_once(graph, gold, plan_for(graph), 0)
    assert (run.answers, run.triples.low, run.triples.high) == (0, *[pytest.approx(gold.verdicts.mean())] * 2)


def test_a_crowd_is_corrected_only_on_what_it_labelled(bench):
    graph, gold = bench
    right = np.flatnonzero(gold.verdicts)[:1200].tolist()
    given, random = given_labels(graph, dict.fromkeys(right, True)), np.random.default_rng(0)

    def vote(question):
        return (
            Verdict.CORRECT if (gold.verdicts[question.triple] == 1) != (random.random() < 0.2) else Verdict.INCORRECT
        )

    team = [Person(f"p{number}", vote, trusted=False) for number in range(5)]
    audits = [LocalAudit(graph, plan_for(graph, seed=seed, margin=0.04), 0, given=given) for seed in range(4)]
    estimates = [audit.run_team(team)["triples"].estimate for audit in audits]
    assert fmean(estimates) == pytest.approx(gold.verdicts.mean(), abs=0.035)


def every_fifth_wrong(task):
    return {"verdict": "correct" if int(task["triple"]["subject"][1:]) % 5 else "incorrect"}


async def send(api, graph_id, content):
    reply = await api.post(f"/v1/graphs/{graph_id}/labels", content=content)
    assert reply.is_success, reply.text
    return reply.json()


async def verified(api, audit_id):
    export = Export.model_validate_json((await api.get(f"/v1/estimates/{audit_id}/export")).content)
    assert agree(export.estimates["triples"], recompute(export)["triples"])
    return export.estimates["triples"]


async def test_through_the_api_to_a_reaudit_and_back_from_the_labels_file(api):
    old, new = [(await api.upload(plain_graph(size)))["id"] for size in (1000, 1100)]
    errors = "id,label\n" + "".join(f"t{n},incorrect\n" for n in range(0, 750, 5))
    matched = await send(api, old, errors + "gone,1\n")
    assert (matched["incorrect"], [row["row"] for row in matched["unmatched"]]) == (150, [152])
    assert (await api.post("/v1/audits", json={"graph_id": new, "labels": matched["id"]})).status_code == 404

    first = await api.audit(old, labels=matched["id"], margin=0.08)
    await api.task(first)
    assert (await api.call("GET", f"/v1/estimates/{first}/report"))["result"]["triples"]["estimate"] is None
    asked = await api.work(first, every_fifth_wrong)
    assert (await verified(api, first)).estimate == pytest.approx(0.8, abs=0.1)
    report = await api.call("GET", f"/v1/estimates/{first}/report")
    assert "settle 150 of the triples" in report["summary"]
    assert len(report["errors"]) < 20

    for kind in ("csv", "xlsx", "jsonl"):
        again = await send(api, new, (await api.get(f"/v1/estimates/{first}/labels?format={kind}")).content)
        assert (again["correct"] + again["incorrect"], again["unmatched"]) == (150 + len(asked), [])
    more = await send(api, new, "id,label\n" + "".join(f"t{n},0\n" for n in range(1000, 1100, 5)))
    second = await api.audit(new, labels=more["id"], baseline=first, margin=0.06)
    asked += await api.work(second, every_fifth_wrong)
    numbers = [int(task["triple"]["id"][1:]) for task in asked]
    assert not [n for n in numbers if n % 5 == 0 and not 750 <= n < 1000]
    assert (await verified(api, second)).estimate == pytest.approx(0.8, abs=0.1)


@pytest.mark.parametrize("size", [30, 1000])
async def test_given_labels_correct_the_answers_that_a_reaudit_takes_over(api, size):
    graph_id = (await api.upload(plain_graph(size)))["id"]
    lax = await api.audit(graph_id, margin=0.02 if size == 30 else 0.05)
    await api.work(lax, lambda task: {"verdict": "correct"})
    errors = await send(api, graph_id, "id,label\n" + "".join(f"t{n},0\n" for n in range(0, size, 5)))
    gate = await api.audit(graph_id, baseline=lax, labels=errors["id"], threshold=0.85)
    await api.work(gate, every_fifth_wrong)
    found = await verified(api, gate)
    assert (found.decision, found.low <= 0.8, found.high) == ("fail", True, pytest.approx(0.8))


async def test_breakdowns_and_an_audit_of_one_group_count_given_errors_where_they_are(api):
    """Both predicates are 40% wrong, and every error of the first is given."""
    rows = "".join(f"t{n}\ts{n}\t{'ab'[n % 2]}\to{n}\n" for n in range(1000))
    graph_id = (await api.upload({"triples.tsv": f"id\tsubject\tpredicate\tobject\n{rows}"}))["id"]
    labels = await send(api, graph_id, "id,label\n" + "".join(f"t{n},0\n" for n in range(0, 1000, 2) if n % 5 < 2))

    def judge(task):
        return {"verdict": "incorrect" if int(task["triple"]["id"][1:]) % 5 < 2 else "correct"}

    audit_id = await api.audit(graph_id, labels=labels["id"], margin=0.08)
    await api.work(audit_id, judge)
    (found,) = (await api.call("GET", f"/v1/estimates/{audit_id}/report"))["breakdowns"]
    assert [(group["low"] <= 0.6 <= group["high"], group["worse"]) for group in found["groups"]] == [(True, False)] * 2
    focused = await api.audit(graph_id, labels=labels["id"], margin=0.08, focus={"by": "predicate", "group": "a"})
    assert all(judge(task)["verdict"] == "correct" for task in await api.work(focused, judge))
    assert (await verified(api, focused)).estimate == pytest.approx(0.6)


def test_python_takes_a_frame_and_warns_of_what_it_cannot_match():
    rows = [{"subject": f"s{n}", "predicate": "p", "object": f"o{n}"} for n in range(10)]
    labels = pd.DataFrame([*rows[:9], {"subject": "x", "predicate": "p", "object": "y"}]).assign(mine=False)
    with pytest.warns(UserWarning, match="x → p → y"):
        result = kgaudit.audit(rows, lambda triple: True, labels=labels, label_column="mine", margin=0.01)
    assert (result.triples.estimate, result.report.result.answers) == (0.1, 1)
