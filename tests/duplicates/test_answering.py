"""Tasks on duplicates over HTTP, in the terminal and from Python."""

import asyncio
import csv
import io

import pytest

import kgaudit
from kgaudit.cli.screens.questions import ask_all
from kgaudit.collector.reporting.export import Export
from kgaudit.verification import agree, recompute
from tests.duplicates.people import SMALL, THINGS
from tests.harness import ADMIN


@pytest.fixture(scope="module")
async def graph_id(api):
    return (await api.upload(SMALL))["id"]


def truly(task):
    """Searches for what the candidates lack."""
    if task["kind"] == "triple":
        return {"verdict": "correct"}
    own, shown = task["entity"]["id"], [card["id"] for card in task["candidates"]]
    same = [name for name, thing in THINGS.items() if thing == THINGS[own] and name != own]
    searched = [{"id": name, "name": name} for name in same if name not in shown]
    return {"ticked": [name for name in same if name in shown], "searched": searched}


async def test_an_audit_of_two_measures_ends_in_a_report_a_merge_list_and_an_export(api, graph_id):
    audit = await api.audit(graph_id, measure=["duplicates", "triples"], threshold=0.5, duplicates_threshold=0.5)
    await api.work(audit, truly)
    report = await api.call("GET", f"/v1/estimates/{audit}/report")
    result = report["result"]
    assert (result["triples"]["decision"], result["duplicates"]["decision"], result["decision"]) == (
        "pass",
        "fail",
        "fail",
    )
    assert "at least" in report["summary"]
    assert (
        "Lovelace"
        in (await api.get(f"/v1/estimates/{audit}/report", params={"format": "html"})).text.split("another name: ")[1]
    )
    merges = (await api.get(f"/v1/audits/{audit}/merges", params={"format": "csv"})).content.decode("utf-8-sig")
    confirmed = {frozenset((row[0], row[2])) for row in csv.reader(io.StringIO(merges)) if row[4] == "confirmed"}
    assert {frozenset(("'=Notes", "'=The Notes")), frozenset(("Enchantress", "Lovelace"))} <= confirmed
    export = Export.model_validate_json((await api.get(f"/v1/estimates/{audit}/export")).content)
    assert all(agree(export.estimates[measure], found) for measure, found in recompute(export).items())


async def test_votes_agree_if_both_find_a_duplicate_and_a_ruling_or_an_undo_changes_the_label(api, graph_id):
    audit = await api.audit(graph_id, measure="duplicates")
    for name in ("Ana", "Ben"):
        token = await api.invite(audit, name)
        task = await api.task(audit, name, token)
        await api.answer(task, {"ticked": [], "searched": [{"id": name, "name": name}]}, name, token)
    assert (await api.estimate(audit))["duplicates"]["estimate"] == 1
    ((first, second),) = [asked["votes"] for asked in await api.call("GET", f"/v1/work/{audit}/answers")]
    assert (first["searched"][0]["id"], second["searched"][0]["id"]) == ("Ana", "Ben")
    await api.call("PUT", f"/v1/tasks/{task['id']}/ruling", {"ticked": []})
    assert (await api.estimate(audit))["duplicates"]["estimate"] == 0
    await api.call("DELETE", f"/v1/tasks/{task['id']}/ruling")
    await api.call("DELETE", f"/v1/tasks/{task['id']}/answer", token=token)
    assert (await api.estimate(audit))["duplicates"] is None


async def test_an_answer_that_does_not_fit_is_refused(api, graph_id):
    task = await api.task(await api.audit(graph_id, measure="duplicates"))
    itself = {"ticked": [], "searched": [{"id": task["entity"]["id"], "name": "x"}]}
    for wrong in ({"verdict": "correct"}, {"same_as": None}, {"ticked": ["nobody"]}, itself):
        assert (await api.post(f"/v1/tasks/{task['id']}/answer", json=wrong)).status_code in (400, 422)


async def test_only_those_at_work_on_duplicates_can_search_names(api, graph_id):
    audit, other = await api.audit(graph_id, measure="duplicates"), await api.audit(graph_id)
    own, outsider = await api.invite(audit, "Ana"), await api.invite(other, "Ben")

    async def status(audit_id, token, path="entities?name=love"):
        return (
            await api.get(f"/v1/audits/{audit_id}/{path}", headers={"Authorization": f"Bearer {token}"})
        ).status_code

    found = await api.call("GET", f"/v1/audits/{audit}/entities", token=own, name="love")
    assert [(card["name"], card["passages"]) for card in found] == [("Lovelace", []), ("Ada Lovelace", [])]
    assert await status(audit, outsider) in (403, 404)
    assert await status(other, outsider) == 409
    assert await status(audit, await api.invite(audit, "Vi", role="viewer")) == 403
    assert await status(audit, own, "merges") == 403
    await api.call("POST", f"/v1/audits/{audit}/cancel")
    assert await status(audit, own) == 409


async def test_the_terminal_numbers_what_a_search_finds(api, graph_id, monkeypatch):
    audit = await api.audit(graph_id, measure="duplicates")
    task = await api.task(audit, None)
    shown = [task["entity"]["id"], *(card["id"] for card in task["candidates"])]
    sought = next(name for name in ("Babbage", "Enchantress", "=Notes") if name not in shown)
    monkeypatch.setattr("sys.stdin", io.StringIO(f"99\n/{sought}\n{len(shown)}\nn\nq\n"))
    with kgaudit.Client(str(api.base_url), ADMIN) as client:
        await asyncio.to_thread(ask_all, client, audit, "")
    second, first = (asked["votes"][0] for asked in await api.call("GET", f"/v1/work/{audit}/answers"))
    assert (first["searched"][0]["id"], second["ticked"], second["searched"]) == (sought, [], [])


def test_a_python_function_can_answer(tmp_path):
    (tmp_path / "triples.tsv").write_text(SMALL["triples.tsv"], encoding="utf-8")
    result = kgaudit.audit(
        tmp_path / "triples.tsv", match=lambda entity, others: [c for c in others if THINGS[c.id] == THINGS[entity.id]]
    )
    assert (result.triples, result.duplicates.estimate) == (None, pytest.approx(4 / 6))
    assert [merge.status for merge in result.merges] == ["confirmed"] * 2
