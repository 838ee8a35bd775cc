"""The ports that tie a handler to the run that it works for."""

from factdesk.agents.llm.budget import RunBudget
from factdesk.contracts.events import Event
from factdesk.store import events, leases, local_only, runs
from factdesk.store.database import Database
from factdesk.store.local_only import Reads
from factdesk.store.work_items import WorkItem


class LeasedJob:
    def __init__(self, db: Database, item: WorkItem) -> None:
        self._db = db
        self.run_id, self.work_id, self.lease = item.run_id, item.id, item.lease
        self.budget = RunBudget(db, item.run_id)

    async def tell(self, *told: Event) -> None:
        async with self._db.write() as connection:
            live = await runs.live(connection, self.run_id)
            if live and await leases.is_held(connection, self.lease):
                await events.append(connection, self.run_id, told)

    async def reads_local_only(self) -> bool:
        async with self._db.read() as connection:
            brief = (await runs.get(connection, self.run_id)).brief
            reads = Reads(brief.task.library_ids, record_ids=[brief.record_id])
            return bool(await local_only.among(connection, reads))

    async def next_attempt(self, section_id: str) -> int:
        async with self._db.read() as connection:
            return await events.next_attempt(connection, self.run_id, section_id)
