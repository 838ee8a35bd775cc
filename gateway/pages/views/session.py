"""Signing in and out."""

import re
from typing import Any

from litestar import Request, Response, get, post
from litestar.datastructures import Cookie
from litestar.di import NamedDependency
from litestar.params import FromQuery, JSONBody
from litestar.response import Redirect

from factdesk.contracts.errors import Forbidden
from factdesk.gateway.api.auth import CSRF_HEADER, SESSION_COOKIE
from factdesk.gateway.api.shapes import Body
from factdesk.gateway.pages.viewer import Html, Viewer
from factdesk.gateway.services.accounts import SESSION_SECONDS
from factdesk.gateway.services.desk import Desk

HOME = "/research"
_OWN_PATH = re.compile(r"/\w[^\s\\]*")


class Credential(Body):
    token: str  # a sign-in link's code, or an API token


@get("/")
async def home() -> Redirect:
    return Redirect(HOME)


@get("/sign-in")
async def sign_in_page(viewer: NamedDependency[Viewer], next: FromQuery[str] = HOME) -> Html:
    return viewer.render("sign_in.html", next=next if _OWN_PATH.fullmatch(next) else HOME)


@post("/sign-in", status_code=204)
async def sign_in(
    data: JSONBody[Credential], desk: NamedDependency[Desk], request: Request[Any, Any, Any]
) -> Response[None]:
    # Another site's form cannot set a header, so it cannot sign a visitor in as somebody else.
    if CSRF_HEADER not in request.headers:
        raise Forbidden("sign in from factdesk's own page", code="csrf")
    session = await desk.accounts.sign_in(data.token.strip())
    return Response(None, cookies=[_cookie(request, session, SESSION_SECONDS)])


@post("/sign-out", status_code=204)
async def sign_out(desk: NamedDependency[Desk], request: Request[Any, Any, Any]) -> Response[None]:
    await desk.accounts.sign_out(request.cookies[SESSION_COOKIE])
    return Response(None, cookies=[_cookie(request, "", 0)])


def _cookie(request: Request[Any, Any, Any], value: str, seconds: int) -> Cookie:
    # Behind a proxy that ends TLS, only the browser's Origin tells that the site is https.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    return Cookie(
        SESSION_COOKIE, value=value, max_age=seconds, httponly=True, secure=secure, samesite="lax"
    )


PAGES = [sign_out]
OPEN_PAGES = [home, sign_in_page, sign_in]
