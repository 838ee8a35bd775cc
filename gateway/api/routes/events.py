"""A run's events, as server-sent events."""

import asyncio
from typing import Annotated

from litestar import Response, get, post
from litestar.di import NamedDependency
from litestar.openapi import ResponseSpec
from litestar.params import FromPath, HeaderParameter, QueryParameter

from factdesk.contracts.events import Event
from factdesk.contracts.people import User
from factdesk.contracts.values import Value
from factdesk.gateway.api.auth import TAKES_STREAM_TOKEN
from factdesk.gateway.api.idempotency import SHOWS_SECRET
from factdesk.gateway.api.streams import MEDIA_TYPE, event_stream, streaming
from factdesk.gateway.services.accounts import STREAM_TOKEN_SECONDS
from factdesk.gateway.services.desk import Desk

_PATH = "/records/{record_id:str}/runs/{run_id:str}/events"


class StreamToken(Value, frozen=True):
    token: str
    expires_in: int


@get(
    _PATH,
    summary="Follow a run; ids count from 1, and the last event is `done`",
    opt={TAKES_STREAM_TOKEN: True},
    responses={
        200: ResponseSpec(
            Event,  # type: ignore[arg-type]  # Litestar takes a union too
            media_type=MEDIA_TYPE,
            description="Each event's `data`. Its `type` is also the event's name.",
            generate_examples=False,
        ),
        204: ResponseSpec(None, description="The run has ended and every event has been seen."),
    },
)
async def follow_run(
    record_id: FromPath[str],
    run_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    stopping: NamedDependency[asyncio.Event],
    last_event_id: Annotated[int | None, HeaderParameter(name="Last-Event-ID", ge=0)] = None,
    after: Annotated[int, QueryParameter(ge=0, description="For a client that cannot send it")] = 0,
    token: Annotated[str | None, QueryParameter(description="From `…/events/token`")] = None,
) -> Response[object]:
    run = await desk.runs.get(user, record_id, run_id)
    seen = min(after if last_event_id is None else last_event_id, run.last_event_id)
    if not run.is_live and seen == run.last_event_id:
        return Response(None, status_code=204)  # the one answer that stops a browser reconnecting
    events = event_stream(desk.feed, run_id, seen, stopping)
    return streaming(piece async for piece, _ in events)


@post(
    f"{_PATH}/token",
    summary="A short-lived token for `EventSource`, to pass as `?token=`",
    opt={SHOWS_SECRET: True},
)
async def make_stream_token(
    record_id: FromPath[str],
    run_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> StreamToken:
    await desk.runs.get(user, record_id, run_id)
    return StreamToken(await desk.accounts.stream_token(user, run_id), STREAM_TOKEN_SECONDS)


ROUTES = [follow_run, make_stream_token]
