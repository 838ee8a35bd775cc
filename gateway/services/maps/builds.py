"""Orders a map's build or a deep dive from the Mapper, and waits for it."""

import asyncio
from functools import partial

from factdesk.agents.maps.mapper import Mapper
from factdesk.contracts.errors import FactdeskError, TryLater
from factdesk.contracts.maps.model import Dive
from factdesk.contracts.standalone import Dived, DiveRequest, MapBuilt, MapRequest
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.standalone import wait_for
from factdesk.store import standalone

QUEUE_SECONDS = 120  # besides the time that a build may spend on services and on the model
OUTAGE_SECONDS = 15  # in all, if the bus is away when the build is ordered


async def build(desk: Desk, owner_id: str, request: MapRequest) -> None:
    """Returns once the map is stored, or raises the error that its build met.

    Readers of a record's map share one item, which goes on when they leave. Any other item is
    cancelled then, as it would spend tokens on a map that nobody waits for.
    """
    settings = desk.settings
    async with desk.db.write() as connection:
        shared = None if request.thorough else await standalone.queued_for(connection, request)
        work_id = shared or await standalone.order(connection, owner_id, request.map_id, request)
    seconds = QUEUE_SECONDS + 2 * settings.map_paper_seconds + settings.map_model_seconds
    await _result(desk, work_id, seconds, "the map's build", is_shared=not request.thorough)


async def dive(desk: Desk, request: DiveRequest) -> Dive:
    async with desk.db.write() as connection:
        work_id = await standalone.order(connection, request.user_id, request.map_id, request)
    seconds = QUEUE_SECONDS + desk.settings.map_paper_seconds
    dived = await _result(desk, work_id, seconds, "the deep dive", is_shared=False)
    assert isinstance(dived, Dived) and dived.dive
    return dived.dive


async def _result(
    desk: Desk, work_id: str, seconds: float, what: str, *, is_shared: bool
) -> MapBuilt | Dived:
    if desk.runs.runtime and not desk.runs.runtime.bus_is_ready:
        seconds = OUTAGE_SECONDS
    ended = None
    try:
        async with asyncio.timeout(seconds):
            look = partial(standalone.get, work_id=work_id)
            ended = await wait_for(desk, look, Mapper(desk.settings, desk.db).work)
    except TimeoutError:
        raise TryLater(f"{what} did not end within {seconds:g} s", code="map_busy") from None
    finally:
        if ended is None and not is_shared:
            await asyncio.shield(_cancel(desk, work_id))
    if ended and ended.status == "dead":
        raise FactdeskError(f"{what} failed; the server's log has more")
    if ended is None or not isinstance(ended.result, MapBuilt | Dived):
        raise TryLater(f"{what} was stopped; try again", code="map_busy")
    if ended.result.refusal:
        raise ended.result.refusal.as_error()
    return ended.result


async def _cancel(desk: Desk, work_id: str) -> None:
    async with desk.db.write() as connection:
        await standalone.cancel(connection, work_id)
