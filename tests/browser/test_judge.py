import pytest
from playwright.async_api import expect

from tests.browser.steps import click, figure, sees, shown_task
from tests.completeness import graphs as completeness
from tests.completeness.test_interfaces import Proposing
from tests.judge.graphs import files, knows
from tests.judge.mock_model import MockModel, serving_model

pytestmark = pytest.mark.browser


@pytest.fixture(autouse=True)
def embedded_only(api):
    if not hasattr(api, "app"):
        pytest.skip("The scaled servers were started without the mock's address.")


async def test_a_judge_that_only_suggests_facts_counts_no_claims(api, visit, monkeypatch):
    graph = await api.upload(completeness.files())
    async with serving_model(Proposing(knows), monkeypatch):
        audit_id = await api.audit(graph["id"], measure="completeness", judge={"model": "mock"})
        page = await visit(f"audit={audit_id}")
        await sees(page, "It suggests facts that the graph missed")
        await expect(figure(page, "Claims judged")).to_have_count(0)
        await api.call("DELETE", f"/v1/audits/{audit_id}")


async def test_a_capped_judge_reaches_an_opinion_that_people_then_take_up(api, visit, monkeypatch):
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
        await sees(await visit(), "The model accepts 70.0%")

        await click(page, "Have people check it")
        await page.get_by_role("link", name="Start annotating").click()
        await shown_task(page)
        await expect(page.locator("body")).not_to_contain_text("So the mock thinks")
