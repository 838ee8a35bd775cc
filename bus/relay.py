"""Carries the outbox to the bus, and again whatever the bus has lost."""

from factdesk.bus.client import Bus
from factdesk.bus.messages import Handoff
from factdesk.contracts.states import Role
from factdesk.store import outbox
from factdesk.store.database import Database

SUSPECT_SECONDS = 3
OVERDUE_SECONDS = 300


async def relay(db: Database, bus: Bus, run_id: str | None = None) -> None:
    """Sends what is due, of one run or of all. Raises BusDown; what is unsent stays due."""
    async with db.read() as connection:
        due = await outbox.due(connection, run_id)
    if not due:
        return
    for each in due:
        await bus.publish(each.role, Handoff(each.work_id, each.run_id, each.input_digest))
    async with db.write() as connection:
        await outbox.mark_sent(connection, [each.id for each in due])


async def recover(db: Database, bus: Bus) -> None:
    """Work that was announced and not taken, while its queue is empty, was lost on the way.

    A queue that never empties could hide a loss, so very old work is announced again regardless.
    """
    async with db.read() as connection:
        unanswered = await outbox.unanswered(connection, SUSPECT_SECONDS)
    roles: set[Role] = {role for _, role, _ in unanswered}
    idle = {role for role in roles if not await bus.waiting(role)}
    if lost := [id_ for id_, role, age in unanswered if role in idle or age > OVERDUE_SECONDS]:
        async with db.write() as connection:
            await outbox.send_again(connection, lost)
