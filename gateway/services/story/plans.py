"""Plans that start reviews by themselves."""

import time
from datetime import UTC, datetime

from factdesk.contracts.errors import BadInput
from factdesk.contracts.people import User
from factdesk.contracts.story.reviews import MAX_INTERVAL_MINUTES, HeartbeatPlan, Period, Scope
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.limits import checked_name
from factdesk.gateway.services.story.reviews import checked_scope
from factdesk.store.story import plans, preferences
from factdesk.store.values import to_json

MOST_PLANS = 50  # of one user
DAILY = 24 * 60


class StoryPlans:
    def __init__(self, desk: Desk) -> None:
        self._db = desk.db

    async def all(self, user: User) -> list[HeartbeatPlan]:
        async with self._db.read() as connection:
            return await plans.of_user(connection, user.id)

    async def save(
        self,
        user: User,
        plan_id: str | None,
        *,
        name: str | None = None,
        scope: Scope | None = None,
        period: Period | None = None,
        interval_minutes: int | None = None,
        suggest: bool | None = None,
        paused: bool | None = None,
        next_at: datetime | None = None,
    ) -> HeartbeatPlan:
        """A plan first fires one interval after it is made or its interval is changed."""
        if interval_minutes is not None and not 1 <= interval_minutes <= MAX_INTERVAL_MINUTES:
            raise BadInput(f"interval_minutes must be between 1 and {MAX_INTERVAL_MINUTES:,}")
        if next_at and not 1971 <= next_at.year < 9000:
            raise BadInput("next_at lies between the years 1971 and 8999")
        if period:
            period.validate()
        async with self._db.write() as connection:
            await preferences.lock(connection, user.id)
            old = await plans.get(connection, user.id, plan_id) if plan_id else None
            minutes = interval_minutes or (old.interval_minutes if old else DAILY)
            given: dict[str, object] = {
                "name": checked_name(name, "a plan's") if name else name,
                "scope": scope and to_json(await checked_scope(connection, user, scope)),
                "period": period and to_json(period),
                "interval_minutes": minutes,
                "suggest": suggest,
                "paused": paused,
            }
            if next_at:
                given["next_at"] = next_at.replace(tzinfo=next_at.tzinfo or UTC).timestamp()
            elif old is None or minutes != old.interval_minutes:
                given["next_at"] = time.time() + 60 * minutes
            values = {name: value for name, value in given.items() if value is not None}
            if old:
                await plans.change(connection, old.id, values)
                return await plans.get(connection, user.id, old.id)
            chosen = await preferences.require_on(connection, user.id)
            if len(await plans.of_user(connection, user.id)) >= MOST_PLANS:
                raise BadInput(f"you can have at most {MOST_PLANS} plans", code="too_many_plans")
            usual = {"name": "", "scope": to_json(chosen.scope), "period": to_json(chosen.period)}
            values = {**usual, "suggest": True, "paused": False, **values}
            new_id = await plans.add(connection, user.id, values)
            return await plans.get(connection, user.id, new_id)

    async def remove(self, user: User, plan_id: str) -> None:
        async with self._db.write() as connection:
            await plans.get(connection, user.id, plan_id)
            await plans.remove(connection, plan_id)
