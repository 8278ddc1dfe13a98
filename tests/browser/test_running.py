"""What the owner does while people answer."""

import json

import pytest
from playwright.async_api import expect

from tests.browser.steps import (
    annotate,
    button,
    chromium_only,
    click,
    confirm,
    downloaded,
    figure,
    press,
    sees,
    shown_task,
    unfold,
    votes,
)
from tests.harness import Oracle, all_correct

pytestmark = pytest.mark.browser


async def invite(page, name, access):
    await page.get_by_label("Name", exact=True).fill(name)
    await page.get_by_label("Access").select_option(label=access)
    await click(page, "Create link")
    return await page.get_by_label(f"Link for {name}").input_value()


@chromium_only  # grant the clipboard
async def test_an_invited_annotator_is_paused_retracted_and_revoked(api, visit, plain_id):
    audit_id = await api.audit(plain_id)
    owner = await visit(f"audit={audit_id}&view=people", permissions=["clipboard-read", "clipboard-write"])
    link = await invite(owner, "Ana", "Trusted annotator")
    await click(owner, "Copy")
    await sees(owner, "Link copied")
    assert await owner.evaluate("navigator.clipboard.readText()") == link

    ana = await visit(f"{link}&audit={audit_id}&view=people", beside=owner)
    await annotate(ana, all_correct, most=2)
    await sees(ana, "2 answered")
    assert "token" not in ana.url
    await expect(ana.get_by_role("link")).to_have_count(0)

    await owner.bring_to_front()  # a tab behind another draws slowly, and a click waits for it
    await click(owner, "Pause")
    await sees(owner, "Paused")
    await press(ana, "c")
    await sees(ana, "The audit is paused")
    await click(owner, "Resume")
    assert await shown_task(ana)

    await click(owner, "Retract the answers of Ana")
    await confirm(owner, "Retract answers")
    await sees(owner, "Retracted 3 answers")
    await click(owner, "Revoke the link of Ana")
    await confirm(owner, "Revoke link")
    await expect(owner.get_by_label("Links in force")).to_have_count(0)
    await press(ana, "c")
    await sees(ana, "This link no longer works")
    assert await votes(api, audit_id) == []


@chromium_only  # go offline
async def test_a_viewer_follows_a_gate_through_a_dropped_connection(api, visit, plain_id):
    audit_id = await api.audit(plain_id, threshold=0.5)
    viewer = await visit(await invite(await visit(f"audit={audit_id}&view=people"), "Wall", "Viewer"))
    await expect(figure(viewer, "Answers")).to_have_text("0")
    await expect(button(viewer, "Pause")).to_have_count(0)
    tabs = viewer.get_by_role("navigation").get_by_role("link")
    await expect(tabs).to_have_text(["Overview", "Errors", "People", "Review"])

    await viewer.context.set_offline(True)
    await sees(viewer, "Reconnecting")
    await api.work(audit_id, all_correct, most=3)
    await viewer.context.set_offline(False)
    await expect(viewer.get_by_text("Reconnecting")).to_have_count(0)
    await api.work(audit_id, all_correct)
    await sees(viewer, "Triple accuracy is above the pass mark of 50%")


async def test_the_owner_settles_a_dispute_and_corrects_an_answer(api, visit, plain_id):
    audit_id = await api.audit(plain_id)
    for name, verdict in (("Bo", "correct"), ("Cy", "incorrect")):
        token = await api.invite(audit_id, name)
        await api.answer(await api.task(audit_id, name, token), {"verdict": verdict}, name, token)

    page = await visit(f"audit={audit_id}")
    await page.get_by_role("link", name="Review conflicts").click()
    await click(page.locator(".conflict"), "Incorrect")
    await sees(page, "Nothing to settle")
    await api.until(f"/v1/estimates/{audit_id}", lambda found: found["triples"]["estimate"] == pytest.approx(0))

    await page.locator(".asked-task summary").click()
    await click(page, "Correct")
    await api.until(f"/v1/estimates/{audit_id}", lambda found: found["triples"]["estimate"] == pytest.approx(1))


async def test_a_double_click_rules_once_and_the_ruling_is_undone(api, visit, plain_id):
    audit_id = await api.audit(plain_id)
    await api.work(audit_id, all_correct, most=2)
    page = await visit(f"audit={audit_id}&view=review")
    await page.locator(".asked-task summary").first.click()
    await click(page, "Incorrect")
    await sees(page, "Your ruling is saved")
    await page.locator(".asked-task summary").last.click()
    await button(page, "Unsure").hover()  # as if it had slid under the pointer
    await expect(button(page, "Unsure")).to_be_enabled()
    await button(page, "Unsure").dispatch_event("click", {"detail": 2})
    await page.reload()
    await page.locator(".asked-task summary", has_text="Owner’s ruling").click()
    await click(page, "Undo ruling")
    await expect(page.get_by_text("Owner’s ruling")).to_have_count(0)
    assert [vote["verdict"] for vote in await votes(api, audit_id)] == ["correct", "correct"]


async def test_an_inferred_label_is_explained(api, visit, example_id):
    audit_id = await api.audit(example_id, measure="triples", margin=0.12)
    await api.work(audit_id, Oracle())
    page = await visit(f"audit={audit_id}")
    labels = map(json.loads, (await downloaded(page, "Labels, JSON Lines")).splitlines())
    inferred = next(label for label in labels if label["kind"] == "triple" and label["origin"] == "inferred")

    await page.get_by_role("link", name="Review").click()
    await page.get_by_label("Triple id").fill(inferred["id"])
    await click(page, "Explain")
    await sees(page.locator(".explanation"), inferred["rule"])
    await expect(page.locator(f"datalist option[value={inferred['id']}]")).to_be_attached()


async def test_a_re_audit_shows_the_change(api, visit, plain_id):
    earlier = await api.audit(plain_id, margin=0.15)
    await api.work(earlier, all_correct)
    page = await visit(f"graph={plain_id}")
    await page.get_by_label("Margin").fill("15")
    await unfold(page, "More options", "Re-audit a new version")
    await page.get_by_label("Audit of the earlier version").select_option(earlier)
    await click(page, "Start audit")
    await sees(page, "Since the earlier audit: +0.0 points")


async def test_raising_the_budget_cancelling_and_deleting(api, visit, plain_id):
    audit_id = await api.audit(plain_id, name="Small change", budget={"answers": 2})
    await api.work(audit_id, lambda task: {"verdict": "unsure" if task["id"].endswith("-0") else "correct"})
    page = await visit(f"audit={audit_id}")
    await sees(page, "The budget ran out")
    await sees(page, "People were unsure of")

    await page.get_by_role("link", name="Settings").click()
    await page.get_by_label("Most answers").fill("50")
    await click(page, "Save")
    await expect(figure(page, "Time left")).to_be_visible()

    await page.get_by_role("link", name="Settings").click()
    await click(page, "Cancel audit")
    await confirm(page, "Cancel audit")
    await sees(page, "Cancelled")
    await click(page, "Delete audit Small change")
    await confirm(page, "Delete audit")
    await sees(page, "Drop a graph here")
    assert (await api.get(f"/v1/audits/{audit_id}")).status_code == 404
