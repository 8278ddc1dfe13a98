import pytest

from tests.breakdowns.test_interfaces import ROWS, judge, upload
from tests.browser.steps import click, sees

pytestmark = pytest.mark.browser


async def test_the_errors_tab_names_a_group_and_starts_a_closer_look(api, visit):
    audit_id = await api.audit(await upload(api, ROWS), margin=0.12)
    await api.work(audit_id, judge)
    page = await visit(f"audit={audit_id}&view=errors")
    await sees(page, "Worse than the rest: model “<b>small</b>”")
    await sees(page, "Unchecked triples most likely to be wrong")
    await click(page, "Look closer at model “<b>small</b>”")
    await click(page, "Start")
    await sees(page, "150 triples · 95%")
    await page.set_viewport_size({"width": 320, "height": 568})
    await page.go_back()
    await sees(page, "Closer looks")
    assert await page.evaluate("document.documentElement.scrollWidth") <= 320
