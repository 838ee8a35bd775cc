"""Middleware for routes whose only result is their reply."""

import asyncio

from litestar.types import ASGIApp, Receive, ReceiveMessage, Scope, Send


def stop_on_disconnect(app: ASGIApp) -> ASGIApp:
    """Cancels the handler when its client leaves, which the server by itself does not."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        # One message at a time, so that an upload comes in no faster than it is read.
        messages: asyncio.Queue[ReceiveMessage] = asyncio.Queue(1)

        async def listen() -> None:
            while (message := await receive())["type"] != "http.disconnect":
                await messages.put(message)

        working = asyncio.ensure_future(app(scope, messages.get, send))
        listening = asyncio.create_task(listen())
        try:
            await asyncio.wait([working, listening], return_when=asyncio.FIRST_COMPLETED)
        finally:
            listening.cancel()
            working.cancel()
            await asyncio.wait([working, listening])
        if not working.cancelled():
            working.result()

    return guarded
