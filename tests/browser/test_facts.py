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


async def test_a_list_outlives_a_reload_and_an_undo_and_keys_stay_out_of_it(api, visit):
    audit = await api.audit((await api.upload(files()))["id"], measure="completeness")
    page = await visit(f"/#token={await api.invite(audit, 'Ana', trusted=True)}")
    ticked = page.locator(".ticks input:checked")
    await press(page, "1")
    await press(page, "a")
    await page.keyboard.type("Zebras are striped")
    await click(page, "Add")
    await page.keyboard.type("Ducks quack\nd")
    await page.reload()
    await expect(ticked).to_have_count(3)
    await press(page, "d")
    await sees(page, "1 answered")
    (asked,) = await api.call("GET", f"/v1/work/{audit}/answers")
    assert asked["votes"][0]["missing"] == ["Zebras are striped", "Ducks quack"]
    await press(page, "z")
    await sees(page, "0 answered")
    await expect(ticked).to_have_count(3)
