"""Web addresses: what counts as one, and when two are the same."""

import re
from functools import cache
from typing import TYPE_CHECKING

import httpx

from factdesk.agents.sources.web.faults import Fault

if TYPE_CHECKING:
    import tldextract

MAX_URL_CHARACTERS = 4_000

_HOST = re.compile(rb"[\w.:-]{1,254}")
_TRACKING = re.compile(rb"(?:utm_\w+|gclid|fbclid|msclkid|spm)=", re.IGNORECASE)


def parse(url: str, base: str = "") -> httpx.URL:
    try:
        parsed = httpx.URL(base).join(url.strip()) if base else httpx.URL(url.strip())
        valid = (
            parsed.scheme in ("http", "https") and parsed.host and _HOST.fullmatch(parsed.raw_host)
        )
    except (httpx.InvalidURL, ValueError):
        raise Fault("bad_url") from None
    if not valid or not (parsed.port is None or 0 < parsed.port < 65536):
        raise Fault("bad_url")
    return parsed


def page_url(url: str, base: str = "") -> str:
    """As it is fetched, remembered and cited: without credentials, fragment or tracking marks."""
    parsed = parse(url, base)
    path, _, query = parsed.raw_path.partition(b"?")
    query = b"&".join(pair for pair in query.split(b"&") if not _TRACKING.match(pair))
    whole = f"{_origin(parsed)}{path.decode()}{'?' if query else ''}{query.decode()}"
    if len(whole) > MAX_URL_CHARACTERS:
        raise Fault("bad_url")
    return whole


def origin_of(url: str) -> str:
    return _origin(parse(url))


def _origin(url: httpx.URL) -> str:
    usual_port = b":443" if url.scheme == "https" else b":80"
    return f"{url.scheme}://{url.netloc.removesuffix(usual_port).decode()}"


def likeness(url: str) -> str:
    """The same for the spellings under which search engines list one page."""
    return url.partition("://")[2].removeprefix("www.").rstrip("/")


def host_of(url: str) -> str:
    return parse(url).host.removesuffix(".")


def site_of(url: str) -> str:
    """news.example.co.uk and www.example.co.uk are one site."""
    host = host_of(url)
    parts = _suffixes()(host)
    return f"{parts.domain}.{parts.suffix}" if parts.suffix else host


@cache
def _suffixes() -> "tldextract.TLDExtract":
    import tldextract

    # The list that the library ships with: nothing is fetched.
    return tldextract.TLDExtract(
        suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True
    )
