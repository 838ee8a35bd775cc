"""What templates may do to a value."""

from datetime import UTC, datetime
from urllib.parse import urlsplit

import msgspec
from markupsafe import Markup

from factdesk.contracts.language import language_of
from factdesk.contracts.values import Language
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


FILTERS = {f.__name__: f for f in (web_link, domain, when, lang, as_json, number, clip, place_of)}
