"""What a group's members may run: the right to research, the models, and a quota for each."""

import time
from collections.abc import Collection
from dataclasses import dataclass, replace

import msgspec
from sqlalchemy import ColumnElement, Select, case, delete, func, insert, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import Forbidden
from factdesk.contracts.states import LIVE_RUN
from factdesk.contracts.task import Task
from factdesk.contracts.values import Value
from factdesk.store import locks, usage
from factdesk.store.admin_tables import allowances, deleted_runs
from factdesk.store.tables import memberships, records, runs
from factdesk.store.users import DEFAULT_GROUP
from factdesk.store.values import to_json

DAY_SECONDS = 24 * 60 * 60
QUOTE_MODE = "none"  # needs no model, so every group allows it

_COUNTS = runs.c.kind != "plan"
_OWNED_RUNS = runs.join(records, records.c.id == runs.c.record_id)


@dataclass(frozen=True)
class Allowance:
    """A group's limits; null is none. People write it, so it is a dataclass for Pydantic."""

    research: bool = True
    models: tuple[str, ...] | None = None  # by their names in the settings
    runs_per_day: int | None = None
    tokens_per_day: int | None = None
    runs_at_once: int | None = None


class Spent(Value, frozen=True):
    """What one user has used in the last 24 hours."""

    runs: int
    tokens: int
    running: int


async def admit(
    connection: AsyncConnection,
    owner_id: str,
    task: Task,
    *,
    default_models: Collection[str] | None = None,
) -> None:
    """Raises Forbidden unless one of the owner's allowances admits the whole run.

    Call it before the run is inserted. `default_models` names the models that serve a task which
    chooses none; without it, a member of a group that lists its models has to choose one.
    """
    granted = await of_user(connection, owner_id)
    if not granted:
        return
    # Two runs that begin at once must not both take the last place.
    await locks.hold(connection, "quota", [owner_id])
    used = await spent(connection, owner_id)
    models = [task.model] if task.model else default_models
    refusals = []
    for allowance in sorted(granted, key=lambda allowance: not allowance.research):
        refusal = refusal_by(allowance, models, used)
        if refusal is None:
            return
        refusals.append(refusal)
    raise refusals[0]


async def admit_calls(connection: AsyncConnection, user_id: str, model: str) -> None:
    """Raises Forbidden unless the user may call `model` outside a run. Only tokens are counted."""
    if not (granted := await of_user(connection, user_id)):
        return
    used = await spent(connection, user_id)
    refusals = [
        refusal_by(replace(each, runs_per_day=None, runs_at_once=None), [model], used)
        for each in _listing(granted, model) or granted
    ]
    if all(refusals) and refusals[0]:
        raise refusals[0]


async def may_use(connection: AsyncConnection, user_id: str, model: str) -> bool:
    """`model` is a name in the settings."""
    granted = await of_user(connection, user_id)
    return not granted or bool(_listing(granted, model))


def _listing(granted: Collection[Allowance], model: str) -> list[Allowance]:
    return [
        each for each in granted if each.research and (each.models is None or model in each.models)
    ]


def refusal_by(
    allowance: Allowance, models: Collection[str] | None, used: Spent
) -> Forbidden | None:
    """`models` are those that the run would use, or None if that is not known."""
    if not allowance.research:
        return Forbidden("your group may not run research", code="research_not_allowed")
    if allowance.models is not None:
        allowed = [*allowance.models, QUOTE_MODE]
        if models is None or not set(models) <= set(allowed):
            return Forbidden(
                f"your group may use only these models: {', '.join(allowed)}; "
                "name one as the task's model",
                code="model_not_allowed",
            )
    uses_model = models is None or any(name != QUOTE_MODE for name in models)
    for limit, count, what in (
        (allowance.runs_at_once, used.running, "runs at once"),
        (allowance.runs_per_day, used.runs, "runs in 24 hours"),
        (allowance.tokens_per_day if uses_model else None, used.tokens, "tokens in 24 hours"),
    ):
        if limit is not None and count >= limit:
            return Forbidden(
                f"your group's quota is {limit:,} {what}, and you have {count:,}",
                code="quota_reached",
            )
    return None


async def of_user(connection: AsyncConnection, user_id: str) -> list[Allowance]:
    """Returns the allowances of the user's groups, or the default group's if they have none."""
    mine = select(memberships.c.group_id).where(memberships.c.user_id == user_id)
    found = await of_groups(
        connection, or_(allowances.c.group_id.in_(mine), allowances.c.group_id == DEFAULT_GROUP)
    )
    fallback = found.pop(DEFAULT_GROUP, None)
    return list(found.values()) or ([fallback] if fallback else [])


async def of_groups(
    connection: AsyncConnection, *conditions: ColumnElement[bool]
) -> dict[str, Allowance]:
    rows = await connection.execute(
        select(allowances).where(*conditions).order_by(allowances.c.group_id)
    )
    return {row.group_id: msgspec.json.decode(row.allowance, type=Allowance) for row in rows}


async def grant(connection: AsyncConnection, group_id: str, allowance: Allowance | None) -> None:
    await locks.hold(connection, "group", [group_id])
    await connection.execute(delete(allowances).where(allowances.c.group_id == group_id))
    if allowance:
        await connection.execute(
            insert(allowances).values(group_id=group_id, allowance=to_json(allowance))
        )


async def spent(connection: AsyncConnection, user_id: str) -> Spent:
    """A run that is deleted between the two counts is counted twice, and never missed."""
    since = time.time() - DAY_SECONDS
    kept = await connection.execute(
        select(_count(runs.c.created_at > since), _count(runs.c.status.in_(LIVE_RUN)))
        .select_from(_OWNED_RUNS)
        .where(records.c.owner_id == user_id, _COUNTS)
    )
    deleted = await connection.execute(
        select(_count(deleted_runs.c.counts))
        .where(deleted_runs.c.owner_id == user_id)
        .where(deleted_runs.c.created_at > since)
    )
    (count, running), tokens = kept.one(), await usage.tokens_of(connection, user_id, since)
    return Spent(count + deleted.scalar_one(), tokens, running)


async def keep_count_of(connection: AsyncConnection, record_ids: Select[tuple[str]]) -> None:
    """Notes the last day's runs of records that are about to be deleted."""
    since = time.time() - DAY_SECONDS
    await locks.sweep(connection, deleted_runs, deleted_runs.c.created_at <= since)
    recent = (
        select(runs.c.id, records.c.owner_id, _COUNTS, runs.c.created_at)
        .select_from(_OWNED_RUNS)
        .where(runs.c.record_id.in_(record_ids), runs.c.created_at > since)
    )
    columns = ["id", "owner_id", "counts", "created_at"]
    await connection.execute(insert(deleted_runs).from_select(columns, recent))


def _count(when: ColumnElement[bool]) -> ColumnElement[int]:
    return func.count(case((when, 1)))
