"""An editor's inbox, and their decisions."""

from typing import Annotated

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter

from factdesk.contracts.people import User
from factdesk.gateway.api.shapes import Page
from factdesk.gateway.services.decisions import Decided, Resolve
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.inbox import Inbox, Waiting


@get("/inbox", summary="What waits for a decision in your groups")
async def list_inbox(
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    limit: Annotated[int, QueryParameter(ge=1, le=100)] = 20,
    cursor: FromQuery[str | None] = None,
) -> Page[Waiting]:
    return Page(*await Inbox(desk.db).page(user, limit, cursor))


@post("/records/{record_id:str}/decisions", summary="Decide on a version, or on one open item")
async def decide(
    record_id: FromPath[str],
    data: JSONBody[Resolve],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Decided:
    return await desk.decisions.decide(user, record_id, data)


ROUTES = [list_inbox, decide]
