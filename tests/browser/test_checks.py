"""The graph's page: its faults, and labels that people already have."""

import pytest

from tests.browser.steps import click, sees, unfold
from tests.harness import plain_graph

pytestmark = pytest.mark.browser


async def test_faults_are_shown_and_given_labels_start_an_audit(api, visit):
    files = {"triples.tsv": plain_graph(50)["triples.tsv"] + "loop\t<b>x</b>\tp\t<b>x</b>\n"}
    graph_id = (await api.upload(files))["id"]
    page = await visit(f"graph={graph_id}")
    await page.get_by_text("Self-loops: 1 triple").click()
    await sees(page, "<b>x</b> → p → <b>x</b>")
    async with page.expect_download() as download:
        await click(page, "Download every faulty row")
    assert b"self-loops" in (await (await download.value).path()).read_bytes()

    await unfold(page, "More options", "Labels you already have")
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": b"id,ours\nt1,yes\nt2,no\nt99,no\n"}
    await page.get_by_label("File of labels").set_input_files(file)
    await sees(page, "needs a column headed label")
    await page.get_by_label("Column of labels").fill("ours")
    await page.keyboard.press("Tab")
    await sees(page, "1 correct and 1 incorrect.")
    await page.get_by_text("1 row not used").click()
    await sees(page, "Row 4 (t99) has an id that the graph lacks.")
    await click(page, "Start audit")
    await page.wait_for_url("**audit=*")
    assert next(audit["labels"] for audit in await api.call("GET", "/v1/audits") if audit["graph_id"] == graph_id)
