"""The door on standard input and output, for the command line's own user."""

import asyncio
import importlib
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from mcp import MCPError, types
from mcp.server.stdio import stdio_server

from factdesk.contracts.errors import FactdeskError
from factdesk.gateway.mcp.server import build_server

if TYPE_CHECKING:
    from factdesk.gateway.mcp.toolbox import Toolbox


async def serve_stdio() -> None:
    """Until the input ends. Meanwhile the transport sends any stray print to standard error."""
    opening, opened = asyncio.Lock(), list["Toolbox"]()

    async def toolbox() -> "Toolbox":
        async with opening:
            if not opened:
                try:
                    opened.append(await _open(undo))
                except FactdeskError as error:
                    raise MCPError(types.INTERNAL_ERROR, f"{error.code}: {error}") from error
        return opened[0]

    server = build_server(toolbox)
    async with stdio_server() as (incoming, outgoing), AsyncExitStack() as undo:
        await server.run(incoming, outgoing, server.create_initialization_options())


async def _open(undo: AsyncExitStack) -> "Toolbox":
    # In a thread, so that a ping is answered meanwhile.
    await asyncio.to_thread(importlib.import_module, "factdesk.gateway.mcp.toolbox")
    from factdesk.agents.settings import load_settings
    from factdesk.gateway.mcp.local import LocalHost
    from factdesk.gateway.mcp.toolbox import Toolbox
    from factdesk.gateway.services.desk import open_desk

    desk = await undo.enter_async_context(open_desk(load_settings()))
    user = await desk.accounts.local_user()
    host = LocalHost(desk, user)
    undo.push_async_callback(host.aclose)
    return Toolbox(desk, user, host)
