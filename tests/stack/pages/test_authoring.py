"""An author and an editor at one report, in Chinese, by keyboard and on a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests.stack.pages.browsing import NARROW, Tab

pytestmark = pytest.mark.stack

FILES = {
    "年报.txt": "乌有市交通年报\n\n2024年，全市共有公共自行车站点620个。\n\n"
    "2024年，全市公共自行车租用量为2100万次。"
}
QUESTION = "2024年乌有市有多少个公共自行车站点？2024年公共自行车租用量是多少？"


def test_an_edit_is_checked_and_a_page_that_missed_it_cannot_sign(visit, served, browser):
    author = visit("report-author", locale="zh-CN")
    record_id, run_id = author.api.begin(author.api.library(FILES), QUESTION)
    author.api.finish(record_id, run_id)
    editor = visit("report-editor", "editor", locale="zh-CN", viewport=NARROW, color_scheme="dark")
    editor.page.goto(f"/inbox/{record_id}")

    page = author.page
    page.goto(f"/research/{record_id}")
    first, second = (page.locator("[data-section] .claim").nth(n) for n in (0, 1))
    first.focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#evidence mark")).to_contain_text("2100万次")
    page.keyboard.press("ArrowUp")
    expect(page.locator("#evidence mark")).to_contain_text("620个")
    page.keyboard.press("e")
    page.get_by_role("textbox", name="句子").fill("2024年，全市共有公共自行车站点920个。")
    author.check()
    page.keyboard.press("Enter")
    expect(page.locator("#toasts")).to_contain_text("改动已核查")
    expect(first).to_have_class(re.compile(r"\b(reject|unknown|narrow)\b"))
    expect(page.locator("#evidence")).to_contain_text("由 report-author 写入")
    expect(page.locator("#evidence mark")).to_contain_text("620个")

    stale = editor.page
    stale.get_by_role("button", name="签发", exact=True).click()
    stale.get_by_role("button", name="以 report-editor 的名义签发").click()
    expect(stale.get_by_role("alert")).to_contain_text("报告已有变动")
    editor.was_refused(409)
    assert author.api.call("GET", f"/records/{record_id}/package")["decisions"] == []

    stale.reload()
    expect(stale.locator(".matter .opposed").first).to_contain_text(
        re.compile("920个.*620个", re.S)
    )
    expect(stale.get_by_role("button", name="签发", exact=True)).to_have_count(0)
    editor.check()
    stale.locator("article .claim").nth(1).click()
    expect(stale.locator("#evidence mark")).to_be_in_viewport()

    second.select_text()
    page.locator("#ask-selection").click()
    expect(page.locator("#ask-about")).to_contain_text("2100万次")
    page.keyboard.type("2024年公共自行车租用量是多少？")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_contain_text("2100万次")

    page.get_by_role("button", name="分享").click()
    page.get_by_role("button", name="生成链接").click()
    expect(page.locator("#link")).to_have_value(re.compile("/shared/"))
    stranger = Tab(browser, served.address()["url"])
    stranger.page.goto(page.locator("#link").input_value())
    stranger.page.locator(".claim").nth(1).click()
    expect(stranger.page.locator("#evidence mark")).to_contain_text("2100万次")
    stranger.check()
    assert stranger.errors == []
    stranger.context.close()

    page.reload()
    menu = page.locator("details.menu", has=page.get_by_text("转为新的研究任务")).first
    menu.locator("summary").click()
    menu.get_by_role("button", name="转为新的研究任务").click()
    page.wait_for_url(re.compile(r"/research/rec_\w+/plan"))
    made = author.api.call("GET", f"/records/{page.url.split('/')[-2]}")
    assert made["id"] != record_id and "公共自行车" in made["task"]["question"]
    author.check()
