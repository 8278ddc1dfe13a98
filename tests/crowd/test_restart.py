"""One restart, with something of each kind left half done."""

from types import SimpleNamespace

import pytest

from kgaudit.helper.platforms.tables import projects
from kgaudit.helper.platforms.webhook.platform import WebhookPlatform
from tests.crowd.outside import Platform, Receiver, count_rows, listening, report, votes
from tests.harness import all_correct, plain_graph, serving
from tests.scaled.parts import eventually


async def start_a_panel(api, audit_id):
    terms = {"audit_id": audit_id, "completion_url": "https://panel.example/done", "tasks": 3}
    path = f"/v1/panels/{(await api.call('POST', '/v1/panels', terms))['code']}/workers"
    arrival = "POST", path, {"query": {"PROLIFIC_PID": "w1"}}
    await api.work(audit_id, all_correct, None, (await api.call(*arrival))["token"], most=2)
    return arrival


async def leave_a_report_unread(api, audit_id):
    platform = await Platform.opened(api, audit_id)
    (task,) = await platform.tasks(1)
    await platform.send(report("answer.created", task, "w1", verdict="correct"))
    assert await votes(api, audit_id) == {}
    return audit_id


async def fail_a_delivery(api, audit_id, url):
    webhook = await api.call("POST", "/v1/webhooks", {"audit_id": audit_id, "url": url, "events": ["estimate.updated"]})
    await api.until(log := f"/v1/webhooks/{webhook['id']}/deliveries", lambda entries: entries[0]["error"])
    return log


@pytest.fixture(scope="module")
async def after(tmp_path_factory, mock):
    data, left = tmp_path_factory.mktemp("data"), SimpleNamespace(receiver=Receiver(status=503))
    async with listening(left.receiver) as url:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(WebhookPlatform, "_wake", lambda *_: None)
            async with serving(data, allow_private_targets=True) as api:
                graph_id = (await api.upload(plain_graph(500)))["id"]
                left.arrival = await start_a_panel(api, await api.audit(graph_id))
                left.unread = await leave_a_report_unread(api, await api.audit(graph_id))
                left.project = await mock.connect(api, await api.audit(graph_id))
                left.queue = await left.project.queue_when(lambda queue: len(queue) == 4)
                left.log = await fail_a_delivery(api, await api.audit(graph_id), url)
        for remote in left.queue[:3]:
            await left.project.submit(remote, "Correct")
        left.receiver.status = 200
        async with serving(data, allow_private_targets=True) as left.api:
            yield left


async def test_a_panel_worker_who_reloads_keeps_their_count(after):
    worker = await after.api.call(*after.arrival)
    assert len(await after.api.work(worker["audit_id"], all_correct, None, worker["token"])) == 1
    assert len(await after.api.call("GET", "/v1/tokens", audit_id=worker["audit_id"])) == 1


async def test_an_acknowledged_report_is_acted_on(after):
    assert list((await eventually(lambda: votes(after.api, after.unread))).values()) == ["correct"]


async def test_a_failed_delivery_is_tried_again(after):
    (entry,) = await after.api.until(after.log, lambda entries: entries[0]["status"] != "pending")
    assert (entry["status"], entry["response_status"], entry["error"]) == ("delivered", 200, None)
    assert {request.headers["webhook-id"] for request in after.receiver.requests} == {entry["id"]}
    assert entry["attempts"] > 1


async def test_answers_given_in_label_studio_meanwhile_are_found(after):
    audit_id = after.project.audit_id
    await after.api.until(f"/v1/estimates/{audit_id}", lambda estimate: estimate["answers"] == 3)
    queue = await after.project.queue_when(lambda queue: len(queue) == 4)
    assert [remote["data"] for remote in queue].count(after.queue[3]["data"]) == 1

    await after.api.call("DELETE", f"/v1/audits/{audit_id}")
    assert await count_rows(after.api, projects) == 0
