"""Breakdowns, suspects and audits of one group, as users reach them."""

import json

import pytest

import kgaudit
from kgaudit.collector.reporting.export import Export
from kgaudit.verification import breakdowns_follow
from tests.interfaces.test_command_line import kgaudit as run

ROWS = [
    {
        "id": f"t{n}",
        "subject": f"s{n}",
        "predicate": f"p{n % 3}",
        "object": f"o{n}",
        "confidence": n % 7 / 7,
        "model": "<b>small</b>" if n % 4 == 0 else "large",
    }
    for n in range(600)
]


def table(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in (rows[0], *(row.values() for row in rows)))


def is_right(triple_id):
    """The small model is right one time in five, and the large one nearly always."""
    number = int(triple_id[1:])
    return number % 20 == 0 if number % 4 == 0 else number % 25 != 1


def judge(task):
    right = is_right(task["triple"]["id"])
    return {"verdict": "correct"} if right else {"verdict": "incorrect", "fault": "object"}


async def upload(api, rows):
    return (await api.upload({"triples.tsv": table(rows)}, options=json.dumps({"by": ["model", "document"]})))["id"]


async def by_model(api, audit):
    found = await api.call("GET", f"/v1/estimates/{audit}/breakdowns")
    return next(each["groups"] for each in found if each["by"] == "model")


async def exported(api, audit):
    return Export.model_validate(await api.call("GET", f"/v1/estimates/{audit}/export"))


@pytest.fixture(scope="module")
async def whole(api):
    graph = await upload(api, ROWS)
    audit = await api.audit(graph, margin=0.1)
    return graph, audit, {task["triple"]["id"] for task in await api.work(audit, judge)}


async def test_the_report_names_the_bad_group_and_its_unchecked_triples(api, whole):
    _, audit, asked = whole
    small, large = await by_model(api, audit)
    assert (small["name"], small["triples"], small["worse"], large["worse"]) == ("<b>small</b>", 150, True, False)
    assert small["wrong_low"] <= 120 <= small["wrong_high"]
    assert small["faults"] == {"object": small["errors"]}
    report = await api.call("GET", f"/v1/estimates/{audit}/report")
    assert [each["by"] for each in report["breakdowns"]] == ["predicate", "confidence", "model"]
    suspects = [each["triple"]["id"] for each in report["suspects"]]
    assert len(suspects) == 20
    assert asked.isdisjoint(suspects)
    assert sum(map(is_right, suspects)) <= 8
    page = (await api.get(f"/v1/estimates/{audit}/report", params={"format": "html"})).text
    assert "Worse than the rest of the graph: model “&lt;b&gt;small" in page
    assert "<b>small" not in page


async def test_verify_recomputes_the_breakdowns(api, whole):
    export = await exported(api, whole[1])
    assert breakdowns_follow(export)
    export.breakdowns[-1].groups.reverse()
    assert not breakdowns_follow(export)


async def test_one_group_is_audited_to_its_own_margin_and_the_whole_stands(api, whole):
    graph, audit, asked = whole
    before, focus = await api.estimate(audit), {"by": "model", "group": "<b>small</b>"}
    closer = await api.audit(graph, baseline=audit, focus=focus, margin=0.1)
    tasks = [task["triple"] for task in await api.work(closer, judge)]
    assert all(int(each["id"][1:]) % 4 == 0 and each["subject"][1:] == each["id"][1:] for each in tasks)
    assert asked.isdisjoint(each["id"] for each in tasks)
    report = await api.call("GET", f"/v1/estimates/{closer}/report")
    found = report["result"]["triples"]
    assert found["high"] - found["low"] <= 0.2 + 1e-9
    assert abs(found["estimate"] - 0.2) < 0.15
    assert found["change"] is None
    assert "of the 150 triples" in report["summary"]
    assert await api.estimate(audit) == before


@pytest.mark.parametrize(
    ("by", "group", "said"), [("model", "huge", "The largest groups are 'large'"), ("colour", "red", "Choose from")]
)
async def test_a_group_that_is_not_there_is_refused_with_those_that_are(api, whole, by, group, said):
    reply = await api.post("/v1/audits", json={"graph_id": whole[0], "focus": {"by": by, "group": group}})
    assert reply.is_client_error
    assert said in reply.json()["detail"]


async def test_a_reaudit_breaks_the_earlier_labels_down(api, whole):
    added = [ROWS[1] | {"id": f"t{n}", "subject": f"s{n}"} for n in (602, 603, 605)]
    again = await api.audit(await upload(api, [*added, *ROWS]), baseline=whole[1], margin=0.11)
    asked = await api.work(again, judge)
    small, _ = await by_model(api, again)
    assert small["worse"]
    assert small["labels"] > len(asked)
    assert breakdowns_follow(await exported(api, again))


def test_python_with_a_judge_gives_frames_and_a_notebook_view():
    def opinion(card):
        return 0.8 if is_right(card.id) else 0.3

    result = kgaudit.audit(ROWS, lambda card: is_right(card.id), judge=opinion, by="model", margin=0.07, seed=1)
    groups, labels = result.breakdowns_frame(), result.labels_frame()
    assert groups[groups.worse].name.tolist() == ["<b>small</b>"]
    assert ((labels.label == "correct") == labels.id.map(is_right)).all()
    assert "&lt;b&gt;small&lt;/b&gt; (worse)" in result._repr_html_()


def test_the_command_line_takes_by_and_focus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "triples.tsv").write_text(table(ROWS), encoding="utf-8")
    audit = ("audit", "triples.tsv", "--terminal", "--port", 0, "--margin", 0.2, "--by", "model", "--by", "predicate")
    assert "By model" in run(*audit, keys="y\n" * 60).output
    closer = run(*audit, "--focus", "model=large", keys="y\n" * 60)
    assert "of the 450 triples" in " ".join(closer.output.split())
    assert "its answers are reused" in closer.output
    (tmp_path / "known.csv").write_text("id,correct\nt0,1\nt1,0\nt2,0\nt3,0\n", encoding="utf-8")
    with_labels = run(*audit, "--focus", "predicate=p1", "--labels", "known.csv", keys="y\n" * 60)
    assert "Labels given beforehand settle 1 of the triples" in " ".join(with_labels.output.split())
    assert "of the 600 triples" in " ".join(run(*audit).output.split())
