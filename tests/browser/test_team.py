"""A team that waits is told why, and the owner can take back people and rules."""

import pytest
from playwright.async_api import expect

from tests.browser.steps import button, click, confirm, sees
from tests.harness import all_correct, plain_graph

pytestmark = pytest.mark.browser


async def test_a_split_is_explained_to_the_annotator_and_the_owner(api, visit):
    audit_id = await api.audit((await api.upload(plain_graph(1)))["id"])
    for name, verdict in (("Bo", "correct"), ("Cy", "incorrect")):
        token = await api.invite(audit_id, name)
        await api.answer(await api.task(audit_id, name, token), {"verdict": verdict}, name, token)
    annotator, owner = await visit(f"/#token={token}"), await visit(f"audit={audit_id}")
    for page in (annotator, owner):
        await sees(page, "Waiting for a deciding vote on 1 question")
    await api.call("PUT", f"/v1/work/{audit_id}/label", {"verdict": "correct"}, triple_id="t0")
    await sees(annotator, "All done")
    await expect(owner.get_by_text("The audit is waiting")).to_have_count(0)


async def test_namesakes_and_a_retraction_at_the_end_of_the_budget(api, visit, plain_id):
    audit_id = await api.audit(plain_id, budget={"answers": 2})
    token = await api.invite(audit_id, "Ana", trusted=True)
    await api.work(audit_id, all_correct, "Ana", token)
    page = await visit(f"audit={audit_id}&view=people")
    await page.get_by_label("Name", exact=True).first.fill("Ana")
    await button(page, "Create link").first.click()
    await sees(page, "this person is Ana (2)")
    await click(page, "Replace the link of Ana (2)")
    await confirm(page, "Replace link")
    await expect(page.get_by_text("this person is")).to_have_count(0)
    await sees(page, "Link for Ana (2)")

    await click(page, "Retract the answers of Ana")
    await sees(page, "not asked again until you raise it")
    await confirm(page, "Retract answers")
    await sees(await visit(f"/#token={token}"), "The owner has retracted your answers")
    await click(page, "Let Ana back in")
    await expect(page.get_by_text("gets no more tasks")).to_have_count(0)


async def test_the_owner_withdraws_a_wrong_rule(api, visit):
    files = {
        "triples.tsv": "id\tsubject\tpredicate\tobject\nab\ta\tknows\tb\nba\tb\tknows\ta\n",
        "rules.txt": "certain: knows(X, Y) -> knows(Y, X)\n",
    }
    audit_id = await api.audit((await api.upload(files))["id"])
    [task] = await api.work(audit_id, all_correct)
    await api.call("PUT", f"/v1/work/{audit_id}/label", {"verdict": "incorrect"}, triple_id=task["triple"]["id"][::-1])
    page = await visit(f"audit={audit_id}&view=review")
    await click(page, "Withdraw rule")
    await confirm(page, "Withdraw rule")
    await sees(page, "Withdrawn rules")
    await sees(page, "Nothing to settle")
