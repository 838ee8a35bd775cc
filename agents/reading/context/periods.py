"""The years that a stretch of text names, outright or by words such as 去年."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from factdesk.agents.text.dates import YEAR
from factdesk.agents.text.numerals import chinese_number, english_number

Years = tuple[int, ...]

LONGEST_PERIOD = 30  # years
_FIRST_PLAN_BASE = 1951  # China's nth five-year plan begins in this year plus five times n
_DIGITS = str.maketrans("〇○零一二三四五六七八九０１２３４５６７８９", "0001234567890123456789")

_COUNT = r"[两二三四五六七八九十\d]{1,2}"
_MENTION = re.compile(
    rf"(?P<name>《[^《》]{{1,80}}》|[〔\[]\d{{4}}[〕\]]|\bAct,? (?:of )?\d{{4}})"
    rf"|(?<![\d.,$£€¥#/-])(?<![$£€¥] )(?<!No\. )(?P<first>{YEAR})"
    rf"(?:年? ?(?:[-–—~～/至到]|to|through|(?P<both>and)) ?(?P<last>{YEAR}|\d\d(?![-/]\d)))?"
    r"(?![\d%]|[.,]\d{3}\b|s\b)(?P<since>年(?:以来|至今))?"
    r"|(?P<spelled>[二一][〇○零九][〇○零一二三四五六七八九]{2})年"
    r"|\bFY ?'?(?P<fiscal>\d\d)\b"
    r"|(?P<plan>十[一二三四五六七八九])五”?(?:规划)?(?:时期|期间|以来)"
    rf"|(?:过去的?|(?<!\w)最?近|回顾|(?<=年)和)(?P<back>{_COUNT})年"
    rf"|(?<![\d年第十近])(?P<span>{_COUNT})年来"
    r"|\b(?:[Oo]ver|[Ii]n|[Dd]uring) the (?:past|last) (?P<past>\w+) years"
    rf"|(?:未来|今后)(?P<ahead>{_COUNT})年|\b[Tt]he next (?P<next>\w+) years"
    r"|(?P<gone>过去的?一年|(?<![十\d])一年来|\b[Tt]he past year\b)"
    r"|(?P<coming>新的一年|(?:未来|今后)一年|\b[Tt]he (?:coming year|year ahead)\b)"
    r"|(?P<before>(?<![过失])去年|(?<!the )\b[Ll]ast year\b)"
    r"|(?P<now>(?<![如至])今年|\b[Tt]his year\b)"
    r"|(?P<after>(?<![说表证文声发])明年|(?<!the )\b[Nn]ext year\b)"
    r"|(?P<reported>本年度|报告期)"
)
_BEFORE_A_YEAR = re.compile(
    r"(?:\b(?:in|of|by|for|since|until|from|during|fiscal|year|early|late|mid|Q[1-4]|FY"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z.]*(?: \d\d?\w{0,2},?)?)[ -]?)$",
    re.IGNORECASE,
)
# 比2023年增长5% and "up 5% on last year" are not about the year that they compare with.
_BASE = re.compile(
    r"(?:[比较]|[高低好多少]于|面向"
    r"|\b(?:than|over|on|from|with|to|versus|vs\.?) (?:in )?(?:fiscal )?)$"
)
_RECORD = re.compile("来?的?(?:同期)?(?:最|首|新[高低]|第[一二])")  # 1998年以来最大


@dataclass(frozen=True)
class Calendar:
    """When a document speaks from."""

    written: int | None = None
    month: int = 0  # 0 where it is not known
    reported: int | None = None  # the year that it is an account of

    @property
    def past_year(self) -> Years:
        """What "the past year" is: in December, the year that is ending."""
        if self.reported:
            return (self.reported,)
        if not self.written:
            return ()
        if self.month > 9:
            return (self.written,)
        return (self.written - 1, self.written) if self.month > 4 else (self.written - 1,)


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    years: Years  # none where it counts from a day that is not known
    tense: int = 0  # -1 where its words look back, 1 where they look ahead


def mentions(text: str, calendar: Calendar, label: bool = False) -> Iterator[Mention]:
    """In a `label`, such as a heading or a column's head, a bare number is a year."""
    for found in _MENTION.finditer(text):
        if found["name"] or (found["first"] and not _is_year(found, label)):
            continue
        if _is_base(found) and not label:
            continue
        years, tense = _years(found, calendar)
        yield Mention(found.start(), found.end(), years, tense)


def years_in(text: str, calendar: Calendar, label: bool = False) -> Years:
    return tuple(sorted({y for found in mentions(text, calendar, label) for y in found.years}))


def _is_year(found: re.Match[str], label: bool) -> bool:
    text, end = found.string, found.end()
    after = text[end : end + 3].lstrip()
    if "年" in found[0] or after.startswith(("年", "财年")):
        return True
    if after[:1].isalpha() and not after[0].isascii():
        return label and after[0] not in "个人万亿元名家户件项次"
    if after.startswith("”"):
        return False  # a name, such as “上海2035”
    if _BEFORE_A_YEAR.search(text[max(0, found.start() - 20) : found.start()]):
        return int(found["first"]) % 100 != 0 or not re.match(r" [a-z]+s\b", text[end : end + 20])
    return 2000 < int(found["first"]) < 2060 or (label and int(found["first"]) >= 1950)


def _is_base(found: re.Match[str]) -> bool:
    text, start = found.string, found.start()
    if (found["since"] or found["back"] or found["span"]) and _RECORD.match(text, found.end()):
        return True
    if text.startswith(("的", "'s", "’s"), found.end()):
        return False  # its own figure follows
    compared = _BASE.search(text[max(0, start - 20) : start])
    if compared and compared[0].startswith(("from", "to", "on", "with", "over")):
        end = start - len(compared[0])
        return text.endswith(("% ", "cent ", "compared ", "up ", "down "), 0, end)
    return bool(compared) or bool(
        text[start - 1 : start] in ("与", "和", "同")
        and re.match(".{0,6}(?:相比|持平)", text[found.end() : found.end() + 8])
    )


def _years(found: re.Match[str], calendar: Calendar) -> tuple[Years, int]:
    now, past = calendar.written, calendar.past_year
    if found["first"]:
        first = int(found["first"])
        if found["both"] and not found.string.endswith("between ", 0, found.start()):
            return tuple(sorted({first, int(found["last"])} - set(range(100)))), 0
        last = int(found["last"] or first)
        last += first // 100 * 100 if last < 100 else 0
        if len(found["last"] or "") == 2 and last != first + 1:
            last = first  # 2024-05 is a month
        return _from_to(first, max(past, default=first) if found["since"] else last), 0
    if found["spelled"]:
        return (int(found["spelled"].translate(_DIGITS)),), 0
    if found["fiscal"]:
        return (2000 + int(found["fiscal"]),), 0
    if found["plan"]:
        first = _FIRST_PLAN_BASE + 5 * _count(found["plan"])
        so_far = found[0].endswith("以来")
        return _from_to(first, min([first + 4, *past[-1:]]) if so_far else first + 4), -so_far
    if count := found["back"] or found["span"] or found["past"]:
        known = past and _count(count)
        return _from_to(past[-1] - _count(count) + 1, past[-1]) if known else (), -1
    if count := found["ahead"] or found["next"]:
        known = past and _count(count)
        return _from_to(past[-1] + 1, past[-1] + _count(count)) if known else (), 1
    if found["gone"] or found["reported"]:
        return past if found["gone"] or calendar.reported else (), -1
    if found["coming"]:
        return tuple(year + 1 for year in past), 1
    shift = -1 if found["before"] else 1 if found["after"] else 0
    # An English annual report says "this year" of the year that it is an account of.
    if found[0].isascii() and calendar.reported:
        now = calendar.reported
    return (now + shift,) if now else (), shift


def _count(word: str) -> int:
    if word.isdigit():
        return int(word)
    try:
        return int(english_number(word) if word.isascii() else chinese_number(word))
    except (KeyError, ValueError):  # "few", "several"
        return 0


def _from_to(first: int, last: int) -> Years:
    return tuple(range(first, last + 1)) if 0 <= last - first <= LONGEST_PERIOD else (first,)
