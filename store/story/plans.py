"""Heartbeat plans, which start a user's reviews at an interval."""

import time
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Row, delete, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import NotFound
from factdesk.contracts.story.reviews import HeartbeatPlan, Period, Scope, next_beat
from factdesk.store.story.preferences import is_active
from factdesk.store.story.tables import plans
from factdesk.store.values import iso_time, new_id

_FIRES = ~plans.c.paused & is_active(plans.c.user_id)
_SOONEST = select(func.min(plans.c.next_at)).where(_FIRES)


async def of_user(connection: AsyncConnection, user_id: str) -> list[HeartbeatPlan]:
    query = select(plans).where(plans.c.user_id == user_id).order_by(plans.c.created_at, plans.c.id)
    return [_plan(row) for row in await connection.execute(query)]


async def get(connection: AsyncConnection, user_id: str, plan_id: str) -> HeartbeatPlan:
    query = select(plans).where(plans.c.user_id == user_id, plans.c.id == plan_id)
    if (row := (await connection.execute(query)).first()) is None:
        raise NotFound(f"there is no plan {plan_id}")
    return _plan(row)


async def add(connection: AsyncConnection, user_id: str, values: dict[str, object]) -> str:
    row = {"id": new_id("plan"), "user_id": user_id, "created_at": time.time()}
    await connection.execute(insert(plans), row | values)
    return str(row["id"])


async def change(connection: AsyncConnection, plan_id: str, values: dict[str, object]) -> None:
    if values:
        await connection.execute(update(plans).where(plans.c.id == plan_id).values(values))


async def remove(connection: AsyncConnection, plan_id: str) -> None:
    await connection.execute(delete(plans).where(plans.c.id == plan_id))


def _is_due(now: float) -> ColumnElement[bool]:
    return (plans.c.next_at <= now) & _FIRES


async def next_due(connection: AsyncConnection) -> float | None:
    soonest: float | None = await connection.scalar(_SOONEST)
    return soonest


async def due(connection: AsyncConnection, now: float) -> list[tuple[str, str]]:
    """Returns the ids of the plans that are due, each with its user's id."""
    query = select(plans.c.id, plans.c.user_id).where(_is_due(now)).order_by(plans.c.next_at)
    return [(id_, user_id) for id_, user_id in await connection.execute(query)]


async def beat(connection: AsyncConnection, plan_id: str, now: float) -> HeartbeatPlan | None:
    """Moves a due plan's next time on. Of all who try, one gets the plan."""
    its = plans.c.id == plan_id
    if (row := (await connection.execute(select(plans).where(its, _is_due(now)))).first()) is None:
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
