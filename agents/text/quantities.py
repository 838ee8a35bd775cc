"""Finds figures, percentages, dates, money and durations in Chinese and English."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Literal

from msgspec.structs import replace

from factdesk.agents.text.currencies import CODES
from factdesk.agents.text.numerals import (
    CHINESE_NUMERAL,
    ENGLISH_NUMERAL,
    ENGLISH_ORDINALS,
    ENGLISH_SCALES,
    chinese_number,
    english_number,
)
from factdesk.agents.text.units import CURRENCY_SIGNS, UNITS
from factdesk.contracts.values import Value

Bound = Literal["exact", "about", "at_least", "at_most"]


class Quantity(Value, frozen=True):
    value: float  # of a date: yyyymmdd, with zeros for what is not given; of a time, minutes
    unit: str  # "" for a count, "date", "time", "ordinal", or a key of `units`: "%", "CNY", "day"…
    start: int
    end: int
    step: float = 1  # the place of the last digit (1000 in 3.5万); of a date, the years it spans
    bound: Bound = "exact"
    scale: float = 1  # what the written number was multiplied by: 10,000 in 3.5万

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


def quantities(text: str) -> list[Quantity]:
    """In order, never overlapping. A span holds the number and its unit."""
    text = _lowered(text)
    found: list[Quantity] = []
    for signs, pattern, read in _READERS:
        if signs and not any(map(text.__contains__, signs)):
            continue
        if new := [quantity for match in pattern.finditer(text) if (quantity := read(match))]:
            found += [replace(quantity, bound=_bound(text, quantity)) for quantity in new]
            text = _blank(text, new)
    return _join_ranges(sorted(found, key=lambda quantity: quantity.start), text)


def in_unit(figure: Quantity, words: str) -> Quantity:
    """A table's figure, in the unit written above it: "Dollars in thousands", "单位：万元".

    One that has a scale of its own, or is no amount (a date, a percentage), stays as it is.
    """
    words = re.split(r"\bexcept\b|除", _lowered(words))[0]
    scale, named = _STATED_SCALE.search(words), _STATED_UNIT.search(words.replace("单位", ""))
    unit = _MEASURES[named[0]] if named else ""
    if figure.scale != 1 or not (figure.unit in ("", unit) or figure.unit in CODES):
        return figure
    factor = (_SCALES.get(scale[1] or scale[2]) or 1000) if scale else 1
    return _scaled(replace(figure, unit=figure.unit or unit), factor)


def bare_number(quantity: Quantity) -> float:
    """Of a date, its year."""
    return quantity.value / 10_000 if quantity.unit == "date" else quantity.value


def date_parts(date: Quantity) -> tuple[int, int, int]:
    """Year, month and day; 0 where not given."""
    return int(date.value // 10_000), int(date.value // 100 % 100), int(date.value % 100)


def _lowered(text: str) -> str:
    """Of the same length. Currency codes keep their capitals."""
    lowered = text.translate(_SAME_LENGTH)
    for code in _CAPITALS.finditer(text):
        if code[0] in CODES and code[0] not in ("ALL", "TOP"):
            lowered = lowered[: code.start()] + code[0] + lowered[code.end() :]
    return lowered


def _scaled(figure: Quantity, factor: float) -> Quantity:
    value = round(figure.value * factor, 9)
    return replace(figure, value=value, step=figure.step * factor, scale=factor)


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_SAME_LENGTH = str.maketrans(
    "０１２３４５６７８９％．·−\u00a0\u202f○萬億兩點個週歲噸畝時鐘紀號約餘過幣歐鎊釐頃項條種類屆張"
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "0123456789%..-  〇万亿两点个周岁吨亩时钟纪号约余过币欧镑厘顷项条种类届张"
    "abcdefghijklmnopqrstuvwxyz",
)
_CAPITALS = re.compile("(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])")
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_MONTH = rf"(?P<month>{_any_of([*_MONTHS.split(), *_MONTH_NUMBERS, 'sept'])})\b"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_ZH_YEAR = r"(?P<year>[12]\d{3}|[一二][〇零一二三四五六七八九]{3}) ?年"
_ZH_MONTH = r"(?P<month>1[0-2]|0?[1-9]|十[一二]?|[一二三四五六七八九]) ?月"
_ZH_SMALL = "[一二三四五六七八九十]{1,3}"
_ZH_DECADE = rf"(?:(?P<decade>\d0|{_ZH_SMALL})年代)?"
_ZH_DAY = rf"(?: ?(?P<day>\d\d?|{_ZH_SMALL}) ?[日号])?"
_APART = r"(?<![\da-z_])(?<!\d[.,])(?<![a-z]\d/)"  # not the tail of a name or of another number
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,6}|\d{1,18})(?:\.\d{1,12})?(?!\d|\.\d)|(?<![^\s(])\.\d{1,12}"
_ZH_NUMBER = rf"{CHINESE_NUMERAL}(?:点[〇零一二三四五六七八九]{{1,6}}(?![十百]))?"
_SCALES = {"千": 1e3, "百万": 1e6, "千万": 1e7, "万": 1e4, "亿": 1e8, "千亿": 1e11, "万亿": 1e12}
_SCALES |= {"百": 1e2, "十万": 1e5, "十亿": 1e9, "百亿": 1e10, "bn": 1e9, "mn": 1e6}
_SCALES |= ENGLISH_SCALES
_STATED_SCALE = re.compile(
    rf"\b({_any_of(s for s in _SCALES if s.isascii())})s?\b|(万亿|[十百千]?[万亿]|千(?![米克瓦]))"
    r"|(?<![\d,])000s?\b"
)
_MEASURES = {spelling: unit for spelling, unit in (UNITS | CURRENCY_SIGNS).items() if unit}
_STATED_UNIT = re.compile(rf"(?<![a-z])(?:{_any_of(_MEASURES)})(?![a-z])")
_MONEY_SCALES = {"k": 1e3, "m": 1e6, "b": 1e9}
_ZH_DIGITS = "一二两三四五六七八九十"
_WORD_END = r"(?:(?<![a-z])|(?![a-z]))"
_FIGURE = re.compile(
    rf"(?:(?<![a-z])(?=[^\d\s]{{1,4}} ?[\d.{_ZH_DIGITS}])(?P<sign>{_any_of(CURRENCY_SIGNS)}) ?"
    rf"|(?P<minus>(?<![^\s(=:为至])-)|{_APART}"
    rf"(?<![a-z]-(?=\d)))(?P<number>{_DIGITS}|{_ZH_NUMBER}|{ENGLISH_NUMERAL})(?P<half> and a half)?"
    rf"[多余]?(?:[ -]?(?P<scale>{_any_of(_SCALES)})(?!(?<=千)[米克瓦]|分){_WORD_END}"
    rf"|(?(sign)(?P<short>[kmb])\b|(?!)))?"
    rf"[多余]?(?:(?:[ -]|\)(?=%))?(?P<unit>{_any_of(UNITS)}){_WORD_END})?"
)
_BEFORE = re.compile(
    r"(?:(?P<at_most>\b(?:(?:no|not) more than|not exceed(?:ing)?|at most|up to)"
    r"|(?<!no )(?<!not )\b(?:less than|fewer than|under|below)"
    r"|不得?(?:超过|高于|多于)|最多|至多|不足|不满|不到|(?<![不得])(?:少于|低于))"
    r"|(?P<at_least>\b(?:(?:no|not) (?:less|fewer) than|at least|more than|over|above"
    r"|exceed(?:s|ed|ing)?)|不得?(?:少于|低于)|至少|超过了?|高于|多于|超|逾|突破)"
    r"|(?P<about>\b(?:about|around|approximately|roughly|nearly|almost|some)|约为?|(?<!最)近|~))"
    r" ?$"
)
_AFTER = re.compile(
    r"(?P<at_least>以上|\+| or more)|(?P<at_most>以下|(?<=%)以内| or (?:less|fewer))"
    r"|(?P<about>左右|上下)"
)
_RANGE = re.compile(r" ?(?:[-–—~～至到或]|——|to|or|(?P<and>and)) ?")
_OPENS_RANGE = re.compile(f"[至到或]({CHINESE_NUMERAL})")
_RUN_OF_DIGITS = re.compile("[一二两三四五六七八九]{2}")
_FRACTIONS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}


def _number(written: str) -> tuple[float, float]:
    """The value, and the place of its last digit."""
    whole, _, decimals = written.replace(",", "").replace("点", ".").partition(".")
    if whole.isdecimal() or not whole:
        return float(f"{whole}.{decimals}"), 10.0 ** -len(decimals)
    if whole.isascii():
        return english_number(whole), max(
            ENGLISH_SCALES.get(whole.split()[-1], 1) // 1000 * 1000, 1
        )
    value = chinese_number(whole) + chinese_number(decimals) / 10 ** len(decimals)
    if len(whole) > 2 and whole[-2] in "百千万" and whole[-1] not in "十百千万亿":  # 一万五
        value += chinese_number(whole[-1]) * (_SCALES[whole[-2]] / 10 - 1)
    return value, 10.0 ** -len(decimals)


def _date(match: re.Match[str]) -> Quantity:
    year, month, day = (match.groupdict().get(part) or "0" for part in ("year", "month", "day"))
    number = _MONTH_NUMBERS.get(month[:3]) or _number(month)[0]
    return Quantity(
        _number(year)[0] * 10_000 + number * 100 + _number(day)[0], "date", *match.span()
    )


def _period(match: re.Match[str]) -> Quantity:
    century, decade = (match.groupdict().get(part) for part in ("century", "decade"))
    year = ((ENGLISH_ORDINALS.get(century) or _number(century)[0]) - 1) * 100 if century else 0
    year += _number(decade)[0] if decade else 0
    return Quantity(year * 10_000, "date", *match.span(), 10 if decade and year % 100 else 100)


def _ordinal(match: re.Match[str]) -> Quantity:
    written = match.group(match.lastindex or 0)
    return Quantity(ENGLISH_ORDINALS.get(written) or _number(written)[0], "ordinal", *match.span())


def _fraction(match: re.Match[str]) -> Quantity:
    below = match.groupdict().get("below") or "十"
    parts = _SCALES.get(below) or _FRACTIONS.get(below) or _number(below)[0] or 1
    above, step = _number(match["above"]) if match["above"] != "a" else (1, 1)
    return Quantity(100 * above / parts, "%", *match.span(), min(step * 100 / parts, 5))


def _figure(match: re.Match[str]) -> Quantity | None:
    written, spelling = match["number"], match["unit"] or ""
    unit = CURRENCY_SIGNS[match["sign"]] if match["sign"] else UNITS.get(spelling, "")
    scale = _SCALES.get(match["scale"]) or _MONEY_SCALES.get(match["short"]) or 1
    opens_range = _OPENS_RANGE.match(match.string, match.end())  # 三至五万元
    if written in ("one", "一") and not unit and scale == 1 and not opens_range:
        return None  # "one of", 一个, 进一步
    if not written.isascii() and not opens_range:
        vague = _RUN_OF_DIGITS.search(written)  # 两三个, 十四五
        if vague or not (spelling or scale > 1 or (len(written) > 1 and _number(written)[0] > 10)):
            return None
    value, step = _number(written)
    if (
        match.group() == written
        and len(written) == 4
        and 1000 <= value <= 2100
        and written.isdigit()
    ):
        return Quantity(value * 10_000, "date", *match.span())
    value = (value + (0.5 if match["half"] else 0)) * scale * (-1 if match["minus"] else 1)
    spelled = _SCALES.get(written[-1], 1) if written[-1] in "万亿" else 1
    return Quantity(round(value, 12), unit, *match.span(), step * scale, scale=scale * spelled)


def _time(match: re.Match[str]) -> Quantity | None:
    """Its `step` is the minutes after which it comes round again: 9:30 may be morning or night."""
    parts = match.groupdict()
    half_day, minutes = parts["half_day"] or "", parts["minutes"] or "0"
    hour = _number(parts["hour"])[0]
    if hour > 24 or not (half_day or parts["minutes"]):
        return None
    if half_day and hour <= 12:
        early = half_day[0] in "a上早凌" or (half_day == "中午" and hour == 11)
        hour = hour % 12 + (0 if early else 12)
    either = not half_day and hour <= 12 and parts["hour"][0] != "0"
    value = hour * 60 + (30 if minutes == "半" else _number(minutes.rstrip("分"))[0])
    return Quantity(value, "time", *match.span(), 720 if either else 1440)


def _fiscal_year(match: re.Match[str]) -> Quantity:
    return Quantity((2000 + int(match[1][-2:])) * 10_000, "date", *match.span())


def _slashed(match: re.Match[str]) -> Quantity | None:
    return _fraction(match) if int(match["above"]) < int(match["below"]) else None


_ANY = rf"\d{{1,9}}(?:\.\d{{1,6}})?|{_ZH_NUMBER}"
_ZH_HALF_DAY = "上午|下午|中午|晚上|早上|凌晨|傍晚|晚"
_ORDINAL = _any_of(ENGLISH_ORDINALS)
_MONTH_SIGNS = " ".join(_MONTH_NUMBERS)
# A pattern is tried only on a text with one of its signs, since it takes far longer to fail.
_READERS: list[tuple[list[str], re.Pattern[str], Callable[[re.Match[str]], Quantity | None]]] = [
    (signs.split(), re.compile(pattern), read)
    for signs, pattern, read in (
        ("- / .", rf"{_APART}{_YEAR}([-/.])(?P<month>1[0-2]|0?[1-9])\2(?P<day>[0-3]?\d)(?!\d)",
         _date),
        ("时 点 午 晚 早 晨",
         rf"(?:(?P<half_day>{_ZH_HALF_DAY}) ?)?(?<![\d.:])(?P<hour>\d\d?|{_ZH_SMALL}|两)"
         rf"(?:[时点](?!\d+(?![\d分]))|(?<=\d)[:：](?(half_day)|(?!)))"
         rf"(?P<minutes>半|[0-5]?\d分|[0-5]\d|[零一二三四五六七八九十]{{1,3}}分)?", _time),
        (": ： am pm .m",
         rf"{_APART}(?<!\d:)(?P<hour>\d\d?)(?:[:：](?P<minutes>[0-5]\d)(?![\d%]|[,.]\d))?"
         r"(?: ?(?P<half_day>[ap](?:m\b|\.m\b\.?)))?", _time),
        ("fy", r"\bfy ?'?(20\d\d|\d\d)\b", _fiscal_year),
        ("世纪", rf"{_APART}(?P<century>\d\d?|{_ZH_SMALL})世纪{_ZH_DECADE}", _period),
        ("century", rf"{_APART}(?P<century>\d\d?|{_ORDINAL})(?:st|nd|rd|th)?[ -]century", _period),
        ("0s 0's 年代", rf"{_APART}(?P<decade>[12]\d\d0)(?:'?s\b|年代)", _period),
        ("月", rf"{_APART}(?:{_ZH_YEAR} ?)?{_ZH_MONTH}{_ZH_DAY}", _date),
        ("年", rf"{_APART}{_ZH_YEAR}", _date),
        (_MONTH_SIGNS,
         rf"{_APART}{_DAY} (?:of )?(?!may (?:be|not|have)\b){_MONTH}(?:\.?,? {_YEAR})?", _date),
        (_MONTH_SIGNS, rf"\b{_MONTH}\.? {_DAY}(?![.,]\d{{3}}\b|%)(?:(?:, ?| ){_YEAR})?", _date),
        (_MONTH_SIGNS, rf"\b{_MONTH}\.?,? (?:of )?{_YEAR}", _date),
        (_MONTH_SIGNS,
         rf"(?:(?<=\bin )|(?!may|march|august|[a-z]{{3,4}}\b(?<!june|july))\b){_MONTH}", _date),
        ("分之", rf"(?P<below>[百千万]|{CHINESE_NUMERAL})分之(?P<above>{_ANY})", _fraction),
        ("成", rf"(?<![\d统单唯第])(?P<above>\d|{_ZH_SMALL})成(?![不立为功果员本长绩熟])",
         _fraction),
        (" ".join(_FRACTIONS),
         rf"\b(?P<above>one|two|three|four)[- ](?P<below>{_any_of(_FRACTIONS)})s?\b", _fraction),
        ("/", r"(?<![\d/.])(?P<above>[1-9])/(?P<below>10|[2-6])(?![\d/]|\.\d)", _slashed),
        ("q1 q2 q3 q4 季度", r"\bq([1-4])\b|(?<![第\d这上下每])([一二三四1-4])(?=季度)", _ordinal),
        ("", rf"第 ?({_ANY})|{_APART}(\d{{1,9}})(?:st|nd|rd|th)\b|\b({_ORDINAL})\b", _ordinal),
        ("", _FIGURE.pattern, _figure),
    )
]  # fmt: skip


def _bound(text: str, quantity: Quantity) -> Bound:
    if quantity.unit in ("date", "time", "ordinal"):
        return "exact"
    if re.search("[多余]", text[quantity.start : quantity.end]):
        return "at_least"
    before = _BEFORE.search(text, max(quantity.start - 20, 0), quantity.start)
    found = before or _AFTER.match(text, quantity.end)
    bounds: tuple[Bound, ...] = ("at_least", "at_most", "about")
    return next((bound for bound in bounds if found and found[bound]), "exact")


def _blank(text: str, taken: list[Quantity]) -> str:
    pieces, at = [], 0
    for quantity in taken:
        pieces += [text[at : quantity.start], "\0" * (quantity.end - quantity.start)]
        at = quantity.end
    return "".join([*pieces, text[at:]])


def _full_year(first: Quantity, second: Quantity) -> float:
    return (first.value // 1_000_000 * 100 + second.value) * 10_000


def _is_short_year(first: Quantity, second: Quantity, text: str) -> bool:
    """As the 19 in 2018–19."""
    is_year = first.unit == "date" and first.end - first.start == 4
    is_short = not second.unit and second.end - second.start == 2 and second.value < 100
    joined = text[first.end : second.start] in ("-", "–", "/")
    return is_year and is_short and joined and _full_year(first, second) > first.value


def _join_ranges(found: list[Quantity], text: str) -> list[Quantity]:
    """`text` is blank where the figures stood."""
    for at, (first, second) in enumerate(pairwise(found)):
        joint = _RANGE.fullmatch(text, first.end, second.start)
        if _is_short_year(first, second, text):
            found[at + 1] = replace(second, value=_full_year(first, second), unit="date")
        elif joint and (not joint["and"] or text.endswith("between ", 0, first.start)):
            found[at], found[at + 1] = _as_range(found[at], second, joint[0])
    return found


def _as_range(first: Quantity, second: Quantity, joint: str) -> tuple[Quantity, Quantity]:
    """In "$2 to 3.5 million" and "1.5至2.5万元", the ends share a unit and a scale."""
    if second.unit == "date":
        year, month, day = date_parts(second)
        if not first.unit and not year and not day and 0 < first.value < month:  # 1至6月
            first = replace(first, value=first.value * 100, unit="date")
        return first, second
    if first.unit == "date" and first.end - first.start == 4 and "to" not in joint:  # 1000至2000元
        first = replace(first, value=bare_number(first), unit="")
    if first.unit in CODES and not second.unit:
        second = replace(second, unit=first.unit)
    # In "800 to 1.2 million" and "5000元至2万元" the first is complete.
    open_ended = not first.unit or (first.unit in CODES and joint.strip() not in "至到")
    if open_ended and first.scale == 1 and first.value * second.scale < second.value:
        first = _scaled(first, second.scale)
    return replace(first, unit=first.unit or second.unit), second
