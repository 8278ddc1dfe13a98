"""No answer is lost, doubled or given to a task that no one saw."""

import asyncio
import json

import pytest
from playwright.async_api import expect

from tests.browser.steps import FIREFOX, annotate, button, chromium_only, click, press, sees, shown_task, votes
from tests.harness import all_correct

pytestmark = pytest.mark.browser
PHONE = {"viewport": {"width": 320, "height": 568}} | ({} if FIREFOX else {"is_mobile": True, "has_touch": True})


@pytest.fixture
async def audit_id(api, plain_id):
    return await api.audit(plain_id)


@pytest.fixture
async def link(api, audit_id):
    return f"/#token={await api.invite(audit_id, 'Ana', trusted=True)}"


@chromium_only  # go offline
async def test_an_answer_given_offline_is_sent_when_the_connection_returns(api, visit, audit_id, link):
    page = await visit(link)
    task = await shown_task(page)
    await page.context.set_offline(True)
    await page.keyboard.press("x")
    await sees(page, "Your answer is saved on this device")
    await page.keyboard.press("c")
    assert await votes(api, audit_id) == []

    await page.context.set_offline(False)
    await sees(page, "1 answered")
    assert [(vote["triple"], vote["verdict"]) for vote in await votes(api, audit_id)] == [
        (task["triple"]["id"], "incorrect")
    ]


async def test_an_unsent_answer_outlives_its_tab(api, visit, audit_id, link):
    page = await visit(link)
    await page.route("**/answer", lambda route: route.abort())
    await press(page, "u")
    await sees(page, "Your answer is saved on this device")
    await page.close()

    await sees(await visit(link, beside=page), "1 answered")
    assert [vote["verdict"] for vote in await votes(api, audit_id)] == ["unsure"]


@chromium_only  # read a request's body
async def test_an_answer_whose_receipt_is_lost_counts_once(api, visit, audit_id, link):
    async def lose_the_reply(route):
        await route.fetch()
        await route.abort()

    page = await visit(link)
    await page.route("**/answer", lose_the_reply, times=1)
    await press(page, "c")
    await sees(page, "1 answered")
    assert (await api.estimate(audit_id))["answers"] == 1


async def test_undo_brings_back_the_task_and_its_note(api, visit, audit_id, link):
    page = await visit(link)
    first = await shown_task(page)
    await page.keyboard.press("t")
    await page.keyboard.type("exact? no\n")  # letters that are also keys
    await page.keyboard.press("c")
    (second,) = await annotate(page, all_correct, most=1)
    await sees(page, "2 answered")
    await page.reload()

    await press(page, "z")
    assert await shown_task(page) == second
    await press(page, "Control+z")
    assert await shown_task(page) == first
    await expect(button(page, "Undo")).to_be_disabled()
    await press(page, "o")
    await sees(page, "1 answered")
    (vote,) = await votes(api, audit_id)
    assert (vote["verdict"], vote["fault"], vote["note"]) == ("incorrect", "object", "exact? no")


@chromium_only  # click twice with a wait between
async def test_a_held_key_or_a_double_click_answers_one_task(api, visit, audit_id, link):
    page = await visit(link)
    for _ in range(3):
        await shown_task(page)
        await page.keyboard.down("c")
    await page.keyboard.up("c")
    await button(page, "Incorrect").hover()
    for count in (1, 2):
        await shown_task(page)
        await page.mouse.down(click_count=count)
        await page.mouse.up(click_count=count)
    skipped = await shown_task(page)
    await press(page, "k")
    assert await shown_task(page) != skipped
    assert [vote["verdict"] for vote in await votes(api, audit_id)] == ["correct", "incorrect"]


async def test_a_long_passage_opens_at_its_mention_on_a_phone(api, visit):
    text = "Nothing here. " * 200 + "Ada wrote the Notes. " + "Nor here. " * 200
    row = {"subject": "Ada", "predicate": "wrote", "object": "Notes", "text": text}
    audit_id = await api.audit((await api.upload({"long.jsonl": json.dumps(row)}))["id"])
    page = await visit(f"audit={audit_id}&view=annotate", **PHONE)
    await shown_task(page)
    await expect(page.locator("mark.subject")).to_be_in_viewport(ratio=1)
    for verdict in ("Correct", "Unsure"):
        await expect(button(page, verdict)).to_be_in_viewport(ratio=1)
    assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    await click(page, "Correct")
    await sees(page, "All done")


async def test_a_note_begun_before_the_reply_goes_with_the_answer(api, visit, audit_id, link):
    async def slowly(route):
        await typing.wait()
        await route.continue_()

    typing = asyncio.Event()
    page = await visit(link)
    task = await shown_task(page)
    await page.route("**/answer", slowly)
    await page.keyboard.type("xtsource ")
    async with page.expect_response("**/tasks/next"):
        typing.set()
    await page.keyboard.type("says cuckoo\n", delay=40)  # letters that are also keys
    assert await shown_task(page) != task
    (vote,) = await votes(api, audit_id)
    assert (vote["triple"], vote["verdict"], vote["note"]) == (task["triple"]["id"], "incorrect", "source says cuckoo")


async def test_a_note_typed_offline_goes_with_the_answer_once(api, visit, audit_id, link):
    page = await visit(link)
    await shown_task(page)
    await page.route("**/answer", lambda route: route.abort())
    await page.keyboard.type("xtso cux\n")
    await sees(page, "Your answer is saved on this device")
    await page.unroute("**/answer")
    await sees(page, "1 answered")
    assert [vote["note"] for vote in await votes(api, audit_id)] == ["so cux"]


async def test_a_press_as_the_next_task_appears_is_ignored(api, visit, audit_id, link):
    page = await visit(link)
    await shown_task(page)
    await page.evaluate(
        """() => {
            const press = () => document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "c", bubbles: true }));
            const observer = new MutationObserver(() => observer.disconnect() ?? setTimeout(press, 110));
            observer.observe(document.querySelector(".stage"), { childList: true });
            press();
        }"""
    )
    await shown_task(page)
    assert len(await votes(api, audit_id)) == 1


async def test_an_undo_that_never_arrived_is_not_counted_after_a_reload(api, visit, audit_id, link):
    page = await visit(link)
    first, second = await annotate(page, all_correct, most=2)
    await shown_task(page)
    await page.route("**/answer", lambda route: route.abort())
    await press(page, "z")
    await sees(page, "No connection")
    await page.reload()
    await page.unroute("**/answer")
    await press(page, "z")
    assert await shown_task(page) == second
    assert [vote["triple"] for vote in await votes(api, audit_id)] == [first["triple"]["id"]]


async def test_a_skip_is_undone_and_its_note_is_kept(api, visit, audit_id, link):
    page = await visit(link)
    await annotate(page, all_correct, most=1)
    skipped = await shown_task(page)
    await page.keyboard.type("tIn German")
    await page.reload()
    await press(page, "k")
    assert await shown_task(page) != skipped
    await sees(await visit(f"audit={audit_id}&view=review"), "In German")
    await press(page, "z")
    assert await shown_task(page) == skipped
    await expect(page.get_by_label("Note", exact=True)).to_have_value("In German")
    assert len(await votes(api, audit_id)) == 1


async def test_two_undos_at_the_end_of_a_budget_lose_no_answer_or_note(api, visit, plain_id):
    audit_id = await api.audit(plain_id, budget={"answers": 2})
    page = await visit(f"audit={audit_id}&view=annotate")
    for note in ("one", "two"):
        await shown_task(page)
        await page.keyboard.type(f"t{note}\nc")
    await sees(page, "All done")
    await press(page, "z")
    await press(page, "z")
    await shown_task(page)
    await page.reload()
    assert len(await annotate(page, all_correct)) == 2
    assert [vote["note"] for vote in await votes(api, audit_id)] == ["one", "two"]


async def test_an_answer_carries_its_time_without_breaks(visit, link):
    page = await visit(link)
    await shown_task(page)
    async with page.expect_request("**/answer") as sending:
        await page.evaluate(
            """() => {
                let now = performance.now();
                performance.now = () => now;
                const after = (seconds, type, hidden = false) => {
                    now += seconds * 1000;
                    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
                    document.dispatchEvent(new Event(type));
                };
                after(600, "pointermove");  // idle: counts as a minute
                after(100, "visibilitychange", true);  // another minute
                after(50, "visibilitychange");  // hidden: nothing
                const post = fetch;
                window.fetch = (url, options) => post(url, ((window.sent ??= options.body), options));
            }"""
        )
        await page.keyboard.press("c")
    await sending.value
    assert 120 <= json.loads(await page.evaluate("window.sent"))["seconds"] < 170


async def test_nothing_is_answered_from_behind_long_instructions(api, visit, plain_id):
    audit_id = await api.audit(plain_id, instructions="Read with care.\n" * 100)
    page = await visit(f"audit={audit_id}&view=annotate", **PHONE)
    await expect(page.locator(".stage[aria-busy=false] .task")).to_be_attached()
    await page.keyboard.press("c")
    await expect(button(page, "Go to the task")).to_be_in_viewport(ratio=1)
    await page.keyboard.press("Enter")
    await expect(page.locator(".task h1")).to_be_focused()
    await expect(page.locator(".task h1")).to_be_in_viewport(ratio=1)
    assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    assert await votes(api, audit_id) == []


async def test_candidates_under_the_dock_are_counted_on_a_phone(api, visit):
    text = "Smith " + "was seen in the town that day, " * 6
    files = {
        "mentions.tsv": "id\tentity\tsurface\tsource\n" + "".join(f"m{n}\te\tSmith\ts{n}\n" for n in range(6)),
        "sources.jsonl": "\n".join(json.dumps({"id": f"s{n}", "text": f"{text}{n}."}) for n in range(6)),
    }
    audit_id = await api.audit((await api.upload(files))["id"], measure="linking", margin=0.01)
    await api.work(audit_id, lambda task: {"same_as": None}, "admin", most=2)
    page = await visit(f"audit={audit_id}&view=annotate", **PHONE)
    total = len((await shown_task(page))["candidates"])
    assert total > 1
    await expect(button(page, f"None of the {total}")).to_be_in_viewport(ratio=1)
    last, more = page.locator("[data-candidate]").last, page.locator(".more")
    await expect(more).to_contain_text("below")
    await last.evaluate("(button) => button.scrollIntoView({ block: 'center' })")
    await expect(more).to_be_hidden()
    await last.click()
    await sees(page, "3 answered")


async def test_an_annotator_who_reopens_the_page_carries_on_until_any_tab_signs_out(visit, link):
    first = await visit(link)
    await annotate(first, all_correct, most=1)
    await sees(first, "1 answered")
    again = await visit("/", beside=first)
    await click(again, "Continue as Ana")
    await sees(again, "1 answered")
    await click(again, "Instructions")
    await click(again, "Sign out Ana")
    for page in (first, again):
        await expect(page.get_by_label("Token")).to_be_visible()
        await expect(button(page, "Continue as Ana")).to_have_count(0)


async def test_a_panel_worker_does_the_set_tasks_and_is_sent_on(api, visit, audit_id):
    completion = f"{api.base_url}/healthz?code=DONE"
    owner = await visit(f"audit={audit_id}&view=people")
    await owner.get_by_text("New panel link").click()
    await owner.get_by_label("Completion URL").fill(completion)
    await owner.get_by_label("Tasks for each worker").fill("2")
    await click(owner, "Create panel link")
    link = await owner.get_by_label("Panel link").input_value()

    worker = await visit(link)
    await sees(worker, "The link has no worker id")
    await worker.goto(f"{link}&PROLIFIC_PID=w1")
    await annotate(worker, all_correct, most=1)
    await sees(worker, "1 of 2 answered")
    await worker.reload()
    await annotate(worker, all_correct, most=1)
    await worker.wait_for_url(completion)
    assert (await api.estimate(audit_id))["answers"] == 2
    await owner.reload()
    await sees(owner, "1 worker joined, 1 completed")
