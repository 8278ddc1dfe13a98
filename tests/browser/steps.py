"""What a person does in the console."""

import os

import pytest
from playwright.async_api import expect

FIREFOX = os.environ.get("BROWSER_ENGINE") == "firefox"
chromium_only = pytest.mark.skipif(FIREFOX, reason="Firefox cannot be told to do this.")
READY = ".stage[aria-busy=false]"
SETTLED = """async () => {
    for (let n = 0; n < 50 && document.querySelector(".stage[aria-busy=true]"); n++)
        await new Promise((resolve) => setTimeout(resolve, 20));
}"""
"""Playwright's own waiting slows to two looks a second, which would double the time of a whole audit."""
VERDICT_KEYS = {"correct": "c", "incorrect": "x"}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def click(page, name):
    await button(page, name).click()


async def unfold(page, *summaries):
    for summary in summaries:
        await page.get_by_text(summary, exact=True).click()


async def confirm(page, name):
    await click(page.get_by_role("dialog"), name)


async def sees(page, text):
    await expect(page.get_by_text(text).first).to_be_visible()


def figure(page, label):
    return page.locator(".figures div", has=page.get_by_text(label, exact=True)).locator("dd").first


async def choose_files(page, files):
    encoded = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    payload = [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in encoded.items()]
    await page.get_by_label("Graph files").set_input_files(payload)


async def drop(page, path):
    """As from a file manager, which Playwright has no call for."""
    if FIREFOX:
        pytest.skip("Firefox cannot be told to drop a file.")
    zone = await page.locator(".dropzone").bounding_box()
    drag = {
        "x": zone["x"] + 20,
        "y": zone["y"] + 20,
        "data": {"items": [], "files": [str(path)], "dragOperationsMask": 1},
    }
    devtools = await page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        await devtools.send("Input.dispatchDragEvent", {"type": step, **drag})


async def downloaded(page, name):
    async with page.expect_download() as download:
        await click(page, name)
    return (await (await download.value).path()).read_text()


async def close_instructions(page):
    if await page.locator("dialog.briefing").count():
        await click(page, "Go to the task")
        await expect(page.locator("dialog")).to_have_count(0)


async def shown_task(page):
    """The ids on the screen, in the shape of the API's task. None once the work is over."""
    await page.evaluate(SETTLED)
    shown = page.locator(f"{READY} :is(.task, .message:has(.button, button))")
    await shown.wait_for()
    await close_instructions(page)
    return await shown.evaluate(
        """(task) => {
            const { triple, mention } = task.dataset;
            const buttons = document.querySelectorAll("[data-candidate]");
            const candidates = [...buttons].map((button) => ({ id: button.dataset.candidate }));
            if (triple) return { kind: "triple", triple: { id: triple } };
            return mention ? { kind: "mention", mention: { id: mention }, candidates } : null;
        }"""
    )


async def press(page, key):
    """Once the screen is ready for it."""
    await expect(page.locator(READY)).to_be_visible()
    await close_instructions(page)
    await page.keyboard.press(key)


async def annotate(page, judge, most=None):
    """Answers by keyboard until the work is over, or `most` tasks. Returns the tasks."""
    done = []
    while len(done) != most and (task := await shown_task(page)):
        judgement = judge(task)
        if task["kind"] == "triple":
            key = VERDICT_KEYS[judgement["verdict"]]
        else:
            ids = [candidate["id"] for candidate in task["candidates"]]
            key = str(ids.index(judgement["same_as"]) + 1) if judgement["same_as"] else "n"
        await page.keyboard.press(key)
        if key == "x" and await shown_task(page) == task:  # the first press showed the rest of the source
            await page.keyboard.press(key)
        done.append(task)
    return done


async def votes(api, audit_id):
    """The votes that stand, oldest first, each with its triple's id."""
    answers = await api.call("GET", f"/v1/work/{audit_id}/answers", limit=1000)
    return [vote | {"triple": asked["task"]["triple"]["id"]} for asked in answers[::-1] for vote in asked["votes"]]
