"""Finds the two versions that a user wants compared."""

import asyncio

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import BadInput, WrongState
from factdesk.contracts.people import User
from factdesk.contracts.report import Report
from factdesk.gateway.services.changes import Comparison, compare
from factdesk.gateway.services.reports import dossier_of
from factdesk.store import records
from factdesk.store.database import Database
from factdesk.store.records import Record


class Comparisons:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def compare(
        self,
        user: User,
        record_id: str,
        *,
        version: int | None = None,
        against: str | None = None,
        against_version: int | None = None,
    ) -> Comparison:
        """Compares with the parent record, or else with the package version before, unless told.

        Whichever is named first, it runs from the older to the newer.
        """
        async with self._db.read() as connection:
            record = await records.visible(connection, user, record_id)
            after = await _report(connection, record, version)
            if against is None and version is None and against_version is None:
                against = record.parent_record_id
            other = await records.visible(connection, user, against) if against else record
            if other.root_record_id != record.root_record_id:
                raise BadInput("these are not versions of one record", code="unrelated_records")
            if other.id == record.id and against_version is None:
                against_version = after.version - 1
                if not against_version:
                    raise WrongState("there is no earlier revision", code="no_earlier_version")
            before = await _report(connection, other, against_version)
        if (other.version_no, before.version) > (record.version_no, after.version):
            before, after = after, before
        return await asyncio.to_thread(compare, before, after)


async def _report(connection: AsyncConnection, record: Record, version: int | None) -> Report:
    dossier = await dossier_of(connection, record, version)
    return dossier.report
