import pytest

from tests.browser.steps import click, sees
from tests.crowd.spreadsheet import Sheet, every_third_wrong

pytestmark = pytest.mark.browser


async def test_a_workbook_goes_out_and_comes_back(api, visit, plain_id):
    audit_id = await api.audit(plain_id, design="srs", margin=0.1)
    page = await visit(f"audit={audit_id}&view=people")
    await page.get_by_label("Expert").fill("Ana")
    async with page.expect_download() as download:
        await click(page, "Download workbook")
    sheet = Sheet((await (await download.value).path()).read_bytes()).fill(every_third_wrong)
    await sees(page, f"Ana has {len(sheet.rows)} rows to answer.")

    sheet.rows[0]["Verdict"] = "<b>maybe</b>"
    file = {"name": "filled.xlsx", "mimeType": "application/octet-stream", "buffer": sheet.xlsx()}
    await page.get_by_label("Filled workbook").set_input_files(file)
    await click(page, "Store its answers")
    await sees(page, f"{len(sheet.rows) - 1} new answers")
    await sees(page, "Row 2 was not used. '<b>maybe</b>' is not one of")
    assert (await api.estimate(audit_id))["answers"] == len(sheet.rows) - 1


async def test_a_panel_worker_who_gets_no_task_is_asked_to_return_their_submission(api, visit, plain_id):
    audit_id = await api.audit(plain_id)
    terms = {"audit_id": audit_id, "completion_url": f"{api.base_url}/healthz", "wait_seconds": 0}
    panel = await api.call("POST", "/v1/panels", terms)
    await api.call("POST", f"/v1/audits/{audit_id}/pause")
    await sees(await visit(f"{panel['link']}&PROLIFIC_PID=w1"), "Please return your submission.")
