"""A real library in a scratch database, filled the way uploads fill one."""

from contextlib import asynccontextmanager

from factdesk.agents.readers.formats import read_document
from factdesk.gateway.services.ingest import Ingest, Offer
from factdesk.store import libraries, users
from factdesk.store.database import Database
from factdesk.store.search.index import SearchIndex
from factdesk.store.sources import SourceCache
from tests import postgres


class InProcessReader:
    async def read(self, name, data):
        return read_document(name, data)


class Library:
    def __init__(self, db, user, library_id):
        self.db, self.user, self.id = db, user, library_id
        self.index, self.loader = SearchIndex(db), SourceCache(db)

    @classmethod
    async def named(cls, db, name):
        async with db.write() as connection:
            user = await users.named(connection, "u") or await users.add(connection, "u", "admin")
            return cls(db, user, await libraries.create(connection, user, name, origin=name))

    @classmethod
    @asynccontextmanager
    async def open(cls, path):
        db = await Database.open(await postgres.in_place_of(path))
        try:
            yield await cls.named(db, "library")
        finally:
            await db.close()

    async def add(self, files):
        """`files` maps names to text or bytes."""

        def offer(name, data):
            async def content():
                return data.encode() if isinstance(data, str) else data

            return Offer(name, content)

        offers = [offer(name, data) for name, data in files.items()]
        return await Ingest(self.db, InProcessReader()).upload(self.user, self.id, offers)
