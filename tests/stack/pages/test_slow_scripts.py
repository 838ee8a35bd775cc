"""What a reader does before a page's scripts have arrived is done when they have."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.stack.served import wait_for

pytestmark = pytest.mark.stack


@contextmanager
def before_its_scripts(page, address):
    waiting = []
    page.route("**/start.js", lambda route: waiting.append(route), times=1)
    page.goto(address, wait_until="commit")
    wait_for(lambda: page.evaluate("0") or waiting, "the request")  # a call lets routes arrive
    yield
    waiting[0].continue_()
    page.unroute("**/start.js")


def test_a_filter_a_click_and_a_form_wait_for_slow_scripts(visit):
    tab = visit("hasty reader", hasty=True)
    page = tab.page
    tab.api.create(tab.api.library({"ferries.md": b"Ferries run daily."}), "When do ferries run?")

    with before_its_scripts(page, "/research"):
        expect(page.locator(".record")).to_have_count(1)
        page.get_by_role("searchbox").fill("bridges")
    expect(page.locator(".record")).to_have_count(0)

    with before_its_scripts(page, "/libraries"):
        page.get_by_role("button", name="New library").click()
    expect(page.locator("#new-library")).to_be_visible()

    with before_its_scripts(page, "/research/new"):
        page.locator("#question").fill("How often do ferries run?")
        page.get_by_label("examples").check()
        page.locator("#make-plan").dblclick()
    page.wait_for_url("**/research/rec_*/plan")
    assert len(tab.api.call("GET", "/records")["items"]) == 2
