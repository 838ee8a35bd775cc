"""Finds the user before a request's body is read: by a token, or by the pages' cookie."""

import hmac
from typing import Any

from litestar import Request
from litestar.connection import ASGIConnection
from litestar.middleware import AbstractAuthenticationMiddleware, AuthenticationResult

from factdesk.contracts.errors import Forbidden, Unauthenticated
from factdesk.contracts.people import User
from factdesk.gateway.api.rates import Rates
from factdesk.gateway.services.desk import Desk

# Set in a route's `opt`: a browser's EventSource can send no header.
TAKES_STREAM_TOKEN = "takes_stream_token"
SESSION_COOKIE = "factdesk_session"
CSRF_HEADER = "x-csrf-token"
SETTINGS_SECONDS = 1  # until a model or service that another gateway added is seen here

Connection = ASGIConnection[Any, Any, Any, Any]


def csrf_token_of(session: str) -> str:
    return hmac.new(session.encode(), b"csrf", "sha256").hexdigest()


class ApiAuthentication(AbstractAuthenticationMiddleware):
    async def authenticate_request(self, connection: Connection) -> AuthenticationResult:
        desk: Desk = connection.app.state.desk
        scheme, _, token = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            user = await desk.accounts.authenticate(token.strip())
        elif connection.route_handler.opt.get(TAKES_STREAM_TOKEN) and (
            token := connection.query_params.get("token", "")
        ):
            user = await desk.accounts.authenticate(
                token, stream_of=connection.path_params["run_id"]
            )
        elif SESSION_COOKIE in connection.cookies:
            user = await _signed_in(connection)
        else:
            raise Unauthenticated("send the header `Authorization: Bearer TOKEN`")
        return await _admit(connection, user)


class PageAuthentication(AbstractAuthenticationMiddleware):
    async def authenticate_request(self, connection: Connection) -> AuthenticationResult:
        return await _admit(connection, await _signed_in(connection))


async def _signed_in(connection: Connection) -> User:
    """A browser sends the cookie whoever asks it to, so a change needs proof of our own page."""
    desk: Desk = connection.app.state.desk
    session = connection.cookies.get(SESSION_COOKIE, "")
    user = await desk.accounts.signed_in(session)
    proof = connection.headers.get(CSRF_HEADER, "").encode()
    reads = connection.scope.get("method") in ("GET", "HEAD")
    if not reads and not hmac.compare_digest(proof, csrf_token_of(session).encode()):
        raise Forbidden("this page is out of date; reload it", code="csrf")
    return user


async def _admit(connection: Connection, user: User) -> AuthenticationResult:
    rates: Rates = connection.app.state.rates
    rates.admit(user.id)
    desk: Desk = connection.app.state.desk
    await desk.live.refresh(SETTINGS_SECONDS)
    return AuthenticationResult(user=user, auth=None)


async def current_user(request: Request[User, None, Any]) -> User:
    return request.user
