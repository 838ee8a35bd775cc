"""Starts the reviews that nobody is asking for now: those of due plans, and any left waiting."""

import time

from factdesk.store.database import Database
from factdesk.store.story import plans, preferences, reviews


async def order_due(db: Database) -> float | None:
    """Returns when a plan is next due. Any number of gateways may call this at once."""
    now = time.time()
    async with db.read() as connection:
        next_at = await plans.next_due(connection)
        due = await plans.due(connection, now) if next_at and next_at <= now else []
        waiting = await reviews.users_without_work(connection)
    for user_id in waiting:  # after an upgrade, or when a user is enabled again
        async with db.write() as connection:
            await preferences.lock(connection, user_id)
            await reviews.order_next(connection, user_id)
    for plan_id, user_id in due:
        await _fire(db, plan_id, user_id, now)
    if not due:
        return next_at
    async with db.read() as connection:
        return await plans.next_due(connection)


async def _fire(db: Database, plan_id: str, user_id: str, now: float) -> None:
    """A plan whose last review is still under way skips a beat."""
    async with db.write() as connection:
        await preferences.lock(connection, user_id)
        plan = await plans.beat(connection, plan_id, now)
        if plan and plan_id not in (await reviews.live(connection, user_id)).values():
            await reviews.add(
                connection,
                *(user_id, "heartbeat", plan.scope, plan.period),
                suggest=plan.suggest,
                plan_id=plan_id,
            )
