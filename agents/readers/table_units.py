"""The unit that a table states for its figures: 单位：万元, "(Dollars in thousands)", "£m"."""

import re

_SCALE = r"(?:thousands?|millions?|billions?|trillions?|lakhs?|crores?|['’‘]?000['’]?s?)"
_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥₹]|(?-i:[A-Z]{3}))"
_CHINESE = (
    r"(?:人民[币幣])?[十百千万萬亿億]{0,3}"
    r"(?:[美港欧歐日]?元|[人个個户戶件家次台吨噸亩畝股%％]|公[里顷斤]|[平立]方[米公]里?|千瓦时?)次?"
)
# 编制单位 and 填报单位 name who made the table.
_LABELLED = re.compile(
    rf"(?<!\w)(?:金[额額]|货币|计量|数量)?[单單]位 ?[:：为] ?"
    rf"({_CHINESE}(?:[、，,/]{_CHINESE})*)(?!\w)"
    r"|(?<!\w)Units? ?[:：] ?([^\s();:]{1,20}(?: [a-z]{1,12}){0,3})(?=\)|$)"
)
_BRACKETED = re.compile(
    rf"[(（]((?:[^()\d]{{0,40}}\bin\s+(?:{_CURRENCY} ?|[a-z]+ )?|{_CURRENCY} ?)?{_SCALE}"
    rf"(?:[ ,;][^()\d]{{0,90}})?|{_CURRENCY} ?(?:m|mn|bn|k))[)）]",
    re.IGNORECASE,
)
_ALONE = re.compile(
    rf"(?:(?:[\w$€£.]+,? ){{0,3}}in (?:{_CURRENCY} ?)?|[a-z]+, |{_CURRENCY} ?){_SCALE}"
    rf"(?: of [\w.$ ]{{1,20}})?(?:[,;]? (?:except|unless)[^\d]{{1,90}})?"
    rf"|{_SCALE} of (?:[\w.]+ )?(?:dollars|euros|pounds|yuan|yen)"
    rf"|[A-Z]{{0,3}}[$€£¥₹] ?(?:m|mn|bn|k)|(?:人民[币幣])?[十百千万萬亿億]{{1,3}}[美港欧]?元",
    re.IGNORECASE,
)
_UNAUDITED = re.compile(r"\(unaudited\)", re.IGNORECASE)
_LONGEST = 140


def unit_in(text: str) -> str:
    """The unit that a line or a lead-in states, or nothing."""
    tail = text[-400:]
    if found := _LABELLED.search(tail):
        return found[1] or found[2]
    if bracketed := _BRACKETED.findall(tail):
        return str(bracketed[-1]).strip()
    bare = _bare(text)
    return bare if len(bare) < _LONGEST and _ALONE.fullmatch(bare) else ""


def is_unit(text: str) -> bool:
    """Whether a unit is all that it says."""
    if len(text) > _LONGEST or text[:1].isdigit() or not (unit := unit_in(text)):
        return False
    bare = _bare(text)
    return bare == unit or bool(_LABELLED.fullmatch(bare))


def _bare(text: str) -> str:
    return _UNAUDITED.sub("", text).strip("()（）:. ")
