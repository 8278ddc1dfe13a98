import pytest
from playwright.async_api import expect

from tests.browser.steps import click, figure, sees, shown_task
from tests.judge.graphs import files, knows
from tests.judge.mock_model import MockModel, serving_model

pytestmark = pytest.mark.browser


async def test_a_capped_judge_reaches_an_opinion_that_people_then_take_up(api, visit, monkeypatch):
    if not hasattr(api, "app"):
        pytest.skip("The scaled servers were started without the mock's address.")
    graph = await api.upload(files(), name="Judged graph")
    async with serving_model(MockModel(knows), monkeypatch) as model:
        page = await visit(f"graph={graph['id']}")
        await page.get_by_text("A model as judge").click()
        await page.get_by_label("Model", exact=True).fill("<i>mock</i>")
        await page.get_by_label("Most calls").fill("2")
        await page.get_by_label("Ask no one").check()
        await sees(page, "The judge reads up to 300 claims, sent to 127.0.0.1")
        assert not model.requests
        await click(page, "Start audit")
        await sees(page, "The model <i>mock</i> has no opinion")
        await expect(figure(page, "Calls")).to_have_text("2")

        await click(page, "Change caps")
        await page.get_by_label("Most calls").fill("")
        await click(page, "Save caps")
        await sees(page, "In the opinion of the model <i>mock</i>, 70.0% of the 300 triples")
        await expect(page.locator("main")).not_to_contain_text("ccuracy")
        await expect(page.locator("main")).not_to_contain_text("Time spent")
        await sees(await visit("", beside=page), "The model accepts 70.0%")

        await click(page, "Have people check it")
        await page.get_by_role("link", name="Start annotating").click()
        await shown_task(page)
        await expect(page.locator("body")).not_to_contain_text("So the mock thinks")
