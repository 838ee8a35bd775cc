"""A run's events, as server-sent events."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated

from litestar import Response, get, post
from litestar.openapi import ResponseSpec
from litestar.params import Parameter
from litestar.response import Stream

from factdesk.contracts.events import Event
from factdesk.contracts.people import User
from factdesk.contracts.values import Value
from factdesk.gateway.api.auth import TAKES_STREAM_TOKEN
from factdesk.gateway.services.accounts import STREAM_TOKEN_SECONDS
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.feed import QUIET_SECONDS, EventFeed

MEDIA_TYPE = "text/event-stream"
KEEP_ALIVE_SECONDS = 15
_PATH = "/records/{record_id:str}/runs/{run_id:str}/events"
_UNBUFFERED = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}


class StreamToken(Value, frozen=True):
    token: str
    expires_in: int


@get(
    _PATH,
    summary="Follow a run; ids count from 1, and the last event is `done`",
    opt={TAKES_STREAM_TOKEN: True},
    responses={
        200: ResponseSpec(
            Event,
            media_type=MEDIA_TYPE,
            description="Each event's `data`. Its `type` is also the event's name.",
            generate_examples=False,
        ),
        204: ResponseSpec(None, description="The run has ended and every event has been seen."),
    },
)
async def follow(
    record_id: str,
    run_id: str,
    desk: Desk,
    user: User,
    stopping: asyncio.Event,
    last_event_id: Annotated[int | None, Parameter(header="Last-Event-ID", ge=0)] = None,
    after: Annotated[int, Parameter(ge=0, description="For a client that cannot send it")] = 0,
    token: Annotated[str | None, Parameter(description="From `…/events/token`")] = None,
) -> Response[object]:
    run = await desk.runs.get(user, record_id, run_id)
    seen = min(after if last_event_id is None else last_event_id, run.last_event_id)
    if not run.is_live and seen == run.last_event_id:
        return Response(None, status_code=204)  # the one answer that stops a browser reconnecting
    stream = _stream(desk.feed, run_id, seen, stopping)
    return Stream(stream, media_type=MEDIA_TYPE, headers=_UNBUFFERED)  # type: ignore[return-value]


@post(f"{_PATH}/token", summary="A short-lived token for `EventSource`, to pass as `?token=`")
async def stream_token(record_id: str, run_id: str, desk: Desk, user: User) -> StreamToken:
    await desk.runs.get(user, record_id, run_id)
    return StreamToken(await desk.accounts.stream_token(user, run_id), STREAM_TOKEN_SECONDS)


async def _stream(
    feed: EventFeed, run_id: str, after: int, stopping: asyncio.Event
) -> AsyncIterator[str]:
    quiet = 0
    async with aclosing(feed.follow(run_id, after)) as events:
        async for event in events:
            if stopping.is_set():  # an open stream would hold the server up
                return
            if event:
                yield f"id: {event.id}\nevent: {event.type}\ndata: {event.data}\n\n"
            elif (quiet := quiet + QUIET_SECONDS) % KEEP_ALIVE_SECONDS == 0:
                yield ": waiting\n\n"


ROUTES = [follow, stream_token]
