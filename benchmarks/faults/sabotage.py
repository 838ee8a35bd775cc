"""Takes a safeguard out of this process, to show that the checker notices."""

import secrets
import time
from contextlib import suppress

from sqlalchemy import update

from factdesk.bus import relay
from factdesk.bus.client import BusDown
from factdesk.bus.messages import Handoff
from factdesk.store import outbox, tables, work_items


def without_outbox(put=setattr) -> None:
    """Work is published once after its commit, whether or not anything hears it."""

    async def publish_once(db, bus):
        async with db.write() as connection:
            due = await outbox.due(connection)
            claimed = await outbox.claim(connection, [each.id for each in due])
        for each in (each for each in due if each.id in claimed):
            with suppress(BusDown):
                await bus.publish(each.role, Handoff(each.work_id, each.run_id, each.input_digest))
        return bool(due)

    async def never(*_):
        return None

    put(relay, "relay", publish_once)
    put(outbox, "send_again", never)


def without_idempotency(put=setattr) -> None:
    """Every message is taken for new work."""

    async def take(connection, work_id, seconds):
        await outbox.take(connection, work_id)
        item = tables.work_items.c
        taken = await connection.execute(
            update(tables.work_items)
            .where(item.id == work_id)
            .values(status="leased", lease=secrets.token_hex(8), lease_until=time.time() + seconds)
            .returning(tables.work_items)
        )
        return work_items._work_item(taken.one())

    put(work_items, "take", take)


SABOTAGE = {"outbox": without_outbox, "idempotency": without_idempotency}
