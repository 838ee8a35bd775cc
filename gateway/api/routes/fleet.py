"""Replicas, queues and dead letters, for admins."""

from typing import Annotated

from litestar import get, patch, post
from litestar.params import Parameter

from factdesk.contracts.people import User
from factdesk.gateway.api.shapes import Body, Page, PageSize
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.fleet import Fleet, FleetStatus, Retried
from factdesk.store.fleet.dead_letters import DeadLetter


class Scaling(Body):
    replicas: dict[str, int]


@get("/fleet", summary="Replicas, queues and gateways (admin)")
async def get_fleet(desk: Desk, user: User) -> FleetStatus:
    return await Fleet(desk).status(user)


@patch("/fleet", summary="Change how many replicas the named roles have (admin)")
async def scale(data: Scaling, desk: Desk, user: User) -> FleetStatus:
    return await Fleet(desk).scale(user, data.replicas)


@get("/fleet/dead-letters", summary="Work that failed for the last time, newest first (admin)")
async def list_dead_letters(
    desk: Desk,
    user: User,
    retryable: Annotated[bool, Parameter(description="Only those that can be retried")] = False,
    limit: PageSize = 50,
    cursor: Annotated[str | None, Parameter(pattern=r"^wrk_[0-9a-f]{16}$")] = None,
) -> Page[DeadLetter]:
    return Page(*await Fleet(desk).dead_letters(user, limit, cursor, retryable=retryable))


@post(
    "/fleet/dead-letters/{letter_id:str}/retry",
    status_code=202,
    summary="Go on from the failed run's finished steps, in a new run (admin)",
)
async def retry(letter_id: str, desk: Desk, user: User) -> Retried:
    return await Fleet(desk).retry(user, letter_id)


@post("/fleet/dead-letters/retry", status_code=202, summary="Retry all that can be (admin)")
async def retry_all(desk: Desk, user: User) -> Page[Retried]:
    return Page(await Fleet(desk).retry_all(user))


ROUTES = [get_fleet, scale, list_dead_letters, retry, retry_all]
