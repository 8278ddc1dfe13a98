"""A task on duplicates in the console."""

import pytest
from playwright.async_api import expect

from tests.browser.steps import button, press, sees
from tests.duplicates.people import SMALL
from tests.harness import ADMIN

pytestmark = pytest.mark.browser


async def test_ticks_and_a_search_make_one_answer_that_the_owner_can_review(api, visit):
    audit = await api.audit((await api.upload(SMALL))["id"], measure="duplicates")
    token = await api.invite(audit, "Ana", trusted=True)
    task = await api.task(audit, "Ana", token)
    shown = [task["entity"]["id"], *(card["id"] for card in task["candidates"])]
    sought = next(name for name in ("Babbage", "Enchantress", "=Notes") if name not in shown)
    page = await visit(f"/#token={token}")
    await press(page, "1")
    await expect(button(page, "No duplicate")).to_be_disabled()
    await press(page, "s")
    await page.keyboard.type(sought)
    await page.locator(f'[data-candidate="{sought}"]').click()
    await page.reload()
    await expect(page.locator('[aria-pressed="true"]')).to_have_count(2)
    await press(page, "y")
    await sees(page, "1 answered")
    (asked,) = await api.call("GET", f"/v1/work/{audit}/answers")
    assert (asked["votes"][0]["ticked"], asked["votes"][0]["searched"][0]["id"]) == ([shown[1]], sought)
    owner = await visit(f"/#token={ADMIN}&audit={audit}&view=review")
    await sees(owner, f"Same as {shown[1]}, {sought}")
