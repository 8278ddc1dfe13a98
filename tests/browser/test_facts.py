"""Listing a stretch's facts, and reviewing the list."""

import pytest
from playwright.async_api import expect

from tests.browser.steps import click, press, sees
from tests.completeness.graphs import SOURCES, files

pytestmark = pytest.mark.browser


async def test_facts_are_ticked_added_looked_up_and_reviewed(api, visit):
    graph = await api.upload(files(sources={"a": f"🙂 {SOURCES['a']}"}))
    audit = await api.audit(graph["id"], measure="completeness")
    page = await visit(f"/#token={await api.invite(audit, 'Ana', trusted=True)}")
    await expect(page.locator(".facts mark")).to_have_text(f"🙂 {SOURCES['a']}")
    await press(page, "1")
    await press(page, "a")
    for fact in ("<i>A wedding</i> was quiet", "Turing was at Cambridge"):
        await page.keyboard.type(f"{fact}\n")
    await click(page, "This says it")
    await expect(page.locator(".ticks input:checked")).to_have_count(3)
    await click(page, "Done")
    found = await api.until(f"/v1/estimates/{audit}", lambda view: view["status"] == "finished")
    assert found["completeness"]["estimate"] == 2 / 3

    owner = await visit(f"audit={audit}&view=review")
    await owner.get_by_text("Has 2, lacks 1").click()
    await sees(owner, "<i>A wedding</i> was quiet")
    await sees(owner, "As Ana listed")
