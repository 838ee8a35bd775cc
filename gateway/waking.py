"""A command writes to the database directly. This wakes the folder's server to it."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from factdesk.agents.settings import Settings
from factdesk.gateway.ownership import Ownership
from factdesk.store.database import Database

APART_SECONDS = 0.05


@asynccontextmanager
async def waking_the_server(settings: Settings, db: Database) -> AsyncIterator[None]:
    ownership, commits = Ownership(settings.home), db.changes.watch("here")
    is_owed = False  # a commit has been seen, and the server not yet told

    async def tell() -> bool:
        """False in the server itself. One that is yet to start will look without being told."""
        address = ownership.address()
        if address and address.nats and address.pid != os.getpid():
            from factdesk.bus.signals import tell_once

            await tell_once(address.nats)
        return not address or address.pid != os.getpid()

    async def keep_telling() -> None:
        nonlocal is_owed
        while await commits.wait(None):
            is_owed = True
            is_command = await tell()
            is_owed = False
            if not is_command:
                return
            await asyncio.sleep(APART_SECONDS)

    telling = asyncio.create_task(keep_telling())
    try:
        yield
    finally:
        telling.cancel()
        await asyncio.wait([telling])
        if is_owed or await commits.wait(0):
            await tell()
