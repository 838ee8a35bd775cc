"""Changes one thing in a true sentence, or only how its figures are written.

It uses none of the checker's own text handling, so that the two do not share blind spots.
"""

import random
import re
from collections.abc import Callable, Sequence

import cn2an

_MONTHS = "January February March April May June July August September October November December"
_MONTH = f"(?:{_MONTHS.replace(' ', '|')})"
_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_YEAR = r"(?<![\d.,])(?:1[5-9]|20)\d\d(?![\d,.]\d|\d)"
_ZH_FIGURE = (
    r"(?<![第〇零一二三四五六七八九十百千万])"
    r"[一二三四五六七八九十百千]+(?=日|个月|个工作日|年内|万?元|倍)"
)
_FIGURE = rf"(?<![\w.,-])(?!{_YEAR})\d+(?:,\d{{3}})*(?:\.\d+)?(?![\d月日]| {_MONTH})"
_BODIES = ["国务院", "人民法院", "人民检察院", "公安机关", "工会", "全国人民代表大会"]
_PLACES = ["上海", "四川", "广东", "浙江", "成都", "深圳", "杭州", "北京", "香港", "长三角"]
_OPPOSITES = {
    "不得": "可以",
    "应当": "不应当",
    "可以": "不可以",
    "不予": "予以",
    "没有": "有",
    "未": "已",
}
_NAME = r"(?<=[a-z,] )(?!" + _MONTH + r")[A-Z][a-z]{3,}"

Change = Callable[[str, random.Random, Sequence[str]], str | None]


def _replace_one(
    pattern: str, text: str, rng: random.Random, new: Callable[[str], str]
) -> str | None:
    if not (found := list(re.finditer(pattern, text, re.ASCII))):
        return None
    match = rng.choice(found)
    return text[: match.start()] + new(match.group()) + text[match.end() :]


def figure(text: str, rng: random.Random, _: Sequence[str]) -> str | None:
    def other(written: str) -> str:
        if not written[0].isdigit():
            return str(cn2an.an2cn(int(cn2an.cn2an(written, "smart")) + rng.choice((1, 2, 5, 10))))
        at = rng.choice([at for at, digit in enumerate(written) if digit.isdigit()])
        return (
            written[:at]
            + rng.choice([d for d in "123456789" if d != written[at]])
            + written[at + 1 :]
        )

    return _replace_one(f"{_FIGURE}|{_ZH_FIGURE}", text, rng, other)


def date(text: str, rng: random.Random, _: Sequence[str]) -> str | None:
    def other(written: str) -> str:
        if not written.isdigit():
            return rng.choice([month for month in _MONTHS.split() if month != written])
        return str(
            int(written) + rng.choice((-2, -1, 1, 2))
            if len(written) == 4
            else int(written) % 12 + 1
        )

    return _replace_one(rf"{_YEAR}|\b{_MONTH}(?= \d)|(?<!\d)\d\d?(?=月)", text, rng, other)


def name(text: str, rng: random.Random, neighbours: Sequence[str]) -> str | None:
    """An English name is replaced by another from the same document, where it has one."""
    names = sorted({found for other in neighbours for found in re.findall(_NAME, other)})

    def other(written: str) -> str:
        pool = next(
            (p for p in (_BODIES, _PLACES) if written in p), [*names, "Henderson", "Lisbon"]
        )
        return rng.choice([each for each in pool if each != written])

    return _replace_one("|".join([_NAME, *_BODIES, *_PLACES]), text, rng, other)


def negation(text: str, rng: random.Random, _: Sequence[str]) -> str | None:
    def other(written: str) -> str:
        if written.isascii():
            return written.removesuffix(" not") if written.endswith(" not") else f"{written} not"
        return _OPPOSITES.get(written, f"未{written}")

    chinese = "|".join([*_OPPOSITES, "实现|完成|达到|建成|突破"])
    return _replace_one(rf"\b(?:is|was|were|are|has|had)(?: not)?\b|{chinese}", text, rng, other)


CHANGES: dict[str, Change] = {each.__name__: each for each in (figure, date, name, negation)}

_FORMATS: dict[str, Callable[[re.Match[str]], str]] = {
    _ZH_FIGURE: lambda m: str(int(cn2an.cn2an(m[0], "smart"))),
    r"(?<![\d.—-])(\d+(?:\.\d+)?)%(?=[^\x00-\x7f])": lambda m: f"百分之{cn2an.an2cn(m[1])}",
    r"(?<![\d.])(\d+(?:\.\d+)?)万(?![亿多])": lambda m: f"{round(float(m[1]) * 10_000):,}",
    r"(?<![\d.])(\d+(?:\.\d+)?)万亿": lambda m: f"{round(float(m[1]) * 10_000)}亿",
    r"(?<![\d.,])(\d{1,3})(?=[个家项条件座所])": lambda m: str(cn2an.an2cn(m[1])),
    r"(?<![\d.,])(20\d\d)(?=年)": lambda m: str(cn2an.an2cn(m[1], "direct")).replace("零", "〇"),
    r"(?<=\d)%(?=[ .,)])": lambda _: " percent",
    r"(?<![\d.,])(\d+(?:\.\d+)?) million": lambda m: f"{round(float(m[1]) * 1e6):,}",
    r"(?<![\d,])\d{1,3},\d{3}(?![\d,])": lambda m: m[0].replace(",", ""),
    rf"({_MONTH}) (\d\d?), (\d{{4}})": lambda m: f"{m[2]} {m[1]} {m[3]}",
    rf"\b(\d\d?) ({_MONTH}) (\d{{4}})": lambda m: f"{m[2]} {m[1]}, {m[3]}",
    rf"(?<= )(?:{'|'.join(_WORDS[2:])})(?= [a-z])": lambda m: str(_WORDS.index(m[0])),
}


def reformatted(text: str) -> str:
    """In one pass, so that no rewriting undoes another."""
    found = [(m, write) for pattern, write in _FORMATS.items() for m in re.finditer(pattern, text)]
    until = len(text)
    for match, write in sorted(found, key=lambda each: -each[0].start()):
        if match.end() <= until:
            text, until = text[: match.start()] + write(match) + text[match.end() :], match.start()
    return text
