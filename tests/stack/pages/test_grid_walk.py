"""Asking every document the same questions, on a phone."""

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.stack.pages.browsing import NARROW
from tests.stack.served import EXAMPLES

pytestmark = pytest.mark.stack

FILES = ["ferry-annual-report-2024.md", "gazette-electric-ferry.html"]
COLUMNS = ["When did the Kittiwake enter service?", "What is the boiling point of mercury?"]


def test_a_grid_from_the_form_to_a_spreadsheet(visit):
    tab = visit("tabler", viewport=NARROW)
    page = tab.page
    page.goto("/research/new")
    page.locator("input[type=file]").set_input_files([EXAMPLES / name for name in FILES])
    expect(page.locator("#dropped li")).to_have_count(len(FILES))
    page.locator("#question").fill("The new ferry")
    page.locator("#grid summary").click()
    page.locator("[name='task.columns']").fill("\n".join(COLUMNS))
    page.locator("#make-plan").click()
    expect(page.locator("#plan")).to_contain_text("2 rows")
    page.locator("#start").click()

    first = page.locator("table.needs .claim").first
    expect(first).to_contain_text("6 May 2024")
    expect(first).to_be_in_viewport()
    expect(page.locator("#record-head")).to_contain_text("2 of the 4 things asked")
    tab.check()
    page.locator("summary", has_text="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Excel").click()
    with download.value.path().open("rb") as file:
        heads, *rows = openpyxl.load_workbook(file)["Grid"].values
    assert list(heads[1:]) == COLUMNS
    assert [row[2] for row in rows] == ["Not found"] * 2
