"""Waits for work that belongs to no run.

A gateway leaves the work to the actors. A command has none, and needs no server for a map or a
review: it leases the item as an actor would, and carries it out with the same worker.
"""

import asyncio
from collections.abc import Awaitable, Callable

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.ports import Handler
from factdesk.contracts.states import OPEN_WORK
from factdesk.gateway.services.desk import Desk
from factdesk.store.standalone import ItemState

FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.02, 0.25

Look = Callable[[AsyncConnection], Awaitable[ItemState | None]]


async def wait_for(desk: Desk, look: Look, handler: Handler) -> ItemState | None:
    """Returns what `look` finds, once that is no open item."""
    pause = FIRST_PAUSE_SECONDS
    while True:
        async with desk.db.read() as connection:
            found = await look(connection)
        if found is None or found.status not in OPEN_WORK:
            return found
        if desk.runs.runtime or not await _carry_out_here(desk, found, handler):
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, LONGEST_PAUSE_SECONDS)


async def _carry_out_here(desk: Desk, found: ItemState, handler: Handler) -> bool:
    """Returns False if another process has the item, or it is not due."""
    # Imported here: most commands only read, and would pay for the bus's client.
    from factdesk.agents.runtime.transitions import Transitions
    from factdesk.agents.runtime.worker import Worker

    transitions = Transitions(desk.db, desk.settings)
    if found.status == "leased":
        await transitions.sweep(only=found.id)
        return False
    if (item := await transitions.take("", found.id)) is None:
        return False
    try:
        await Worker(item.role, handler, desk.db, None, desk.settings).carry_out(item)
    except asyncio.CancelledError:
        await asyncio.shield(transitions.put_back(item, 0))
        raise
    return True
