"""From a dropped file to the report."""

import csv
import io
import json
import re

import pytest
from playwright.async_api import expect

from kgaudit import example
from tests.browser.steps import (
    annotate,
    choose_files,
    click,
    confirm,
    downloaded,
    drop,
    figure,
    press,
    sees,
    shown_task,
    unfold,
)
from tests.harness import ADMIN, Oracle

pytestmark = pytest.mark.browser


async def test_upload_annotate_by_keyboard_watch_and_download(api, visit):
    page = await visit()
    await drop(page, example.FOLDER)
    await expect(figure(page, "Triples")).to_have_text("435")
    assert ADMIN not in page.url

    forecast = page.locator(".forecast .figure")
    at_five_percent = await forecast.inner_text()
    await page.get_by_label("Margin").fill("20")
    await expect(forecast).not_to_have_text(at_five_percent)
    await unfold(page, "More options", "Method")
    await page.get_by_label("Instructions for annotators").fill("Go by the passage alone.")
    await page.get_by_label("Seed").fill("1")
    await click(page, "Start audit")
    await page.get_by_role("link", name="Start annotating").click()
    await sees(page, "Go by the passage alone.")
    audit_id = re.search(r"audit=(\w+)", page.url)[1]

    dashboard = await visit(f"audit={audit_id}")
    line = dashboard.locator(".measure.triples polyline")
    await sees(dashboard, "No estimate yet")
    tasks = await annotate(page, Oracle(), most=15)
    await expect(figure(dashboard, "Answers")).to_have_text("15")
    early = await line.get_attribute("points")
    tasks += await annotate(page, Oracle())

    result = await api.estimate(audit_id)
    assert (result["status"], result["answers"]) == ("finished", len(tasks))
    assert {task["kind"] for task in tasks} == {"triple", "mention"}
    await api.assert_follows(audit_id, Oracle())
    await sees(dashboard, "The audit has reached its margin")
    await expect(line).not_to_have_attribute("points", early)
    for measure in ("triples", "linking"):
        shown = await dashboard.locator(f".measure.{measure} .estimate").inner_text()
        assert float(shown.rstrip("%")) == pytest.approx(100 * result[measure]["estimate"], abs=0.051)

    await page.get_by_role("link", name="See the result").click()
    report = json.loads(await downloaded(page, "Report, JSON"))
    assert report["result"]["triples"] == result["triples"]
    assert "<html" in await downloaded(page, "Download report")

    await click(page, "Tighten margin")
    await page.get_by_label("Triple accuracy, ± %").fill("5")
    await confirm(page, "Tighten")
    await sees(dashboard, "target ±5%")
    await expect(dashboard.get_by_text("Running")).to_be_visible()
    await expect(figure(dashboard, "Answers")).to_have_text(str(len(tasks)))


async def test_markup_and_formulas_stay_text(api, visit):
    subject, predicate, thing = "<img src=x onerror=alert(1)>", "</td><script>alert(2)</script>", "=SUM(1+1)"
    passage = f"𝒳 🧭🧭 {subject} is <b>bold</b> & {thing} too"  # noqa: RUF001
    rows = [{"subject": subject, "predicate": predicate, "object": thing, "text": passage}]
    graph = await api.upload({"graph.jsonl": "\n".join(map(json.dumps, rows))}, name="<i>graph</i>")
    audit_id = await api.audit(graph["id"], name="<u>audit</u>", instructions="<h1>read</h1>")

    page = await visit(f"graph={graph['id']}")
    await expect(page.get_by_role("heading", level=1)).to_have_text("<i>graph</i>")
    await sees(page, passage)

    await page.goto(f"/#audit={audit_id}&view=annotate")
    await sees(page, "<h1>read</h1>")
    await expect(page.locator("blockquote")).to_have_text(passage)
    await expect(page.locator("mark")).to_have_text([subject, thing])  # offsets are code points
    await press(page, "t")
    await page.keyboard.type("<s>note</s>\n")
    await press(page, "x")
    assert await shown_task(page) is None

    await page.goto(f"/#audit={audit_id}&view=review")
    await sees(page, "<s>note</s>")
    await sees(page, predicate)
    await expect(page.locator("#screen :is(script, b, i, s, u, img:not(.brand img))")).to_have_count(0)

    await page.get_by_role("link", name="Overview").click()
    (label,) = csv.DictReader(io.StringIO(await downloaded(page, "Labels, CSV")))
    assert (label["subject"], label["object"]) == (subject, f"'{thing}")
    report = await page.context.new_page()
    await report.set_content(await downloaded(page, "Report, HTML"))
    await sees(report, subject)
    await expect(report.locator("script, img, s, u")).to_have_count(0)


async def test_columns_are_mapped_after_a_failed_import_and_again_after_a_wrong_one(api, visit):
    page = await visit()
    await choose_files(page, {"odd.csv": "who,does,what\nAda,wrote,Notes\nAlan,,\nGrace,built,A-0\n"})
    await sees(page, "The files could not be read")
    for role, column in {"Subject": "what", "Predicate": "does", "Object": "who"}.items():
        await page.get_by_label(role, exact=True).fill(column)
    await click(page, "Import again")
    first_row = page.get_by_label("The first triples").locator("tbody tr").first.locator("td")
    await expect(first_row).to_have_text(["Notes", "wrote", "Ada"])

    await page.get_by_text("Not right?").click()
    await page.get_by_label("Subject", exact=True).select_option("who")
    await page.get_by_label("Object", exact=True).select_option("what")
    await click(page, "Import again")
    await expect(first_row).to_have_text(["Ada", "wrote", "Notes"])
    await page.get_by_text("1 row left out").click()
    assert "odd.csv,3," in await downloaded(page, "Download them all")
    assert [graph["status"] for graph in await api.call("GET", "/v1/graphs") if graph["name"] == "odd.csv"] == ["ready"]

    await page.get_by_role("link", name="kgaudit").click()
    await click(page, "Delete odd.csv")
    await confirm(page, "Delete graph")
    await expect(page.get_by_role("link", name="odd.csv")).to_have_count(0)


async def test_an_import_shows_its_progress_and_can_be_cancelled(api, visit):
    async def stay_importing(route):
        if route.request.method != "GET":
            return await route.continue_()
        graph = await (await route.fetch()).json()
        return await route.fulfill(json=graph | {"status": "importing", "stage": "Halfway", "progress": 0.5})

    page = await visit()
    await page.route("**/v1/graphs/*", stay_importing)
    await choose_files(page, {"slow.csv": "subject,predicate,object\na,b,c\n"})
    await sees(page, "Halfway")
    await click(page, "Cancel import")
    await sees(page, "Drop a graph here")
    await page.unroute_all(behavior="ignoreErrors")
    assert "slow.csv" not in [graph["name"] for graph in await api.call("GET", "/v1/graphs")]


async def test_signing_in_and_out(visit):
    page = await visit("/")
    await page.get_by_label("Token").fill("not-the-token")
    await click(page, "Sign in")
    await sees(page, "The token is wrong")
    await page.get_by_label("Token").fill(f"{ADMIN[:5]}…")
    await click(page, "Sign in")
    await sees(page, "A token cannot hold the character …")
    await page.get_by_label("Token").fill(f"“{ADMIN}”")
    await click(page, "Sign in")
    await sees(page, "Drop a graph here")
    await page.reload()
    other = await visit(beside=page)
    await sees(other, "Drop a graph here")
    await click(page, "Sign out")
    for tab in (page, other):
        await expect(tab.get_by_label("Token")).to_be_visible()
