import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.stack.pages.browsing import AXE, PATIENCE_MILLISECONDS, Tab

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

expect.set_options(timeout=PATIENCE_MILLISECONDS)


@pytest.fixture(scope="module")
def browser():
    """For one module, since Playwright's loop would be in the way of later async tests."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (program and AXE.exists()):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the browser tests need chromium on PATH, and `npm ci` in tests/")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, served):
    """`visit("name", "editor")` adds the user and gives their signed-in Tab, with `.api`."""
    tabs = []

    def sign_in(name, role="researcher", **looks):
        made = served.admin.call("POST", "/users", json={"name": name, "role": role})
        link = served.admin.call("POST", f"/users/{name}/sign-in-link")["path"]
        tabs.append(tab := Tab(browser, served.address()["url"], **looks))
        tab.api = served.client(made["token"])
        tab.sign_in(link)
        return tab

    yield sign_in
    errors = [error for tab in tabs for error in tab.errors]
    for tab in tabs:
        tab.context.close()
    assert errors == []
