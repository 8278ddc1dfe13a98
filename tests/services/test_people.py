"""Who is who, and what the owner can take back: answers, rulings, rules and tokens."""

import asyncio
from contextlib import suppress

from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from kgaudit.cli.screens.display import follow
from kgaudit.collector.reporting.export import Export
from kgaudit.collector.schemas import EstimateView
from kgaudit.verification import agree, recompute
from tests.harness import all_correct
from tests.services.test_team import CORRECT, INCORRECT


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


async def invitation(api, audit, name, **more):
    return await api.call("POST", "/v1/tokens", {"audit_id": audit, "name": name, **more})


async def verifies(api, audit):
    export = Export.model_validate_json((await api.get(f"/v1/estimates/{audit}/export")).content)
    return agree(export.estimates["triples"], recompute(export)["triples"])


async def test_namesakes_are_two_people_also_after_a_revocation(api, single_id):
    audit = await api.audit(single_id)
    first, second = await invitation(api, audit, "Ana"), await invitation(api, audit, "Ana")
    for invited in (first, second):
        await api.work(audit, all_correct, "Ana", invited["token"], most=1)
    assert (await api.estimate(audit))["status"] == "finished"
    await api.call("DELETE", f"/v1/tokens/{first['id']}")
    third, again = await invitation(api, audit, "Ana"), await invitation(api, audit, "Ana", returning=True)
    assert [invited["name"] for invited in (first, second, third, again)] == ["Ana", "Ana (2)", "Ana (3)", "Ana"]


async def test_an_invitee_called_admin_is_not_the_owner(api, plain_id):
    audit = await api.audit(plain_id)
    [task] = await api.work(audit, all_correct, "admin", most=1)
    token = await api.invite(audit, "admin", trusted=True)
    assert (await api.delete(f"/v1/tasks/{task['id']}/answer", headers=bearer(token))).status_code == 403


async def test_revoking_frees_the_lease(api, single_id):
    audit = await api.audit(single_id)
    gone = await invitation(api, audit, "gone", trusted=True)
    task = await api.task(audit, "gone", gone["token"])
    assert (await api.next(audit, "keen"))["waiting"]["reason"] == "colleagues"
    assert "gone" in (await api.estimate(audit))["waiting"]["message"]
    await api.call("DELETE", f"/v1/tokens/{gone['id']}")
    assert (await api.next(audit, "keen"))["task"]["triple"] == task["triple"]


async def test_a_revoked_viewer_gets_no_further_figure(api, plain_id):
    audit = await api.audit(plain_id)
    viewer = await invitation(api, audit, "screen", role="viewer")
    url = f"{str(api.base_url).replace('http', 'ws').rstrip('/')}/v1/estimates/{audit}/stream"
    async with connect(url, additional_headers=bearer(viewer["token"]), proxy=None) as stream, asyncio.timeout(60):
        await stream.recv()
        await api.call("DELETE", f"/v1/tokens/{viewer['id']}")
        await api.work(audit, all_correct, most=1)
        with suppress(ConnectionClosed):
            async for figures in stream:
                assert '"answers":0' in figures
        assert stream.close_reason == "The token was revoked."


async def test_a_retracted_person_gets_no_task_until_readmitted(api, plain_id):
    audit = await api.audit(plain_id)
    token = await api.invite(audit, "lazy", trusted=True)
    await api.work(audit, all_correct, "lazy", token, most=2)
    held = await api.task(audit, "lazy", token)
    await api.call("DELETE", f"/v1/work/{audit}/answers", annotator="lazy")
    reply = await api.next(audit, "lazy", token)
    assert (reply["status"], reply["retracted"]) == ("finished", True)
    assert (await api.post(f"/v1/tasks/{held['id']}/answer", json=CORRECT, headers=bearer(token))).status_code == 403
    await api.call("POST", f"/v1/work/{audit}/readmissions", annotator="lazy")
    assert await api.task(audit, "lazy", token)


async def test_retracting_a_trusted_person_clears_the_crowd_tested_against_them(api, plain_id):
    audit = await api.audit(plain_id, margin=0.02, review={"gold_share": 0.5})
    await api.work(audit, lambda task: INCORRECT, "wrong", most=12)
    for name in ("bo", "cy"):
        await api.work(audit, all_correct, name, await api.invite(audit, name), most=16)
    team = f"/v1/work/{audit}/annotators"
    assert all(person["reliability"] < 0.8 for person in (await api.call("GET", team))["annotators"][1:])
    await api.call("DELETE", f"/v1/work/{audit}/answers", annotator="wrong")
    for person in (await api.call("GET", team))["annotators"]:
        assert (person["gold_asked"], person["reliability"] > 0.87) == (0, True)
    assert (await api.call("GET", f"/v1/work/{audit}/conflicts"))["disputed"] == []
    assert await verifies(api, audit)


async def test_a_repeated_ruling_is_free_and_each_ruling_can_be_undone(api, single_id):
    audit = await api.audit(single_id)
    [task] = await api.work(audit, all_correct)
    ruling = f"/v1/tasks/{task['id']}/ruling"
    for judgement in (INCORRECT, INCORRECT, INCORRECT, {"verdict": "unsure"}):
        await api.call("PUT", ruling, judgement)
    assert (await api.estimate(audit))["answers"] == 3
    assert (await api.call("DELETE", f"/v1/work/{audit}/label", triple_id="t0"))["verdict"] == "incorrect"
    await api.call("DELETE", ruling)
    assert (await api.estimate(audit))["triples"]["estimate"] == 1
    assert (await api.delete(ruling)).status_code == 409


async def test_withdrawing_a_rule_ends_its_conflict(api, twins_id):
    audit = await api.audit(twins_id)
    [task] = await api.work(audit, all_correct)
    await api.call("PUT", f"/v1/work/{audit}/label", INCORRECT, triple_id=task["triple"]["id"][::-1])
    [conflict] = (await api.call("GET", f"/v1/work/{audit}/conflicts"))["contradicted"]
    await api.call("DELETE", f"/v1/work/{audit}/rules", text=conflict["rules"][0]["text"])
    assert (await api.call("GET", f"/v1/work/{audit}/conflicts"))["withdrawn_rules"] == conflict["rules"]
    found = await api.estimate(audit)
    assert (found["conflicts"], found["triples"]["estimate"]) == (0, 0.5)


async def test_what_a_withdrawn_rule_inferred_is_asked(api, twins_id):
    audit = await api.audit(twins_id)
    [first] = await api.work(audit, all_correct)
    await api.call("DELETE", f"/v1/work/{audit}/rules", text="certain: spouse(X, Y) -> spouse(Y, X)")
    [second] = await api.work(audit, lambda task: INCORRECT)
    assert second["triple"] != first["triple"]
    assert (await api.estimate(audit))["triples"]["estimate"] == 0.5
    assert await verifies(api, audit)


async def test_a_lone_crowd_annotator_moves_the_estimate_and_is_told_what_is_missing(api, plain_id, capsys):
    audit = await api.audit(plain_id, margin=0.1)
    token = await api.invite(audit, "lone")
    while True:
        reply = await api.next(audit, "lone", token)
        if reply["task"]:
            await api.answer(reply["task"], CORRECT, "lone", token)
        elif reply["waiting"]["reason"] == "votes" and (await api.estimate(audit))["waiting"]:
            break
    found = await api.estimate(audit)
    assert (found["status"], found["triples"]["draws"] > 10) == ("running", True)
    follow([EstimateView.model_validate(found)])
    for said in (reply["waiting"]["message"], capsys.readouterr().out):
        assert "invite another annotator" in said
    assert await verifies(api, audit)
    await api.work(audit, all_correct, "owner")
    assert (await api.estimate(audit))["waiting"] is None
