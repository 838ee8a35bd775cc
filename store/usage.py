"""Each run's meters, and the ledger of all model calls. Both are written before the spending."""

import time
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping

import msgspec
from sqlalchemy import func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.states import RunStatus
from factdesk.contracts.usage import Meter, ModelCall, Spending, Usage
from factdesk.store.tables import meters, model_calls, records, runs, users
from factdesk.store.values import to_json

_OWNED_RUNS = runs.join(records, records.c.id == runs.c.record_id).join(
    users, users.c.id == records.c.owner_id
)
CALLS_AT_ONCE = 2000


async def grant(connection: AsyncConnection, run_id: str, limits: Mapping[Meter, int]) -> None:
    rows = [{"run_id": run_id, "meter": meter, "cap": cap} for meter, cap in limits.items()]
    await connection.execute(insert(meters), rows)


async def spending(connection: AsyncConnection, run_id: str) -> dict[Meter, Spending]:
    rows = await connection.execute(select(meters).where(meters.c.run_id == run_id))
    return {row.meter: Spending(row.used, row.cap) for row in rows}


async def left(connection: AsyncConnection, run_id: str) -> defaultdict[Meter, int]:
    """Nothing is left of a meter that came with a later release than the run."""
    spent = (await spending(connection, run_id)).items()
    return defaultdict(int, {meter: max(each.limit - each.used, 0) for meter, each in spent})


async def reserve(connection: AsyncConnection, run_id: str, amounts: Mapping[Meter, int]) -> bool:
    """Reserves all of the amounts or none. The caller holds the run's lock."""
    rest = await left(connection, run_id)
    if any(amount > rest[meter] for meter, amount in amounts.items()):
        return False
    for meter, amount in amounts.items():
        await adjust(connection, run_id, meter, amount)
    return True


async def adjust(connection: AsyncConnection, run_id: str, meter: Meter, amount: int) -> None:
    await connection.execute(
        update(meters)
        .where(meters.c.run_id == run_id, meters.c.meter == meter)
        .values(used=meters.c.used + amount)
    )


async def begin_call(
    connection: AsyncConnection,
    owner_id: str,
    call: ModelCall,
    reserved: int,
    run_id: str | None = None,
) -> int:
    """The reserved tokens count against the owner until the call ends. Returns its id."""
    row = {"owner_id": owner_id, "run_id": run_id, "call": to_json(call), "tokens": reserved}
    added = insert(model_calls).values(created_at=time.time(), **row).returning(model_calls.c.id)
    return int((await connection.execute(added)).scalar_one())


async def end_call(connection: AsyncConnection, call_id: int, call: ModelCall) -> None:
    its = update(model_calls).where(model_calls.c.id == call_id)
    await connection.execute(its.values(call=to_json(call), tokens=call.tokens))


async def tokens_of(connection: AsyncConnection, owner_id: str, since: float) -> int:
    theirs = (model_calls.c.owner_id == owner_id, model_calls.c.created_at > since)
    return int(await connection.scalar(select(func.sum(model_calls.c.tokens)).where(*theirs)) or 0)


async def of_run(connection: AsyncConnection, run_id: str) -> Usage:
    rows = await connection.scalars(
        select(model_calls.c.call).where(model_calls.c.run_id == run_id).order_by(model_calls.c.id)
    )
    calls = tuple(msgspec.json.decode(row, type=ModelCall) for row in rows)
    costs = [call.cost for call in calls if call.cost is not None]
    return Usage(
        meters=await spending(connection, run_id),
        calls=len(calls),
        prompt_tokens=sum(call.prompt_tokens for call in calls),
        completion_tokens=sum(call.completion_tokens for call in calls),
        cost=sum(costs) if costs else None,
        model_calls=calls,
    )


async def runs_since(connection: AsyncConnection, since: float) -> list[tuple[str, RunStatus, int]]:
    """Counts runs by their owner's name and their status. Plans do not count."""
    query = (
        select(users.c.name, runs.c.status, func.count())
        .select_from(_OWNED_RUNS)
        .where(runs.c.created_at > since, runs.c.kind != "plan")
        .group_by(users.c.name, runs.c.status)
        .order_by(users.c.name, runs.c.status)
    )
    return [(name, status, count) for name, status, count in await connection.execute(query)]


async def calls_since(
    connection: AsyncConnection, since: float
) -> AsyncIterator[tuple[str, ModelCall]]:
    """Yields each call with its owner's name, read in parts so that a busy year fits in memory."""
    query = (
        select(model_calls.c.id, users.c.name, model_calls.c.call)
        .join(users, users.c.id == model_calls.c.owner_id)
        .where(model_calls.c.created_at > since)
        .order_by(model_calls.c.id)
        .limit(CALLS_AT_ONCE)
    )
    last = 0
    while rows := (await connection.execute(query.where(model_calls.c.id > last))).all():
        last = rows[-1].id
        for _, name, call in rows:
            yield name, msgspec.json.decode(call, type=ModelCall)
