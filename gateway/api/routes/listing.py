"""Routes that list records, count what happened in them, and put them away."""

from typing import Annotated, Literal

from litestar import delete, get, post
from litestar.di import NamedDependency, Provide
from litestar.params import FromPath, FromQuery, QueryParameter

from factdesk.contracts.gate import ReviewState
from factdesk.contracts.people import User
from factdesk.contracts.states import RecordStatus
from factdesk.contracts.task import Mode
from factdesk.gateway.api.shapes import Page
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.diagnostics import RecordDiagnostics
from factdesk.gateway.services.listing import (
    MAX_PAGE,
    Listing,
    end_of,
    start_of,
    words_of,
    zone_named,
)
from factdesk.store.diagnostics import Diagnostics
from factdesk.store.listing import Filters, Sort
from factdesk.store.records import Record

Moment = Annotated[str | None, QueryParameter(description="An ISO date or time; inclusive")]
_ARCHIVED = {"false": False, "true": True, "any": None}


async def filters_of(
    q: Annotated[
        str | None, QueryParameter(description="Words that must all be in the title or question")
    ] = None,
    status: FromQuery[list[RecordStatus] | None] = None,
    review_state: FromQuery[list[ReviewState] | None] = None,
    mode: FromQuery[Mode | None] = None,
    template: FromQuery[str | None] = None,
    session_id: FromQuery[str | None] = None,
    root_record_id: FromQuery[str | None] = None,
    archived: FromQuery[Literal["false", "true", "any"]] = "false",
    mine: FromQuery[bool] = False,
    created_from: Moment = None,
    created_to: Moment = None,
    updated_from: Moment = None,
    updated_to: Moment = None,
    zone: Annotated[
        str, QueryParameter(description="Of those dates, such as Asia/Shanghai")
    ] = "UTC",
) -> Filters:
    local = zone_named(zone)
    return Filters(
        words=words_of(q),
        statuses=tuple(dict.fromkeys(status or ())),
        review_states=tuple(dict.fromkeys(review_state or ())),
        mode=mode,
        template=template,
        session_id=session_id,
        root_record_id=root_record_id,
        archived=_ARCHIVED[archived],
        mine=mine,
        created_from=start_of(created_from, local),
        created_before=end_of(created_to, local),
        updated_from=start_of(updated_from, local),
        updated_before=end_of(updated_to, local),
    )


_FILTERED = {"filters": Provide(filters_of)}


@get("/records", summary="List records, newest first by default", dependencies=_FILTERED)
async def list_records(
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    filters: NamedDependency[Filters],
    sort: FromQuery[Sort] = "-created",
    limit: Annotated[int, QueryParameter(ge=1, le=MAX_PAGE)] = 50,
    cursor: FromQuery[str | None] = None,
) -> Page[Record]:
    return Page(*await Listing(desk.db).page(user, limit, cursor, filters, sort))


@get("/diagnostics", summary="Diagnostics over the records of a list", dependencies=_FILTERED)
async def overall_diagnostics(
    desk: NamedDependency[Desk], user: NamedDependency[User], filters: NamedDependency[Filters]
) -> Diagnostics:
    return await RecordDiagnostics(desk.db).over(user, filters)


@get("/records/{record_id:str}/diagnostics", summary="Coverage, rework, staleness and returns")
async def record_diagnostics(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Diagnostics:
    return await RecordDiagnostics(desk.db).of(user, record_id)


@post("/records/{record_id:str}/archive", summary="Take a record out of lists", status_code=200)
async def archive_record(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Record:
    return await desk.records.archive(user, record_id)


@delete("/records/{record_id:str}/archive", summary="Undo archiving", status_code=200)
async def unarchive_record(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Record:
    return await desk.records.unarchive(user, record_id)


@delete("/records/{record_id:str}", summary="Delete a record that has failed or has no report")
async def delete_record(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await desk.records.delete(user, record_id)


ROUTES = [
    list_records,
    overall_diagnostics,
    record_diagnostics,
    archive_record,
    unarchive_record,
    delete_record,
]
