"""Routes on the database and its retention, and the chore that applies it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from litestar import Litestar, get, post
from litestar.di import NamedDependency

from factdesk.contracts.people import User
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.storage import Pruned, Storage, StorageView


@get("/storage", summary="The database's kind and size, and how long things are kept (admin)")
async def get_storage(desk: NamedDependency[Desk], user: NamedDependency[User]) -> StorageView:
    return await Storage(desk).view(user)


@post("/storage/prune", summary="Apply the retention settings now (admin)", status_code=200)
async def prune_storage(desk: NamedDependency[Desk], user: NamedDependency[User]) -> Pruned:
    return await Storage(desk).prune(user)


@asynccontextmanager
async def pruning(app: Litestar) -> AsyncIterator[None]:
    chore = asyncio.create_task(Storage(app.state.desk).keep_pruning())
    try:
        yield
    finally:
        chore.cancel()
        await asyncio.wait([chore])


ROUTES = [get_storage, prune_storage]
LIFESPANS = [pruning]
