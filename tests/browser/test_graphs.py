"""Importing, naming and finding graphs, and starting audits of them."""

import os

import pytest
from playwright.async_api import expect

from tests.browser.steps import button, choose_files, chromium_only, click, confirm, drop, figure, sees, unfold
from tests.harness import all_correct, plain_graph

pytestmark = pytest.mark.browser


def first_triple(page):
    return page.get_by_label("The first triples").locator("tbody tr").first.locator("td")


def file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


async def test_a_graph_is_renamed_and_found_in_lists_with_its_results(api, visit):
    graph_id = (await api.upload(plain_graph(500)))["id"]
    gate = await api.audit(graph_id, name="Release gate", threshold=0.5)
    await api.work(gate, all_correct)
    for number in range(10):
        await api.audit(graph_id, name=f"Trial {number}")

    page = await visit(f"graph={graph_id}")
    await click(page, "Rename")
    await page.get_by_label("Graph name").fill("Week 12")
    await confirm(page, "Rename")
    await expect(page.get_by_label("Audit name")).to_have_value("Week 12")
    await sees(page, "1 to 10 of 11")
    await click(page, "Older")
    await sees(page, "Pass at 50%")

    await page.get_by_role("link", name="kgaudit").click()
    await expect(page.get_by_label("List of graphs").get_by_role("row", name="Week 12")).to_contain_text("11 audits")
    await page.get_by_label("Search audits").fill("gate week")
    row = page.get_by_label("List of audits").locator("tbody tr")
    await expect(row).to_contain_text(f"Triple accuracy {(await api.estimate(gate))['triples']['estimate']:.1%}")
    await row.get_by_role("link", name="Week 12").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Week 12")


async def test_a_file_fixed_on_disk_is_named_and_chosen_again(visit, tmp_path):
    path = tmp_path / "Export 9.41\u202fAM.csv"
    path.write_text("id,subject,predicate,object\n1,a,b,c\n1,d,e,f\n")
    page = await visit()
    await drop(page, tmp_path)
    await sees(page, "The files could not be read")
    path.write_text("id,subject,predicate,object\n1,a,b,c\n2,d,e,f\n3,g,h,i\n")
    os.utime(path, (0, 1e9))
    await click(page, "Import again")
    await sees(page, "Changed or moved since you chose it: Export 9.41")
    await page.get_by_label("Changed or added files").set_input_files(path)
    await click(page, "Import again")
    await expect(figure(page, "Triples")).to_have_text("3")


async def test_repeated_ids_are_ignored_and_numbered_columns_keep_their_header(visit):
    page = await visit()
    await choose_files(page, {"odd ids.csv": "id,who,does,what\n1,Ada,wrote,Notes\n1,Grace,built,A-0\n"})
    await sees(page, "as in “Subject”: NAME")
    for role, column in {"Subject": "2", "Predicate": "3", "Object": "4"}.items():
        await page.get_by_label(role, exact=True).fill(column)
    await click(page, "Import again")
    await sees(page, "whether it holds headings")
    await page.get_by_label("The first row").select_option(label="Holds the headings")
    await click(page, "Import again")
    await sees(page, "already stands for something else")
    await page.get_by_label("Ignore the file’s triple ids").check()
    await click(page, "Import again")
    await expect(first_triple(page)).to_have_text(["Ada", "wrote", "Notes"])
    await expect(figure(page, "Triples")).to_have_text("2")


@chromium_only  # choose a folder
@pytest.mark.parametrize("how", ["dropped", "chosen"])
async def test_of_a_graphrag_project_only_the_output_is_sent(visit, tmp_path, how):
    (tmp_path / "output").mkdir()
    for name in ("settings.yaml", "output/relationships.parquet", "output/text_units.parquet"):
        (tmp_path / name).write_text("x")
    page = await visit()
    await page.evaluate(
        """() => { XMLHttpRequest.prototype.send = (form) => (self.sent = form.getAll("files").map((f) => f.name)) }"""
    )
    await (drop(page, tmp_path) if how == "dropped" else page.get_by_label("Graph folder").set_input_files(tmp_path))
    await sees(page, "Uploading 2 files")
    assert sorted(await page.evaluate("window.sent")) == ["relationships.parquet", "text_units.parquet"]


async def test_a_re_import_keeps_the_filter_and_never_deletes_a_fuller_graph(api, visit):
    files = {
        "triples.csv": "subject,predicate,object,source\nAda,wrote,Notes,s\nAda,met,Babbage,s\n",
        "sources.jsonl": '{"id": "s", "text": "Ada met Babbage and wrote the Notes."}',
    }
    good = await api.upload(files, options='{"predicates": ["wrote"]}')
    page = await visit(f"graph={good['id']}")
    await page.get_by_text("Not right?").click()
    await page.get_by_label("Choose the files again").set_input_files(file("triples.csv", files["triples.csv"]))
    await click(page, "Import again")
    await sees(page, "This import lacks sources.jsonl")
    await expect(figure(page, "Filtered out")).to_have_text("1")
    assert (await api.get(f"/v1/graphs/{good['id']}")).is_success


async def test_the_form_speaks_in_its_own_words_and_refuses_a_share_as_a_pass_mark(visit, plain_id):
    page = await visit(f"graph={plain_id}")
    forecast = page.locator(".forecast")
    await unfold(page, "Pass or fail")
    await page.get_by_label("Pass mark").fill("0.85")
    await expect(forecast).to_contain_text("for 85%, type 85")
    await page.get_by_label("Pass mark").fill("85")
    await unfold(page, "More options", "Budget")
    await page.get_by_label("Most minutes").fill("0")
    await click(page, "Start audit")
    await expect(page.locator("form:has(.forecast) > .problem")).to_have_text("“Most minutes” should be greater than 0")
    await page.get_by_label("Most minutes").fill("")
    await page.get_by_label("Most money").fill("5")
    await expect(forecast).to_contain_text("needs “Pay for an hour” or “Pay for an answer”")


async def test_the_form_takes_the_question_and_unfolds_a_field_that_is_wrong(api, visit):
    graph = await api.upload({"triples.tsv": "subject\tpredicate\tobject\ttext\nAnn\tsued\tBob\tAnn sued Bob.\n"})
    page = await visit(f"graph={graph['id']}")
    await unfold(page, "More options", "Method")
    await page.get_by_label("Question about a triple").select_option("true")
    await page.get_by_label("Seed").fill("-1")
    await unfold(page, "Method", "More options")
    await click(page, "Start audit")
    await expect(page.get_by_label("Seed")).to_be_focused()
    await page.get_by_label("Seed").fill("1")
    await click(page, "Start audit")
    await page.get_by_role("link", name="Start annotating").click()
    await sees(page, "Is this claim true?")


@chromium_only  # read a request's body
async def test_a_lost_reply_to_start_audit_makes_one_audit(api, visit, plain_id):
    async def lose_the_reply(route):
        await route.fetch()
        await route.abort()

    page = await visit(f"graph={plain_id}")
    await page.get_by_label("Audit name").fill("Pressed twice")
    await page.route("**/v1/audits", lose_the_reply, times=1)
    await click(page, "Start audit")
    await sees(page, "The server is out of reach")
    await click(page, "Start audit")
    await sees(page, "Ready for the first answer")
    assert [audit["name"] for audit in await api.call("GET", "/v1/audits")].count("Pressed twice") == 1


async def test_a_stale_settings_form_keeps_what_was_changed_elsewhere(api, visit, plain_id):
    earlier = await api.audit(plain_id)
    audit_id = await api.audit(plain_id, baseline=earlier, budget={"answers": 10})
    await api.call("DELETE", f"/v1/audits/{earlier}")
    page = await visit(f"audit={audit_id}&view=settings")
    await sees(page, "an earlier audit, since deleted")
    await api.call("PATCH", f"/v1/audits/{audit_id}", {"budget": {"answers": 200}, "name": "Theirs"})
    await page.get_by_label("Audit name").fill("Mine")
    await page.get_by_label("Most minutes").fill("30")
    await click(page, "Save")
    await sees(page, "“Audit name” was changed elsewhere, to “Theirs”")
    await click(page, "Save")
    await expect(button(page, "Save")).to_have_count(0)
    audit = await api.call("GET", f"/v1/audits/{audit_id}")
    assert (audit["name"], audit["spec"]["budget"]["answers"], audit["spec"]["budget"]["seconds"]) == (
        "Mine",
        200,
        1800,
    )
