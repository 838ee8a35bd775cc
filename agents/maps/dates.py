"""The time that a sentence speaks of, where it speaks of exactly one."""

import re

from factdesk.agents.text.dates import YEAR
from factdesk.contracts.maps.naming import time_in

_MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
PRECISE = (
    rf"(?<!\d){YEAR} ?年 ?\d{{1,2}} ?月(?: ?\d{{1,2}} ?日)?|\b{YEAR}-\d\d-\d\d\b"
    rf"|\b(?:{_DAY} )?(?:{_MONTH}) (?:{_DAY}, )?{YEAR}\b"
)
_TIME = re.compile(
    rf"({PRECISE})|(?<![\d—–~至-])({YEAR}) ?年(?![代—–~至-])"
    rf"|\b(?:[Ii]n|[Bb]y|[Ss]ince|[Aa]t the|(?:[Aa]s|end|start|census) of) "
    rf"({YEAR})\b(?![–/-]|[,.]\d| ?%)"
)
# A time that something is only compared with, or that is part of a name.
_ASIDE = re.compile(
    r"(?:[比较]|[高低多少大小好快慢优较当]于|《[^》]*|\bfrom (?:the |early |late )?"
    r"|(?:\b(?:than|up from|down from)\b|\bfrom (?:about |some |just )?\W?\d)"
    r"(?:[^,;.]|[,.]\d){0,30})$"
)
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)")
_PRECISE, _ANY_YEAR = re.compile(PRECISE), re.compile(rf"(?<![\d,.]){YEAR}(?!\d)")
# What a page says of itself, an entry in a list of references, or a picture's caption.
_NO_EVENT = re.compile(
    r"^[a-z^-]|://|\((?:left|right|cent(?:re|er)|pictured)\)|最后(?:更新|修订|编辑)|存档于"
    r"|^(?:Retrieved|Accessed|Archived|Posted|Updated|Last (?:updated|edited|modified))\b"
    r"|^This (?:entry|post|page|article) was "
    rf"|(?:, |\()(?:{PRECISE})\)?\.$"
)
FEWEST_LETTERS = 10  # besides the date; a Chinese character counts as three


def time_of(sentence: str) -> str | None:
    times = {
        time_in(_ORDINAL.sub("", next(filter(None, found.groups()))))
        for found in _TIME.finditer(sentence)
        if not _ASIDE.search(sentence, max(found.start() - 60, 0), found.start())
    }
    return times.pop() if len(times) == 1 else None


def time_of_event(sentence: str, shown: int) -> str | None:
    """Stricter, for a sentence that nobody chose or checked. Its label has `shown` characters."""
    time, date = time_of(sentence), _PRECISE.search(sentence)
    if not (time and date) or _NO_EVENT.search(sentence):
        return None
    rest = [c for c in sentence.replace(date[0], "") if c.isalpha()]
    says_something = sum(1 if c.isascii() else 3 for c in rest) >= FEWEST_LETTERS
    # With a second year, or a label that ends before the date, the reader dates the wrong deed.
    is_plain = set(_ANY_YEAR.findall(sentence)) == {time[:4]} and date.end() <= shown
    return time if says_something and is_plain else None


def posted_on_arxiv(arxiv_id: str) -> str | None:
    """An id of the present form begins with the year and month of the first version."""
    found = re.fullmatch(r"(\d\d)(\d\d)\.\d{4,5}", arxiv_id)
    return time_in(f"20{found[1]}-{found[2]}") if found else None
