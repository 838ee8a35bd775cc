"""Carries the outbox to the bus, and again whatever the bus has lost."""

from collections import Counter

from factdesk.bus.client import Bus
from factdesk.bus.messages import Handoff
from factdesk.store import outbox
from factdesk.store.database import Database

SHARE = 4  # of one user's items, on one role's queue
SUSPECT_SECONDS = 3
OVERDUE_SECONDS = 300


async def relay(db: Database, bus: Bus, run_id: str | None = None) -> bool:
    """Sends what is due, of one run's owner or of all. False if there was nothing to send.

    Raises BusDown. What was claimed and then not sent is lost as any message is, and recovered.
    """
    if not bus.is_up:
        return False
    async with db.read() as connection:
        due = await outbox.due(connection, run_id, SHARE)
    if not due:
        return False
    async with db.write() as connection:
        claimed = await outbox.claim(connection, [each.id for each in due])
    for each in due:
        if each.id in claimed:
            await bus.publish(each.role, Handoff(each.work_id, each.run_id, each.input_digest))
    return True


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
