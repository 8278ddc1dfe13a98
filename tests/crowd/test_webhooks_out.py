import asyncio
import time
from email.utils import formatdate
from itertools import pairwise

import pytest
from prometheus_client import REGISTRY
from standardwebhooks import Webhook, WebhookVerificationError
from starlette.responses import Response

from kgaudit.collector.webhooks import sender as courier
from kgaudit.collector.webhooks.tables import deliveries, webhooks
from kgaudit.common.http.retry_after import seconds_asked
from tests.crowd.outside import Receiver, count_rows, listening
from tests.harness import all_correct
from tests.scaled.parts import eventually

UPDATED, FINISHED, AVAILABLE = "estimate.updated", "audit.finished", "tasks.available"


async def subscribe(api, audit_id, url, *events):
    return await api.call(
        "POST", "/v1/webhooks", {"audit_id": audit_id, "url": url, **({"events": events} if events else {})}
    )


async def log(api, webhook):
    return await api.call("GET", f"/v1/webhooks/{webhook['id']}/deliveries")


async def drained(api, webhook):
    path = f"/v1/webhooks/{webhook['id']}/deliveries"
    return await api.until(path, lambda log: log and all(entry["status"] != "pending" for entry in log), 30)


async def test_an_audit_sends_all_three_kinds_signed(local):
    async with listening(receiver := Receiver()) as url:
        audit_id = await local.audit(local.plain, margin=0.15)
        webhook = await subscribe(local, audit_id, url)
        await eventually(lambda: receiver.notices(AVAILABLE))
        await local.work(audit_id, all_correct)
        final = await local.estimate(audit_id)
        entries = await drained(local, webhook)

    for request in receiver.requests:
        Webhook(webhook["secret"]).verify(request.text, dict(request.headers))
    assert receiver.notices(AVAILABLE)[0]["data"] == {"audit_id": audit_id}
    assert [notice["data"] for notice in receiver.notices(FINISHED)] == [final]
    counts = [notice["data"]["answers"] for notice in receiver.notices(UPDATED)]
    assert counts == sorted(counts)
    assert counts[-1] == final["answers"]
    assert sorted(entry["id"] for entry in entries) == sorted(r.headers["webhook-id"] for r in receiver.requests)
    assert "whsec_" not in str([entries, await local.call("GET", "/v1/webhooks", audit_id=audit_id)])


async def test_a_cancelled_audit_is_announced_also_to_a_late_subscriber(local):
    async with listening(receiver := Receiver()) as url:
        audit_id = await local.audit(local.plain)
        early = await subscribe(local, audit_id, url, FINISHED)
        await local.call("POST", f"/v1/audits/{audit_id}/cancel")
        await drained(local, early)
        await drained(local, await subscribe(local, audit_id, url, FINISHED))
    assert [notice["data"]["status"] for notice in receiver.notices(FINISHED)] == ["cancelled"] * 2


async def test_while_an_endpoint_fails_updates_are_merged_and_a_retry_keeps_its_id_and_body(local):
    failures = REGISTRY.get_sample_value("kgaudit_webhook_failures_total")
    async with listening(receiver := Receiver(status=500)) as url:
        audit_id = await local.audit(local.plain)
        webhook = await subscribe(local, audit_id, url, UPDATED)
        await eventually(lambda: len(receiver.requests) >= 2)
        await local.work(audit_id, all_correct, most=8)
        await local.estimate(audit_id)
        waiting, failing = await log(local, webhook)
        assert (waiting["attempts"], failing["status"], failing["response_status"]) == (0, "pending", 500)
        receiver.status = 200
        await drained(local, webhook)

    *first, last = receiver.requests
    assert len({(request.headers["webhook-id"], request.text) for request in first}) == 1
    assert receiver.notices(UPDATED)[-1]["data"]["answers"] == 8
    assert last.headers["webhook-id"] != first[0].headers["webhook-id"]
    assert REGISTRY.get_sample_value("kgaudit_webhook_failures_total") - failures == len(first) - 1


async def test_retry_after_quiets_the_whole_endpoint(local):
    async with listening(receiver := Receiver(Response(status_code=429, headers={"retry-after": "1"}))) as url:
        audit_id = await local.audit(local.plain)
        webhook = await subscribe(local, audit_id, url, UPDATED, FINISHED)
        await local.until(f"/v1/webhooks/{webhook['id']}/deliveries", lambda log: log[0]["error"])
        await local.call("POST", f"/v1/audits/{audit_id}/cancel")
        await eventually(lambda: receiver.notices(FINISHED))
        await drained(local, webhook)
    assert receiver.requests[1].at - receiver.requests[0].at >= 0.99


async def test_a_redirect_is_a_failure_and_is_not_followed(local):
    async with (
        listening(elsewhere := Receiver()) as target,
        listening(Receiver(Response(status_code=307, headers={"location": target}))) as url,
    ):
        (entry,) = await drained(local, await subscribe(local, await local.audit(local.plain), url, UPDATED))
    assert (entry["attempts"], elsewhere.requests) == (2, [])


async def test_410_disables_the_endpoint(local):
    async with listening(receiver := Receiver(status=410)) as url:
        audit_id = await local.audit(local.plain)
        webhook = await subscribe(local, audit_id, url, UPDATED)
        await local.until(f"/v1/webhooks?audit_id={audit_id}", lambda found: not found[0]["enabled"], 30)
        await local.work(audit_id, all_correct, most=2)
        await local.estimate(audit_id)
        (entry,) = await log(local, webhook)
    assert (entry["status"], entry["response_status"], len(receiver.requests)) == ("failed", 410, 1)


async def test_an_endpoint_that_never_replies_is_given_up(local, monkeypatch):
    monkeypatch.setattr(courier, "ATTEMPT_SECONDS", 0.1)
    monkeypatch.setattr(courier, "GIVE_UP_SECONDS", 0.3)

    async def silent(scope, receive, send):
        while (await receive())["type"] != "http.disconnect":
            pass

    async with listening(silent) as url:
        (entry,) = await drained(local, await subscribe(local, await local.audit(local.plain), url, UPDATED))
    assert (entry["status"], entry["response_status"]) == ("failed", None)
    assert entry["error"].startswith("No reply")


async def test_during_a_rotation_both_secrets_verify(local):
    async with listening(receiver := Receiver()) as url:
        audit_id = await local.audit(local.plain)
        webhook = await subscribe(local, audit_id, url, UPDATED)

        async def rotate(grace):
            await drained(local, webhook)
            secret = (await local.call("POST", f"/v1/webhooks/{webhook['id']}/secret", {"grace_seconds": grace}))[
                "secret"
            ]
            await local.work(audit_id, all_correct, most=1)
            await local.estimate(audit_id)
            await drained(local, webhook)
            return Webhook(secret), (receiver.requests[-1].text, dict(receiver.requests[-1].headers))

        second, delivered = await rotate(60)
        assert Webhook(webhook["secret"]).verify(*delivered) == second.verify(*delivered)
        third, delivered = await rotate(0)
        third.verify(*delivered)
        with pytest.raises(WebhookVerificationError):
            second.verify(*delivered)


async def test_the_log_is_bounded_and_erased_with_the_audit(local, monkeypatch):
    monkeypatch.setattr(courier, "LOGGED", 2)
    async with listening(receiver := Receiver()) as url:
        audit_id = await local.audit(local.plain)
        webhook, removed = (
            await subscribe(local, audit_id, url, UPDATED),
            await subscribe(local, audit_id, url, FINISHED),
        )
        await local.call("DELETE", f"/v1/webhooks/{removed['id']}")
        for _ in range(4):
            await local.work(audit_id, all_correct, most=1)
            await local.estimate(audit_id)
            entries = await drained(local, webhook)
        assert len(entries) == 2 < len(receiver.requests)
        await local.call("POST", f"/v1/audits/{audit_id}/cancel")
        await asyncio.gather(local.estimate(audit_id), drained(local, webhook))
        await local.call("DELETE", f"/v1/audits/{audit_id}")
    assert not receiver.notices(FINISHED)
    assert await count_rows(local, webhooks, webhooks.c.audit_id == audit_id) == 0
    assert await count_rows(local, deliveries, deliveries.c.webhook_id == webhook["id"]) == 0


def test_pauses_grow_to_an_hour():
    pauses = [courier.pause(attempts) for attempts in range(1, 2000)]
    assert all(later > earlier for earlier, later in pairwise(pauses[:10]))
    assert 0.8 * 3600 <= pauses[-1] <= max(pauses) <= 3600


def test_retry_after_is_seconds_or_a_date():
    assert seconds_asked("120", 999) == 120
    assert seconds_asked(formatdate(time.time() + 120, usegmt=True), 999) == pytest.approx(120, abs=5)
    assert seconds_asked("9" * 400, 999) == 999
    assert [seconds_asked(text, 999) for text in ("", "soon", "-5", "²", formatdate(0))] == [0] * 5
