"""Dates as documents write them. 01/02/2024 is left unread, since it has two meanings."""

import datetime
import re

from factdesk.agents.text.numerals import chinese_number

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    "Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    "|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?"
)
_SMALL = r"\d{1,2}|[一二三四五六七八九十]{1,3}"
CHINESE_DATE = re.compile(
    rf"(?P<year>\d{{4}}|[一二][〇○零一二三四五六七八九]{{3}}) ?年 ?(?P<month>{_SMALL}) ?月"
    rf"(?: ?(?P<day>{_SMALL}) ?日)?"
)
_FORMS = (
    CHINESE_DATE,
    re.compile(r"(?P<year>\d{4})[-/.](?P<month>\d{1,2})(?:[-/.](?P<day>\d{1,2}))?(?!\d)"),
    re.compile(
        rf"(?:(?P<day>\d{{1,2}})(?:st|nd|rd|th)? )?(?P<month>{_MONTH})\.?,? (?P<year>\d{{4}})", re.I
    ),
    re.compile(
        rf"(?P<month>{_MONTH})\.? (?P<day>\d{{1,2}})(?:st|nd|rd|th)?,? (?P<year>\d{{4}})", re.I
    ),
)


def leading_date(text: str) -> tuple[str, str]:
    """The date that `text` starts with (2023-09 or 2023-09-01; empty if none), and the rest."""
    for form in _FORMS:
        if found := form.match(text):
            year, month, day = (_number(found[part] or "1") for part in ("year", "month", "day"))
            try:
                date = datetime.date(year, month, day).isoformat()
            except ValueError:
                break
            return date if found["day"] else date[:7], text[found.end() :]
    return "", text


def _number(text: str) -> int:
    if text.isdecimal():
        return int(text)
    if text.isascii():
        return _MONTHS.index(text[:3].lower()) + 1
    return chinese_number(text.replace("○", "〇"))
