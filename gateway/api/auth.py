"""Finds the user before a request's body is read."""

from typing import Any

from litestar import Request
from litestar.connection import ASGIConnection
from litestar.middleware import AbstractAuthenticationMiddleware, AuthenticationResult

from factdesk.contracts.errors import Unauthenticated
from factdesk.contracts.people import User
from factdesk.gateway.services.desk import Desk

# Set in a route's `opt`: a browser's EventSource can send no header.
TAKES_STREAM_TOKEN = "takes_stream_token"


class BearerAuthentication(AbstractAuthenticationMiddleware):
    async def authenticate_request(
        self, connection: ASGIConnection[Any, Any, Any, Any]
    ) -> AuthenticationResult:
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
        else:
            raise Unauthenticated("send the header `Authorization: Bearer TOKEN`")
        return AuthenticationResult(user=user, auth=None)


async def current_user(request: Request[User, None, Any]) -> User:
    return request.user
