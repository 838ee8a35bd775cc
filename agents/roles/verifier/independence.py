"""Whether two sources are two witnesses, or one heard twice."""

import re

from factdesk.agents.reading.editions import Edition, are_versions
from factdesk.agents.reading.overlap import COPY, copied_share, plain, tokens
from factdesk.agents.sources.web.faults import Fault
from factdesk.agents.sources.web.urls import site_of
from factdesk.contracts.language import language_of

TELLING_TITLE_TOKENS = 6  # two papers with a title this long are one paper

_PAPER_ID = re.compile(r"\b10\.\d{4,9}/[^\s?#]+|(?<=arxiv\.org/(?:abs|pdf)/)\d{4}\.\d{4,5}")
_CREDIT_LINE = re.compile(
    r"(?:来源|转载自?|转自|原载于?|\bsource|\b(?:reprinted|republished) from"
    r"|\boriginally (?:published|appeared) (?:in|on|by|at))\s*[:：]?\s*([^\n。]{2,80})",
    re.IGNORECASE,
)
_ATTRIBUTION = re.compile(
    r"据([^，。,]{2,40})|([^，。,]{2,40})(?:报道|消息)"
    r"|\b(?:according to|reported by|citing) ([^,.;]{2,80})",
    re.IGNORECASE,
)
_MARGIN = 600  # characters at either end of a text, where a credit line stands


def independent(one: Edition, other: Edition) -> bool:
    """By author or issuer, and by site only where those are unknown."""
    if one.card.digest == other.card.digest or are_versions(one, other) or _same_paper(one, other):
        return False
    first, second = _makers(one), _makers(other)
    if any(_same_maker(a, b) for a in first for b in second):
        return False
    if not (first and second) and one.card.url and _site(one.card.url) == _site(other.card.url):
        return False
    if _credits(one, other) or _credits(other, one):
        return False
    return copied_share(one.plain, other.plain) < COPY


def relays(passage: str, origin: Edition) -> bool:
    """Whether a passage only passes on what `origin` said: "according to…", 据…报道."""
    named = " ".join(part for found in _ATTRIBUTION.findall(passage) for part in found)
    return _is_named(origin, named)


def _makers(edition: Edition) -> list[str]:
    about = edition.about
    issuers = re.split(r"[、;；]", about.issuer)
    return [name.strip() for name in (*about.authors, *issuers) if tokens(name)]


def _same_maker(one: str, other: str) -> bool:
    """ "Okafor, N." is "Ngozi Okafor", and 国务院办公厅 speaks for 国务院."""
    if language_of(one) == "zh" or language_of(other) == "zh":
        shorter, longer = sorted(
            ("".join(tokens(name)).removeprefix("中华人民共和国") for name in (one, other)), key=len
        )
        return longer in (shorter, f"{shorter}办公厅", f"{shorter}办公室")
    first, second = _given_names_first(one), _given_names_first(other)
    if not first or not second or first[-1] != second[-1]:
        return False
    if len(first) > 3 or len(second) > 3:
        return first == second
    initialled = len(first[0]) == 1 or len(second[0]) == 1
    if initialled:
        return first[0][0] == second[0][0]
    return [word for word in first if len(word) > 1] == [word for word in second if len(word) > 1]


def _given_names_first(name: str) -> list[str]:
    family, _, given = name.partition(",")
    return [word for word in tokens(f"{given} {family}") if word not in ("the", "inc", "ltd")]


def _same_paper(one: Edition, other: Edition) -> bool:
    """A preprint and its published form, where one of them does not give its authors."""
    first, second = (set(_PAPER_ID.findall((e.card.url or "").lower())) for e in (one, other))
    if first & second:
        return True
    title = tokens(one.title)
    both_signed = bool(_makers(one) and _makers(other))
    is_paper = bool(first or second or one.about.authors or other.about.authors)
    alike = len(title) >= TELLING_TITLE_TOKENS and title == tokens(other.title)
    return alike and is_paper and not both_signed


def _credits(reprint: Edition, origin: Edition) -> bool:
    margins = f"{reprint.text[:_MARGIN]}\n{reprint.text[-_MARGIN:]}"
    return _is_named(origin, " ".join(_CREDIT_LINE.findall(margins)))


def _is_named(edition: Edition, text: str) -> bool:
    names = [*_makers(edition), *([edition.title] if len(tokens(edition.title)) > 2 else [])]
    return any(plain(name.removeprefix("The ")) in plain(text) for name in names)


def _site(url: str | None) -> str:
    try:
        return site_of(url or "")
    except Fault:  # not a web address, so it shares a site with nothing but itself
        return url or ""
