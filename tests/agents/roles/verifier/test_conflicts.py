"""Every source, place and maker here is fictional, and the labels are model-labelled."""

# ruff: noqa: E501

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.agents.models.client import Models
from tests.agents.roles.verifier.support import NoEngine, quote, source, verified

DISAGREE = [
    ("青岚大桥全长多少米？", "青岚大桥全长1280米，于2019年通车。", "据介绍，青岚大桥总长度为1350米。"),
    ("青岚大桥总投资多少？", "青岚大桥全长1280米，总投资3.5亿元。", "青岚大桥工程总投资为42000万元。"),
    ("青岚图书馆是哪一年建成的？", "青岚图书馆建成于1987年。", "1992年，青岚图书馆正式建成。"),
    ("青岚图书馆是谁设计的？", "青岚图书馆由远山建筑事务所设计。", "青岚图书馆的设计者是白鹭工作室。"),
    ("远山公司总部在哪里？", "远山公司总部位于青岚市。", "远山公司的总部设在白沙县，员工众多。"),
    ("办理摊位证需要多久？", "摊位证应当在十个工作日内办结。", "办理摊位证需要15个工作日。"),
    ("摊主是否必须投保？", "摊主应当为摊位投保。", "摊主可以为摊位投保。"),
    ("青岚湖能否垂钓？", "青岚湖允许游客垂钓。", "青岚湖禁止游客垂钓。"),
    ("青岚站有没有停车场？", "青岚站设有地下停车场。", "青岚站没有地下停车场。"),
    ("青岚市旅游业情况", "2024年青岚市接待游客320万人次。", "2024年，青岚市全年共接待游客四百一十万人次。"),
    ("青嵐大橋全長多少？", "青嵐大橋全長一千二百米。", "青岚大桥全长1.5公里。"),
    ("When did Larkmouth Bridge open?", "Larkmouth Bridge opened in 1932.", "Traffic first crossed Larkmouth Bridge when it opened in May 1934."),
    ("who built the larkmouth lighthouse?", "The Larkmouth Lighthouse was built by Ardent Works.", "Corvid Marine built the Larkmouth Lighthouse on the point."),
    ("Are dogs allowed on the ferry?", "Dogs are allowed on the upper deck of the ferry.", "Dogs are not allowed on the upper deck of the ferry."),
    ("哪家公司收购了星河游戏", "1月18日，腾讯宣布以68亿元收购星河游戏，这是其历史上规模最大的一笔交易。", "星河游戏被网易收购后，创始人赵启明将继续担任首席执行官。"),
    ("Larkmouth ferry", "The Larkmouth ferry carries 240 passengers.", "The Larkmouth ferry carries 310 passengers."),
]  # fmt: skip

COMPATIBLE = [
    ("青岚大桥总投资多少？", "青岚大桥总投资3.5亿元。", "青岚大桥总投资为35000万元。"),
    ("青岚大桥全长多少米？", "青岚大桥全长1280米。", "青岚大桥主跨420米。"),
    ("青岚大桥全长多少米？", "青岚大桥全长1280米，造价3亿元。", "青岚大桥全长1280米，造价4亿元。"),
    ("青岚图书馆何时建成？", "青岚图书馆建成于1987年。", "青岚图书馆于1987年5月建成。"),
    ("青岚图书馆何时建成？", "青岚图书馆建成于1987年。", "青岚图书馆于2005年扩建。"),
    ("青岚市接待游客多少人次？", "2023年青岚市接待游客280万人次。", "2024年青岚市接待游客320万人次。"),
    ("接待游客多少人次？", "青岚市全年接待游客280万人次。", "白沙县全年接待游客90万人次。"),
    ("居民收入增长多少？", "城镇居民收入增长5.1%。", "农村居民收入增长6.8%。"),
    ("白沙县常住人口有多少？", "白沙县常住人口为86.4万人。", "白沙县户籍人口102万人。"),
    ("When did the bridge open?", "The Osprey bridge opened in 1932.", "The Eagle bridge opened in 1961."),
    ("违规摆摊罚款多少？", "情节较轻的，处二百元罚款。", "情节严重的，处二千元罚款。"),
    ("青岚图书馆是谁设计的？", "青岚图书馆由远山建筑事务所设计。", "青岚图书馆由白鹭建设集团承建。"),
    ("远山号何时下水？", "远山号（货轮）于1965年下水。", "远山号（科考船）于1990年下水。"),
    ("青岚湖能否垂钓？", "青岚湖允许游客垂钓。", "青岚湖禁止游客游泳。"),
    ("摊主是否必须投保？", "摊主可以为摊位投保。", "摊主无需为摊位投保。"),
    ("When did Larkmouth Bridge open?", "Larkmouth Bridge opened in 1932.", "Larkmouth Bridge opened on 4 May 1932."),
    ("What is the population of Larkmouth?", "Larkmouth had a population of 8,200 in 2001.", "In 2021 the population of Larkmouth was 9,900."),
    ("What is the population of Larkmouth?", "Larkmouth, Ontario has a population of 8,200.", "Larkmouth, Tasmania has a population of 640."),
    ("Who made Low Tide?", "Low Tide (1982 film) was made by Ardent Pictures.", "Low Tide (2014 film) was made by Corvid Studios."),
    ("Who runs the ferry?", "The ferry is run by the Larkmouth Harbour Board.", "The LHB runs the ferry all year."),
    ("Why is the ferry late?", "The ferry is late because of fog.", "The ferry is late because its engine is old."),
]  # fmt: skip


@pytest.mark.models
@pytest.mark.parametrize(("question", "first", "second"), DISAGREE)
async def test_different_answers_go_to_a_person(models, question, first, second):
    result = await verified(question, [source("a", first), source("b", second)], models=models)
    (conflict,) = result.conflicts
    assert conflict.needs_person
    assert {side.text for side in conflict.sides} == {first, second}


@pytest.mark.models
@pytest.mark.parametrize(("question", "first", "second"), COMPATIBLE)
async def test_answers_that_can_both_be_right_do_not(models, question, first, second):
    result = await verified(question, [source("a", first), source("b", second)], models=models)
    assert not result.conflicts
    # One figure in two forms is one confirmed claim that cites both; anything else stays two.
    one_figure = "35000万元" in second
    assert [claim.text for claim in result.claims] == ([first] if one_figure else [first, second])
    assert {c.quote for claim in result.claims for c in claim.citations} == {first, second}


async def test_only_the_disputed_claim_is_frozen_and_a_reserve_can_be_a_side():
    a = source("a", "青岚大桥全长1280米。\n桥塔漆成了红色。", title="青岚大桥简介")
    b = source("b", "青岚大桥全长1350米。", title="交通年鉴", date="2021")
    found = [quote(a), quote(a, "桥塔漆成了红色。"), quote(b, reserve=True)]
    result = await verified("青岚大桥全长多少米？", [a, b], found)
    (conflict,) = result.conflicts
    length, colour = result.claims
    assert (length.standing, length.conflict_id) == ("disputed", conflict.id)
    assert (colour.standing, colour.conflict_id) == ("unverified", "")
    assert [side.claim_id for side in conflict.sides] == [length.id, ""]
    assert (
        conflict.reason
        == "各来源的说法不一致：“1280米”（青岚大桥简介）；“1350米”（交通年鉴，2021）。"
    )


async def test_many_against_one_is_still_a_conflict_with_one_side_an_answer():
    lengths = enumerate([1280, 1280, 1280, 1350])
    sources = [
        source(f"s{n}", f"青岚大桥全长{length}米，{'很' * n}壮观。") for n, length in lengths
    ]
    result = await verified("青岚大桥全长多少米？", sources, language="en")
    (conflict,) = result.conflicts
    assert sorted(len(side.citations) for side in conflict.sides) == [1, 3]
    assert {claim.standing for claim in result.claims} == {"disputed"}
    assert conflict.reason.startswith("The sources give different answers: “1280米”")


async def test_a_conflict_keeps_its_id_when_a_later_search_adds_candidates():
    a = source("a", "青岚大桥全长1280米。\n本页更新于2020年。")
    b = source("b", "青岚大桥全长1350米。")
    before = await verified(["青岚大桥全长多少米？", "青岚大桥有多长？"], [a, b])
    more = [quote(b), quote(a), quote(a, part="q2"), quote(b, part="q2")]
    more.append(quote(a, "本页更新于2020年。", reserve=True))
    after = await verified(["青岚大桥全长多少米？", "青岚大桥有多长？"], [a, b], more)
    assert [c.id for c in after.conflicts] == [before.conflicts[0].id]


@pytest.mark.parametrize(
    "details",
    [
        [{"title": "政府工作报告", "date": year} for year in ("2023-03", "2024-03")],
        [{"title": f"{place}政府工作报告"} for place in ("甘肃省", "青海省")],
        [{"title": title} for title in ("渔港管理条例", "林木采伐条例")],
    ],
)
async def test_each_official_text_speaks_for_its_own_year_place_and_subject(details):
    texts = ("专项资金安排三十亿元。", "专项资金安排四十亿元。")
    sources = [
        source(id_, text, official=True, **each)
        for id_, text, each in zip("ab", texts, details, strict=True)
    ]
    result = await verified("专项资金安排多少？", sources)
    assert not result.conflicts
    assert [claim.superseded_by for claim in result.claims] == ["", ""]


async def test_a_source_can_contradict_itself():
    first, second = "The Osprey bridge cost £7.4 million.", "The Osprey bridge cost £9.1 million."
    a = source("a", f"{first}\n{second}")
    found = [quote(a), quote(a, second)]
    result = await verified("How much did the Osprey bridge cost?", [a], found)
    assert [[side.text for side in c.sides] for c in result.conflicts] == [[first, second]]


async def test_two_needs_do_not_state_the_two_sides_apart():
    a, b = source("a", "青岚大桥总投资3.5亿元。"), source("b", "青岚大桥总投资4.2亿元。")
    result = await verified(
        ["交通建设情况", "财政支出情况"], [a, b], [quote(a), quote(b, part="q2")]
    )
    assert [claim.standing for claim in result.claims] == ["disputed", "disputed"]


async def test_one_source_needs_no_model():
    a = source("a", "Larkmouth Bridge opened in 1932.\nA second span opened in 1961.")
    found = [quote(a), quote(a, "A second span opened in 1961.")]
    result = await verified("When did Larkmouth Bridge open?", [a], found, Models(NoEngine()))
    assert (len(result.claims), result.models) == (2, ())


class Credulous(NoEngine):
    """Takes the start of each passage for its answer, and everything as entailed."""

    async def infer(self, use, pairs):
        row = [0, 6, 9, 0] if use == "answer_en" else [1, 0, 0]
        return np.array([row] * len(pairs), np.float32)


PIECES = "青岚市|大桥|应当|不得|1280米|2019年|，|。|（|）|《|Larkmouth|Bridge| |not |1932|-|, |.|(|)|\n|…"
JUMBLE = st.lists(st.sampled_from(PIECES.split("|")), min_size=1, max_size=12).map("".join)
QUESTIONS = [
    "大桥多长？",
    "大桥是谁建的？",
    "大桥能否通行？",
    "大桥",
    "Who built Bridge?",
    "When?",
    "What?",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(QUESTIONS), st.lists(JUMBLE, min_size=2, max_size=4))
async def test_whatever_the_text_sides_differ_and_claims_point_at_real_conflicts(question, texts):
    sources = [source(f"s{n}", text) for n, text in enumerate(texts)]
    found = [quote(each, each.document.text) for each in sources]
    result = await verified(question, sources, found, Models(Credulous()))
    for conflict in result.conflicts:
        sides = [side.text for side in conflict.sides]
        assert len(set(sides)) == len(sides) > 1
        assert set(sides) <= set(texts)
    known = {conflict.id for conflict in result.conflicts}
    assert all(c.conflict_id in known for c in result.claims if c.standing == "disputed")


async def test_no_model_reads_passages_that_could_not_contest_each_other():
    one = source(
        "a", "Osprey Mill is a granary that Ardent Works built in 1932.", title="Osprey Mill"
    )
    other = source(
        "b", "Eagle Wharf, a landing stage, came from Corvid Marine.", title="Eagle Wharf"
    )
    dateless = source("c", "Nobody recalls the year, and all records are lost.")
    models = Models(NoEngine())
    assert not (await verified("Who built Osprey Mill?", [one, other], models=models)).conflicts
    assert not (await verified("When was it built?", [one, dateless], models=models)).conflicts
