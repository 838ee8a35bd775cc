"""The route that lists records."""

from typing import Annotated

from litestar import get
from litestar.params import Parameter

from factdesk.contracts.people import User
from factdesk.gateway.api.shapes import Page
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.listing import Listing
from factdesk.store.records import Record

MAX_PAGE = 500


@get("/records", summary="List records, newest first")
async def list_records(
    desk: Desk,
    user: User,
    limit: Annotated[int, Parameter(ge=1, le=MAX_PAGE)] = 50,
    cursor: str | None = None,
) -> Page[Record]:
    return Page(*await Listing(desk.db).page(user, limit, cursor))


ROUTES = [list_records]
