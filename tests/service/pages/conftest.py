import re
import shutil

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.waiting import PATIENCE

QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}

expect.set_options(timeout=PATIENCE * 1000)


# Not for the session: Playwright holds the thread's event loop, which other tests need.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "These tests need Chromium on PATH. `make test` installs it."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser, server):
    """Fails the test on a script's error, a breach of the policy, or a request to elsewhere."""
    faults = []
    with browser.new_context(base_url=server.url, viewport=LAPTOP) as context:
        context.set_default_timeout(PATIENCE * 1000)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        own = (server.url, "data:", "blob:")
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        yield page
    assert faults == []


@pytest.fixture
def sign_in(page, server):
    def sign_in(role, address="/app"):
        page.goto(address)
        page.get_by_label("Your key").fill(server.key(role))
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        page.wait_for_load_state()

    return sign_in


@pytest.fixture
def check_page(page):
    """No serious finding by axe-core, and no sideways scrolling on a phone."""

    def check():
        page.wait_for_load_state()
        # A report's frame runs no script, so axe cannot enter it. The report is checked alone.
        found = Axe().run(page, options={"resultTypes": ["violations"], "iframes": False})
        assert [
            (each["id"], [node["html"] for node in each["nodes"]])
            for each in found.response["violations"]
            if each["impact"] in ("serious", "critical")
        ] == []
        page.set_viewport_size(PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        page.set_viewport_size(LAPTOP)

    return check


@pytest.fixture
def visitor(server):
    """A signed-in client that runs no script. Its `csrf` is the token of its forms."""

    def visitor(role="recruiter", key=None):
        client = httpx.Client(base_url=f"{server.url}/app", timeout=PATIENCE)
        client.signed_in = client.post("/sign-in", data={"key": key or server.key(role)})
        client.csrf = re.search(r'name="csrf" value="(\w+)"', client.get("/vacancies").text)[1]
        return client

    return visitor
