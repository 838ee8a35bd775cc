"""Diagnostics for one record, or over those that a user may see."""

from factdesk.contracts.people import User
from factdesk.store import listing, records
from factdesk.store.database import Database
from factdesk.store.diagnostics import Diagnostics, DiagnosticsBuilder
from factdesk.store.listing import NOT_ARCHIVED, Filters

RECORDS_AT_ONCE = 100


class RecordDiagnostics:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def of(self, user: User, record_id: str) -> Diagnostics:
        builder = DiagnosticsBuilder()
        async with self._db.read() as connection:
            await records.visible(connection, user, record_id)
            await builder.add(connection, [record_id])
        return builder.result()

    async def over(self, user: User, filters: Filters = NOT_ARCHIVED) -> Diagnostics:
        builder, after = DiagnosticsBuilder(), None
        while True:
            async with self._db.read() as connection:
                ids, after = await listing.ids_of_page(
                    connection, user, RECORDS_AT_ONCE, after, filters, "-created"
                )
                await builder.add(connection, ids)
            if after is None:
                return builder.result()
