"""Server-sent events."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any

from litestar import Response
from litestar.response import Stream

from factdesk.gateway.services.feed import QUIET_SECONDS, EventFeed

MEDIA_TYPE = "text/event-stream"
KEEP_ALIVE_SECONDS = 15


def frame(name: str, data: str, number: int | None = None) -> str:
    """`data` is JSON, and so has no line break."""
    return (f"id: {number}\n" if number else "") + f"event: {name}\ndata: {data}\n\n"


def streaming(pieces: AsyncIterator[str]) -> Response[Any]:
    unbuffered = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return Stream(pieces, media_type=MEDIA_TYPE, headers=unbuffered)


async def event_stream(
    feed: EventFeed, run_id: str, after: int, stopping: asyncio.Event
) -> AsyncIterator[tuple[str, bool]]:
    """Each piece to send, and whether it is the run's last event."""
    quiet = 0
    async with aclosing(feed.follow(run_id, after)) as events:
        async for event in events:
            if stopping.is_set():  # an open stream would hold the server up
                return
            if event:
                yield frame(event.type, event.data, event.id), event.type == "done"
            elif (quiet := quiet + QUIET_SECONDS) % KEEP_ALIVE_SECONDS == 0:
                yield ": waiting\n\n", False
