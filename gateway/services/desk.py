"""Opens a data folder and builds the services on it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from factdesk.agents.readers.isolated import IsolatedReader
from factdesk.agents.settings import Settings
from factdesk.agents.settings.live import LiveSettings
from factdesk.gateway.ownership import make_home
from factdesk.gateway.services.accounts import Accounts
from factdesk.gateway.services.authoring import Authoring
from factdesk.gateway.services.conversation import Conversation
from factdesk.gateway.services.decisions import Decisions
from factdesk.gateway.services.feed import EventFeed
from factdesk.gateway.services.figures import Figures
from factdesk.gateway.services.ingest import Ingest
from factdesk.gateway.services.libraries import Libraries
from factdesk.gateway.services.planning import Planning
from factdesk.gateway.services.records import Records
from factdesk.gateway.services.reports import Reports
from factdesk.gateway.services.reruns import Reruns
from factdesk.gateway.services.runs import Runs
from factdesk.gateway.waking import waking_the_server
from factdesk.store.database import Database


class Desk:
    def __init__(self, settings: Settings, db: Database, reader: IsolatedReader) -> None:
        self.live, self.db, self.reader = LiveSettings(settings, db), db, reader
        self.accounts = Accounts(db)
        self.libraries = Libraries(db)
        self.ingest = Ingest(db, reader)
        self.records = Records(db)
        self.feed = EventFeed(db)
        self.runs = Runs(db, self.feed, self.live)
        self.reports = Reports(db)
        self.figures = Figures(db, reader)
        self.planning = Planning(db, self.runs, self.live)
        self.authoring = Authoring(db, self.runs)
        self.reruns = Reruns(db, self.runs)
        self.decisions = Decisions(db, self.runs)
        self.conversation = Conversation(db, self.runs, self.live)

    @property
    def settings(self) -> Settings:
        return self.live.now


@asynccontextmanager
async def open_desk(settings: Settings) -> AsyncIterator[Desk]:
    make_home(settings)
    db, reader = await Database.open(settings.database), IsolatedReader()
    desk = Desk(settings, db, reader)
    try:
        await desk.live.refresh()
        async with waking_the_server(settings, db):
            yield desk
    finally:
        await desk.feed.close()
        await reader.aclose()
        await db.close()
