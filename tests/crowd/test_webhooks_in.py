import asyncio
import random
from datetime import UTC, datetime, timedelta

import pytest

from kgaudit.common.http.signatures import Keys
from kgaudit.helper import pace
from kgaudit.helper.platforms.tables import channels, reports
from kgaudit.helper.platforms.webhook import inbox
from tests.crowd.outside import Platform, count_rows, report, votes
from tests.crowd.spreadsheet import Sheet, number
from tests.harness import Oracle, all_correct


async def platform_of(api, review=None, **terms):
    audit_id = await api.audit(api.plain, design="srs", **({"review": review} if review else {}))
    return await Platform.opened(api, audit_id, **terms)


def triple(task):
    return task["triple"]["id"]


async def test_a_crowd_runs_a_whole_audit_in_batches(local):
    oracle = Oracle()
    audit_id = await local.audit(local.example, margin=0.2)
    platform = await Platform.opened(local, audit_id)
    await platform.work(oracle, ["w1", "w2", "w3", "w4", "w5"])

    estimate, standing = await local.estimate(audit_id), await platform.settled()
    assert estimate["status"] == "finished"
    await local.assert_follows(audit_id, oracle)
    assert estimate["linking"] is not None
    assert estimate["answers"] >= len(standing) >= 2 * estimate["answered"] > 0
    assert (await platform.batch(10))["assignments"] == []
    assert await count_rows(local, reports, reports.c.channel_id == platform.id) == 0


async def noisy_work(platform, workers, most=10_000):
    """Until the audit ends, says that only a deciding vote can help, or has had `most` more votes."""
    dice, cast, idle = random.Random(most), 0, 0
    async with asyncio.timeout(100):
        while cast < most and (batch := await platform.batch(10))["status"] != "finished":
            free = [(each["task"], set(workers) - set(each["excluded_workers"])) for each in batch["assignments"]]
            for task, names in (each for each in free if each[1]):
                wrong = (int(triple(task)[1:]) % 4 == 0) != (dice.random() < 0.12)
                verdict, cast = "incorrect" if wrong else "correct", cast + 1
                await platform.send(report("answer.created", task, dice.choice(sorted(names)), verdict=verdict))
            await platform.api.settle(platform.audit_id)
            waiting = (await platform.api.estimate(platform.audit_id))["waiting"]
            idle = 0 if any(names for _, names in free) else idle + 1
            if idle > 2 and waiting and waiting["reason"] == "splits":
                break
    return await platform.api.estimate(platform.audit_id)


async def test_three_workers_who_often_differ_finish_after_a_fourth_has_left(local, monkeypatch):
    monkeypatch.setattr(pace, "FIRST_PATIENCE_SECONDS", 0.5)
    platform = await Platform.opened(local, await local.audit(local.plain, margin=0.12))
    await noisy_work(platform, ["w1", "w2", "w3", "visitor"], most=60)
    assert (await noisy_work(platform, ["w1", "w2", "w3"]))["stopped_by"] == "margin"
    cast = await platform.settled()
    assert any([vote for key, vote in cast.items() if key[0] == id][:3] == ["incorrect"] * 3 for id, _ in cast)


async def test_two_workers_go_on_past_their_splits_and_an_experts_workbook_settles_those(local):
    platform = await Platform.opened(local, await local.audit(local.plain, margin=0.12))
    await noisy_work(platform, ["w1", "w2"], most=30)
    fresh = next(each for each in (await platform.batch(10))["assignments"] if not each["excluded_workers"])
    await platform.send(report("task.skipped", fresh["task"], "w1"))
    found = await noisy_work(platform, ["w1", "w2"])
    assert found["waiting"]["reason"] == "splits"
    assert found["triples"]["draws"] > 40
    assert found["remaining_s"] < found["cost_s"] / 2
    for _ in range(2):
        sheet = Sheet((await local.post("/v1/workbooks", json={"audit_id": platform.audit_id})).content)
        assert len(set(map(number, sheet.rows))) == len(sheet.rows)
    sheet.fill(lambda row: "Correct" if number(row) % 4 else "Incorrect")
    await local.post("/v1/workbooks/answers", params={"audit_id": platform.audit_id}, content=sheet.xlsx())
    assert (await local.estimate(platform.audit_id))["conflicts"] == 0


async def test_a_batch_is_full_and_asking_again_changes_nothing(local):
    platform = await platform_of(local)
    first = await platform.tasks(12)
    assert len({triple(task) for task in first}) == 12
    assert await platform.tasks(12) == first
    assert triple(await local.task(platform.audit_id)) not in map(triple, first)


async def test_no_answer_to_a_batch_makes_another_of_its_tasks_needless(local):
    oracle = Oracle()
    platform = await Platform.opened(local, await local.audit(local.example, measure="triples"), trusted=True)
    for _ in range(3):
        waiting = await platform.tasks(8)
        while waiting:
            task = waiting.pop()
            await platform.send(report("answer.created", task, "w1", **oracle(task)))
            assert [held["task"] for held in (await platform.batch(0))["assignments"]] == waiting
    assert (await local.estimate(platform.audit_id))["inferred"] > 0


async def test_a_second_vote_is_blind_and_names_who_must_not_give_it(local):
    platform = await platform_of(local, review={"min_votes": 3})
    (first,) = await platform.tasks(1)
    await platform.send(report("answer.created", first, "w1", verdict="incorrect"))

    again = [held for held in (await platform.batch(5))["assignments"] if triple(held["task"]) == triple(first)]
    assert [held["excluded_workers"] for held in again] == [["w1"]]
    assert again[0]["task"] | {"id": first["id"]} == first


async def test_one_worker_cannot_confirm_their_own_answer(local):
    platform = await platform_of(local)
    for worker, settled in (("w1", 0), ("w1", 0), ("w2", 1)):
        (task,) = await platform.tasks(1)
        await platform.send(report("answer.created", task, worker, verdict="correct"))
        await platform.settled()
        assert (await local.estimate(platform.audit_id))["answered"] == settled


async def test_a_gold_question_goes_to_a_platform_once(local):
    platform = await platform_of(local, review={"gold_share": 0.5})
    known = {triple(task) for task in await local.work(platform.audit_id, all_correct, most=2)}
    asked = []
    for _ in range(3):
        for task in await platform.tasks(10):
            asked.append(triple(task))
            await platform.send(report("answer.created", task, f"w{len(asked)}", verdict="correct"))
    assert sorted(id for id in asked if id in known) == sorted(known)


def life_story(tasks):
    """What workers did with six tasks, in order, and the votes that stand at the end."""
    a, b, c, d, e, f = tasks
    deeds = [
        ("answer.created", a, "w1", "correct"),
        ("answer.created", b, "w1", "correct"),
        ("answer.updated", b, "w1", "unsure"),
        ("answer.updated", b, "w1", "incorrect"),
        ("answer.created", c, "w2", "incorrect"),
        ("answer.deleted", c, "w2", None),
        ("task.skipped", d, "w1", None),
        ("answer.created", d, "w2", "incorrect"),
        ("answer.created", e, "w2", "incorrect"),
        ("answer.deleted", e, "w2", None),
        ("answer.created", e, "w2", "correct"),
        ("task.skipped", f, "w2", None),
    ]
    start = datetime.now(UTC) - timedelta(days=1)
    events = [
        report(type, task, worker, start + timedelta(milliseconds=n), **({"verdict": verdict} if verdict else {}))
        for n, (type, task, worker, verdict) in enumerate(deeds)
    ]
    standing = [(a, "w1", "correct"), (b, "w1", "incorrect"), (d, "w2", "incorrect"), (e, "w2", "correct")]
    return events, {(triple(task), f"platform/{worker}"): verdict for task, worker, verdict in standing}


@pytest.mark.parametrize("seed", range(5))
async def test_dropped_repeated_and_reordered_events_reach_the_same_labels(local, seed):
    platform = await platform_of(local, trusted=True)
    tasks = await platform.tasks(6)
    events, expected = life_story(tasks)
    dice = random.Random(seed)
    superseded = (1, 2, 4, 8, 9)
    sent = [(n, event) for n, event in enumerate(events) for _ in range(dice.randint(n not in superseded, 3))]
    dice.shuffle(sent)
    await asyncio.gather(*(platform.send(event, id=f"msg_{n}") for n, event in sent))

    assert await platform.settled() == expected
    for task in tasks:
        label = await local.call("GET", f"/v1/work/{platform.audit_id}/label", triple_id=triple(task))
        assert label["verdict"] == next((v for (id, _), v in expected.items() if id == triple(task)), None)
    assert (await platform.batch(0))["assignments"] == []


async def test_a_task_whose_answer_never_comes_is_asked_again_and_a_late_answer_counts(local):
    platform = await platform_of(local, trusted=True, lease_seconds=0.05)
    (lost,) = await platform.tasks(1)
    await asyncio.sleep(0.06)
    assert triple(await local.task(platform.audit_id)) == triple(lost)

    await platform.send(report("answer.created", lost, "w1", verdict="incorrect"))
    assert await platform.settled() == {(triple(lost), "platform/w1"): "incorrect"}


async def test_a_repeat_is_charged_once_and_does_not_undo_a_retraction(local):
    platform = await platform_of(local)
    (task,) = await platform.tasks(1)
    event = report("answer.created", task, "w1", verdict="correct")
    for id in ("msg_1", "msg_1", "msg_2"):
        await platform.send(event, id=id)
    await platform.settled()
    assert (await local.estimate(platform.audit_id))["answers"] == 1

    await local.call("DELETE", f"/v1/work/{platform.audit_id}/answers", annotator="platform/w1")
    await platform.send(event, id="msg_3")
    assert await platform.settled() == {}


async def test_a_retracted_workers_later_answers_go_to_someone_else(local):
    platform = await platform_of(local)
    first, second = await platform.tasks(2)
    await platform.send(report("answer.created", first, "w1", verdict="correct"))
    await platform.settled()
    await local.call("DELETE", f"/v1/work/{platform.audit_id}/answers", annotator="platform/w1")
    await platform.send(report("answer.created", second, "w1", verdict="correct"))
    assert await platform.settled() == {}
    again = (await platform.batch(10))["assignments"]
    assert {triple(first), triple(second)} <= {triple(each["task"]) for each in again}
    assert all(each["excluded_workers"] == ["w1"] for each in again)


async def test_within_one_moment_a_deletion_comes_last(local):
    platform = await platform_of(local)
    (task,), now = await platform.tasks(1), datetime.now(UTC)
    await platform.send(report("answer.deleted", task, "w1", now), id="msg_a")
    await platform.send(report("answer.created", task, "w1", now, verdict="correct"), id="msg_b")
    assert await platform.settled() == {}


async def test_forged_and_stale_requests_are_refused(local):
    platform = await platform_of(local)
    (task,) = await platform.tasks(1)
    forgeries = [
        {"secret": Keys().current},
        {"signed_body": "{}"},
        {"at": datetime.now(UTC) - timedelta(minutes=6)},
        {"at": datetime.now(UTC) + timedelta(minutes=6)},
    ]
    for path, body in (("reports", report("answer.created", task, "w1", verdict="correct")), ("batch", {"size": 5})):
        assert [(await platform.post(path, body, **forgery)).status_code for forgery in forgeries] == [401] * 4
        assert (await local.post(f"/v1/hooks/{platform.id}/{path}", json=body)).status_code == 401
    assert await platform.settled() == {}
    assert (await local.call("GET", f"/v1/channels/{platform.id}"))["tasks_out"] == 1


async def test_an_old_secret_is_good_only_for_its_grace_period(local):
    platform = await platform_of(local)
    secrets = [platform.secret]

    async def rotate(grace):
        secrets.append(
            (await local.call("POST", f"/v1/channels/{platform.id}/secret", {"grace_seconds": grace}))["secret"]
        )
        return [(await platform.post("batch", {"size": 0}, secret=secret)).status_code for secret in secrets]

    assert await rotate(60) == [200, 200]
    assert await rotate(0) == [401, 401, 200]
    assert "whsec_" not in str(await local.call("GET", "/v1/channels", audit_id=platform.audit_id))


async def test_an_unusable_report_is_listed_and_holds_up_no_other(local, monkeypatch):
    monkeypatch.setattr(inbox, "REJECTIONS_KEPT", 2)
    platform = await platform_of(local)
    (task,), anothers = await platform.tasks(1), await local.task(platform.audit_id)
    await platform.send(report("answer.created", {"id": "nonsense"}, "w1", verdict="correct"), id="msg_0")
    await platform.send(report("answer.created", anothers, "w1", verdict="correct"), id="msg_1")
    await platform.send(report("answer.created", task, "w1", same_as=None), id="msg_2")
    await platform.send(report("answer.created", task, "w2", verdict="correct"))

    assert await platform.settled() == {(triple(task), "platform/w2"): "correct"}
    rejected = (await local.call("GET", f"/v1/channels/{platform.id}"))["rejected"]
    assert [entry["message_id"] for entry in rejected] == ["msg_1", "msg_2"]
    assert "`verdict`" in rejected[1]["error"]
    assert (await platform.post("reports", report("answer.created", task, "w1", same_as="\ud800"))).status_code == 422


async def test_a_task_that_someone_else_settles_drops_out_of_the_batch(local):
    platform = await platform_of(local)
    settled, kept = await platform.tasks(2)
    await local.call("PUT", f"/v1/tasks/{settled['id']}/ruling", {"verdict": "correct"})
    assert [held["task"] for held in (await platform.batch(0))["assignments"]] == [kept]


async def test_closing_keeps_the_answers_and_frees_the_tasks(local):
    platform = await platform_of(local, trusted=True)
    answered, left = await platform.tasks(2)
    await platform.send(report("answer.created", answered, "w1", verdict="correct"))
    assert (await local.post("/v1/channels", json={"audit_id": platform.audit_id})).status_code == 409
    await local.call("DELETE", f"/v1/channels/{platform.id}")

    assert await votes(local, platform.audit_id) == {(triple(answered), "platform/w1"): "correct"}
    assert triple(await local.task(platform.audit_id)) == triple(left)
    assert (await platform.post("batch", {"size": 1})).status_code == 404


async def test_a_channel_is_erased_with_its_audit(local):
    platform = await platform_of(local)
    await platform.send(report("answer.deleted", {"id": "nonsense"}, "w1"))
    await local.call("DELETE", f"/v1/audits/{platform.audit_id}")
    assert await count_rows(local, channels, channels.c.id == platform.id) == 0
    assert await count_rows(local, reports, reports.c.channel_id == platform.id) == 0
