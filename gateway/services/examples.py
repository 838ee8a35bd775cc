"""The example library, for a first report before anybody has uploaded anything."""

import asyncio
from functools import partial
from pathlib import Path

from factdesk.contracts.people import User
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.ingest import Offer
from factdesk.gateway.services.libraries import Library
from factdesk.store import libraries

# Within the package, so that a wheel has it. In the repository, examples/library links to it.
FOLDER = Path(__file__).parents[1] / "examples" / "library"
NAME = "Neverport · 乌有市"
ORIGIN = "example"


async def example_library(desk: Desk, user: User) -> Library:
    """The user's own copy, made once. Asking again brings back what they withdrew from it."""
    async with desk.db.write() as connection:
        library_id = await libraries.create(connection, user, NAME, ORIGIN)
    paths = sorted(FOLDER.iterdir())
    offers = [Offer(path.name, partial(asyncio.to_thread, path.read_bytes)) for path in paths]
    await desk.ingest.upload(user, library_id, offers)
    return await desk.libraries.get(user, library_id)
