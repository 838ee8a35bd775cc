"""A record's progress and history, for a client that would rather not add up events."""

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath

from factdesk.contracts.errors import WrongState
from factdesk.contracts.people import User
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.record_history import Progress, RecordHistory, Timeline


@get("/records/{record_id:str}/progress", summary="Its run's parts, sources and text so far")
async def get_progress(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Progress:
    progress = await RecordHistory(desk.db).progress(user, record_id)
    if progress is None:
        raise WrongState("no research has run for this record", code="not_running")
    return progress


@get("/records/{record_id:str}/timeline", summary="Its runs, package versions and decisions")
async def get_timeline(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Timeline:
    return await RecordHistory(desk.db).timeline(user, record_id)


ROUTES = [get_progress, get_timeline]
