"""The time that a sentence speaks of, where it speaks of exactly one."""

import re

from factdesk.contracts.maps.naming import time_in

_MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
_YEAR = r"(?:1[5-9]|20)\d\d"
PRECISE = (
    rf"(?<!\d){_YEAR} ?年 ?\d{{1,2}} ?月(?: ?\d{{1,2}} ?日)?|\b{_YEAR}-\d\d-\d\d\b"
    rf"|\b(?:\d{{1,2}} )?(?:{_MONTH}) (?:\d{{1,2}}, )?{_YEAR}\b"
)
_TIME = re.compile(
    rf"({PRECISE})|(?<![\d—–~至-])({_YEAR}) ?年(?![代—–~至-])"
    rf"|\b(?:[Ii]n|[Bb]y|[Ss]ince|[Aa]t the|(?:[Aa]s|end|start|census) of) "
    rf"({_YEAR})\b(?![–/-]|[,.]\d| ?%)"
)
# A time that something is only compared with, or that is part of a name.
_ASIDE = re.compile(r"(?:[比较于]|\b(?:from|than)\b(?:[^,;.]|[,.]\d){0,30}|《[^》]*)$")


def time_of(sentence: str) -> str | None:
    times = {
        time_in(next(filter(None, found.groups())))
        for found in _TIME.finditer(sentence)
        if not _ASIDE.search(sentence, max(found.start() - 60, 0), found.start())
    }
    return times.pop() if len(times) == 1 else None


def posted_on_arxiv(arxiv_id: str) -> str | None:
    """An id of the present form begins with the year and month of the first version."""
    found = re.fullmatch(r"(\d\d)(\d\d)\.\d{4,5}", arxiv_id)
    return time_in(f"20{found[1]}-{found[2]}") if found else None
