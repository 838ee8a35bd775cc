"""Whoever a page is rendered for: their user, language, theme and time zone."""

from datetime import UTC, tzinfo
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from litestar import MediaType, Request, Response

from factdesk.contracts.errors import BadInput
from factdesk.contracts.failures import StoredFailure, worded
from factdesk.contracts.people import User
from factdesk.contracts.phrases import LANGUAGES, Phrases
from factdesk.contracts.values import Language
from factdesk.gateway.api.auth import SESSION_COOKIE, csrf_token_of
from factdesk.gateway.pages.filters import FILTERS, LANGUAGE_TAGS
from factdesk.gateway.services.listing import zone_named

THEMES = ("auto", "light", "dark")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}

Html = Response[str]


@cache
def environment() -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters.update(FILTERS)
    return made


class Viewer:
    def __init__(self, request: Request[Any, Any, Any]) -> None:
        self._request = request
        self.user: User | None = request.scope.get("user")
        self.language = _language_of(request)
        self.t = Phrases("pages", self.language)
        theme = request.cookies.get("theme")
        self.theme = theme if theme in THEMES else "auto"

    @property
    def path(self) -> str:
        return self._request.url.path

    @property
    def language_tag(self) -> str:
        return LANGUAGE_TAGS[self.language]

    @property
    def zone(self) -> tzinfo:
        """The browser's, in which the pages show every time."""
        try:
            return zone_named(self._request.cookies.get("zone", "UTC"))
        except BadInput:
            return UTC

    @property
    def csrf_token(self) -> str:
        return csrf_token_of(self._request.cookies[SESSION_COOKIE]) if self.user else ""

    def failure(self, stored: StoredFailure | None) -> str:
        return worded(stored, self.language)

    def here(self, **changes: object) -> str:
        """This page's address with some of its query changed. None takes a parameter out."""
        kept = [pair for pair in self._request.query_params.multi_items() if pair[0] not in changes]
        query = urlencode(kept + [pair for pair in changes.items() if pair[1] is not None])
        return f"{self.path}?{query}" if query else self.path

    def render(self, template: str, /, status_code: int = 200, **values: object) -> Html:
        page = environment().get_template(template)
        html = page.render(viewer=self, user=self.user, t=self.t, **values)
        return Response(html, status_code=status_code, media_type=MediaType.HTML, headers=HEADERS)


async def viewer_for(request: Request[Any, Any, Any]) -> Viewer:
    return Viewer(request)


def _language_of(request: Request[Any, Any, Any]) -> Language:
    """The reader's choice, else the first of ours that the browser asks for."""
    accepted = request.headers.get("accept-language", "").lower().split(",")
    wishes = [request.cookies.get("language"), *(each.strip()[:2] for each in accepted)]
    return next((ours for wish in wishes for ours in LANGUAGES if ours == wish), "en")
