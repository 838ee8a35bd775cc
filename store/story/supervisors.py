"""Each user's Supervisor, and their heartbeat plans."""

import time
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Row, delete, exists, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import NotFound, WrongState
from factdesk.contracts.story.reviews import HeartbeatPlan, Period, Preferences, Scope, next_beat
from factdesk.store import locks
from factdesk.store.admin_tables import disabled_users
from factdesk.store.gathering.upserts import upsert
from factdesk.store.story.tables import plans, supervisors
from factdesk.store.values import iso_time, new_id, to_json


async def hold(connection: AsyncConnection, user_id: str) -> None:
    """Writers of one user's memory take turns."""
    await locks.hold(connection, "memory", [user_id])


async def preferences(connection: AsyncConnection, user_id: str) -> Preferences | None:
    query = select(supervisors.c.preferences).where(supervisors.c.user_id == user_id)
    stored = await connection.scalar(query)
    return msgspec.json.decode(stored, type=Preferences) if stored else None


async def is_on(connection: AsyncConnection, user_id: str) -> bool:
    chosen = await preferences(connection, user_id)
    return bool(chosen and chosen.enabled)


async def require_on(connection: AsyncConnection, user_id: str) -> Preferences:
    chosen = await preferences(connection, user_id)
    if chosen is None or not chosen.enabled:
        raise WrongState("the Supervisor is off; turn it on first", code="supervisor_off")
    return chosen


async def prefer(connection: AsyncConnection, user_id: str, chosen: Preferences) -> None:
    values = {"enabled": chosen.enabled, "preferences": to_json(chosen)}
    statement = upsert(connection, supervisors).values(user_id=user_id, **values)
    await connection.execute(
        statement.on_conflict_do_update(index_elements=["user_id"], set_=values)
    )


def is_active(user_id: ColumnElement[str]) -> ColumnElement[bool]:
    return exists().where(
        supervisors.c.user_id == user_id, supervisors.c.enabled
    ) & ~exists().where(disabled_users.c.user_id == user_id)


async def plans_of(connection: AsyncConnection, user_id: str) -> list[HeartbeatPlan]:
    query = select(plans).where(plans.c.user_id == user_id).order_by(plans.c.created_at, plans.c.id)
    return [_plan(row) for row in await connection.execute(query)]


async def plan(connection: AsyncConnection, user_id: str, plan_id: str) -> HeartbeatPlan:
    query = select(plans).where(plans.c.user_id == user_id, plans.c.id == plan_id)
    if (row := (await connection.execute(query)).first()) is None:
        raise NotFound(f"there is no plan {plan_id}")
    return _plan(row)


async def add_plan(connection: AsyncConnection, user_id: str, values: dict[str, object]) -> str:
    row = {"id": new_id("plan"), "user_id": user_id, "created_at": time.time()}
    await connection.execute(insert(plans), row | values)
    return str(row["id"])


async def change_plan(connection: AsyncConnection, plan_id: str, values: dict[str, object]) -> None:
    if values:
        await connection.execute(update(plans).where(plans.c.id == plan_id).values(values))


async def remove_plan(connection: AsyncConnection, plan_id: str) -> None:
    await connection.execute(delete(plans).where(plans.c.id == plan_id))


def is_due(now: ColumnElement[float] | float) -> ColumnElement[bool]:
    return (plans.c.next_at <= now) & ~plans.c.paused & is_active(plans.c.user_id)


async def due_plans(connection: AsyncConnection, now: float) -> list[tuple[str, str]]:
    """Each with its user's id."""
    query = select(plans.c.id, plans.c.user_id).where(is_due(now)).order_by(plans.c.next_at)
    return [(id_, user_id) for id_, user_id in await connection.execute(query)]


async def beat(connection: AsyncConnection, plan_id: str, now: float) -> HeartbeatPlan | None:
    """Moves a due plan's next time on. Of all who try, one gets the plan."""
    its = plans.c.id == plan_id
    if (row := (await connection.execute(select(plans).where(its, is_due(now)))).first()) is None:
        return None
    moved = await connection.execute(
        update(plans)
        .where(its, plans.c.next_at == row.next_at)
        .values(next_at=next_beat(row.next_at, row.interval_minutes * 60, now))
    )
    return _plan(row) if moved.rowcount == 1 else None


def _plan(row: Row[Any]) -> HeartbeatPlan:
    return HeartbeatPlan(
        id=row.id,
        name=row.name,
        scope=msgspec.json.decode(row.scope, type=Scope),
        period=msgspec.json.decode(row.period, type=Period),
        interval_minutes=row.interval_minutes,
        suggest=row.suggest,
        paused=row.paused,
        next_at=iso_time(row.next_at),
        created_at=iso_time(row.created_at),
    )
