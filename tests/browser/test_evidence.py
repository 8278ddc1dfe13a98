"""A task opens on its evidence, with the rest one key away."""

import pytest
from playwright.async_api import expect

from tests.browser.steps import press, sees, shown_task
from tests.evidence.test_long_sources import FILES

pytestmark = pytest.mark.browser
FILLER = "The rain went on over the grey roofs of town. " * 12
TEXT = f"🙂 Prologue. {FILLER}Ann sued Bob. {FILLER}The very end."


async def test_the_rest_is_shown_before_a_claim_can_be_rejected(api, visit):
    graph = await api.upload({"triples.tsv": f"subject\tpredicate\tobject\ttext\nAnn\tsued\tBob\t{TEXT}\n"})
    audit = await api.audit(graph["id"])
    page = await visit(f"/#token={await api.invite(audit, 'Ana', trusted=True)}")
    await shown_task(page)
    await expect(page.locator(".sentences li").first).to_have_text("Ann sued Bob.")
    await expect(page.get_by_text("The very end.")).to_have_count(0)
    await press(page, "x")
    await sees(page, "The very end.")
    assert (await api.call("GET", f"/v1/estimates/{audit}"))["answers"] == 0
    await press(page, "x")
    assert await shown_task(page) is None


async def test_the_rest_of_a_long_source_can_be_paged_and_searched(api, visit):
    audit = await api.audit((await api.upload(FILES))["id"])
    page = await visit(f"/#token={await api.invite(audit, 'Ana', trusted=True)}")
    await shown_task(page)
    await press(page, "w")
    await page.get_by_label("Find in the source").first.fill("roof 1000.")
    await page.keyboard.press("Enter")
    await expect(page.locator("mark.mention")).to_have_text("roof 1000.")
    await page.get_by_role("button", name="Earlier").first.click()
    await sees(page, "roof 900.")
