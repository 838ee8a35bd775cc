"""From a question to what is stated, for each way of reading, with the real models."""

import pytest

from factdesk.agents.reading import embed_next
from factdesk.agents.roles.planner.plan import plan
from factdesk.agents.roles.searcher.quotes import Quotes
from factdesk.agents.roles.searcher.search import search
from factdesk.contracts.task import Task
from factdesk.contracts.work import PlanRequest, SearchRequest
from tests.agents.reading.library import Library
from tests.paths import ROOT

pytestmark = pytest.mark.models


def report(place, output, jobs, more=""):
    return f"""# 2022年{place}省政府工作报告

各位代表！现在，我代表省人民政府向大会报告工作，请予审议。

## 一、2021年工作回顾

过去一年，我们团结奋斗、砥砺前行，谱写了高质量发展的崭新篇章。全省生产总值达到{output}亿元、增长7%。城镇新增就业{jobs}万人。{more}

## 二、2022年主要任务

今年主要预期目标是：生产总值增长6%左右，城镇新增就业50万人以上。

认真抓好三方面重点工作：

（一）加快建设先进制造业基地。改造提升传统产业，培育壮大新兴产业，推动产业链向高端迈进。

（二）全面推进乡村振兴战略。坚决守住耕地红线，持续改善农村人居环境，拓宽农民增收渠道。

（三）持续改善生态环境质量。深入打好污染防治攻坚战，统筹推进山水林田湖草系统治理。
"""


def law(year, days, more=""):
    return f"""# 图书借阅条例

{year}年3月1日 通过

第一条 在本市公共图书馆借书，适用本条例。

第二条 图书的借阅期限为{days}日，期满应当归还。

第三条 读者遗失图书的，应当按原价赔偿。

第四条 读者污损图书，影响阅读的，应当赔偿修复费用。
{more}
第九条 本条例自{year}年6月1日起施行。
"""


PROVINCES = {
    "湖南.md": report("湖南", 4600, 75, "技改投资增长12%。"),
    "湖北.md": report("湖北", 5000, 93, "制造业投资增长9%。"),
}
LAWS = {
    "旧.md": law(2010, "二十"),
    "新.md": law(2020, "三十", "\n第五条 读者可以在网上续借一次。\n"),
}
ACCOUNTS = """# Senn Ferries accounts

(in thousands)

| | 2019 | 2018 |
|---|---|---|
| Sales | $7,400 | $6,900 |
| Total current assets | 300 | 280 |
| Total current liabilities | 400 | 350 |
"""


@pytest.fixture
async def library(tmp_path):
    async with Library.open(tmp_path / "ways.db") as opened:
        await opened.add(PROVINCES | LAWS | {"accounts.md": ACCOUNTS})
        yield opened


@pytest.fixture
def ask(library, models):
    async def run(question, **options):
        """Each need, with what is stated for it and how it ended."""
        task = Task(question, library_ids=(library.id,), **options)
        read = []
        for need in (await plan(PlanRequest(task), library.index)).plan.sub_questions:
            found = await search(SearchRequest(task, need), library.index, library.loader, models)
            read.append((need, [c for c in found.candidates if not c.reserve], found.coverage[0]))
        return read

    return run


def said(read):
    return " ".join(candidate.text for _, candidates, _ in read for candidate in candidates)


def cells(read):
    return {(need.row, need.column): [c.answer for c in own] for need, own, _ in read}


async def test_a_growth_rate_only_partly_answers_for_an_amount(ask):
    ((_, candidates, coverage),) = await ask("2021年湖南省技改投资是多少？")
    assert "增长12%" in candidates[0].text
    assert (candidates[0].answer, coverage.state) == ("", "thin")


async def test_a_cell_has_the_year_and_the_unit_of_its_own_figure(ask, library):
    await library.add({path.name: path.read_text() for path in (ROOT / "examples/ports").iterdir()})
    read = await ask("Compare the revenue and employees of Birch Docks and Cedar Quay in 2024")
    found = {
        (need.row, need.column): (own[0].answer, own[0].context.years, own[0].context.unit)
        for need, own, _ in read
        if own
    }
    assert found == {
        ("Birch Docks", "revenue"): ("94", (2024,), "£ million"),
        ("Birch Docks", "employees"): ("655", (2024,), ""),
        ("Cedar Quay", "revenue"): ("£27 million", (2024,), ""),
    }


async def test_a_year_is_summed_up_by_its_figures_and_not_by_targets_or_greetings(ask):
    text = said(await ask("2021年湖南省经济运行情况如何？", max_words=40))
    assert "4600亿元" in text and "75万人" in text
    assert not any(word in text for word in ("6%左右", "各位代表", "砥砺前行", "5000亿元"))


async def test_a_lead_in_is_not_taken_for_its_list(ask):
    text = said(await ask("湖南2022年有哪些重点工作？"))
    assert all(word in text for word in ("先进制造业基地", "乡村振兴", "生态环境质量"))


async def test_a_comparison_is_a_grid_of_the_indicators_that_the_sources_share(ask):
    assert cells(await ask("湖南、湖北两省2021年主要经济指标比一比")) == {
        ("湖南", "生产总值"): ["达到4600亿元、增长7%"],
        ("湖南", "城镇新增就业"): ["75万人"],
        ("湖北", "生产总值"): ["达到5000亿元、增长7%"],
        ("湖北", "城镇新增就业"): ["93万人"],
    }


async def test_a_cell_that_no_source_fills_is_a_gap_and_not_a_neighbour(ask):
    read = await ask("对比湖南、湖北、河南2021年的技改投资")
    assert list(cells(read).values()) == [["增长12%"], [], []]
    assert [(each.gap, each.missing) for _, _, each in read[1:]] == [
        ("", ""),
        ("no_document", "河南"),
    ]


async def test_a_grid_asks_each_column_of_each_document(ask):
    read = await ask("就业", columns=("2021年城镇新增就业多少人？",))
    found = {need.row: "".join(c.answer for c in own) for need, own, _ in read}
    assert len(found) == 5
    assert {row: value for row, value in found.items() if value} == {
        "2022年湖南省政府工作报告": "75万人",
        "2022年湖北省政府工作报告": "93万人",
    }


async def test_all_that_qualifies_is_found_and_counted(ask):
    ((_, candidates, coverage),) = await ask("图书借阅条例里跟赔偿有关的规定都有哪些？")
    assert sorted(each.text[:3] for each in candidates) == ["第三条", "第四条"]
    assert coverage.found == 2


async def test_changes_list_what_differs_and_nothing_else(ask):
    ((_, candidates, _),) = await ask("图书借阅条例修订前后有哪些变化？")
    kinds = {each.text[:3]: each.amendment.kind for each in candidates}
    assert kinds == {"第二条": "changed", "第五条": "added", "第九条": "changed"}


async def test_one_edition_or_a_missing_document_is_said_to_be_so(ask, library):
    ((_, candidates, coverage),) = await ask("《渔业法》主要讲了什么？")
    assert (candidates, coverage.gap, coverage.missing) == ([], "no_document", "渔业法")
    await library.add(
        {"船.md": law(2015, "十").replace("图书借阅", "游船租用").replace("图书", "游船")}
    )
    ((_, candidates, coverage),) = await ask("游船租用条例修订后有哪些变化？")
    assert (candidates, coverage.gap, coverage.missing) == ([], "one_edition", "游船租用条例")


@pytest.mark.parametrize(
    ("question", "result"),
    [
        ("What was the change in sales from 2018 to 2019?", "$500 (in thousands)"),
        ("What was the percentage change in sales between 2018 and 2019?", "7.2%"),
        ("What is the current ratio in 2019?", "0.75"),
        ("湖北2021年的生产总值比湖南多多少？", "400亿元"),
    ],
)
async def test_code_does_the_sum(ask, question, result):
    ((_, candidates, _),) = await ask(question)
    assert candidates[0].calculation and candidates[0].answer == result


async def test_a_false_premise_is_corrected_first(ask):
    ((_, candidates, _),) = await ask("图书借阅条例把借阅期限延长到六个月了，从哪天开始算？")
    assert (candidates[0].corrects, candidates[0].answer) == ("六个月", "三十日")


async def test_a_rule_on_something_else_is_no_answer(ask):
    assert said(await ask("图书馆员工的带薪年休假有几天？")) == ""


async def test_the_day_that_a_law_takes_effect_is_found(ask):
    assert "2020年6月1日起施行" in said(await ask("图书借阅条例从哪天开始施行？"))


async def test_a_year_goes_on_only_to_a_question_that_its_documents_answer(ask):
    read = await ask("湖南2021年的生产总值是多少？城镇新增就业有多少人？图书的借阅期限是多久？")
    assert [(need.subject, need.years) for need, _, _ in read] == [
        ("湖南", (2021,)),
        ("湖南", (2021,)),
        ("", ()),
    ]


@pytest.mark.parametrize(
    ("question", "answer"), [("那湖北呢？", "5000亿元"), ("那城镇新增就业呢？", "75万人")]
)
async def test_a_follow_up_is_resolved_and_searches_for_nothing_else(ask, question, answer):
    text = said(await ask(question, after="湖南2021年的生产总值是多少？"))
    assert answer in text and "4600亿元" not in text


async def test_a_wrong_figure_is_corrected_though_the_rest_has_no_answer(ask):
    ((_, candidates, _),) = await ask("湖南2021年的城镇新增就业高达200万人，原因是什么？")
    assert (candidates[0].corrects, candidates[0].answer) == ("200万人", "75万人")


async def test_an_everyday_name_finds_the_indicator_and_a_place_may_be_named_in_english(ask):
    assert "4600亿元" in said(await ask("湖南2021年的GDP是多少？"))
    text = said(await ask("What were Hubei's main achievements in 2021?"))
    assert "5000亿元" in text and "4600亿元" not in text


async def test_a_cell_is_answered_in_other_words_than_its_column(ask, library, models):
    await library.add(
        {"alwick.md": "# Alwick\n\nAlwick has a population of 52,494. It has a mill."}
    )
    while await embed_next(library.db, models):
        pass
    read = await ask(
        "Towns", columns=("How many people live in the town?", "How long is the pier?")
    )
    assert [cells(read)[key] for key in cells(read) if key[0] == "Alwick"] == [["52,494"], []]


def firm(name, results, more=""):
    return f"""# {name} plc Annual Report 2024

## Results

{results} Operating profit fell to £9 million.

## Risks

Our two largest customers account for 38% of revenue. {more}

## Outlook

We are targeting revenue of £900 million in 2025. Chief executive pay is under review.
"""


FIRMS = {
    "osier.md": firm("Osier Carriers", "Revenue rose 8% to £212 million (2023: £196 million)."),
    "tarn.md": firm("Tarn Lines", "Turnover was £140 million.", "Osier Carriers is a rival."),
}


async def test_a_short_report_answers_for_its_owner_and_not_with_a_target(ask, library):
    await library.add(FIRMS)
    ((_, candidates, _),) = await ask("What was Osier's revenue in 2024?")
    assert "£212 million" in candidates[0].text
    assert not any("£900 million" in each.text for each in candidates)
    assert cells(await ask("Compare Osier and Tarn on 2024 revenue")) == {
        ("Osier", "revenue"): ["£212 million"],
        ("Tarn", "revenue"): ["£140 million"],
    }


async def test_a_figure_that_its_report_lacks_is_a_gap_and_not_another_figure(ask, library):
    await library.add(FIRMS)
    ((_, _, coverage),) = await ask("How much did Osier Carriers spend on fuel in 2024?")
    assert coverage.state == "unanswered"


async def test_amounts_that_are_listed_are_added_across_units(ask, library):
    spent = "投入1.5亿元新建体育馆。投入6000万元完成图书馆扩建。"
    await library.add({"河北.md": report("河北", 4000, 80, spent)})
    ((_, candidates, _),) = await ask("河北2021年在新建体育馆和图书馆扩建上一共投入了多少钱？")
    assert candidates[0].answer == "21000万元"


async def test_editions_are_found_by_the_end_of_their_title(ask, library):
    def rules(year, amount):
        return (
            f"# 乌有县机关培训费管理办法（{year}年版）\n\n第一条 本办法适用于县级机关。\n\n"
            f"第二条 培训费为每人每天{amount}元。\n\n第三条 本办法由县财政局负责解释。\n"
        )

    await library.add({"培训2019.md": rules(2019, 300), "培训2024.md": rules(2024, 450)})
    text = said(await ask("培训费管理办法2024年版与2019年版相比有哪些变化？"))
    assert "450元" in text and "负责解释" not in text


async def test_a_wrong_time_limit_is_corrected_though_it_lies_within_another(ask, library):
    longest = "\n第六条 经馆长批准的，借阅期限最长不得超过一年。\n"
    await library.add({"新.md": law(2020, "三十", longest)})
    ((_, candidates, _),) = await ask("图书借阅条例把借阅期限延长到六个月了，从什么时候起算？")
    assert candidates[0].corrects == "六个月"
    assert any("三十日" in each.text for each in candidates)


async def test_a_name_in_one_title_is_still_searched_for_in_other_documents(ask, library):
    parts = "\n\n".join(f"## Part {n}\n\nThe crossing is quiet on day {n}." for n in range(4))
    fares = "Route,Adult fare (dollars)\nHeron Rock,4.50\nLantern Point,2.80\n"
    await library.add({"news.md": f"# A trip to Heron Rock\n\n{parts}", "fares.csv": fares})
    assert "4.50" in said(await ask("What is the adult fare to Heron Rock?"))


async def test_a_quote_that_grows_over_another_does_not_repeat_it(ask, library):
    ((_, candidates, _),) = await ask("湖南2021年的GDP是多少？")
    source = await library.loader.source(candidates[0].citations[0].source_id)
    first, second = "城镇新增就业75万人。", "技改投资增长12%。"
    start = source.document.text.index(first + second)
    middle, end = start + len(first), start + len(first + second)
    quotes = Quotes("q1", 100)
    for relevance, span in ((1, (start, middle)), (0.9, (middle, end)), (0.8, (start, end))):
        quotes.add(source, [span], relevance)
    assert [each.text for each in quotes.candidates()] == [first + second]
