"""The route for a document's versions."""

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath

from factdesk.contracts.people import User
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.source_history import History, history_of


@get("/sources/{source_id:str}/versions", summary="The versions of this snapshot's document")
async def list_source_versions(
    source_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> History:
    return await history_of(desk.db, user, (await desk.libraries.source(user, source_id)).card)


ROUTES = [list_source_versions]
