"""The door over HTTP. Each request stands alone, so any gateway can answer any of them."""

import asyncio
from dataclasses import dataclass
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from factdesk.agents.models.client import Engine
from factdesk.agents.runtime.stack import Stack
from factdesk.contracts.errors import TryLater
from factdesk.contracts.people import User
from factdesk.gateway.mcp.server import build_server
from factdesk.gateway.mcp.toolbox import Toolbox
from factdesk.gateway.services.desk import Desk

MAX_BODY_BYTES = 8 * 1024**2


@dataclass
class ServedHost:
    stack: Stack
    stopping: asyncio.Event
    is_local = False

    def need_roles(self) -> None:
        if self.stopping.is_set():
            raise TryLater("this server is stopping; make the same call again", code="stopping")

    def engine(self) -> Engine:
        if self.stack.engine is None:
            raise TryLater("the models are still starting", code="not_ready")
        return self.stack.engine


async def answer(desk: Desk, user: User, host: ServedHost, *asgi: Any) -> None:
    async def toolbox() -> Toolbox:
        return Toolbox(desk, user, host)

    # No Host is refused: a proxy sends its own, and a page that rebinds DNS has no token.
    manager = StreamableHTTPSessionManager(
        build_server(toolbox), stateless=True, max_request_body_size=MAX_BODY_BYTES
    )
    async with manager.run():
        await manager.handle_request(*asgi)
