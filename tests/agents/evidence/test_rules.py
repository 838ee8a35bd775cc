"""The steps before the model. It is either unavailable here, or believes everything."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.agents.evidence.assertions import asserts
from factdesk.agents.models.client import Models
from factdesk.contracts.policy import SourcePolicy
from tests.agents.evidence.support import TODAY, StandIn, credulous, rule_on, source

LAW = """# 示例管理条例

第一条 申请人可以自收到决定之日起六十日内提出申请；但是法律另有规定的除外。

第二条 经营者不得有下列行为：

（一）出售过期食品；

（二）伪造检验报告。

第三条 申请人应当提交下列材料：

（一）申请书；

（二）身份证明。

第四条 经营者逾期不改正的，处三万元罚款。主管部门应当公开处罚结果。

全市新建住房3.5万套，改造老旧小区120个；居民收入增长5.2%，就业保持稳定。
"""
NEWS = """# Harbour report

The harbour opened on 3 May 1998. It handled 35,210 containers in 2020, and employs 400 people.
The director, Alice Moreno, signed the lease in Lisbon.
Ships may anchor in the outer bay. If the wind is strong, the ferry stays in port.
The council did not raise taxes, close the library, or sell the pier.

Rumour has it that, after the storm, the lighthouse was sold.
The old crane is made of oak. This is false.

| Berth | Depth |
|---|---|
| North | 12 m |
| South | 9 m |

## References

Smith, J. (2001). The harbour was built by pirates. Journal of Ports.
"""


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        ("The harbour opened on 3 May 1998.", NEWS),
        ("The  harbour opened\non 3 May 1998.Ships may anchor in the outer bay.", NEWS),
        ("The harbour opened on 3 May 1998. … Ships may anchor in the outer bay.", NEWS),
        ("Berth: South; Depth: 9 m", NEWS),
        ("It handled 35,210 containers in 2020", NEWS),
        ("申请人应当提交下列材料：……（二）身份证明。", LAW),
        ("第二条 经营者不得有下列行为：（二）伪造检验报告。", LAW),
        ("居民收入增长5.2%，就业保持稳定。", LAW),
        ("主管部门应当公开处罚结果。", LAW),
        ("全市新建住房35,000套，改造老旧小区一百二十个。", LAW),
        ("居民收入增長百分之五點二，就業保持穩定。", LAW),
        ("It handled 35,000 containers in 2020, and employs four hundred people.", NEWS),
        ("The harbour opened on May 3, 1998.", NEWS),
    ],
)
async def test_the_sources_own_words_need_no_model(claim, text):
    ruling = await rule_on(claim, text)
    assert ruling.verdict == "supported", ruling.reason


@pytest.mark.parametrize(
    ("claim", "text", "verdict", "told"),
    [
        ("The harbour opened on 4 May 1998.", NEWS, "reject", "3 May 1998"),
        ("It handled 35,210 containers in 2020, and employs 2020 people.", NEWS, "reject", "400"),
        ("It handled 40,000 containers in 2021.", NEWS, "narrow", "35,210"),
        ("The harbour did not open on 3 May 1998.", NEWS, "reject", "negation"),
        ("The director, Alice Moreno, signed the lease in Madrid.", NEWS, "reject", "Lisbon"),
        ("Ships must anchor in the outer bay.", NEWS, "narrow", "may"),
        ("Ships anchor in the outer bay.", NEWS, "narrow", "may"),
        ("The ferry stays in port.", NEWS, "narrow", "If the wind is strong"),
        ("The lighthouse was sold.", NEWS, "reject", "rumour"),
        ("The old crane is made of oak.", NEWS, "reject", "is false"),
        ("Some 9,100 staff work at the harbour.", NEWS, "narrow", "9,100"),
        ("Berth: North; Depth: 9 m", NEWS, "reject", "12"),
        ("申请人可以自收到决定之日起九十日内提出申请。", LAW, "reject", "六十日"),
        ("申请人应当自收到决定之日起六十日内提出申请。", LAW, "narrow", "可以"),
        ("主管部门可以公开处罚结果。", LAW, "narrow", "应当"),
        ("主管部门不得公开处罚结果。", LAW, "reject", "应当"),
        ("经营者可以有下列行为：（一）出售过期食品；", LAW, "reject", "不得"),
        ("处三万元罚款。", LAW, "narrow", "逾期不改正"),
        ("全市新建住房35,210套。", LAW, "narrow", "3.5万"),
        ("居民收入增长5.2个百分点。", LAW, "reject", "5.2%"),
        ("2023年新增就业90万人。", "2023年，产值增长3%，新增就业80万人。", "reject", "80万人"),
        ("广东新建住房3.5万套。", LAW, "narrow", "广东"),
        ("新桥已经封闭。", "网传，新桥已经封闭，经核实并非如此。", "reject", "网传"),
        ("I ran the script and it printed the harbour depth.", NEWS, "unknown", "no record"),
    ],
)
async def test_no_model_can_overrule_a_plain_difference(claim, text, verdict, told):
    ruling = await rule_on(claim, text, models=credulous())
    assert ruling.verdict == verdict, ruling.reason
    assert told in ruling.reason


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        ("close the library", NEWS),
        ("出售过期食品", LAW),
        ("申请人应当提交下列材料：（二）伪造检验报告。", LAW),
        ("The director, the ferry stays in port.", NEWS),
        ("The harbour was built by pirates.", NEWS),
        ("Harbour report", NEWS),
        ("甲公司盈利，裁员百人。", "甲公司盈利，乙公司亏损，裁员百人。"),
        ("桥已封闭。", "桥已封闭？"),
        ("气温为5度。", "气温为-5度。"),
    ],
)
async def test_words_taken_out_of_their_place_are_not_a_quote(claim, text):
    assert (await rule_on(claim, text)).verdict != "supported"


def test_a_salutation_asserts_nothing():
    assert not asserts("各位企业家，同志们：") and asserts("各位企业家，全省产值翻了一番：")


async def test_the_past_year_is_a_period_and_no_figure_to_be_found():
    ruling = await rule_on("过去一年，全市新建住房3.5万套。", LAW, models=credulous())
    assert ruling.verdict == "supported", ruling.reason


async def test_a_close_match_is_not_supported():
    neutral = Models(StandIn((0.01, 0.98, 0.01)))
    for claim in ("The harbour opened quietly on 3 May 1998.", "A lease was signed in Oslo."):
        assert (await rule_on(claim, NEWS, models=neutral)).verdict != "supported"


async def test_a_long_claim_is_told_which_part_fails():
    claim = "The harbour opened on 3 May 1998. Dolphins are a common sight at dawn there."
    ruling = await rule_on(claim, NEWS, models=Models(StandIn((0, 1, 0))))
    assert ruling.verdict == "narrow" and "Dolphins" in ruling.reason


async def test_the_model_reads_a_small_window_of_a_long_source():
    filler = "\n\n".join(f"Paragraph {n} is about the weather in spring." for n in range(2000))
    engine = StandIn((0.99, 0.01, 0))
    text = f"{filler}\n\nThe museum bought a Viking sword.\n\n{filler}"
    ruling = await rule_on(
        "A Viking sword was purchased by the museum.", text, models=Models(engine)
    )
    assert ruling.spans[0].quote == "The museum bought a Viking sword."
    assert [premise for premise, _ in engine.pairs] == ["The museum bought a Viking sword."]


async def test_a_claim_may_rest_on_two_sources():
    claim = "Moreno, who founded the Azul ferry line, grew up in Porto."
    texts = "Moreno founded the Azul ferry line.", "Moreno grew up in Porto."
    ruling = await rule_on(claim, *texts, models=credulous())
    assert {span.source_id for span in ruling.spans} == {"0.md", "1.md"}


async def test_an_expired_source_does_not_borrow_the_standing_of_a_live_one():
    old = source("The toll is 4 euros.", "old.md", policy=SourcePolicy(expires=TODAY.replace(2020)))
    ruling = await rule_on("The toll is 4 euros.", old, "The bridge has two lanes.")
    assert ruling.verdict == "unknown" and "expired" in ruling.reason
    assert (
        await rule_on("The toll is 4 euros.", old, "The toll is 4 euros.")
    ).verdict == "supported"


async def test_a_primary_source_decides_before_a_secondary_one():
    second, first = (
        source("The toll is 4 euros.", f"{rank}.md", policy=SourcePolicy(rank=rank))
        for rank in ("secondary", "primary")
    )
    assert (await rule_on("The toll is 4 euros.", second, first)).spans[0].source_id == "primary.md"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("This section describes the permit rules.", False),
        ("What does a permit cost?", False),
        ("The main findings are as follows:", False),
        ("2024年主要情况如下：", False),
        ("本节介绍许可程序。", False),
        ("This section explains that permits are free.", True),
        ("The sources show that crime rose.", True),
        ("The evidence was forged.", True),
        ("综上所述，该政策已经失败。", True),
    ],
)
def test_what_asserts_something(text, expected):
    assert asserts(text) is expected


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    *[
        st.lists(
            st.sampled_from([*"不可以的，。：；\n…《》5-.?", "not ", "Ann ", "may "]), max_size=14
        )
    ]
    * 2
)
async def test_any_text_gets_a_verdict_whose_spans_are_in_the_source(claim, text):
    stored = source("文" + "".join(text), "a.txt")
    ruling = await rule_on("".join(claim), stored, models=Models(StandIn((0, 1, 0))))
    assert ruling.reason
    assert all(stored.document.text[s.start : s.end] == s.quote for s in ruling.spans)
