"""A clause is a quote only while it keeps what governs it. No model is available here."""

import pytest

from factdesk.agents.evidence.qualifiers import qualifiers
from tests.agents.evidence.support import credulous, rule_on

CUT = [
    ("反对者认为，", "该政策导致失业率上升。", "view"),
    ("公司发言人表示，", "工厂没有排放污水。", "speaker"),
    ("在最悲观的情景下，", "港口吞吐量下降三成。", "scope"),
    ("对首次违法的小微企业，", "免予罚款。", "scope"),
    ("在受访的独居老人中，", "六成没有智能手机。", "scope"),
    ("逾期不改正的，", "处三万元罚款。", "condition"),
    ("经负责人批准，", "可以延长十日。", "condition"),
    ("今年主要预期目标是：产值增长5%；", "新增就业12万人。", "plan"),
    ("到2030年，", "森林覆盖率达到40%。", "plan"),
    ("上半年，产值增长5%，", "投资增长3%。", "setting"),
    ("According to a leaflet, ", "the reservoir leaks.", "speaker"),
    ("Critics argue, ", "the tax costs jobs.", "view"),
    ("In the worst-case scenario, ", "the dam fails by 2030.", "scope"),
    ("Among patients over 80, ", "the drug raised the risk of stroke.", "scope"),
    ("In rural areas, ", "half of the homes have no gas.", "setting"),
]


@pytest.mark.parametrize(("dropped", "kept", "kind"), CUT)
async def test_a_clause_without_what_governs_it_is_stopped(dropped, kept, kind):
    sentence = dropped + kept
    assert [q.kind for q in qualifiers(sentence, len(dropped), len(sentence))][:1] == [kind]
    assert (await rule_on(kept, sentence, models=credulous())).verdict == "narrow"
    assert (await rule_on(sentence, sentence)).verdict == "supported"


@pytest.mark.parametrize(
    ("quote", "sentence"),
    [
        ("投资增长3%", "2024年，全市产值增长5%，投资增长3%，就业保持稳定。"),
        ("新增公园14座。", "在省委的坚强领导下，我们改造了老城，新增公园14座。"),
        ("主要预期目标是：……新增就业12万人。", "主要预期目标是：产值增长5%；新增就业12万人。"),
        ("情节严重的，吊销许可证。", "逾期不改正的，处以罚款；情节严重的，吊销许可证。"),
        ("经济运行回升向好。", "一是经济运行回升向好。"),
        ("The toll rose.", "However, the toll rose."),
    ],
)
async def test_a_faithful_cut_needs_no_model(quote, sentence):
    assert (await rule_on(quote, sentence)).verdict == "supported"


async def test_a_speaker_or_an_exception_may_follow():
    for kept, rest in [
        ("The plant is safe", ", its owner said."),
        ("不得夜间施工", "，紧急抢修除外。"),
    ]:
        assert (await rule_on(kept, kept + rest, models=credulous())).verdict == "narrow"


async def test_a_shortened_word_is_no_dropped_scope():
    stated = "对侵犯其已经依法取得的自然资源的所有权或者使用权的决定不服，可以申诉。"
    ruling = await rule_on(stated.replace("或者", "或"), stated, models=credulous())
    assert ruling.verdict == "supported"
