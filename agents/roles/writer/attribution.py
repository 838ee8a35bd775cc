"""Whose words a quote is. Written by code from the source's card, never by a model."""

import re
from pathlib import PurePosixPath

from factdesk.agents.text.numerals import CHINESE_NUMERAL, chinese_number
from factdesk.contracts.claims import Claim
from factdesk.contracts.language import HAN
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.templates import Words
from factdesk.contracts.values import Language, shortened

LONGEST_NAME = 80  # characters; the reference has the rest

_ABSTRACT = Words("仅据摘要", "abstract only")
_RETRACTED = Words("已撤稿", "retracted")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_QUALIFIES = re.compile(rf"{_YEAR.pattern}|[{HAN}]")
_CHINESE_ARTICLE = re.compile(f"第({CHINESE_NUMERAL})条")
# Words that mean "where the writer is", so that the quote alone does not say where.
_HERE = re.compile(
    r"[全本我][省市区县州镇校院局]|\b(?:we|our|th(?:e|is) (?:city|state|county|council))\b", re.I
)


def attribution(claim: Claim, card: SourceCard, language: Language, *, always: bool = False) -> str:
    """Empty for what independent sources confirm, unless `always`."""
    official, old = card.about.official, bool(claim.superseded_by)
    if claim.standing == "confirmed" and not (official or old or always or card.retracted):
        return ""
    title = _title(card)
    articles, heading = _articles(claim), _dating_heading(claim)
    needs_author = not (official and articles) or bool(_HERE.search(claim.text))
    details = [_author(card, title) if needs_author else "", _edition(card, title, language)]
    details += [
        _ABSTRACT.of(language) * card.abstract_only,
        _RETRACTED.of(language) * card.retracted,
    ]
    details = [detail for detail in details if detail]
    if language == "zh":
        title = title.replace("《", "〈").replace("》", "〉")
        return "".join(
            (
                "根据" if official else "据",
                "已被取代的" if old else "",
                f"《{title}》",
                f"（{'，'.join(details)}）" if details else "",
                "、".join(articles) or (f"“{heading}”部分" if heading else ""),
            )
        )
    numbered = " and ".join(map(_in_english, articles))
    return "".join(
        (
            "According to ",
            f"{numbered} of " if numbered else "",
            "the superseded " if old else "",
            f"“{title}”",
            f" ({', '.join(details)})" if details else "",
            f", under “{heading}”" if heading and not numbered else "",
        )
    )


def short_attribution(claim: Claim, card: SourceCard, language: Language) -> str:
    """For prose, which names a source many times: its issuer, where that says enough."""
    whole, issuer = attribution(claim, card, language), _clip(card.about.issuer)
    exact = card.about.official or claim.superseded_by or _articles(claim) or _dating_heading(claim)
    if not whole or not issuer or exact or card.abstract_only or card.retracted:
        return whole
    year = card.about.date[:4]
    if language == "zh":
        return f"据{issuer}" + (f"（{year}年）" if year else "")
    return f"According to {issuer}" + (f" ({year})" if year else "")


def _title(card: SourceCard) -> str:
    stem = PurePosixPath(card.name).stem or card.name
    title = card.about.title.strip()
    # Every government calls its report 政府工作报告; the file's name may say whose, and when.
    if not title or (stem.endswith(title) and _QUALIFIES.search(stem.removesuffix(title))):
        title = stem.replace("_", " ")
    if title.startswith("《") and title.find("》") == len(title) - 1:
        title = title[1:-1]
    if card.about.official and title.endswith(("法", "法典", "条例")):
        title = title.removeprefix("中华人民共和国")  # the customary short form
    return _clip(title)


def _author(card: SourceCard, title: str) -> str:
    """Who speaks, unless the title says so."""
    issuer, authors = card.about.issuer, card.about.authors
    author = issuer or (authors[0] if len(authors) == 1 else "")
    place = author.removesuffix("人民政府")
    return "" if place.casefold() in title.casefold() else _clip(author)


def _edition(card: SourceCard, title: str, language: Language) -> str:
    version, year = card.about.version, card.about.date[:4]
    version = "" if version in title else _clip(version)
    if not year or _YEAR.search(title + version):
        return version
    if language == "zh":
        return f"{year}年{version}"
    return f"{version}, {year}" if version else year


def _articles(claim: Claim) -> list[str]:
    """Those that the text is quoted from, not those that merely agree with it."""
    first, *others = claim.citations
    quoted = [c for c in others if c.source_id == first.source_id and c.quote in claim.text]
    in_order = sorted([first, *quoted], key=lambda citation: citation.start)
    return list(dict.fromkeys(c.locator.article for c in in_order if c.locator.article))


def _dating_heading(claim: Claim) -> str:
    """A report of 2025 reviews 2024, and often only its heading tells which year a line means."""
    if _YEAR.search(claim.text):
        return ""
    headings = reversed(claim.citations[0].locator.headings)
    return next((_clip(heading) for heading in headings if _YEAR.search(heading)), "")


def _in_english(article: str) -> str:
    found = _CHINESE_ARTICLE.fullmatch(article)
    return f"Article {chinese_number(found[1])}" if found else article


def _clip(text: str) -> str:
    return shortened(" ".join(text.split()), LONGEST_NAME)
