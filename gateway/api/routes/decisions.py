"""An editor's inbox, and their decisions."""

from typing import Annotated

from litestar import get, post
from litestar.params import Parameter

from factdesk.contracts.people import User
from factdesk.gateway.api.shapes import Page
from factdesk.gateway.services.decisions import Decided, Resolve
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.inbox import Inbox, Waiting


@get("/inbox", summary="What waits for a decision in your groups")
async def inbox(
    desk: Desk,
    user: User,
    limit: Annotated[int, Parameter(ge=1, le=100)] = 20,
    cursor: str | None = None,
) -> Page[Waiting]:
    return Page(*await Inbox(desk.db).page(user, limit, cursor))


@post("/records/{record_id:str}/decisions", summary="Decide on a version, or on one open item")
async def decide(record_id: str, data: Resolve, desk: Desk, user: User) -> Decided:
    return await desk.decisions.decide(user, record_id, data)


ROUTES = [inbox, decide]
