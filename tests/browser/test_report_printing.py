"""The report on paper."""

import io
import re

import pytest
from pypdf import PdfReader

from tests.harness import plain_graph

pytestmark = pytest.mark.browser


async def test_the_printed_report_has_every_error(api, browser):
    audit = await api.audit((await api.upload(plain_graph(34)))["id"], margin=0.001)
    await api.work(audit, lambda task: {"verdict": "incorrect"})
    page = await browser.new_page()
    await page.set_content((await api.get(f"/v1/estimates/{audit}/report?format=html")).text)
    assert await page.locator("article:visible").count() == 10
    printed = " ".join(sheet.extract_text() for sheet in PdfReader(io.BytesIO(await page.pdf())).pages)
    assert sorted(map(int, re.findall(r"\bt(\d+)\b", printed))) == list(range(34))
    await page.get_by_text("24 more errors").click()
    assert await page.locator("article:visible").count() == 34
    await page.close()
