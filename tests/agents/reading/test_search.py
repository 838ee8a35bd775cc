"""The Searcher with the real models, on small libraries."""

import pytest

from factdesk.agents.reading import embed_next
from factdesk.agents.roles.planner.plan import plan
from factdesk.agents.roles.searcher.search import search
from factdesk.contracts.claims import Conflict, Side
from factdesk.contracts.task import SubQuestion, Task
from factdesk.contracts.work import PlanRequest, SearchRequest
from tests.agents.reading.library import Library
from tests.shared_data import DATA, needs_data

pytestmark = pytest.mark.models

PEOPLE = {
    "quill.md": "# Ada Quill\n\nAda Quill was a printer, born in Marlwick in 1840.",
    "marlwick.md": "# Marlwick\n\nMarlwick is a market town. The River Senn flows through it.",
    "dunby.md": "# Dunby\n\nDunby is a market town. The River Orle flows through it.",
    "hall-1.md": "# Ash Hall (Kent)\n\nAsh Hall is a manor house. It was built in 1620.",
    "hall-2.md": "# Ash Hall (Ohio)\n\nAsh Hall is a college dormitory built in 1931.",
    "tea.md": "# Tea\n\nTea is made from the leaves of a shrub. It is drunk hot or cold.",
}
GUIDE = """# 养犬登记办事指南

一、受理条件：有固定住所且独户居住。

二、申请材料：身份证明、犬只免疫证明。

三、收费标准：每只每年300元。

四、办理时限：5个工作日。
"""


def report(place, year, growth):
    return (
        f"# {year}年{place}省政府工作报告\n\n一、{year - 1}年工作回顾\n\n"
        f"全省生产总值增长{growth}%。\n\n二、{year}年主要任务\n\n"
        f"今年主要预期目标是：生产总值增长{growth + 1}%左右。"
    )


def law(year, days):
    return (
        f"# 图书借阅条例\n\n{year}年3月1日 通过\n\n第一条 在本市公共图书馆借书，适用本条例。\n\n"
        f"第二条 图书的借阅期限为{days}日，期满应当归还。\n\n第三条 本条例自{year}年6月1日起施行。"
    )


@pytest.fixture
async def library(tmp_path):
    async with Library.open(tmp_path / "search.db") as opened:
        yield opened


@pytest.fixture
def ask(library, models):
    async def run(question, **options):
        task = Task(question, library_ids=(library.id,))
        request = SearchRequest(task, SubQuestion("q1", question), **options)
        return await search(request, library.index, library.loader, models)

    return run


def said(found, reserve=False):
    return " ".join(each.text for each in found.candidates if each.reserve == reserve)


async def test_an_empty_library_has_no_answer(ask):
    assert (await ask("Who was Ada Quill?")).candidates == ()


async def test_a_name_is_followed_into_another_document(library, ask):
    await library.add(PEOPLE)
    found = await ask("Which river flows through the town where Ada Quill was born?")
    assert "born in Marlwick" in said(found) and "River Senn" in said(found)
    assert "Marlwick" in found.queries
    cited = {c.source_id for each in found.candidates for c in each.citations}
    assert {card.id for card in found.sources} == cited


async def test_a_documents_own_date_answers_only_a_question_about_the_document(library, ask):
    review = "# Senn Bridge Review\n\nDate: 2025-06-02\n\nThe Senn Bridge opened in 1931."
    await library.add({"review.md": review})
    assert "2025" not in said(await ask("When did the Senn Bridge open?"))
    assert "2025" in said(await ask("What is the date of the Senn Bridge Review?"))


async def test_each_reading_of_a_name_is_covered(library, ask):
    await library.add(PEOPLE)
    text = said(await ask("When was Ash Hall built?"))
    assert "1620" in text and "1931" in text and "Quill" not in text


@pytest.mark.parametrize(
    "question", ["How do volcanoes form?", "When was Birch Lodge built?", "Where was Ben Nib born?"]
)
async def test_what_the_library_does_not_say_is_not_answered(library, ask, question):
    await library.add(PEOPLE)
    assert said(await ask(question)) == ""


async def test_the_place_and_year_that_are_asked_for_choose_the_passage(library, ask):
    await library.add({"a.md": report("湖北", 2022, 3), "b.md": report("湖南", 2022, 7)})
    assert said(await ask("湖南2021年生产总值增长了多少？")) == "全省生产总值增长7%。"
    assert "增长4%" in said(await ask("湖北2022年的GDP增长目标是多少？"))
    assert said(await ask("河北2021年生产总值增长了多少？")) == ""
    assert said(await ask("湖南2015年生产总值增长了多少？")) == ""


async def test_a_law_answers_what_holds_in_a_province_but_not_what_it_did(library, ask):
    national = law(2020, "三十").replace("# ", "# 中华人民共和国").replace("本市", "")
    await library.add({"a.md": report("湖南", 2022, 7), "法.md": national})
    assert "三十日" in said(await ask("在湖南，图书的借阅期限是多久？"))
    assert "三十日" in said(await ask("湖南关于图书借阅期限的规定有什么进展？"))
    assert said(await ask("湖南在图书借阅期限方面有什么进展？")) == ""


async def test_the_law_in_force_answers_and_its_old_text_is_kept_in_reserve(library, ask):
    await library.add({"旧.md": law(2010, "二十"), "新.md": law(2020, "三十")})
    found = await ask("借阅期限是多久？")
    assert "三十日" in said(found) and "二十日" not in said(found)
    assert "二十日" in said(found, reserve=True)
    old = said(await ask("图书借阅条例修订前，借阅期限是多久？"))
    assert "二十日" in old and "三十日" not in old

    sides = tuple(Side(each.text, each.citations) for each in found.candidates)
    dates = said(await ask("借阅期限是多久？", settle=(Conflict("x", "q1", sides),)))
    assert "2010年6月1日起施行" in dates and "2020年6月1日起施行" in dates


async def test_a_guide_answers_from_the_field_of_the_service_that_is_named(library, ask):
    await library.add({"犬.md": GUIDE, "船.md": GUIDE.replace("养犬", "渔船").replace("300", "80")})
    assert said(await ask("办养犬登记要多少钱？")) == "收费标准：每只每年300元。"
    assert said(await ask("办护照要多少钱？")) == ""
    await library.add({"犬.md": GUIDE.replace("三、收费标准：每只每年300元。", "")})
    assert "80元" not in said(await ask("养犬登记的收费标准是多少？"))


async def test_a_small_library_is_searched_by_meaning_before_it_is_indexed(library, ask):
    await library.add(PEOPLE)
    found = await ask("茶是用什么做的？")
    assert "leaves of a shrub" in said(found) and found.shortfalls == ()
    assert (await ask("How do volcanoes form?")).shortfalls == ()


async def test_another_language_is_searched_once_its_vectors_are_there(
    library, ask, models, monkeypatch
):
    monkeypatch.setattr("factdesk.agents.reading.likeness.FEW_PASSAGES", 1)
    await library.add(PEOPLE)
    assert [each.kind for each in (await ask("茶是用什么做的？")).shortfalls] == ["index_pending"]
    assert (await ask("What is tea made from?")).shortfalls == ()
    while await embed_next(library.db, models):
        pass
    found = await ask("茶是用什么做的？")
    assert "leaves of a shrub" in said(found) and found.shortfalls == ()


@needs_data
async def test_a_question_of_law_gets_its_two_articles(library, models):
    await library.add({p.name: p.read_bytes() for p in (DATA / "documents" / "policy").iterdir()})
    task = Task("行政复议的申请期限是多久？哪些情况必须先复议再起诉？", library_ids=(library.id,))
    period, cases = [
        (await search(SearchRequest(task, part), library.index, library.loader, models)).candidates[
            0
        ]
        for part in (await plan(PlanRequest(task))).plan.sub_questions
    ]
    assert period.text.startswith("第二十条") and "超过六十日的除外" in period.text
    assert cases.text.startswith("第二十三条") and "（五）" in cases.text


@pytest.mark.parametrize(("template", "whole"), [("report", False), ("briefing_outline", True)])
async def test_a_template_with_a_section_for_each_field_gets_the_whole_guide(
    library, models, template, whole
):
    await library.add({"guide.md": GUIDE})
    task = Task("养犬登记收费多少？", template=template, library_ids=(library.id,))
    request = SearchRequest(task, SubQuestion("q1", task.question))
    text = said(await search(request, library.index, library.loader, models))
    assert "300元" in text and ("5个工作日" in text) == whole
