"""Once through a record's map: it grows, is edited in all three views, and is rebuilt."""

import re

import pytest
from playwright.sync_api import expect

from tests.stack.pages.browsing import NARROW
from tests.stack.served import EXAMPLES

pytestmark = pytest.mark.stack

FILES = ["ferry-annual-report-2024.md", "gazette-electric-ferry.html"]
# The paper services search in English alone, so a dive into this node asks none of them.
NODE = "夜航"
BIBTEX = "@article{a,\n title={RakeNet: Sorting Pebbles},\n abstract={We propose RakeNet.}\n}"
# Frame callbacks run in the order of asking, so a painting that is waiting comes first.
NEXT_PICTURE = "canvas => new Promise(requestAnimationFrame).then(() => canvas.toDataURL())"


def submit(page, **fields):
    dialog = page.locator("dialog[open]")
    for name, value in fields.items():
        dialog.locator(f"[name={name}]").fill(value)
    dialog.locator("button.primary").click()


def settle(page):
    """Until a change is saved, the page is rendered again, and the chosen item's panel is in."""
    expect(page.locator("dialog[open], [aria-busy], .loading, #item[inert]")).to_have_count(0)


def open_view(page, name):
    page.get_by_role("link", name=name).click()
    page.wait_for_url(f"**?view={name.lower()}")


def watch_it_grow(tab, served):
    page = tab.page
    library_id = tab.api.library({name: (EXAMPLES / name).read_bytes() for name in FILES})
    record_id = tab.api.create(library_id)
    with served.held_back(record_id, "writer"):
        with served.held_back(record_id, "searcher"):
            tab.api.call("POST", f"/records/{record_id}/run", json={})
            page.goto(f"/research/{record_id}/map?view=tree")
            expect(page.locator("#map-content")).to_contain_text("No branches yet")
        page.locator(".twig[data-sketched]").first.click()
        expect(page.locator("#item")).to_contain_text("when the run has ended")
        open_view(page, "Timeline")
        expect(page.locator(".moment[data-sketched]").first).to_be_visible()
        open_view(page, "Graph")
        expect(page.locator(".drawing [role=status]")).to_have_text(re.compile("Nodes: [1-9]"))
    expect(page.locator("#growth")).to_have_count(0)
    expect(page.locator(".index .claim").first).to_be_visible()
    page.reload()  # the run's end may still have a refresh to come, which would cross the edits
    return record_id


def edit_the_graph(tab):
    page, panel = tab.page, tab.page.locator("#item")
    page.locator("#find").fill("entered service")
    page.locator("#find").press("Enter")
    expect(panel.locator("blockquote").first).to_contain_text("6 May 2024")
    expect(panel.locator(".ground a").first).to_have_attribute("href", re.compile(r"\?start=\d+"))
    tab.check()

    page.locator("#open-edge").click()
    submit(page, to_node=NODE)
    settle(page)
    expect(panel).to_contain_text("Added by hand")
    panel.get_by_role("button", name=NODE).click()
    expect(panel).to_contain_text("Only named")
    panel.get_by_role("button", name="Edit").click()
    submit(page, description="Sailings after dark")
    settle(page)
    expect(panel.locator(".told")).to_have_text("Sailings after dark")
    panel.get_by_role("button", name="Deep dive").click()
    submit(page)
    settle(page)
    expect(panel).to_contain_text("From the map alone")

    canvas = page.locator("canvas[data-settled]")
    canvas.press("Shift+ArrowRight")
    assert NODE in page.evaluate("Object.values(localStorage).join()")
    canvas.press("Escape")
    expect(page.locator("#chosen")).to_be_hidden()
    before = canvas.evaluate(NEXT_PICTURE)
    canvas.press("+")
    assert canvas.evaluate(NEXT_PICTURE) != before
    canvas.press("ArrowRight")
    expect(page).to_have_url(re.compile("node="))


def edit_the_tree(tab):
    page, panel = tab.page, tab.page.locator("#item")
    open_view(page, "Tree")
    page.locator("#open-branch").click()
    submit(page, path="Routes\nC++\nC#")
    settle(page)
    routes, last = (
        page.get_by_role("treeitem", name=re.compile(f"^{n}")) for n in ("Routes", "C#")
    )
    expect(last).to_have_attribute("aria-level", "4")
    last.drag_to(routes)
    expect(last).to_have_attribute("aria-level", "3")
    settle(page)
    panel.get_by_role("button", name="Move").click()
    page.locator("#move select").select_option(index=0)
    submit(page)
    settle(page)
    expect(last).to_have_attribute("aria-level", "2")
    routes.press("ArrowLeft")
    expect(page.get_by_role("treeitem", name="C++")).to_have_count(0)
    tab.check()
    routes.press("Enter")
    expect(panel.locator("article h2")).to_have_text("Routes")
    panel.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Confirm").click()
    expect(routes).to_have_count(0)
    settle(page)


def edit_the_timeline_on_a_phone(tab):
    page, events = tab.page, tab.page.locator(".moment")
    page.set_viewport_size(NARROW)
    open_view(page, "Timeline")
    page.locator("#open-event").click()
    submit(page, label="First night sailing", time="some day")
    expect(page.get_by_role("alert")).to_contain_text("Write the time like 2017")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    submit(page, time="2031年9月")
    settle(page)
    expect(events.last).to_contain_text("First night sailing")
    page.locator("#item").get_by_role("button", name="Edit").click()
    submit(page, time="1901")
    settle(page)
    expect(events.first).to_contain_text("First night sailing")
    tab.check()


def make_one_from_bibtex(tab):
    """One entry with its abstract, so no paper service is asked."""
    page = tab.page
    page.get_by_role("button", name="New map").click()
    page.get_by_text("From papers").click()
    page.get_by_label("pasted BibTeX").fill(BIBTEX)
    submit(page, title="Pebbles")
    page.wait_for_url("**/maps/map_*")
    expect(page.locator(".index button")).to_have_text([re.compile("^RakeNet")] * 2)
    page.goto("/maps")


def drag_the_only_node_and_click_it(page):
    expect(page.locator("#item article h2")).to_have_text("Gull Island")
    settle(page)
    canvas = page.locator("canvas[data-settled]")
    canvas.press("Escape")
    canvas.evaluate(NEXT_PICTURE)  # a click finds a node where it was last painted
    box = canvas.bounding_box()
    middle = {"x": box["width"] / 2, "y": box["height"] / 2 - 18}
    corner = {"x": 60, "y": 60}
    canvas.drag_to(canvas, source_position=middle, target_position=corner)
    canvas.evaluate(NEXT_PICTURE)
    canvas.click(position=middle)
    expect(page.locator("#chosen")).to_be_hidden()
    canvas.click(position=corner)
    expect(page.locator("#chosen")).to_be_visible()


def test_a_map_grows_is_edited_and_keeps_its_edits(visit, served):
    tab = visit("map-walker")
    page = tab.page
    record_id = watch_it_grow(tab, served)
    edit_the_graph(tab)
    edit_the_tree(tab)
    edit_the_timeline_on_a_phone(tab)

    page.locator("#map-head").get_by_label("More").click()
    with page.expect_response("**/rebuild") as rebuilding:  # its toast does not stay
        page.get_by_role("button", name="Rebuild").click()
    assert rebuilding.value.ok
    settle(page)
    page.locator("summary", has_text="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="All three").click()
    exported = download.value.path().read_text(encoding="utf-8")
    assert NODE in exported and "First night sailing" in exported and "Routes" not in exported
    nodes = tab.api.call("GET", f"/maps/{record_id}")["graph"]["nodes"]
    assert next(n["edited"] for n in nodes if n["label"] == NODE) == [
        "description",
        "dive",
        "placeholder",
    ]

    page.goto("/maps/aliases")
    page.locator("#open-alias").click()
    submit(page, name="A&B #1", titles="Night Ferries")
    settle(page)
    page.get_by_role("button", name="Delete: A&B #1").click()
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator("main")).not_to_contain_text("Night Ferries")
    settle(page)

    page.goto("/maps")
    make_one_from_bibtex(tab)
    page.get_by_role("button", name="New map").click()
    submit(page, title="Ferries")
    page.wait_for_url("**/maps/map_*")
    page.get_by_role("button", name="Add the first").click()
    submit(page, label="Gull Island")
    drag_the_only_node_and_click_it(page)
