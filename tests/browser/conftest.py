"""One browser and one server for all the tests.

BROWSER_ENGINE=firefox drives Firefox in place of Chromium. BROWSER_SERVER=scaled puts the scaled set-up behind it.
"""

import os
import shutil

import pytest
from playwright.async_api import async_playwright, expect

from deploy.stack import Stack, scratch_folder
from tests.browser.steps import FIREFOX
from tests.harness import ADMIN, Api

PATIENCE_MS = int(os.environ.get("BROWSER_PATIENCE_MS", 60_000))
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


if os.environ.get("BROWSER_SERVER") == "scaled":

    @pytest.fixture(scope="session")
    async def api():
        with scratch_folder() as folder:
            async with Stack(folder, ADMIN) as stack, Api(stack.gateway.url) as client:
                yield client


def on_path(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"The browser tests need {names[0]} on PATH."
    return found


@pytest.fixture(scope="session")
async def browser():
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright:
        if FIREFOX:  # this channel drives an ordinary Firefox, over WebDriver BiDi
            yield await playwright.firefox.launch(
                channel="moz-firefox", executable_path=on_path("firefox", "firefox-esr")
            )
        else:
            chromium = on_path("chromium", "chromium-browser", "google-chrome")
            yield await playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
async def visit(api, browser):
    """Opens a link, by default in a browser profile of its own.

    A script error, a breach of the content security policy or a request to another host fails the test.
    """
    contexts, faults = [], []

    async def open_page(link="", *, beside=None, **options):
        if beside is None:
            contexts.append(await browser.new_context(base_url=str(api.base_url), **options))
        page = await (beside.context if beside else contexts[-1]).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: str(api.base_url) in request.url or faults.append(request.url))
        await page.goto(link if "/" in link else f"/#token={ADMIN}&{link}")
        return page

    yield open_page
    for context in contexts:
        await context.close()
    assert not faults
