"""Many annotators on one audit, and the failures that annotation tools are known for."""

import asyncio
from collections import Counter

import pytest

from tests.harness import Oracle, all_correct, plain_graph
from tests.services.test_audits import every_third_wrong

CORRECT, INCORRECT = {"verdict": "correct"}, {"verdict": "incorrect"}


async def test_fifty_requests_at_once_never_share_a_task(api, plain_id):
    audit = await api.audit(plain_id, margin=0.02)
    replies = await asyncio.gather(*(api.next(audit, f"a{n}") for n in range(50)))
    triples = [reply["task"]["triple"]["id"] for reply in replies if reply["task"]]
    assert len(triples) == len(set(triples)) > 1


async def test_a_crowd_never_exceeds_the_overlap(api, plain_id):
    audit = await api.audit(plain_id, margin=0.02)
    tokens = {f"c{n}": await api.invite(audit, f"c{n}") for n in range(50)}
    seen = Counter()

    async def vote(name):
        if task := (await api.next(audit, name, tokens[name]))["task"]:
            seen[task["triple"]["id"]] += 1
            await api.answer(task, CORRECT, name, tokens[name])

    for _ in range(2):
        await asyncio.gather(*map(vote, tokens))
    assert max(seen.values()) == 2


async def test_a_locked_task_means_wait_and_an_expired_one_goes_to_someone_else(api, single_id):
    audit = await api.audit(single_id)
    await api.task(audit, "slow")
    assert (await api.next(audit, "keen"))["status"] == "wait"
    audit = await api.audit(single_id, lease_seconds=0.1)
    abandoned = await api.task(audit, "gone")
    assert [task["triple"] for task in await api.work(audit, all_correct, "keen")] == [abandoned["triple"]]
    await api.answer(abandoned, CORRECT, "gone")
    found = await api.estimate(audit)
    assert (found["status"], found["answers"]) == ("finished", 2)


async def test_one_annotator_does_not_overwrite_another(api, single_id):
    audit = await api.audit(single_id)
    task = await api.task(audit, "ann")
    await api.answer(task, CORRECT, "ann")
    await api.answer(task, INCORRECT, "bob")
    [asked] = (await api.call("GET", f"/v1/work/{audit}/conflicts"))["disputed"]
    assert {vote["annotator"]: vote["verdict"] for vote in asked["votes"]} == {"ann": "correct", "bob": "incorrect"}
    await api.call("PUT", f"/v1/tasks/{task['id']}/ruling", INCORRECT)
    found = await api.estimate(audit)
    assert (found["triples"]["estimate"], found["conflicts"]) == (0, 0)


async def test_a_double_click_is_stored_and_charged_once(api, plain_id):
    audit = await api.audit(plain_id)
    task = await api.task(audit)
    receipts = await asyncio.gather(*(api.answer(task, CORRECT) for _ in range(5)))
    assert sum(not receipt["duplicate"] for receipt in receipts) == 1
    assert (await api.post(f"/v1/tasks/{task['id']}/answer", json={"annotator": "ann", **INCORRECT})).status_code == 409
    found = await api.estimate(audit)
    assert (found["answers"], found["cost_s"]) == (1, 70)


async def test_a_crowd_answer_is_confirmed_blind_by_someone_else(api, single_id):
    audit = await api.audit(single_id)
    ann, bob = await api.invite(audit, "ann"), await api.invite(audit, "bob")
    first = await api.task(audit, "ann", ann)
    await api.answer(first, INCORRECT | {"note": "a hint"}, "ann", ann)
    assert (await api.next(audit, "ann", ann))["status"] == "wait"
    assert (await api.estimate(audit))["triples"] is None
    second = await api.task(audit, "bob", bob)
    assert second | {"id": ""} == first | {"id": ""}
    await api.answer(second, INCORRECT, "bob", bob)
    found = await api.estimate(audit)
    assert (found["status"], found["answers"], found["cost_s"], found["triples"]["estimate"]) == ("finished", 2, 140, 0)
    assert (await api.call("GET", f"/v1/work/{audit}/annotators"))["agreement"] == 1


async def test_a_task_shows_no_score_or_prediction(api, example_id):
    task = await api.task(await api.audit(example_id, measure="triples"))
    assert {*task, *task["triple"]} == {
        "id",
        "kind",
        "question",
        "statements",
        "triple",
        "subject",
        "predicate",
        "object",
        "description",
        "passages",
    }


async def test_a_trusted_annotator_counts_once(api, single_id):
    audit = await api.audit(single_id)
    assert len(await api.work(audit, all_correct, "ann", await api.invite(audit, "ann", trusted=True))) == 1


async def test_gold_questions_expose_a_careless_annotator(api, plain_id):
    audit = await api.audit(plain_id, margin=0.02, review={"gold_share": 0.5})
    await api.work(audit, all_correct, "owner", most=15)
    await api.work(audit, lambda task: INCORRECT, "bot", await api.invite(audit, "bot"), most=20)
    await api.work(audit, all_correct, "eve", await api.invite(audit, "eve"), most=20)
    team = {person["name"]: person for person in (await api.call("GET", f"/v1/work/{audit}/annotators"))["annotators"]}
    assert team["bot"]["gold_asked"] > team["bot"]["gold_right"] == 0
    assert team["eve"]["gold_asked"] == team["eve"]["gold_right"] > 0
    assert team["bot"]["reliability"] < team["eve"]["reliability"]
    assert (await api.estimate(audit))["triples"]["estimate"] > 0.9


async def test_undo_gives_the_task_back(api, plain_id):
    audit = await api.audit(plain_id)
    token = await api.invite(audit, "ann", trusted=True)
    [task] = await api.work(audit, all_correct, "ann", token, most=1)
    await api.task(audit, "ann", token)
    assert (await api.call("DELETE", f"/v1/tasks/{task['id']}/answer", token=token))["task"] == task
    assert await api.task(audit, "ann", token) == task
    assert (await api.estimate(audit))["triples"] is None
    await api.answer(task, INCORRECT, "ann", token)
    assert (await api.call("GET", f"/v1/work/{audit}/label", triple_id=task["triple"]["id"]))["verdict"] == "incorrect"


async def test_a_skipped_task_goes_to_others_first_and_is_never_dropped(api):
    audit = await api.audit((await api.upload(plain_graph(3)))["id"])
    await api.work(audit, all_correct, most=1)
    skipped = await api.task(audit)
    await api.call("POST", f"/v1/tasks/{skipped['id']}/skip")
    assert (await api.task(audit, "bob"))["triple"] == skipped["triple"]
    await api.call("POST", f"/v1/tasks/{(await api.task(audit, 'bob'))['id']}/skip")
    assert skipped["triple"] in [task["triple"] for task in await api.work(audit, all_correct)]


async def test_retracting_a_person_reopens_a_finished_audit(api, plain_id):
    audit = await api.audit(plain_id, margin=0.12)
    lazy = await api.work(audit, all_correct, "lazy")
    assert await api.call("DELETE", f"/v1/work/{audit}/answers", annotator="lazy") == {"withdrawn": len(lazy)}
    assert (await api.estimate(audit))["status"] == "running"
    careful = await api.work(audit, every_third_wrong, "careful")
    assert {task["triple"]["id"] for task in lazy} <= {task["triple"]["id"] for task in careful}
    found = await api.estimate(audit)
    assert (found["status"], found["answers"]) == ("finished", len(lazy) + len(careful))
    assert found["triples"]["estimate"] == pytest.approx(2 / 3, abs=0.25)


async def test_an_inferred_label_is_explained_and_a_contradiction_is_shown(api, twins_id):
    audit = await api.audit(twins_id)
    [task] = await api.work(audit, all_correct)
    twin = task["triple"]["id"][::-1]
    label = await api.call("GET", f"/v1/work/{audit}/label", triple_id=twin)
    assert (label["verdict"], label["inferred"]) == ("correct", True)
    assert [rule["text"] for rule in label["rules"]] == ["certain: spouse(X, Y) -> spouse(Y, X)"]
    assert [asked["task"] for asked in label["answers"]] == [task]
    await api.call("PUT", f"/v1/work/{audit}/label", INCORRECT, triple_id=twin)
    [conflict] = (await api.call("GET", f"/v1/work/{audit}/conflicts"))["contradicted"]
    assert len(conflict["answers"]) == 2
    assert (await api.estimate(audit))["triples"]["estimate"] == 0.5


async def test_an_uncertain_rule_settles_nothing(api):
    files = {
        "t.csv": "subject,predicate,object\na,spouse,b\nb,spouse,a\n",
        "rules.txt": "0.99: spouse(X, Y) -> spouse(Y, X)",
    }
    assert len(await api.work(await api.audit((await api.upload(files))["id"]), all_correct)) == 2


async def test_twenty_annotators_waste_few_answers(api, plain_id):
    audit = await api.audit(plain_id, margin=0.07)
    await asyncio.gather(*(api.work(audit, every_third_wrong, f"a{n}") for n in range(20)))
    found = await api.estimate(audit)
    assert found["answers"] <= 1.15 * found["triples"]["draws"]


async def test_a_revoked_token_stops_working_and_is_not_stored(api, plain_id):
    audit = await api.audit(plain_id)
    invite = await api.call("POST", "/v1/tokens", {"audit_id": audit, "name": "ann"})
    stored = b"".join(file.read_bytes() for file in api.app.state.runtime.settings.data.glob("kgaudit.db*"))
    assert invite["id"].encode() in stored
    assert invite["token"].encode() not in stored
    await api.call("DELETE", f"/v1/tokens/{invite['id']}")
    assert (await api.get("/v1/tokens/me", headers={"Authorization": f"Bearer {invite['token']}"})).status_code == 401


async def test_an_answer_under_another_name_ends_the_lease_and_its_undo_stalls_no_one(api, plain_id):
    audit = await api.audit(plain_id, margin=0.3, lease_seconds=0.3)
    task = await api.task(audit, "ann")
    await api.answer(task, CORRECT, "admin")
    assert await api.task(audit, "ann") != task
    await api.call("DELETE", f"/v1/tasks/{task['id']}/answer")
    assert task["triple"] in [done["triple"] for done in await api.work(audit, all_correct, "bob")]


async def test_a_correction_after_the_end_reaches_kgevals_figure(api):
    audit = await api.audit((await api.upload(plain_graph(2)))["id"], design="kgeval")
    await api.work(audit, all_correct)
    for ruling, accuracy in [(INCORRECT, 0.5), (CORRECT, 1)] * 3:
        await api.call("PUT", f"/v1/work/{audit}/label", ruling, triple_id="t0")
        await api.until(f"/v1/estimates/{audit}", lambda found, now=accuracy: found["triples"]["estimate"] == now)
    assert (await api.estimate(audit))["status"] == "finished"


async def test_a_mentions_group_is_explained(api, example_id):
    audit, oracle = await api.audit(example_id, measure="linking", margin=0.15), Oracle()
    task = next(task for task in await api.work(audit, oracle) if oracle(task)["same_as"])
    placed = await api.call("GET", f"/v1/work/{audit}/mention", mention_id=task["mention"]["id"])
    assert placed["same_as"]["id"] == oracle(task)["same_as"]
    assert task in [asked["task"] for asked in placed["answers"]]
