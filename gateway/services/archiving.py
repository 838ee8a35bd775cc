"""Archiving and deleting records."""

import time

from factdesk.contracts.errors import WrongState
from factdesk.contracts.people import User
from factdesk.gateway.services.access import own_record
from factdesk.store import records, removal
from factdesk.store.database import Database
from factdesk.store.records import Record


def is_deletable(record: Record) -> bool:
    unreported = record.status not in ("running", "completed") and not record.package_version
    return unreported or record.status == "failed"


class Archiving:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def archive(self, user: User, record_id: str) -> Record:
        async with self._db.write() as connection:
            record = await own_record(connection, user, record_id)
            if record.status == "running":
                raise WrongState("this record is running; cancel it first", code="already_running")
            if not record.archived:
                await removal.set_archived(connection, record_id, time.time())
            return await records.get(connection, record_id)

    async def unarchive(self, user: User, record_id: str) -> Record:
        async with self._db.write() as connection:
            await own_record(connection, user, record_id)
            await removal.set_archived(connection, record_id, None)
            return await records.get(connection, record_id)

    async def delete(self, user: User, record_id: str) -> None:
        async with self._db.write() as connection:
            record = await own_record(connection, user, record_id)
            if not is_deletable(record):
                raise WrongState(
                    "only a record that has failed or has no report can be deleted, and this one "
                    f"is {record.status}; archive it instead",
                    code="not_deletable",
                )
            if await removal.live_runs(connection, record_id):
                raise WrongState(
                    "this record is being planned, or is answering a question",
                    code="already_running",
                )
            await removal.remove_record(connection, record_id)
