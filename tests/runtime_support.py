"""The real store, transitions and handlers, with the bus and Ray left out.

async with bench(tmp_path, engine) as desk:
    record = await desk.research("Question?", {"a.md": "Text."})
"""

import asyncio
from contextlib import asynccontextmanager

from factdesk.agents.ports import RoleContext
from factdesk.agents.readers.formats import read_document
from factdesk.agents.runtime.handlers import handler_for
from factdesk.agents.runtime.transitions import Transitions
from factdesk.agents.runtime.worker import Worker
from factdesk.agents.settings import Settings
from factdesk.contracts.roles import ROLES
from factdesk.contracts.task import Task
from factdesk.gateway.services.desk import open_desk
from factdesk.gateway.services.ingest import Offer
from factdesk.store import outbox, runs, work_items
from factdesk.store.database import Database
from factdesk.store.sources import SourceCache
from tests import postgres

MAX_TICKS = 3000
SMALL_TEXT_BYTES = 100_000
_MIGRATED = []


class Bench:
    def __init__(self, desk, user, engine, handlers):
        self.desk, self.user, self.db = desk, user, desk.db
        self.transitions = Transitions(desk.db, desk.settings)
        place = RoleContext(desk.settings, desk.db, SourceCache(desk.db), engine)
        self.handlers = {role: handlers.get(role) or handler_for(role, place) for role in ROLES}

    async def upload(self, library_id, files):
        def offer(name, content):
            async def read():
                return content.encode() if isinstance(content, str) else content

            return Offer(name, read)

        return await self.desk.ingest.upload(
            self.user, library_id, [offer(*f) for f in files.items()]
        )

    async def library(self, files):
        library = await self.desk.libraries.create(self.user, "library")
        await self.upload(library.id, files)
        return library.id

    async def begin(self, question, files=None, **task):
        if files:
            task["library_ids"] = (await self.library(files),)
        record = await self.desk.records.create(self.user, Task(question, **task))
        await self.desk.runs.start(self.user, record.id)
        return await self.record(record.id)

    async def research(self, question, files=None, **task):
        record = await self.begin(question, files, **task)
        await self.drain()
        return await self.record(record.id)

    async def record(self, record_id):
        return await self.desk.records.get(self.user, record_id)

    async def report(self, record):
        return await self.desk.reports.report(self.user, record.id)

    async def package(self, record):
        return (await self.desk.reports.dossier(self.user, record.id)).package

    async def history(self, record):
        async with self.db.read() as connection:
            return await work_items.history(connection, record.latest_run.id)

    async def events(self, record):
        return [event async for event in self.desk.feed.follow(record.latest_run.id) if event]

    async def due(self):
        async with self.db.read() as connection:
            return await outbox.due(connection)

    async def deliver(self, message):
        if item := await self.transitions.take(message.run_id, message.work_id):
            await self.carry_out(item)

    async def carry_out(self, item):
        worker = Worker(item.role, self.handlers[item.role], self.db, None, self.desk.settings)
        await worker.carry_out(item)

    async def drain(self, until=None):
        """Works until no run is live, or until work for the role `until` is waiting."""
        for _ in range(MAX_TICKS):
            due = await self.due()
            if any(message.role == until for message in due):
                return due
            if due:
                await asyncio.gather(*map(self.deliver, due))
                continue
            async with self.db.read() as connection:
                if not await runs.any_live(connection):
                    return []
            await asyncio.sleep(0.02)  # a back-off
        raise AssertionError("the run never ended")


async def _empty_database(file):
    """Migrating takes longer than most tests do, so it is done once."""
    if not _MIGRATED:
        await (await Database.open(file)).close()
        _MIGRATED.append(file.read_bytes())
    return _MIGRATED[0]


def _reading_text_directly(read_apart):
    """And so does starting a reader's process."""

    async def read(name, data):
        if name.endswith((".md", ".txt")) and len(data) < SMALL_TEXT_BYTES:
            return read_document(name, data)
        return await read_apart(name, data)

    return read


@asynccontextmanager
async def bench(home, engine=None, handlers=None, **settings):
    """On PostgreSQL under `pytest --postgres`, and in the second run of a test marked `on_both`."""
    if postgres.lender and "database_url" not in settings:
        settings["database_url"] = await postgres.lender.url_for(home)
        settings.setdefault("secret_key", "s" * 32)
    if "database_url" not in settings and not (file := home / "factdesk.db").exists():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.write_bytes(await _empty_database(file))
    async with open_desk(Settings(home=home, **settings)) as desk:
        desk.reader.read = _reading_text_directly(desk.reader.read)
        yield Bench(desk, await desk.accounts.local_user(), engine, handlers or {})
