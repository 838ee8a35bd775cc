"""What a run has paid a model for is stored, so that no later step or attempt pays for it again."""

from typing import Protocol

from factdesk.agents.ports import Job
from factdesk.store import shared_calls
from factdesk.store.database import Database


class StepStore(Protocol):
    async def get(self, key: str) -> str | None: ...

    async def put(self, key: str, outcome: str) -> None:
        """Raises WrongState if this attempt has lost its lease, as when the run is cancelled."""


class StoredSteps:
    def __init__(self, db: Database, job: Job) -> None:
        self._db, self._job = db, job

    async def get(self, key: str) -> str | None:
        async with self._db.read() as connection:
            earlier = await shared_calls.look(connection, self._job.run_id, key)
        return earlier.outcome if earlier.state == "done" else None

    async def put(self, key: str, outcome: str) -> None:
        async with self._db.write() as connection:
            run_id, lease = self._job.run_id, self._job.lease
            if (await shared_calls.take(connection, run_id, lease, key)).state == "taken":
                await shared_calls.finish(connection, run_id, lease, key, outcome)
