"""Whose the records in a list are."""

from collections.abc import Iterable

from factdesk.contracts.people import User
from factdesk.store import overview
from factdesk.store.database import Database
from factdesk.store.records import Record


async def colleagues_of(db: Database, user: User, visible: Iterable[Record]) -> dict[str, str]:
    """The names of the owners other than the user, by id."""
    others = {record.owner_id for record in visible} - {user.id}
    if not others:
        return {}
    async with db.read() as connection:
        return await overview.names_of(connection, others)
