"""What kind of answer a question wants, and whether a text could be one."""

import re
from typing import Literal

from factdesk.agents.text.normal import fold

Kind = Literal["duration", "date", "number"]

ASKING_ZH = (
    r"为什么|为何|什么|什麼|甚么|多少|多久|多[大长長高远快小重深]|哪[些里裡儿个一]?|如何|怎[么麼样樣][样办]?"
    r"|是否|能否|可否|有没有|有无|有何|何[时处种]|第几|(?<![十好])几(?![乎何])(?!个[^月小工])|谁|誰|吗|嗎|呢"
    r"|能不能|要不要|可不可以|是不是|啥"
)
ASKING = re.compile(
    rf"[是有为]?(?:什么时候|什么地方|多长时间|{ASKING_ZH})|请问"
    r"|\bhow (?:many|much|long)\b|\b(?:what|which) year\b"
    r"|\b(?:what|when|where|who|whom|whose|which|how|why)\b"
)

_NUMERAL = r"(?:\d[\d,.]*|[一二两三四五六七八九十百千半]+)"
_MONTH = "january|february|march|april|june|july|august|september|october|november|december"
_ASKS: dict[Kind, re.Pattern[str]] = {
    "duration": re.compile(
        r"多久|多长(?:时间|期限)|(?:多少|几)个?(?:天|日|工作日|月|年|小时)|期限|时限|how long"
        r"|how many (?:days|weeks|months|years|hours)|deadline|time limit"
    ),
    "date": re.compile(
        r"什么时[候间]|(?:时间|日期)(?:是什么)?\W*$|何时|哪一?[年天]|几月"
        r"|^when\b|\bwhen\W*$|\bwhen (?:did|was|were|is|does)\b"
        r"|(?:what|which) (?:year|date|day|decade|century)|birth ?date|date of"
    ),
    "number": re.compile(
        r"多少|多[大长高远快小重深]|第几|几[个次倍成家人]|比[例重率]|占比|增速|上限|金额|规模|(?:数量|[量额率数])\W*$"
        r"|how (?:many|much|far|fast|big|large|old|tall|high)|what (?:percent|amount|share)"
        r"|population"
    ),
}
_HOLDS: dict[Kind, re.Pattern[str]] = {
    "duration": re.compile(
        rf"(?<![\d第月])(?!(?:19|20)\d\d ?年){_NUMERAL} ?个?(?:工作日|日|天|月|年|周|小时|分钟)"
        r"|每[年月周日天]|\b(?:day|week|month|year|hour|minute)s?\b"
        r"|\d ?(?:k?m|(?:kilo)?met(?:re|er)s?|miles?|feet|ft)\b"  # "how long" asks for lengths too
    ),
    "date": re.compile(
        rf"(?<!\d)(?:1\d|20)\d\d(?!\d)|{_MONTH}|century|\b(?:bc|ad)\b"
        rf"|{_NUMERAL} ?个?(?:年|月|日|工作日|世纪)"
    ),
    "number": re.compile(
        r"(?<![\d.a-z])(?!(?:19|20)\d\d(?![\d,.]| ?[万亿元人家个]))\d|百分之|千分之|万分之"
        r"|(?<!第)(?:[二两三四五六七八九十百千]|一(?=[倍年万]))[十百千万亿]*"
        r"(?:[元倍人名个日年家次件项成岁]|周岁)|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve"
        r"|twenty|hundred|thousand|million|billion|half(?! of \d))\b"
    ),
}
_ARTICLE_NUMBER = re.compile(r"第[一二三四五六七八九十百零\d]+[条款项章]")
_LIST = re.compile(
    r"哪些|哪几|列[出举]|包括|什么(?:条件|情[形况]|材料)|\bwhat are\b|\blist\b"
    r"|\b(?:which|what) (?:\w+ )?\w+[^s\W]s\b"
)
_NAME = re.compile(r"谁|哪(?:[位里儿个家]|一)|^(?:who|whom|whose|where)\b")
_OPEN = re.compile(
    r"哪些|如何|怎[么样]|措施|举措|进展|成效|情况|部署|\bwhat (?:are|do we know|is known)\b|\bwhy\b"
    r"|\bhow (?:do|does|did|is|are|can|should|has|have|to)\b"
)


def kind_asked(question: str) -> Kind | None:
    folded = fold(question)
    return next((kind for kind, asks in _ASKS.items() if asks.search(folded)), None)


def holds(kind: Kind, text: str) -> bool:
    return bool(_HOLDS[kind].search(_ARTICLE_NUMBER.sub(" ", fold(text))))


def asks_for_name(question: str) -> bool:
    return bool(_NAME.search(fold(question)))


def asks_for_list(question: str) -> bool:
    return bool(_LIST.search(fold(question)))


def is_open(question: str) -> bool:
    """A topic or a how-question has many answers, where a question of fact has one."""
    folded = fold(question)
    asks = "?" in folded or ASKING.search(folded)
    return not kind_asked(question) and (bool(_OPEN.search(folded)) or not asks)
