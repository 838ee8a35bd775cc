"""Once through the Supervisor: turning it on, a review, the story graph, plans and settings."""

import re

import pytest
from playwright.sync_api import expect

from tests.stack.pages.browsing import NARROW
from tests.stack.served import EXAMPLES

pytestmark = pytest.mark.stack

FILE = "ferry-annual-report-2024.md"
REASON = "The figures match the annual report"


def signed_and_then_outdated(api):
    text = (EXAMPLES / FILE).read_bytes()
    library_id = api.library({FILE: text})
    record_id, run_id = api.begin(library_id)
    api.finish(record_id, run_id)
    digest = api.call("GET", f"/records/{record_id}/package")["digest"]
    decision = {"action": "accept", "package_digest": digest, "reason": REASON}
    api.call("POST", f"/records/{record_id}/decisions", json=decision)
    api.upload(library_id, {FILE: text.replace(b"2.4 million", b"2.6 million")})
    return record_id, library_id


def press(place, name):
    place.get_by_role("button", name=name, exact=True).first.click()


def turn_on_and_review(tab, record_id, library_id):
    page = tab.page
    page.goto("/supervisor")
    page.get_by_role("combobox", name="Scope").select_option("some")
    for id_ in (record_id, library_id):
        page.locator(f"[value={id_}]").check()
    press(page, "Turn the Supervisor on")
    press(page, "Review what is new")
    expect(page.locator("#reviews")).to_contain_text(REASON)
    tab.check()
    scope = tab.api.call("GET", "/supervisor")["scope"]
    assert scope == {"library_ids": [library_id], "record_ids": [record_id]}
    press(page, "Review what is new")
    expect(page.locator(".review")).to_contain_text("Nothing new.")
    press(page, "Re-read…")
    press(page, "Start re-reading")
    expect(page.locator(".review")).to_contain_text(re.compile(r"Re-read\s+Completed"))


def correct_and_undo(tab):
    page = tab.page
    page.get_by_role("link", name="Story graph").first.click()
    page.get_by_role("searchbox").fill("passengers")
    page.get_by_role("combobox", name="Kind").select_option("claim")
    expect(page).to_have_url(re.compile("kind=claim"))
    page.locator("#found:not(.loading) .story-title a", has_text="2.4 million").first.click()
    article = page.locator("article")
    press(article, "Correct")
    page.locator("#correction [name=title]").fill("Passengers, since restated")
    press(page, "Save")
    expect(article).to_contain_text("Confirmed by you")
    tab.check()
    press(page, "Undo")
    expect(article).to_contain_text("From a source")
    press(article, "Confirm")
    expect(article).to_contain_text("Confirmed by you")
    page.get_by_role("link", name="Read it as it was then").click()
    expect(page.locator("mark")).to_contain_text("2.4 million")
    page.get_by_role("link", name="To its story line").click()


def carry_a_decision(tab, record_id, library_id):
    page = tab.page
    decision = page.locator(".story-event li", has_text=REASON).get_by_role("checkbox")
    for where in (0, 1):  # a new note, and then added to it
        decision.check()
        press(page, "Save as a note")
        if where:
            page.locator("[name=document_id]").select_option(label="Add to Why we signed.md")
        else:
            page.locator("#noting [name=title]").fill("Why we signed")
        press(page, "Preview")
        expect(page.locator("#note-text")).to_contain_text(REASON)
        press(page, "Save the note")
        expect(decision).not_to_be_checked()
    documents = tab.api.call("GET", f"/libraries/{library_id}/documents")["items"]
    assert {each["name"]: each["version"] for each in documents}["Why we signed.md"] == 2

    decision.check()
    press(page, "Ask a follow-up")
    page.keyboard.type("How many passengers were there?")
    press(page, "Ask")
    expect(page.locator("#toasts")).to_contain_text("Asked.")
    [exchange] = tab.api.call("GET", f"/records/{record_id}/messages")["items"]
    [carried] = exchange["message"]["carried"]
    assert carried["id"] == decision.get_attribute("value")
    page.get_by_role("link", name="Diagram").click()
    expect(page.locator("#diagram [role=status]")).to_have_text(re.compile("Relations: [1-9]"))


def plan_and_answer(tab, record_id):
    page = tab.page
    page.goto("/supervisor/plans/new")
    page.locator("#interval").fill("6")
    page.locator("#interval-unit").select_option(label="hours")
    press(page, "Save")
    expect(page.locator("main")).to_contain_text("Every 6 hours")
    advice = page.locator(".story-suggestion", has_text="A source changed")
    press(advice, "Send to a conversation")
    press(page, "Send")
    expect(page.locator("#toasts")).to_contain_text("Sent to the conversation")
    tab.check()
    page.get_by_role("link", name="Its runs").click()
    expect(page.locator("#activity")).to_contain_text("No run matches")
    page.get_by_role("combobox", name="Plan").select_option("")
    expect(page.locator("#activity tbody tr")).to_have_count(3)

    page.goto(f"/research/{record_id}")
    page.locator("#tab-supervisor").click()
    press(advice, "Accept")
    expect(advice).to_have_count(0)
    assert len(tab.api.call("GET", "/supervisor/suggestions?state=accepted")["items"]) == 1


def fail_to_save_on_a_phone(tab):
    page = tab.page
    page.set_viewport_size(NARROW)
    page.goto("/supervisor/settings")
    page.get_by_role("combobox", name="Period").select_option("dates")
    page.locator("[name='period.start']").fill("2025-03-01")
    page.locator("[name='period.end']").fill("2025-01-01")
    page.get_by_label("Page size").fill("7")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("ends before it starts")
    tab.was_refused(400)
    tab.check()

    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.get_by_role("link", name="Activity").click()
    page.locator("[name='period.end']").fill("2025-04-01")
    assert asked == ["beforeunload"]
    press(page, "Save")
    expect(page.locator("#toasts")).to_contain_text("Saved")
    assert tab.api.call("GET", "/supervisor")["limits"]["page_size"] == 7


def test_the_supervisor_from_off_to_an_answered_suggestion(visit):
    tab = visit("supervisor-walker", "editor")
    record_id, library_id = signed_and_then_outdated(tab.api)
    turn_on_and_review(tab, record_id, library_id)
    correct_and_undo(tab)
    carry_a_decision(tab, record_id, library_id)
    plan_and_answer(tab, record_id)
    fail_to_save_on_a_phone(tab)
