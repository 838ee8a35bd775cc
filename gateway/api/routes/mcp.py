"""MCP over HTTP."""

import asyncio
import importlib
from typing import Any

from litestar import Request, asgi
from litestar.exceptions import MethodNotAllowedException
from litestar.types import Receive, Scope, Send

from factdesk.contracts.errors import Forbidden, Unauthenticated
from factdesk.contracts.people import User
from factdesk.gateway.api.auth import ApiAuthentication


@asgi("/mcp", middleware=[ApiAuthentication], copy_scope=False)
async def mcp(scope: Scope, receive: Receive, send: Send) -> None:
    request: Request[User, None, Any] = Request(scope)
    state = request.app.state
    _admit(request, state.desk.settings.cors_origins)
    # The protocol's types take seconds to import, and many servers never need them.
    door = await asyncio.to_thread(importlib.import_module, "factdesk.gateway.mcp.http")
    host = door.ServedHost(state.stack, state.stopping)
    await door.answer(state.desk, request.user, host, scope, receive, send)


def _admit(request: Request[User, None, Any], origins: tuple[str, ...]) -> None:
    if not request.headers.get("authorization", "").lower().startswith("bearer "):
        raise Unauthenticated("send the header `Authorization: Bearer TOKEN`")  # not a cookie
    if request.method != "POST":  # with no session there is no stream to open, and none to end
        raise MethodNotAllowedException(headers={"Allow": "POST"})
    origin = request.headers.get("origin")
    if origin and not {origin, "*"} & set(origins) and not _is_own(origin, request):
        raise Forbidden("this origin is not in FACTDESK_CORS_ORIGINS", code="bad_origin")


def _is_own(origin: str, request: Request[User, None, Any]) -> bool:
    return origin.partition("://")[2] == request.headers.get("host")


OPEN_ROUTES = [mcp]
