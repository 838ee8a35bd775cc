"""Making and finding records."""

import dataclasses

from factdesk.agents.tools.templates import template_of
from factdesk.contracts.errors import BadInput
from factdesk.contracts.people import User
from factdesk.contracts.task import Task
from factdesk.store import libraries, records
from factdesk.store.database import Database
from factdesk.store.records import Record

MAX_LIBRARIES = 100


def validate_task(task: Task) -> None:
    task.validate()
    template_of(task)
    if len(task.library_ids) > MAX_LIBRARIES:
        raise BadInput(f"a task can name at most {MAX_LIBRARIES} libraries")


class Records:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def create(self, user: User, task: Task) -> Record:
        validate_task(task)
        task = dataclasses.replace(
            task, question=task.question.strip(), library_ids=tuple(dict.fromkeys(task.library_ids))
        )
        async with self._db.write() as connection:
            for library_id in task.library_ids:
                await libraries.scope(connection, user.id, library_id)
            return await records.get(connection, await records.create(connection, user.id, task))

    async def get(self, user: User, record_id: str) -> Record:
        async with self._db.read() as connection:
            return await records.visible(connection, user, record_id)
