import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import unavailable

PROGRAMS = {"chromium": ["chromium", "chromium-browser", "google-chrome"], "firefox": ["firefox-esr", "firefox"]}

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def client(serve, indexed, examples):
    """A server of the examples. Change nothing through it."""
    with serve(examples, "--index", indexed.path) as opened:
        yield opened


@pytest.fixture(scope="module")
def browser(request):
    """Chromium, unless a test asks for Firefox."""
    name = getattr(request, "param", "chromium")
    program = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
    if not program:
        unavailable(f"the page's tests need {name} on the PATH")
    with sync_playwright() as playwright:
        channel = "moz-firefox" if name == "firefox" else None  # as Mozilla builds it, without Playwright's patches
        yield getattr(playwright, name).launch(executable_path=program, channel=channel)


@pytest.fixture
def page(browser):
    """Fails its test on any script error, or any request that leaves this machine."""
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        opened, problems = context.new_page(), []
        opened.on("pageerror", lambda error: problems.append(error))
        opened.on("request", lambda one: re.match(r"http://127\.0\.0\.1:|blob:|data:", one.url) or problems.append(one))
        yield opened
        assert problems == []
