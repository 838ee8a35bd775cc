"""Which sentences assert something, and of what kind."""

import re
from functools import cache

from factdesk.agents.evidence.reading import LABEL
from factdesk.agents.evidence.wording import content_terms, latin_names
from factdesk.agents.text.normal import fold
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.terms import terms
from factdesk.contracts.language import HAN_CHARACTER

MOST_PARTS = 12  # "three points" counts the parts of a text, and is no figure of its subject

# Words with which a text speaks of itself and of its evidence, not of its subject.
_ENGLISH_TALK = """report section chapter draft summary overview introduction conclusion answer
question point part item source evidence passage quote text citation service guide
finding result detail
gap limit limitation word table figure list below above following next previous earlier here see
found find search cite state say note show give follow rest draw confirm agree disagree
disagreement dispute side take check pass remove fit supersede current official independent
single several leading related little long full short brief incomplete main key none nothing no
not only may one turn consider look let finally first second third sum overall addition example"""
_CHINESE_TALK = re.compile(
    """
    本报告|报告|本[文节章]|[上下]文
    |如下|以[上下]|下[面表]|综上所述|综上|总之|此外|另外|首先|其次|最后
    |具体|主要|情况|内容|问题|回答|答案|来源|材料|证据|原文|引文|全文|文本|办事指南|所[查引]|找到|查阅
    |引用|摘录|收入|陈述|说法|不一|不同|分歧|取舍|印证|依据|官方|相互独立|单一|多个|其他|相关|部分
    |缺口|取代|旧版|现行|字数上限
    |通过审核|删去|完整|[较][长少]|首条|可[以能]|这个|各方|此[处项]|对此
    |[的了在中和与及但因为是有未已不只被请见各另原能作以也就还]""",
    re.VERBOSE,
)
_OPENS_TOPIC = re.compile(
    r"(?:(?:this|the (?:next|following)) (?:\w+ )?(?:section|chapter|report|note|part|table)s?"
    r"|(?:next|below|here|now),? we(?: will)?) (?:describe|discuss|cover|examine|review|list"
    r"|summari[sz]e|explain|introduce|present|compare|outline|look|turn|set)"
    r"(?!.* (?:that|why|how) )"
    r"[^,;:]*$|(?:本[文节章]|本报告|下[面文]|以下)将?"
    r"(?:主要|分别|简要)?(?:介绍|讨论|梳理|概述|列出|分析)[^，；：]*$"
)
_LEADS_IN = re.compile(r"(?:as follows|the following)[:.]?$|如下[:。]?$")
_OPENS_A_REPORT = re.compile(
    r"(?:[^,]{2,20},)?现[就将把对][^。]*(?:如下|[予以作].{0,4}(?:汇报|报告|说明))[:。]?$"
    r"|(?:下面|在此|借此机会),?我[讲谈][一二两三四五六几][点个](?:方面)?(?:意见|问题|想法)?[:。]?$"
    r"|今天,?(?:我们)?(?:在这里)?召开[^,;:。]{2,20}会议?。?$"
)
_SALUTATION = re.compile(r"(?:(?:各位\w{2,5}|\w{2,5}们)[,、:]){1,5}(?<=:)")
_CLAUSE = re.compile(r"[,;:。]| and | but ")

_RUN = re.compile(
    r"\b(?:(?:i|we) (?:have )?(?:ran|executed|benchmarked|(?:re-?)?run|tested) (?:the|this|it|our)"
    r"|(?:running|executing|when run|when you run)\b.{0,80}\b(?:prints?|printed|outputs?|returns?"
    r"|returned|produce[sd]|gives|gave|exits?)"
    r"|(?:code|script|program|command|snippet|example)(?: above| below)? (?:prints|printed|outputs"
    r"|ran|runs without|exited)"
    r"|(?:unit tests|test suite|all (?:\w+ )?tests) (?:now )?pass(?:e[sd])?)\b"
    r"|运行结果|执行结果(?:为|是|如下)|输出结果"
    r"|(?:运行|执行).{0,20}(?:代码|脚本|程序|命令).{0,20}(?:输出|打印|返回)"
    r"|(?:我们?|笔者)(?:运行|实测|测试)了?|测试(?:全部|均)通过"
)


@cache
def _english_talk() -> frozenset[str]:
    return frozenset(terms(_ENGLISH_TALK))


def asserts(text: str) -> bool:
    """False for a question, and for words that only connect or speak of the text itself."""
    label = LABEL.match(text)
    text = text[label.end() if label else 0 :].strip()
    folded = fold(text)
    figures = [f for f in quantities(text) if f.unit not in ("date", "ordinal")]
    if folded.endswith("?") or is_salutation(text):
        return False
    if _OPENS_A_REPORT.match(folded) and not any(f.unit or f.value > MOST_PARTS for f in figures):
        return False
    if figures:
        return True
    if _OPENS_TOPIC.match(folded) or (_LEADS_IN.search(folded) and len(_CLAUSE.split(folded)) < 3):
        return False
    if any(f.unit == "date" for f in quantities(text)) or latin_names(text):
        return len(text.split()) > 2 or len(HAN_CHARACTER.findall(text)) > 3
    return any(map(_has_content, _CLAUSE.split(folded)))


def is_salutation(text: str) -> bool:
    return bool(_SALUTATION.fullmatch(fold(text)))


def _has_content(clause: str) -> bool:
    if HAN_CHARACTER.search(clause):
        return len(HAN_CHARACTER.findall(_CHINESE_TALK.sub("", clause))) >= 3
    return len(clause.split()) > 1 and bool(content_terms(clause) - _english_talk())


def reports_a_run(text: str) -> bool:
    """Whether it says what happened when some code was run."""
    return bool(_RUN.search(fold(text)))
