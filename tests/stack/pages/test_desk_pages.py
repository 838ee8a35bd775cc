"""Checking a draft, and a tour of the pages around the report."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.stack.pages.browsing import NARROW

pytestmark = pytest.mark.stack

REPORT = "Neverport ferries carried 2.4 million passengers in 2024."
WRONG = "Neverport ferries carried 9 million passengers in 2024."
SELECT = """(paragraph, [start, end]) =>
    getSelection().setBaseAndExtent(paragraph.firstChild, start, paragraph.firstChild, end)"""


def file(name, text):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": text.encode()}


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


def test_a_draft_is_marked_sentence_by_sentence(visit):
    tab = visit("draft checker")
    page = tab.page
    tab.api.library({"annual.md": REPORT.encode()})
    page.goto("/check")
    page.get_by_role("textbox", name="Draft").fill(f"{REPORT} {WRONG}")
    button(page, "Check").click()

    expect(page.locator("#outcome")).to_have_text("1 sentence needs a look, of 2 checked")
    expect(page.locator("article .is-supported")).to_have_text(REPORT)
    expect(page.locator("article .is-reject")).to_have_text(WRONG)
    evidence = page.get_by_role("complementary", name="Evidence")
    expect(evidence).to_contain_text("Contradicted", use_inner_text=True)
    tab.check()
    page.locator("article .is-supported").click()
    expect(evidence).to_contain_text("Supported", use_inner_text=True)
    page.keyboard.press("Enter")
    with tab.context.expect_page() as source:
        page.keyboard.press("Enter")
    expect(source.value.locator("mark")).to_have_text(REPORT)
    source.value.close()

    button(page, "Change the draft").click()
    page.locator("[name=file]").set_input_files(file("speech.md", WRONG))
    button(page, "Check").click()
    expect(page.locator("#outcome")).to_have_text("1 sentence needs a look, of 1 checked")
    with page.expect_download() as download:
        button(page, "Word, with comments").click()
    assert download.value.suggested_filename == "speech (checked).docx"
    with zipfile.ZipFile(download.value.path()) as copy:
        assert b"2.4 million" in copy.read("word/comments.xml")


def test_from_a_new_library_to_a_plan_on_a_phone_in_the_dark(visit):
    tab = visit("手机用户", locale="zh-CN", viewport=NARROW, color_scheme="dark")
    page = tab.page
    tab.check()
    page.goto("/libraries")
    button(page, "新建资料库").click()
    page.keyboard.type("桥梁\n")
    page.wait_for_url("**/libraries/lib_*")
    library = page.url
    files = [file("桥.txt", "𠮷祥桥建于2021年。桥长八百米。"), file("坏.pdf", "%PDF-1.4")]
    page.locator("#upload input").set_input_files(files)
    expect(page.locator("#documents")).to_contain_text("读取失败：已损坏")
    tab.check()

    page.get_by_role("link", name="桥.txt").click()
    page.wait_for_url("**/sources/*")
    page.locator("#text [data-start]").evaluate(SELECT, [12, 18])  # 𠮷 takes two of these units
    button(page, "把这段加入资料篮").click()
    tab.check()
    page.get_by_role("link", name="查看资料篮").click()
    expect(page.locator("#basket")).to_contain_text("“桥长八百米。”")
    tab.check()

    page.get_by_role("link", name="用这些材料研究").click()
    page.locator("#question").fill("近年来建了哪些桥？")
    tab.check()
    button(page, "制定计划").click()
    page.get_by_label("“近年来”指哪段时间？").fill("2020年以来")
    button(page, "继续").click()
    expect(page.locator(".part-text").first).to_have_value(re.compile("2020年以来"))
    button(page, "添加子问题").click()
    page.keyboard.type("桥有多长？")
    button(page, "上移").last.click()
    tab.check()
    button(page, "保存，稍后再做").click()
    expect(page.locator("#toasts")).to_contain_text("已保存")
    [record] = tab.api.call("GET", "/records")["items"]
    assert record["plan"]["sub_questions"][-2]["text"] == "桥有多长？"
    assert len(record["task"]["materials"]) == 1

    page.goto("/research")
    tab.check()
    page.locator(".record summary").click()
    page.get_by_role("button", name=re.compile("^归档")).click()
    expect(page.locator("#records")).to_contain_text("当前没有研究")
    page.get_by_role("link", name="已归档").click()
    page.wait_for_url("**archived=true")
    page.locator(".record summary").click()
    page.get_by_role("button", name=re.compile("^删除")).click()
    button(page, "确定").click()
    expect(page.get_by_role("heading", name="从第一份报告开始")).to_be_visible()
    assert tab.api.call("GET", "/records?archived=any")["items"] == []

    page.goto(library)
    button(page, "删除资料库").click()
    button(page, "确定").click()
    expect(page.get_by_text("还没有资料库")).to_be_visible()


def test_an_admin_adds_a_user_and_a_group_and_looks_at_the_rest(visit):
    tab = visit("touring admin", "admin")
    page = tab.page
    page.goto("/admin")
    button(page, "Add a user").click()
    page.keyboard.type("invited\n")
    link = page.get_by_label("Sign-in link for invited")
    expect(link).to_have_value(re.compile(r"^http://.*/sign-in#fd_"))
    tab.check()

    page.goto("/admin/groups")
    button(page, "New group").click()
    page.keyboard.type("Transport desk\n")
    group = page.get_by_role("listitem").filter(has_text="Transport desk")
    button(group, "Members").click()
    group.get_by_label("invited").check()
    expect(group).to_contain_text("1 member")
    page.keyboard.press("Escape")
    button(group, "Allowance").click()
    group.get_by_label("Runs at once").fill("2")
    group.get_by_label("Only the language models").check()
    button(group, "Save").click()
    expect(group).to_contain_text("At once: 2 · No language model")
    tab.check()

    for path in ("users/invited", "models", "services", "usage", "operations"):
        page.goto(f"/admin/{path}")
        tab.check()

    page.goto("/account")
    expect(page.locator("#over-http")).to_contain_text(page.url.replace("/account", "/mcp"))
    tab.check()
    button(page, "Issue a token").click()
    expect(page.get_by_label("API token for touring admin")).to_have_value(re.compile("^fd_"))
    expect(page.locator("#tokens li")).to_have_count(2)


def test_going_back_and_reloading_lose_nothing_and_make_nothing(visit):
    tab = visit("hesitant")
    page = tab.page
    library_id = tab.api.library({"annual.md": REPORT.encode()})
    page.goto(f"/research/new?library={library_id}")
    for question in ("How many ferries are there?", "How many passengers were carried?"):
        page.locator("#question").fill(question)
        page.locator("#make-plan").click()
        expect(page.locator(".part-text").first).to_have_value(question)
        page.go_back()
        expect(page.locator("#question")).to_have_value(question)
    assert [record["title"] for record in tab.api.call("GET", "/records")["items"]] == [question]
    assert "zone=" in page.evaluate("document.cookie")

    page.goto("/check")
    page.get_by_role("textbox", name="Draft").fill(WRONG)
    page.reload()
    expect(page.get_by_role("textbox", name="Draft")).to_have_value(WRONG)
