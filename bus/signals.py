"""Carries word of commits between processes, on plain NATS, which keeps nothing."""

import asyncio
from contextlib import suppress

from factdesk.bus.client import Bus, BusDown
from factdesk.store.changes import Committer
from factdesk.store.database import Database

APART_SECONDS = 0.01  # commits closer together than this share a signal
CONNECT_SECONDS = 2


async def tell_of_commits(db: Database, bus: Bus, as_committer: Committer) -> None:
    """For ever."""
    commits = db.changes.watch("here")
    while await commits.wait(None):
        with suppress(BusDown):
            await bus.signal(as_committer)
        await asyncio.sleep(APART_SECONDS)


def hear_of_commits(db: Database, bus: Bus) -> None:
    """Before the bus connects."""
    bus.on_signal("actor", lambda: db.changes.note("actor"))
    bus.on_signal("outside", lambda: db.changes.note("outside"))
    db.changes.hears_others = True


async def tell_once(url: str) -> None:
    """For a command, which keeps no connection."""
    bus = Bus(url)
    try:
        with suppress(BusDown, TimeoutError):
            async with asyncio.timeout(CONNECT_SECONDS):
                await bus.connect()
                await bus.signal("outside")
    finally:
        await bus.close()  # which sends it
