"""Carries the outbox to the bus, and again whatever the bus has lost."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.bus.client import Bus, BusDown
from factdesk.bus.messages import Handoff
from factdesk.store import outbox
from factdesk.store.database import Database
from factdesk.store.outbox import Announcement

SHARE = 4  # of one user's items, on one role's queue
SUSPECT_SECONDS = 3
OVERDUE_SECONDS = 300


async def relay(db: Database, bus: Bus) -> bool:
    """Sends whatever is due. False if there was nothing to send. Raises BusDown."""
    if not bus.is_up:
        return False
    async with db.read() as connection:
        due = await outbox.due(connection, share=SHARE)
    if not due:
        return False
    async with db.write(quietly=True) as connection:
        claimed = await _claim(connection, due)
    await _send(bus, claimed)
    return True


@asynccontextmanager
async def relaying(db: Database, bus: Bus | None, run_id: str) -> AsyncIterator[AsyncConnection]:
    """A write transaction that also claims what is due of this run's owner, and then sends it."""
    claimed: list[Announcement] = []
    async with db.write() as connection:
        yield connection
        if bus and bus.is_up:  # otherwise it stays in the outbox, and housekeeping sends it
            claimed = await _claim(connection, await outbox.due(connection, run_id, SHARE))
    if bus:
        with suppress(BusDown):
            await _send(bus, claimed)


async def _claim(connection: AsyncConnection, due: list[Announcement]) -> list[Announcement]:
    ids = await outbox.claim(connection, [each.id for each in due]) if due else set()
    return [each for each in due if each.id in ids]


async def _send(bus: Bus, claimed: list[Announcement]) -> None:
    """What was claimed and then not sent is lost as any message is, and recovered."""
    for each in claimed:
        await bus.publish(each.role, Handoff(each.work_id, each.run_id, each.input_digest))


async def recover(db: Database, bus: Bus) -> None:
    """If more work was announced and not taken than its queue holds, some was lost on the way.

    Other messages could hide a loss, so very old work is announced again regardless.
    """
    async with db.read() as connection:
        unanswered = await outbox.unanswered(connection, SUSPECT_SECONDS)
    announced = Counter(role for _, role, _ in unanswered)
    held = {role: await bus.waiting(role) for role in announced}
    if lost := [
        id_
        for id_, role, age in unanswered
        if held[role] < announced[role] or age > OVERDUE_SECONDS
    ]:
        async with db.write() as connection:
            await outbox.send_again(connection, lost)
