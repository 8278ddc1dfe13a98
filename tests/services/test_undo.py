"""An undo, or a request sent twice, loses nothing and doubles nothing."""

import asyncio

from tests.harness import all_correct


async def undo(api, task, what="answer"):
    return (await api.call("DELETE", f"/v1/tasks/{task['id']}/{what}", annotator="ann"))["task"]


async def test_every_answer_undone_at_the_end_of_a_budget_is_asked_again(api, plain_id):
    audit_id = await api.audit(plain_id, budget={"answers": 3})
    first = await api.work(audit_id, all_correct)
    for task in first[:0:-1]:
        await undo(api, task)
    assert await api.task(audit_id, "bob") is None
    assert await api.work(audit_id, lambda task: {"verdict": "incorrect"}) == first[1:]
    await api.until(f"/v1/estimates/{audit_id}", lambda found: (found["status"], found["answered"]) == ("finished", 3))


async def test_a_skip_shows_its_note_until_it_is_undone(api, plain_id):
    audit_id = await api.audit(plain_id)
    task = await api.task(audit_id)
    await api.call("POST", f"/v1/tasks/{task['id']}/skip", {"note": "In German"})
    (skip,) = await api.call("GET", f"/v1/work/{audit_id}/skips")
    assert (skip["task"], skip["note"]) == (task, "In German")
    assert await api.task(audit_id) != task
    assert await undo(api, task, "skip") == await undo(api, task, "skip") == await api.task(audit_id) == task
    assert await api.call("GET", f"/v1/work/{audit_id}/skips") == []


async def test_an_answer_sent_again_with_a_note_gains_it(api, plain_id):
    audit_id = await api.audit(plain_id)
    (task,) = await api.work(audit_id, all_correct, most=1)
    receipts = [await api.answer(task, {"verdict": "correct", "note": note}) for note in ("Just", "Just", None)]
    assert [receipt["duplicate"] for receipt in receipts] == [False, True, True]
    (asked,) = await api.call("GET", f"/v1/work/{audit_id}/answers")
    assert [vote["note"] for vote in asked["votes"]] == ["Just"]


async def test_one_key_starts_one_audit(api, plain_id):
    async def start(key, **more):
        reply = await api.post("/v1/audits", json={"graph_id": plain_id, **more}, headers={"Idempotency-Key": key})
        return reply.json()["id"], reply.json()["seed"]

    same = set(await asyncio.gather(start("a"), start("a"), start("a")))
    assert len(same) == 1
    assert len({*same, await start("b"), await start("a", margin=0.1)}) == 3
