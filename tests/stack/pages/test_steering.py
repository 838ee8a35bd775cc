"""Stopping a run, rerunning a section, and pausing a review, each while it is made to wait."""

import re

import pytest
from playwright.sync_api import expect

from tests.stack.served import EXAMPLES

pytestmark = pytest.mark.stack

FILE = "ferry-annual-report-2024.md"
QUESTION = "How many passengers did Neverport ferries carry in 2024?"


def no_review_begins(served, name):
    return served.trigger(
        "hold_reviews",
        f"""before update of status on memory_reviews
        when new.status = 'running' and new.user_id = (select id from users where name = '{name}')
        begin select raise(ignore); end""",
    )


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def stop_timers(page):
    """Until it is reloaded, no poll replaces a button in mid-click and no toast goes away."""
    page.evaluate("() => { window.setTimeout = () => 0; }")


def stop_and_run_again(tab, served, record_id):
    page = tab.page
    with served.held_back(record_id, "verifier"):
        tab.api.call("POST", f"/records/{record_id}/run", json={})
        page.goto(f"/research/{record_id}")
        expect(page.locator("#progress-words")).to_contain_text("Cross-checking")
        press(page, "Stop")
        expect(page.locator("main")).to_contain_text("was stopped before there was a report")
        expect(page.locator("#live .found")).to_contain_text(FILE)
        tab.check()
        press(page, "Run again")
        expect(page.locator("#stop")).to_be_visible()
    expect(page.locator("#record-body")).to_contain_text("2.4 million")


def rerun_a_section(tab, served, record_id):
    page = tab.page
    page.wait_for_load_state()
    version = tab.api.call("GET", f"/records/{record_id}")["package_version"]
    section, outcome = page.locator("[data-section]").first, page.locator("#outcome")
    title, digest = (
        section.locator("h2").text_content(),
        page.locator(".digest code").text_content(),
    )

    def rerun():
        section.locator("summary").click()
        press(section, "Research this section again")
        expect(page.locator("#rerun")).to_contain_text(title)
        press(page, "Start")
        expect(outcome).to_contain_text(f"“{title}” is under way")
        expect(section).to_contain_text("Being redone")

    with served.held_back(record_id, "verifier"):
        rerun()
        press(page, "Stop")
        expect(outcome).to_contain_text("was stopped. The text is as it was.")
        expect(page.locator(".digest code")).to_have_text(digest)
        rerun()
    expect(outcome).to_contain_text("is done")
    expect(page.locator(".digest code")).not_to_have_text(digest)
    tab.check()
    outcome.get_by_role("link", name="What changed").click()
    expect(page.locator("[name=against]")).to_have_value(f"{record_id}@{version}")


def pause_and_stop_reviews(tab, served):
    page = tab.page
    card = page.locator(".review")
    tab.api.call("PUT", "/supervisor", json={"enabled": True})
    page.goto("/supervisor")
    stop_timers(page)
    with no_review_begins(served, "steerer"):
        press(page, "Review what is new")
        press(card, "Pause")
        expect(card).to_contain_text("Paused")
        press(card, "Stop for good")
        press(page, "Confirm")
        expect(card).to_contain_text("Stopped")
        press(page, "Review what is new")
        press(card, "Pause")
        expect(card).to_contain_text("Paused")
    press(card, "Resume")
    expect(card).not_to_contain_text("Paused")
    page.reload()
    expect(card).to_contain_text("Completed")
    log = tab.api.call("GET", "/supervisor/reviews")["items"]
    assert [review["status"] for review in log] == ["completed", "cancelled"]


def send_feedback_to_the_conversation(page, record_id):
    page.goto(f"/research/{record_id}")
    stop_timers(page)
    page.locator("#tab-supervisor").click()
    page.get_by_role("button", name="To the conversation").first.click()
    page.locator("#toasts").get_by_role("link", name="Open it").click()
    expect(page.locator("#conversation")).to_contain_text("From the Supervisor")
    page.reload()
    expect(page.get_by_text("From the Supervisor")).to_be_visible()
    page.locator("#tab-source").click()
    expect(page).to_have_url(re.compile(f"{record_id}$"))


def test_runs_and_reviews_can_be_stopped_and_taken_up_again(visit, served):
    tab = visit("steerer")
    library_id = tab.api.library({FILE: (EXAMPLES / FILE).read_bytes()})
    record_id = tab.api.create(library_id, QUESTION)
    stop_and_run_again(tab, served, record_id)
    rerun_a_section(tab, served, record_id)
    pause_and_stop_reviews(tab, served)
    send_feedback_to_the_conversation(tab.page, record_id)
