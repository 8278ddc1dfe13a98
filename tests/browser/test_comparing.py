import pytest
from playwright.async_api import expect

from tests.browser.steps import click, figure, press, sees, shown_task

pytestmark = pytest.mark.browser


def graph_file(*objects):
    return {"triples.tsv": "subject\tpredicate\tobject\n" + "".join(f"Ada\tknows\t{name}\n" for name in objects)}


async def test_two_graphs_are_paired_and_the_dashboard_names_the_winner(api, visit):
    await api.upload(graph_file("Both", "Old"), name="<b>Monday</b>")
    new = await api.upload(graph_file("Both", "New"), name="Tuesday")
    page = await visit(f"graph={new['id']}")
    old = await page.get_by_role("option", name="<b>Monday</b>").first.get_attribute("value")
    await page.get_by_label("The old graph").select_option(old)
    await click(page, "Compare")
    await expect(figure(page, "In both")).to_have_text("1")
    await expect(page.get_by_text("Pass or fail")).to_have_count(0)
    await click(page, "Start audit")
    await sees(page, "From <b>Monday</b> to Tuesday")
    annotator = await visit(f"{page.url.split('#')[1]}&view=annotate", beside=page)
    for _ in range(3):
        await shown_task(annotator)
        await press(annotator, "x" if "Old" in await annotator.locator(".task").inner_text() else "c")
    await sees(page, "Tuesday is better than <b>Monday</b>")
    await expect(page.locator(".comparison .estimate")).to_have_text("+50.0")
    await expect(figure(page, "Right facts")).to_have_text("+1")
    await sees(await visit("", beside=page), "+50.0 points")
