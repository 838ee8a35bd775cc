import pytest

from factdesk.agents.roles.writer.attribution import attribution
from factdesk.contracts.context import Context
from factdesk.contracts.documents import Locator
from tests.agents.roles.writer.support import card, case

LAW = card(
    name="行政复议法_2023.md",
    title="中华人民共和国行政复议法",
    issuer="全国人民代表大会常务委员会",
    date="2023-09-01",
    version="2023年修订",
    official=True,
)
ARTICLE = Locator(article="第二十条")
NEWS = card(title="A quieter crossing", issuer="The Neverport Gazette", date="2024-11-08")


def whose(source, language="zh", text="期限为六十日。", **claim):
    return attribution(case("?").claim(text, source=source, **claim), source, language)


@pytest.mark.parametrize("standing", ["unverified", "confirmed"])
def test_an_official_text_is_cited_by_short_title_edition_and_article(standing):
    said = whose(LAW, locator=ARTICLE, standing=standing)
    assert said == "根据《行政复议法》（2023年修订）第二十条"


def test_an_english_report_numbers_a_chinese_article():
    assert whose(LAW, "en", locator=ARTICLE) == "According to “行政复议法” (2023年修订), Article 20"


def test_a_superseded_text_is_marked_even_when_confirmed():
    assert whose(LAW, locator=ARTICLE, superseded_by="s2").startswith(
        "根据已被取代的《行政复议法》"
    )
    said = whose(NEWS, "en", superseded_by="s2", standing="confirmed")
    assert said.startswith("According to the superseded “A quieter crossing”")


def test_a_single_source_is_named_and_a_confirmed_claim_is_just_stated():
    assert whose(NEWS, "en") == "According to “A quieter crossing” (The Neverport Gazette, 2024)"
    assert whose(NEWS) == "据《A quieter crossing》（The Neverport Gazette，2024年）"
    assert whose(NEWS, standing="confirmed") == ""


@pytest.mark.parametrize(
    ("name", "about", "expected"),
    [
        ("2025年乌有省政府工作报告.docx", {}, "根据《2025年乌有省政府工作报告》"),
        (
            "01_政府工作报告.docx",
            {"issuer": "乌有省人民政府", "date": "2025-01-15"},
            "根据《政府工作报告》（乌有省人民政府，2025年）",
        ),
    ],
)
def test_a_work_report_names_its_province_and_year(name, about, expected):
    report = card(name=name, title="政府工作报告", official=True, **about)
    assert whose(report, text="今年全省新增就业10万人。") == expected


def test_a_heading_says_which_year_an_undated_line_means():
    report = card(name="2025年乌有省政府工作报告.docx", official=True)
    under = Locator(headings=("一、2024年工作回顾", "（一）经济"))
    assert whose(report, text="生产总值增长5%。", locator=under) == (
        "根据《2025年乌有省政府工作报告》“一、2024年工作回顾”部分"
    )
    assert "回顾" not in whose(report, text="2024年生产总值增长5%。", locator=under)


def test_titles_are_tidied():
    assert whose(card(title="《养犬须知》")) == "据《养犬须知》"
    assert whose(card(title="《养犬条例》解读")) == "据《〈养犬条例〉解读》"
    assert whose(card(name="harbour_notes.txt"), "en") == "According to “harbour notes”"
    assert len(whose(card(title="word " * 500), "en")) < 100


WORK_REPORT = card(name="2025年乌有省政府工作报告.docx", official=True)
RESULT = Context(subject="乌有", years=(2024,), mood="result")
PLAN = Context(subject="乌有", years=(2025,), mood="plan")


@pytest.mark.parametrize(
    ("text", "context", "setting"),
    [
        ("生产总值增长5%。", RESULT, "，2024年"),
        ("2024年生产总值增长5%。", RESULT, ""),
        ("生产总值增长5%左右。", PLAN, "，2025年计划"),
        ("大力提振消费。", PLAN, ""),
        ("1873", Context(years=(1873,)), ""),
        ("一是稳住经济。", Context(mood="result", lead="主要做了以下工作："), ""),
        ("生产总值增长6%。", Context(subject="子虚县", years=(2024,)), "，子虚县，2024年"),
        ("收入：310", Context(unit="万元"), "，单位：万元"),
        ("（二）倒卖门票；", Context(mood="rule", lead="禁止下列行为："), "，接“禁止下列行为”"),
        ("禁止下列行为：（二）倒卖门票；", Context(mood="rule", lead="禁止下列行为："), ""),
    ],
)
def test_context_is_given_only_where_the_quote_alone_would_mislead(text, context, setting):
    said = whose(WORK_REPORT, text=text, context=context)
    assert said == "根据《2025年乌有省政府工作报告》" + setting


def test_a_heading_that_gives_the_year_is_enough():
    claim = case("?").claim("生产总值增长5%。", source=WORK_REPORT, context=RESULT)
    assert attribution(claim, WORK_REPORT, "zh", under="2024年工作回顾").endswith("》")


def test_a_speaker_is_named_even_where_others_agree_or_the_quote_has_the_name():
    hearing, context = card(title="NHS hearing"), Context(speaker="Ms Vale", mood="view")
    said = whose(hearing, "en", "I, Ms Vale, object.", context=context, standing="confirmed")
    assert said == "According to “NHS hearing”, Ms Vale"
    assert whose(hearing, "en", "Ms Vale: I object.", context=context).endswith("”")
