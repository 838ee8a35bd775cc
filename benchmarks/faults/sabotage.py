"""Takes a safeguard out of this process, to show that the checker notices."""

import secrets
import time

from sqlalchemy import update

from factdesk.store import outbox, tables, work_items


def without_outbox(put=setattr) -> None:
    """Work is published once, as by a system that keeps no record of what it has announced."""

    async def never(*_):
        return None

    put(outbox, "send_again", never)


def without_idempotency(put=setattr) -> None:
    """Every message is taken for new work."""

    async def lease(connection, work_id, seconds):
        await outbox.take(connection, work_id)
        item = tables.work_items.c
        taken = await connection.execute(
            update(tables.work_items)
            .where(item.id == work_id)
            .values(status="leased", lease=secrets.token_hex(8), lease_until=time.time() + seconds)
            .returning(tables.work_items)
        )
        return work_items._work_item(taken.one())

    put(work_items, "lease", lease)


SABOTAGE = {"outbox": without_outbox, "idempotency": without_idempotency}
