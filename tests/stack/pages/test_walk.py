"""From signing in to a signed Word file and its next version, with nothing but the pages."""

import re

import docx
import pytest
from playwright.sync_api import expect

from tests.stack.served import EXAMPLES

pytestmark = pytest.mark.stack

FILES = ["ferry-annual-report-2024.md", "audit-office-review.txt", "gazette-electric-ferry.html"]
QUESTION = "When did the electric ferry Kittiwake enter service?"
ADDED = "How much did the Kittiwake cost to build?"


def ask_and_edit_the_plan(tab):
    page = tab.page
    page.get_by_role("link", name="New research").first.click()
    expect(page.locator("#question")).to_be_visible()
    page.locator("input[type=file]").set_input_files([EXAMPLES / name for name in FILES])
    expect(page.locator("#dropped li")).to_have_count(len(FILES))
    page.locator("#question").fill(QUESTION)
    page.locator("#make-plan").click()
    page.locator("#add-part").click()
    page.keyboard.type(ADDED)


def start_and_reload_in_mid_run(tab, served):
    page, live = tab.page, tab.page.locator("#live")
    with served.held_back(page.url.split("/")[-2], "verifier"):
        page.locator("#start").click()
        expect(page.locator("#progress-words")).to_contain_text("Cross-checking")
        expect(live).to_be_visible()
        expect(live).to_contain_text("2 of 2 sub-questions")
        expect(live).to_contain_text(ADDED)
        expect(live.locator(".found .grade").first).to_have_text(re.compile("[A-D]"))
        shown = live.inner_text()
        page.reload()
        expect(page.get_by_role("button", name="Stop")).to_be_visible()
        assert live.inner_text() == shown
        assert tab.serious_findings() == []


def open_a_citation(tab):
    page = tab.page
    page.locator("[data-section] .claim", has_text="6 May 2024").first.click()
    evidence = page.locator("#evidence")
    expect(evidence.locator("mark").first).to_contain_text("6 May 2024")
    expect(evidence).to_contain_text("It works the Gull Island route")  # around the quote
    for told in ("Supported", "Confirmed by independent sources", QUESTION):
        expect(evidence).to_contain_text(told)
    expect(page.locator("#live .parts")).to_be_hidden()
    page.locator("#live summary").click()
    expect(page.locator("#live .parts .searched")).to_have_count(2)
    tab.check()


def settle_the_conflict_and_sign(tab):
    page = tab.page
    page.get_by_role("link", name="Inbox").click()
    # The inbox is the whole group's, and other tests have records in it.
    record_id = tab.api.call("GET", "/records", params={"mine": True})["items"][0]["id"]
    link, more = (
        page.locator(f"a[href='/inbox/{record_id}']"),
        page.locator(".pager a[href*=cursor]"),
    )
    page.wait_for_url("**/inbox")
    while not link.count():
        page.goto(more.get_attribute("href"))
    link.click()

    sides = page.locator(".matter.current .opposed > div")
    expect(sides).to_have_count(2)
    assert sides.nth(0).bounding_box()["y"] == sides.nth(1).bounding_box()["y"]
    audited = ["18.4 million" in side for side in sides.all_inner_texts()].index(True)
    tab.check()
    page.keyboard.press(str(audited + 1))
    page.keyboard.type("The audit is later, and independent")
    page.keyboard.press("Enter")

    expect(page.get_by_role("button", name="Sign", exact=True)).to_be_focused()
    expect(page.locator("article section").first).to_contain_text("18.4 million")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Sign as walker").click()
    expect(page.locator(".signature")).to_contain_text("walker signed")
    page.get_by_role("link", name="Open the record").click()
    expect(page.locator("#tab-source")).to_be_visible()


def download_word(page):
    page.locator("summary", has_text="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Word").click()
    text = "\n".join(p.text for p in docx.Document(str(download.value.path())).paragraphs)
    for said in ("accepted by walker", "18.4 million", "The audit is later, and independent"):
        assert said in text


def regenerate_and_compare(tab):
    page = tab.page
    page.get_by_label("More", exact=True).click()
    page.get_by_role("button", name="Regenerate", exact=True).click()
    page.get_by_role("button", name="Regenerate now").click()
    expect(page.locator(".versions")).to_contain_text("2/2")
    page.locator(".record-head .meta").get_by_role("link", name="Compare versions").click()
    signed, fresh = (page.locator(".pair.whole article").nth(n) for n in (0, 1))
    expect(signed.locator("section").first).to_contain_text("18.4 million")
    expect(fresh.locator("section").first).to_contain_text("takes no side")
    expect(page.locator(".changes")).to_contain_text("18.4 million")
    tab.check()
    page.go_back()
    page.get_by_role("link", name="Previous version").click()
    expect(page.locator(".signature")).to_contain_text("walker signed")


def test_the_walk_from_a_question_to_a_signed_report(visit, served):
    tab = visit("walker", "editor")
    ask_and_edit_the_plan(tab)
    start_and_reload_in_mid_run(tab, served)
    open_a_citation(tab)
    settle_the_conflict_and_sign(tab)
    download_word(tab.page)
    regenerate_and_compare(tab)
