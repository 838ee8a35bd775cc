"""Lists of records."""

from factdesk.contracts.errors import BadInput
from factdesk.contracts.people import User
from factdesk.store import listing
from factdesk.store.database import Database
from factdesk.store.records import Record


class Listing:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def page(
        self, user: User, limit: int, cursor: str | None = None
    ) -> tuple[list[Record], str | None]:
        after = None
        if cursor:
            time, _, record_id = cursor.partition("~")
            try:
                after = (float(time), record_id)
            except ValueError:
                raise BadInput("this is not a cursor that we gave", code="bad_cursor") from None
        async with self._db.read() as connection:
            found, last = await listing.page(connection, user, limit, after)
        return found, last and f"{last[0]!r}~{last[1]}"
