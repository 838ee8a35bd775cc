"""A figure is held against the source's figure for the same thing. The model believes all."""

import pytest

from factdesk.agents.models.client import Models
from tests.agents.evidence.support import StandIn, credulous, rule_on, source

FILLER = "\n\n".join(f"我们推进第{n}批便民事项改革，群众办事更加方便。" for n in range(1, 30))


def report(place, growth, jobs):
    text = f"""# 2025年{place}政府工作报告

2025年1月15日

## 一、2024年工作回顾

全省生产总值增长{growth}%，城镇新增就业{jobs}万人。新增公园4个、总数达到14个。
粮食、蔬菜产量分别增长2.1%、3.4%。

{FILLER}

## 二、2025年主要任务

今年主要预期目标是：生产总值增长5%左右，城镇新增就业85万人。
"""
    return source(text, f"{place}.md")


REPORTS = (report("江苏省", 5.8, 138), report("湖南省", 4.8, 74))
RELEASE = source(
    """# Nowhere Foods, Inc. Annual Report 2023

Northgate opened 14 shops, while Southfield opened 9. The call starts at 9:30 pm.
Sales were $80 million in 2022 and $100 million in 2023.

(Dollars in thousands)

| Item | 2023 | 2022 |
|---|---|---|
| Inventory | 8,398,372 | 7,100,250 |
| Wages | 410,100 | 395,000 |
""",
    "foods.md",
)
HEARING = source(
    "Ann Lee: How many schools are late?\n\nBo Chan: About 12 per cent of schools are late.\n\n"
    "Ann Lee: Thank you.\n\nBo Chan: We will do better.",
    "hearing.txt",
)
SOURCES = (*REPORTS, RELEASE, HEARING)


@pytest.mark.parametrize(
    "claim",
    [
        "2024年江苏生产总值增长5.8%。",
        "2024年江苏新增就业138万人，湖南新增就业74万人。",
        "江苏的公园总数已达14个。",
        "2024年江苏蔬菜产量增长3.4%。",
        "江苏2025年的就业目标是新增85万人。",
        "江苏和湖南都把2025年生产总值增长目标定为5%左右。",
        "2024年江苏生产总值增长5.8%，比湖南的4.8%高1个百分点。",
        "Southfield opened nine shops.",
        "The call starts at 21:30.",
        "Sales grew by 25% from 2022 to 2023.",
        "Inventory was $8,398,372 thousand in 2023.",
        "Inventory was about $7.1 billion in 2022.",
        "Bo Chan said that about 12% of schools are late.",
    ],
)
async def test_code_lets_a_right_figure_through_to_the_model(claim):
    ruling = await rule_on(claim, *SOURCES, models=credulous())
    assert ruling.verdict == "supported", ruling.reason


@pytest.mark.parametrize(
    ("claim", "verdict", "told"),
    [
        ("2024年湖南生产总值增长5.8%。", "reject", "4.8%"),
        ("2024年安徽城镇新增就业138万人。", "narrow", "江苏省"),
        ("2023年江苏生产总值增长5.8%。", "narrow", "2024年"),
        ("2024年江苏新增公园14个。", "reject", "4个"),
        ("2024年江苏蔬菜产量增长2.1%。", "reject", "3.4%"),
        ("2025年江苏城镇新增就业85万人。", "narrow", "目标"),
        ("江苏和湖南都在2024年实现城镇新增就业138万人。", "reject", "74万人"),
        ("两份报告均提到，2024年城镇新增就业138万人。", "narrow", "只有 1 个"),
        ("2024年江苏生产总值增长5.8%，比湖南的4.8%低1个百分点。", "narrow", "1个百分点"),
        ("Southfield opened 14 shops.", "reject", "“9”"),
        ("Sales were $100 million in 2022.", "reject", "$80 million"),
        ("Sales grew by 20% from 2022 to 2023.", "narrow", "20%"),
        ("Sales fell by 25% from 2022 to 2023.", "narrow", "25%"),
        ("Inventory was $8,398,372 million in 2023.", "reject", "8,398,372"),
        ("Inventory was about $7.1 billion in 2023.", "reject", "8,398,372"),
        ("Ann Lee said that about 12% of schools are late.", "narrow", "Bo Chan"),
    ],
)
async def test_a_figure_of_something_else_is_stopped_by_code(claim, verdict, told):
    ruling = await rule_on(claim, *SOURCES, models=credulous())
    assert (ruling.verdict, ruling.read) == (verdict, ()), ruling.reason
    assert told in ruling.reason


async def test_points_are_told_from_per_cent():
    text = "The jobless rate fell from 8% to 6%, a drop of 2 percentage points."
    for figure, verdict in (("two", "supported"), ("6", "reject")):
        claim = f"The jobless rate fell by {figure} percentage points."
        assert (await rule_on(claim, text, models=credulous())).verdict == verdict


async def test_the_model_is_told_what_the_passage_leaves_to_context():
    engine = StandIn((0.99, 0.005, 0.005))
    await rule_on("2024年江苏蔬菜产量增长3.4%。", *REPORTS, models=Models(engine))
    assert engine.pairs[0][0] == "2024年，江苏省：粮食、蔬菜产量分别增长2.1%、3.4%。"


async def test_a_sentence_that_nothing_bears_on_shows_no_quote_and_never_passes():
    ruling = await rule_on("群众普遍喜爱养殖热带观赏鱼类。", *REPORTS, models=credulous())
    assert (ruling.verdict, ruling.spans) == ("unknown", ())
    assert "未找到" in ruling.reason


async def test_the_words_that_the_source_lacks_are_named():
    neutral = Models(StandIn((0.1, 0.89, 0.01)))
    ruling = await rule_on("Southfield opened 9 luxury shops.", RELEASE, models=neutral)
    assert ruling.lacking == ("luxury",) and "luxury" in ruling.reason


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        ("2024年江苏蔬菜产量增长3.4%，并远销欧美市场。", REPORTS[0]),
        ("可以不经批准延长十日。", "经本机关的负责人批准，可以延长十日。"),
        (
            "A failing kitchen must be closed by the inspector.",
            "An inspector may close a failing kitchen.",
        ),
        ("任何申请人都可以在网上领取许可证。", "申请人可以在网上领取许可证。"),
    ],
)
async def test_a_small_addition_is_stopped_though_the_model_overlooks_it(claim, text):
    assert (await rule_on(claim, text, models=credulous())).verdict == "narrow"


FIRMS = (
    "# Alder Freight plc Annual Report 2024\n\nPublished 12 March 2025\n\n"
    "Revenue rose 8% to £412 million (2023: £381 million) and profit was £29 million. "
    "We employed 3,150 people. Talks with Corvid Haulage ended.\n\n"
    + "Drivers were trained at every depot. "
    * 30,
    "# Corvid Haulage Annual Report 2024\n\nThe company employed 640 people.",
)


@pytest.mark.parametrize(
    ("claim", "verdict", "told"),
    [
        ("Alder Freight's sales grew by 8% to £412 million.", "supported", "sales"),
        ("Alder Freight's prices climbed 8%.", "unknown", "8%"),
        ("Alder Freight's revenue was £412 million in 2024.", "supported", ""),
        ("Alder Freight's revenue was £381 million in 2023.", "supported", ""),
        ("Alder Freight's profit was £29 million in 2024.", "supported", ""),
        ("Alder Freight's revenue was £412 million in 2023.", "reject", "£381 million"),
        ("Corvid Haulage employed 3,150 people.", "reject", "640"),
    ],
)
async def test_figures_of_annual_reports(claim, verdict, told):
    ruling = await rule_on(claim, *FIRMS, models=credulous())
    assert ruling.verdict == verdict and told in ruling.reason, ruling.reason


async def test_a_row_may_give_its_own_unit():
    table = "| 指标 | 2023年 | 2024年 |\n|---|---|---|\n| 生产总值（亿元） | 93.5 | 98.2 |"
    for said, verdict in (
        ("98.2亿元", "supported"),
        ("93.5亿元", "reject"),
        ("98.2万元", "reject"),
    ):
        ruling = await rule_on(f"2024年生产总值为{said}。", table, models=credulous())
        assert ruling.verdict == verdict, ruling.reason


async def test_a_reason_does_not_deny_a_figure_that_its_quote_has():
    text = f"Revenue rose 8%; the depots in Leeds and Bristol opened.\n\n{FIRMS[0]}"
    claim = "Depots opened in Leeds and Bristol; separately, average wages climbed 8%."
    ruling = await rule_on(claim, text, models=credulous())
    assert ruling.verdict == "narrow" and "The source has “8%”" in ruling.reason


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("低保人均月标准提高到1100元。", "supported"),
        ("特困人均月标准提高到1900元。", "supported"),
        ("低保人均月标准提高到1900元。", "reject"),
        ("特困人均月标准提高到1100元。", "reject"),
    ],
)
async def test_the_words_after_a_list_belong_to_each_of_its_items(claim, verdict):
    text = "低保、特困人均月标准分别提高到1100元、1900元。"
    assert (await rule_on(claim, text, models=credulous())).verdict == verdict
