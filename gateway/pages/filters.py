"""What templates may do to a value."""

from collections import Counter
from datetime import UTC, datetime
from urllib.parse import urlsplit

import msgspec
from markupsafe import Markup

from factdesk.contracts.language import language_of
from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import Report
from factdesk.contracts.values import Language
from factdesk.gateway.exports.formats import FORMATS, SHARED_FORMATS, Format
from factdesk.gateway.render.layout import Layout
from factdesk.gateway.render.needs import gaps_told
from factdesk.gateway.render.text import clip, place_of

LANGUAGE_TAGS: dict[Language, str] = {"en": "en", "zh": "zh-Hans"}


def web_link(url: str | None) -> str:
    """The address if it is safe to link to, and nothing otherwise."""
    try:
        parts = urlsplit(url or "")
    except ValueError:
        return ""
    return parts.geturl() if parts.scheme in ("http", "https") and parts.hostname else ""


def domain(url: str | None) -> str:
    return (urlsplit(web_link(url)).hostname or "").removeprefix("www.")


def when(moment: str | float | None) -> Markup:
    """An ISO time or seconds since the epoch. The browser puts it in the reader's time zone."""
    if not moment:
        return Markup()
    if isinstance(moment, str) and "T" not in moment:
        return Markup("<time>{}</time>").format(moment)
    if isinstance(moment, str):
        time = datetime.fromisoformat(moment).astimezone(UTC)
    else:
        time = datetime.fromtimestamp(moment, UTC)
    return Markup('<time datetime="{}">{} UTC</time>').format(
        time.isoformat(timespec="seconds"), time.strftime("%Y-%m-%d %H:%M")
    )


def lang(text: str) -> str:
    """The tag that gives a text its own fonts and voice, whatever the page's language."""
    return LANGUAGE_TAGS[language_of(text[:500])]


def as_json(value: object) -> str:
    """For a `data-` attribute, where it is escaped as any text is."""
    return msgspec.json.encode(value).decode()


def number(value: float) -> str:
    return f"{value:,.0f}"


def kind(element: object) -> str:
    """Of an element of a layout, since a template has no `match`."""
    return type(element).__name__


def language_tag(layout: Layout) -> str:
    return LANGUAGE_TAGS[layout.report.language]


def gap_count(report: Report) -> int:
    return sum(need.state == "gap" for need in report.needs)


def gaps(report: Report, language: Language) -> str:
    return gaps_told(report, Phrases("report", language))


def tally(layout: Layout) -> Counter[str]:
    """The claims, by verdict and by basis."""
    claims = [sentence for sentence in layout.report.sentences() if sentence.kind == "claim"]
    counted = Counter(layout.statements.doubt(claim) or "supported" for claim in claims)
    counted.update(claim.basis for claim in claims if claim.basis)
    counted.update(claim.verdict_basis for claim in claims if claim.verdict_basis)
    counted["claims"] = len(claims)
    return counted


def formats(report: Report, shared: bool = False) -> list[Format]:
    """Those that its export menu offers."""
    has_grid = any(need.row for need in report.needs)
    rows = (SHARED_FORMATS if shared else FORMATS).values()
    return [row for row in rows if has_grid or not row.for_grids]


_OF_REPORTS = (place_of, kind, language_tag, gap_count, gaps, tally, formats)
FILTERS = {
    f.__name__: f for f in (web_link, domain, when, lang, as_json, number, clip, *_OF_REPORTS)
}
