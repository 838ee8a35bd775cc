"""What a run has paid a model for is stored, so that no later step or attempt pays for it again."""

from typing import Protocol

from factdesk.agents.ports import Job
from factdesk.store.database import Database
from factdesk.store.gathering import errands


class StepStore(Protocol):
    async def get(self, key: str) -> str | None: ...

    async def put(self, key: str, outcome: str) -> None:
        """Raises WrongState if this attempt has lost its lease, as when the run is cancelled."""


class StoredSteps:
    def __init__(self, db: Database, job: Job) -> None:
        self._db, self._job = db, job

    async def get(self, key: str) -> str | None:
        async with self._db.read() as connection:
            earlier = await errands.look(connection, self._job.run_id, key)
        return earlier.outcome if earlier.state == "done" else None

    async def put(self, key: str, outcome: str) -> None:
        async with self._db.write() as connection:
            holder = await errands.holder(connection, self._job.run_id, self._job.work_id)
            if (await errands.take(connection, holder, key)).state == "taken":
                await errands.finish(connection, holder, key, outcome)
