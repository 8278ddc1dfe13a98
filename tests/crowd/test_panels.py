import asyncio

import httpx
import pytest

from tests.crowd.outside import votes
from tests.harness import Api, all_correct, plain_graph

DONE = "https://panel.example/done?cc=SECRET7"
SCREENED = "https://panel.example/done?cc=NOWORK"


async def open_panel(api, audit_id, **terms):
    return await api.call("POST", "/v1/panels", {"audit_id": audit_id, "completion_url": DONE, "tasks": 3, **terms})


async def arrive(api, panel, worker, parameter="PROLIFIC_PID"):
    query = {"panel": panel["code"], parameter: worker}
    return await api.post(f"/v1/panels/{panel['code']}/workers", json={"query": query}, headers={"Authorization": ""})


async def join(api, panel, worker):
    reply = await arrive(api, panel, worker)
    assert reply.status_code == 200, reply.text
    return reply.json()


async def work(api, worker, most=None):
    return await api.work(worker["audit_id"], all_correct, None, worker["token"], most)


async def status(api, worker):
    return await api.next(worker["audit_id"], None, worker["token"])


async def outcomes(api, audit_id):
    """Who completed, and who was screened out, of the audit's panels."""
    panels = await api.call("GET", "/v1/panels", audit_id=audit_id)
    return tuple([worker for panel in panels for worker in panel[way]] for way in ("completed", "screened_out"))


async def test_the_completion_url_comes_after_the_set_number_of_tasks_and_not_before(api, plain_id):
    audit_id = await api.audit(plain_id)
    panel = await open_panel(api, audit_id)
    worker = await join(api, panel, "w1")
    await work(api, worker, most=2)
    briefing = await api.call("GET", f"/v1/work/{audit_id}/briefing", token=worker["token"])
    assert "SECRET7" not in str([worker, await status(api, worker), briefing])

    assert len(await work(api, worker)) == 1
    last = await status(api, worker)
    assert (last["status"], last["answered"], last["completion_url"]) == ("finished", 3, DONE)
    assert (await api.call("GET", "/v1/panels", audit_id=audit_id))[0]["completed"] == ["w1"]
    assert (await api.next(audit_id))["status"] == "task"


async def test_a_whole_visit_from_the_link_to_the_completion_url(api, plain_id):
    """With the calls that the page makes, and no token but the one that it is given."""
    audit_id = await api.audit(plain_id, instructions="Judge by the text.")
    link = (await open_panel(api, audit_id))["link"] + "&PROLIFIC_PID=5f3c9a1e7b&STUDY_ID=s1&SESSION_ID=x9"
    query = dict(httpx.URL(link).params)
    async with Api(api.base_url) as browser:
        del browser.headers["Authorization"]
        assert "text/html" in (await browser.get(link)).headers["content-type"]
        load = "POST", f"/v1/panels/{query['panel']}/workers", {"query": query}
        token = (await browser.call(*load))["token"]
        browser.headers["Authorization"] = f"Bearer {token}"
        assert "Judge by the text." in (await browser.call("GET", f"/v1/work/{audit_id}/briefing"))["instructions"]
        assert (await browser.get(f"/v1/estimates/{audit_id}")).status_code == 403

        await browser.call("POST", f"/v1/tasks/{(await browser.task(audit_id, None))['id']}/skip")
        (first,) = await browser.work(audit_id, lambda task: {"verdict": "incorrect"}, None, most=1)
        await browser.call("DELETE", f"/v1/tasks/{first['id']}/answer")
        await browser.work(audit_id, all_correct, None, most=2)
        assert (await browser.call(*load))["token"] == token
        assert len(await browser.work(audit_id, all_correct, None)) == 1
        for _ in range(2):
            last = await browser.next(audit_id, None)
            assert (last["status"], last["answered"], last["completion_url"]) == ("finished", 3, DONE)

    assert await outcomes(api, audit_id) == (["5f3c9a1e7b"], [])
    given = await votes(api, audit_id)
    assert [(name, verdict) for (_, name), verdict in given.items()] == [("panel/5f3c9a1e7b", "correct")] * 3


async def test_a_worker_who_runs_out_of_tasks_is_sent_on_and_counts_as_completed(api):
    audit_id = await api.audit((await api.upload(plain_graph(2)))["id"], design="srs")
    patient = await join(api, await open_panel(api, audit_id, wait_seconds=3600), "patient")
    await work(api, patient, most=2)
    assert (await status(api, patient))["status"] == "wait"

    worker = await join(api, await open_panel(api, audit_id, wait_seconds=0.2), "w1")
    await work(api, worker, most=1)
    await api.call("POST", f"/v1/audits/{audit_id}/pause")
    await work(api, worker)
    await api.call("POST", f"/v1/audits/{audit_id}/resume")
    last = await status(api, worker)
    assert (last["status"], last["completion_url"]) == ("finished", DONE)
    assert await outcomes(api, audit_id) == (["w1"], [])


async def test_at_the_end_only_those_who_worked_get_the_completion_url(api, plain_id):
    audit_id = await api.audit(plain_id, margin=0.3)
    plain, screening = await open_panel(api, audit_id), await open_panel(api, audit_id, screen_out_url=SCREENED)
    worked, idle = await join(api, plain, "worked"), await join(api, plain, "idle")
    await work(api, worked, most=1)
    await api.work(audit_id, all_correct)

    refusal = await arrive(api, plain, "late")
    assert (refusal.status_code, "return your submission" in refusal.text) == (409, True)
    ends = [await status(api, worker) for worker in (worked, idle, await join(api, screening, "late"))]
    assert [(end["status"], end["completion_url"]) for end in ends] == [
        ("finished", url) for url in (DONE, None, SCREENED)
    ]
    assert (await status(api, await join(api, plain, "worked")))["completion_url"] == DONE
    assert await outcomes(api, audit_id) == (["worked"], ["idle", "late"])
    assert (await api.next(audit_id))["completion_url"] is None


async def test_a_worker_in_two_panels_does_not_confirm_their_own_answers(api, plain_id):
    audit_id = await api.audit(plain_id, design="srs")
    first, second = await open_panel(api, audit_id), await open_panel(api, audit_id)
    own = [task["triple"]["id"] for panel in (first, second) for task in await work(api, await join(api, panel, "w1"))]
    assert len(set(own)) == 6
    assert (await api.estimate(audit_id))["answered"] == 0

    assert [task["triple"]["id"] for task in await work(api, await join(api, first, "w2"))] == own[:3]
    assert (await api.estimate(audit_id))["answered"] == 3


async def test_a_worker_cannot_take_an_invited_annotators_name(api, plain_id):
    audit_id = await api.audit(plain_id)
    panel = await open_panel(api, audit_id)
    ana = await api.invite(audit_id, "Ana", trusted=True)
    await api.invite(audit_id, "panel/Ben")
    task = await api.task(audit_id, None, ana)

    worker = await join(api, panel, "Ana")
    identity = await api.call("GET", "/v1/tokens/me", token=worker["token"])
    assert (identity["name"], identity["trusted"]) == ("panel/Ana", False)
    headers = {"Authorization": f"Bearer {worker['token']}"}
    assert (await api.post(f"/v1/tasks/{task['id']}/skip", headers=headers)).status_code == 403
    assert (await arrive(api, panel, "Ben")).status_code == 403


async def test_places_are_limited_and_those_who_have_one_keep_it(api, plain_id):
    panel = await open_panel(api, await api.audit(plain_id), max_workers=3)
    replies = await asyncio.gather(*(arrive(api, panel, f"w{n}") for n in range(10)))
    assert sorted(reply.status_code for reply in replies) == [200] * 3 + [409] * 7
    again = await asyncio.gather(*(arrive(api, panel, f"w{n}") for n in range(10)))
    assert [reply.text for reply in again] == [reply.text for reply in replies]


async def test_closing_admits_no_one_new_and_revoking_lasts(api, plain_id):
    audit_id = await api.audit(plain_id)
    panel = await open_panel(api, audit_id)
    await join(api, panel, "w1")
    await api.call("DELETE", f"/v1/panels/{panel['code']}")
    assert (await arrive(api, panel, "w2")).status_code == 409
    assert len(await work(api, await join(api, panel, "w1"), most=1)) == 1

    (token,) = await api.call("GET", "/v1/tokens", audit_id=audit_id)
    await api.call("DELETE", f"/v1/tokens/{token['id']}")
    assert (await arrive(api, panel, "w1")).status_code == 403
    assert (await arrive(api, await open_panel(api, audit_id), "w1")).status_code == 403


async def test_the_worker_id_comes_from_the_named_parameter(api, plain_id):
    audit_id = await api.audit(plain_id)
    panel = await open_panel(api, audit_id, parameter="pid")
    assert (await arrive(api, panel, "w1", "pid")).status_code == 200
    assert "`pid`" in (await arrive(api, panel, "w1")).json()["detail"]
    assert (await arrive(api, panel, "{{%PID%}}", "pid")).status_code == 422
    assert (await arrive(api, {"code": audit_id + "0" * 24}, "w1", "pid")).status_code == 404


@pytest.mark.parametrize("url", ["javascript:alert(1)", "data:text/html,hi", "/done", "ftp://panel.example/"])
async def test_a_completion_url_is_http_or_https(api, plain_id, url):
    reply = await api.post("/v1/panels", json={"audit_id": await api.audit(plain_id), "completion_url": url})
    assert reply.status_code == 422


async def test_the_first_worker_can_finish_before_anyone_confirms(api, plain_id):
    panel = await open_panel(api, await api.audit(plain_id), tasks=20)
    assert len(await work(api, await join(api, panel, "w1"))) == 20
