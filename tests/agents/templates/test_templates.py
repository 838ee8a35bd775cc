import pytest

from factdesk.agents.templates import parse_template, template_named, template_names
from factdesk.contracts.errors import BadInput

OWN = """
name = "memo"
title = { zh = "便函", en = "Memo" }
[[sections]]
key = "answer"
title = { zh = "答复", en = "Reply" }
holds = "answer"
[[sections]]
key = "rest"
title = { zh = "依据", en = "Grounds" }
holds = "findings"
required = false
"""


def titles(name, *, guide=False):
    form = template_named(name).form("quick", guide=guide)
    return " ".join(section.title.zh for section in form if section.for_author or section.required)


def test_official_templates_have_their_customary_sections():
    assert titles("briefing_outline") == "汇报背景 核心结论 主要依据 重点问题 建议动作 需关注事项"
    assert titles("speech_draft") == "开场背景 总体判断 当前重点 风险和问题 下一步安排 结束强调"
    assert titles("briefing_outline", guide=True) == (
        "办理条件 办理材料 办理时限 办理费用 办理流程 办理窗口 咨询方式 风险提醒"
    )
    assert titles("speech_draft", guide=True) == "群众关注点 办理堵点 执行要求 服务改进方向"


def test_an_unknown_name_lists_the_known_ones():
    assert template_names() == ("briefing_outline", "chapter", "report", "speech_draft")
    with pytest.raises(BadInput, match="briefing_outline, chapter, report, speech_draft"):
        template_named("../report")


def test_a_template_is_read_from_toml():
    assert [section.key for section in parse_template(OWN).form("deep")] == ["answer", "rest"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("required = false", "requierd = false", "requierd"),
        ("required = false", "", "for_author"),
        ('key = "rest"', 'key = "answer"', "same key"),
        ('holds = "findings"', 'holds = "earlier"', "no section holds 'findings'"),
        ('holds = "findings"', 'holds = "cued"', "cues"),
        (', en = "Reply"', "", "`en`"),
        ('name = "memo"', "name = ", "line 2"),
    ],
)
def test_a_faulty_template_is_refused_with_the_cause(old, new, cause):
    with pytest.raises(BadInput, match=cause):
        parse_template(OWN.replace(old, new))
