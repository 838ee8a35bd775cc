"""The ports that tie a handler to the run that it works for."""

from collections.abc import Mapping

from factdesk.contracts.events import Event
from factdesk.contracts.usage import Meter, ModelCall
from factdesk.store import events, local_only, runs, usage, work_items
from factdesk.store.database import Database
from factdesk.store.local_only import Reads
from factdesk.store.work_items import WorkItem


class StoredBudget:
    def __init__(self, db: Database, run_id: str) -> None:
        self._db, self._run_id = db, run_id

    async def reserve(self, amounts: Mapping[Meter, int]) -> bool:
        async with self._db.write() as connection:
            live = await runs.live(connection, self._run_id)
            return bool(live) and await usage.reserve(connection, self._run_id, amounts)

    async def left(self, meter: Meter) -> int:
        async with self._db.read() as connection:
            spending = (await usage.spending(connection, self._run_id))[meter]
        return max(spending.limit - spending.used, 0)

    async def begin_call(self, call: ModelCall, tokens: int) -> int | None:
        async with self._db.write() as connection:
            live = await runs.live(connection, self._run_id)
            if not live or not await usage.reserve(connection, self._run_id, {"tokens": tokens}):
                return None
            return await usage.note_call(connection, self._run_id, call)

    async def end_call(self, call_id: int, call: ModelCall, reserved: int) -> None:
        used = call.prompt_tokens + call.completion_tokens
        async with self._db.write() as connection:
            await usage.correct_call(connection, call_id, call)
            await usage.adjust(connection, self._run_id, "tokens", used - reserved)


class LeasedJob:
    def __init__(self, db: Database, item: WorkItem) -> None:
        self._db, self._item = db, item
        self.run_id, self.work_id = item.run_id, item.id
        self.budget = StoredBudget(db, item.run_id)

    async def tell(self, *told: Event) -> None:
        async with self._db.write() as connection:
            live = await runs.live(connection, self.run_id)
            if live and await work_items.is_held(connection, self._item):
                await events.append(connection, self.run_id, told)

    async def reads_local_only(self) -> bool:
        async with self._db.read() as connection:
            brief = (await runs.get(connection, self.run_id)).brief
            reads = Reads(brief.task.library_ids, record_ids=[brief.record_id])
            return bool(await local_only.among(connection, reads))

    async def next_attempt(self, section_id: str) -> int:
        async with self._db.read() as connection:
            return await events.next_attempt(connection, self.run_id, section_id)
