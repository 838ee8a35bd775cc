"""Ids, and the times of events."""

import re
import unicodedata
from collections.abc import Container
from datetime import date
from functools import lru_cache

from factdesk.contracts.errors import BadInput
from factdesk.contracts.values import text_digest

SLUG_CHARACTERS = 60

# Signs that tell one name from another: C, C++ and C#; A and A*.
_SPOKEN = {"+": "plus", "#": "sharp", "*": "star", "&": "and", "@": "at"}
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_DIGITS = str.maketrans("〇零○一二三四五六七八九", "000123456789")
_IN_FIGURES = re.compile(
    r"(\d{4})(?:年|(?: ?[-/.年] ?(\d{1,2})(?:月|(?: ?[-/.月] ?(\d{1,2})[日号]?)?))?)", re.ASCII
)
_IN_WORDS = re.compile(r"(?:(\d{1,2}) )?([a-z]{3,9})\.? (?:(\d{1,2}),? )?(\d{4})", re.ASCII)


def plain(label: str) -> str:
    """Labels that differ only in case, width or spacing are the same label."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


@lru_cache(maxsize=4096)
def slug(label: str) -> str:
    spelt = "".join(
        f" {_SPOKEN[c]} " if c in _SPOKEN else c if unicodedata.category(c)[0] in "LNM" else " "
        for c in plain(label)
    )
    whole = "-".join(spelt.split())
    if whole and len(whole) <= SLUG_CHARACTERS:
        return whole
    return f"{whole[: SLUG_CHARACTERS - 7].rstrip('-') or 'x'}-{text_digest(plain(label))[:6]}"


def free_id(wanted: str, taken: Container[str]) -> str:
    id_, number = wanted, 1
    while id_ in taken:
        number += 1
        id_ = f"{wanted}-{number}"
    return id_


def tombstone(id_: str) -> str:
    return text_digest(id_)[:16]


def edge_id(from_node: str, kind: str, to_node: str) -> str:
    return f"{from_node}--{kind}--{to_node}"


def time_in(text: str) -> str | None:
    """As 2017, 2020-06 or 2021-09-01, which sort as text. None if it is no such time."""
    text = re.sub(r"(?<![一二三])十", "一十", plain(text)).translate(_DIGITS)
    text = re.sub(r"十(?!\d)", "0", text).replace("十", "")
    if found := _IN_FIGURES.fullmatch(re.sub(r" ?([年月日]) ?", r"\1", text)):
        year, month, day = found.groups()
    elif (found := _IN_WORDS.fullmatch(text)) and found[2][:3] in _MONTHS:
        year, month, day = found[4], str(_MONTHS.index(found[2][:3]) + 1), found[1] or found[3]
    else:
        return None
    try:
        whole = date(int(year), int(month or 1), int(day or 1)).isoformat()
    except ValueError:
        return None
    return whole[: 10 if day else 7 if month else 4]


def checked_time(given: str | int | None) -> str:
    if time := time_in(str(given or "")[:40]):
        return time
    raise BadInput(
        "an event needs a time such as 2017, 2020-06, 2021/12 or 2023年9月", code="bad_time"
    )
