import pytest
from playwright.async_api import expect

from tests.browser.steps import click, sees
from tests.judge.graphs import files, person

pytestmark = pytest.mark.browser


async def test_a_graph_is_cleaned_and_downloaded(api, visit):
    graph = await api.upload(files(400, confidence=lambda n: (n % 10 < 7) + n % 3 / 10), name="Dirty graph")
    page = await visit(f"graph={graph['id']}")
    await page.get_by_text("Clean the graph").click()
    await page.get_by_label("Accuracy to keep, %").fill("85")
    await click(page, "Start audit")
    await sees(page, "No part of the graph is yet shown to be 85% accurate")
    audit = next(audit["id"] for audit in await api.call("GET", "/v1/audits") if audit["graph_id"] == graph["id"])
    await api.call("PATCH", f"/v1/audits/{audit}", {"budget": {"answers": 80}})
    await api.work(audit, person)
    await sees(page, "at least 85% of them are correct")
    await expect(page.get_by_role("img", name="Accuracy against the share kept")).to_be_visible()
    async with page.expect_download() as started:
        await click(page, "Download kept triples")
    assert (await (await started.value).path()).read_text().startswith("id,subject,predicate,object,source,confidence")
    await page.get_by_role("link", name="kgaudit").click()
    await sees(page, "of the triples, for a target of 85%")
