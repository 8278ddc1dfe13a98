"""The report, the labels and the export."""

import csv
import io
import json
from dataclasses import replace

import pytest
from openpyxl import load_workbook

from kgaudit.collector.reporting.export import Export
from kgaudit.domain.inference_graphs import Verdict
from kgaudit.domain.messages import Answer
from kgaudit.domain.wording import percent
from kgaudit.verification import agree, recompute
from tests.harness import Oracle, all_correct, plain_graph


async def csv_rows(api, audit):
    content = (await api.get(f"/v1/estimates/{audit}/labels")).content
    assert content.startswith(b"\xef\xbb\xbfkind,")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.fixture(scope="module")
async def finished(api, example_id):
    """An audit with a retraction, crowd votes and a tightened margin in its past."""
    audit, oracle = await api.audit(example_id, margin=0.1), Oracle()
    await api.work(audit, lambda task: {"verdict": "unsure"}, "lazy", most=5)
    await api.call("DELETE", f"/v1/work/{audit}/answers", annotator="lazy")
    await api.work(audit, oracle, "crowd", await api.invite(audit, "crowd"), most=3)
    await api.work(audit, oracle)
    await api.call("PATCH", f"/v1/audits/{audit}", {"margin": 0.05})
    await api.work(audit, oracle)
    return audit


async def test_only_a_predicate_with_labels_enough_has_a_figure(api, example_id):
    """Simple random draws, so that each label counts as one and the sample does not depend on timing."""
    audit = await api.audit(example_id, margin=0.08, design="srs", measure="triples")
    await api.work(audit, Oracle())
    parts = (await api.call("GET", f"/v1/estimates/{audit}/report"))["by_predicate"]
    assert {part["estimate"] is None for part in parts} == {True, False}


async def test_the_report_agrees_with_the_estimate_and_the_truth(api, finished):
    report, found, oracle = (
        await api.call("GET", f"/v1/estimates/{finished}/report"),
        await api.estimate(finished),
        Oracle(),
    )
    assert report["result"] == found
    assert all(
        percent(found[measure][end]) in report["summary"] for measure in found["margins"] for end in ("low", "high")
    )
    assert {oracle.triples[error["triple"]["id"]] for error in report["errors"]} == {"0"}
    assert len(report["by_confidence"]) == 4
    assert sum(record["inferred"] for record in report["rules"]) == found["inferred"] > 0
    for link in report["wrong_links"]:
        assert len({oracle.mentions[group[0]["id"]] for group in link["groups"]}) == len(link["groups"])


async def test_the_count_of_inferred_labels_agrees_with_the_report_while_draws_are_half_done(api, example_id):
    audit = await api.audit(example_id, measure="triples")
    for _ in range(30):
        await api.work(audit, Oracle(), most=1)
        await api.settle(audit)
        report = await api.call("GET", f"/v1/estimates/{audit}/report")
        assert sum(record["inferred"] for record in report["rules"]) == report["result"]["inferred"]
    assert report["result"]["inferred"]


async def test_labels_are_right_and_their_weights_cover_the_graph(api, finished):
    text = (await api.get(f"/v1/estimates/{finished}/labels", params={"format": "jsonl"})).text
    rows = [json.loads(line) for line in text.splitlines()]
    triples, oracle = [row for row in rows if row["kind"] == "triple"], Oracle()
    assert all((row["label"] == "correct") == (oracle.triples[row["id"]] == "1") for row in triples)
    assert {(row["origin"], "rule" in row) for row in triples} == {("answered", False), ("inferred", True)}
    assert sum(row.get("weight", 0) for row in triples) == pytest.approx(1, abs=0.2)
    assert [row["id"] for row in await csv_rows(api, finished)] == [row["id"] for row in rows]


async def test_the_export_recomputes_and_a_changed_answer_shows(api, finished):
    export = Export.model_validate_json((await api.get(f"/v1/estimates/{finished}/export")).content)
    assert [agree(export.estimates[measure], found) for measure, found in recompute(export).items()] == [True, True]
    at = next(
        n
        for n, step in enumerate(export.log)
        if isinstance(step, Answer) and step.reply == "incorrect" and step.annotator == "ann"
    )
    export.log[at] = replace(export.log[at], reply=Verdict.CORRECT)
    assert not agree(export.estimates["triples"], recompute(export)["triples"])


async def test_markup_and_formulas_stay_text(api):
    rows = "id\tsubject\tpredicate\tobject\ttext\n@1\t=1+1\t<script>p</script>\t{{ 7*7 }}\tso =1+1 <img src=x>\n"
    audit = await api.audit((await api.upload({"triples.tsv": rows}))["id"], name="<b>mine</b>")
    await api.work(audit, lambda task: {"verdict": "incorrect", "note": "<i>no</i>", "fault": "object"})
    page = (await api.get(f"/v1/estimates/{audit}/report", params={"format": "html"})).text
    for markup in ("<script>p", "<img src=x>", "<b>mine", "<i>no"):
        assert markup not in page
        assert markup.replace("<", "&lt;").replace(">", "&gt;") in page
    assert "{{ 7*7 }}" in page
    [row] = await csv_rows(api, audit)
    assert (row["id"], row["subject"], row["weight"]) == ("'@1", "'=1+1", "1.0")
    book = load_workbook(io.BytesIO((await api.get(f"/v1/estimates/{audit}/labels?format=xlsx")).content))
    assert (book.active["C2"].value, book.active["C2"].data_type) == ("=1+1", "s")


async def test_a_report_before_any_answer(api, example_id):
    reply = await api.get(f"/v1/estimates/{await api.audit(example_id)}/report", params={"format": "html"})
    assert "has been judged yet" in reply.text


async def test_a_rule_is_tested_only_where_its_premises_were_confirmed(api):
    """Pairs 0 to 2 are right both ways, 3 to 6 wrong both ways, and 7 right one way only."""
    rows = "".join(f"a{n}\tx{n}\tspouse\ty{n}\nb{n}\ty{n}\tspouse\tx{n}\n" for n in range(8))
    files = {"triples.tsv": f"id\tsubject\tpredicate\tobject\n{rows}", "rules.txt": "spouse(X, Y) -> spouse(Y, X)"}
    audit = await api.audit((await api.upload(files))["id"], margin=0.001)
    right = {"a0", "b0", "a1", "b1", "a2", "b2", "a7"}
    await api.work(audit, lambda task: {"verdict": "correct" if task["triple"]["id"] in right else "incorrect"})
    [record] = (await api.call("GET", f"/v1/estimates/{audit}/report"))["rules"]
    assert (record["held"], record["checked"]) == (6, 7)


async def test_notes_faults_sources_and_scores_reach_the_report_and_the_labels(api):
    chunk = "ab12cd34" + "f" * 120
    files = {
        "triples.tsv": f"id\tsubject\tpredicate\tobject\tsource\tconfidence\tscore_llm\n"
        f"t\tZoë\tp\to\t{chunk}\t0.5\t3\n",
        "sources.jsonl": json.dumps({"id": chunk, "text": "Zoë has no o."}),
    }
    audit = await api.audit((await api.upload(files))["id"], measure="triples")
    await api.work(audit, lambda task: {"verdict": "correct", "note": "looks fine to me"})
    ruling = {"verdict": "incorrect", "fault": "object", "note": "negated"}
    await api.call("PUT", f"/v1/work/{audit}/label", ruling, triple_id="t")
    [error] = (await api.call("GET", f"/v1/estimates/{audit}/report"))["errors"]
    assert (error["notes"], error["overruled_notes"]) == (["negated"], ["looks fine to me"])
    page = (await api.get(f"/v1/estimates/{audit}/report?format=html")).text
    assert "Source: ab12cd34…<" in page
    assert "overruled said: looks fine to me" in page
    [row] = await csv_rows(api, audit)
    names = ("subject", "notes", "faults", "sources", "confidence", "score_llm")
    assert [row[name] for name in names] == ["Zoë", "negated", "object", chunk, "0.5", "3.0"]


async def test_the_opening_names_retractions_conflicts_and_a_spent_budget(api, plain_id):
    audit = await api.audit(plain_id, budget={"answers": 12})
    await api.work(audit, all_correct, "lazy", most=3)
    await api.call("DELETE", f"/v1/work/{audit}/answers", annotator="lazy")
    [undone] = await api.work(audit, all_correct, most=1)
    await api.call("DELETE", f"/v1/tasks/{undone['id']}/answer", annotator="ann")
    await api.work(audit, all_correct)
    summary = (await api.call("GET", f"/v1/estimates/{audit}/report"))["summary"]
    assert summary.endswith("budget ran out before it reached its margin. 3 answers by 1 annotator were retracted.")

    audit = await api.audit((await api.upload(plain_graph(1)))["id"])
    for name, verdict in (("ana", "correct"), ("ben", "incorrect")):
        await api.work(audit, lambda task, said=verdict: {"verdict": said}, name, await api.invite(audit, name), most=1)
    assert "1 conflict is still open." in (await api.call("GET", f"/v1/estimates/{audit}/report"))["summary"]


@pytest.mark.parametrize("answers", [1, 7, 60])
async def test_every_answered_mention_has_a_row_with_a_label(api, example_id, answers):
    audit, oracle = await api.audit(example_id, margin=0.02, measure="both"), Oracle()
    tasks = [task for task in await api.work(audit, oracle, most=2 * answers) if task["kind"] == "mention"]
    rows = {row["id"]: row for row in await csv_rows(api, audit) if row["kind"] == "mention"}
    assert {task["mention"]["id"] for task in tasks} <= rows.keys()
    for row in rows.values():
        namesakes = [other for other in rows.values() if other["entity"] == row["entity"]]
        own = {oracle.mentions[other["id"]] for other in namesakes if other["label"] == "correct"}
        assert row["label"] == ("correct" if oracle.mentions[row["id"]] in own else "incorrect")
        assert oracle.mentions[row["same_as"]] == oracle.mentions[row["id"]]
