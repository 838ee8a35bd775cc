"""Renaming a library. One that dropped files began is first named after them."""

from factdesk.contracts.errors import BadInput
from factdesk.contracts.people import User
from factdesk.contracts.values import one_line
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.libraries import MAX_NAME_CHARACTERS, Library
from factdesk.store import libraries, library_names


async def rename_library(desk: Desk, user: User, library_id: str, name: str) -> Library:
    """Reports keep the name that it had when they were made."""
    name = one_line(name)
    if not 0 < len(name) <= MAX_NAME_CHARACTERS:
        raise BadInput(f"a library's name must have 1 to {MAX_NAME_CHARACTERS} characters")
    async with desk.db.write() as connection:
        await libraries.check_open(connection, user.id, library_id)
        await library_names.rename(connection, library_id, name)
    return await desk.libraries.get(user, library_id)
