"""Replicas, queues and dead letters, for admins."""

from typing import Annotated

from litestar import get, patch, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody, QueryParameter

from factdesk.contracts.people import User
from factdesk.gateway.api.shapes import Body, Page, PageSize
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.fleet import Fleet, FleetStatus, Retried
from factdesk.store.fleet.dead_letters import DeadLetter


class Scaling(Body):
    replicas: dict[str, int]


@get("/fleet", summary="Replicas, queues and gateways (admin)")
async def get_fleet(desk: NamedDependency[Desk], user: NamedDependency[User]) -> FleetStatus:
    return await Fleet(desk).status(user)


@patch("/fleet", summary="Change how many replicas the named roles have (admin)")
async def scale_fleet(
    data: JSONBody[Scaling], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> FleetStatus:
    return await Fleet(desk).scale(user, data.replicas)


@get("/fleet/dead-letters", summary="Work that failed for the last time, newest first (admin)")
async def list_dead_letters(
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    retryable: Annotated[
        bool, QueryParameter(description="Only those that can be retried")
    ] = False,
    limit: PageSize = 50,
    cursor: Annotated[str | None, QueryParameter(pattern=r"^wrk_[0-9a-f]{16}$")] = None,
) -> Page[DeadLetter]:
    return Page(*await Fleet(desk).dead_letters(user, limit, cursor, retryable=retryable))


@post(
    "/fleet/dead-letters/{letter_id:str}/retry",
    status_code=202,
    summary="Go on from the failed run's finished steps, in a new run (admin)",
)
async def retry_dead_letter(
    letter_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Retried:
    return await Fleet(desk).retry(user, letter_id)


@post("/fleet/dead-letters/retry", status_code=202, summary="Retry all that can be (admin)")
async def retry_dead_letters(
    desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Page[Retried]:
    return Page(await Fleet(desk).retry_all(user))


ROUTES = [get_fleet, scale_fleet, list_dead_letters, retry_dead_letter, retry_dead_letters]
