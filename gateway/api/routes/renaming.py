"""The route that renames a library."""

from litestar import patch

from factdesk.contracts.people import User
from factdesk.gateway.api.shapes import Body
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.libraries import Library
from factdesk.gateway.services.renaming import rename_library


class LibraryName(Body):
    name: str


@patch("/libraries/{library_id:str}", summary="Rename a library of yours")
async def change_library(library_id: str, data: LibraryName, desk: Desk, user: User) -> Library:
    return await rename_library(desk, user, library_id, data.name)


ROUTES = [change_library]
