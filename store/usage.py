"""A run's budget. It is reserved here before a call, so it holds across parallel actors."""

from collections.abc import Mapping

import msgspec
from sqlalchemy import insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.usage import Meter, ModelCall, Spending, Usage
from factdesk.store.tables import meters, model_calls
from factdesk.store.values import to_json


async def grant(connection: AsyncConnection, run_id: str, limits: Mapping[Meter, int]) -> None:
    rows = [{"run_id": run_id, "meter": meter, "cap": cap} for meter, cap in limits.items()]
    await connection.execute(insert(meters), rows)


async def spending(connection: AsyncConnection, run_id: str) -> dict[Meter, Spending]:
    rows = await connection.execute(select(meters).where(meters.c.run_id == run_id))
    return {row.meter: Spending(row.used, row.cap) for row in rows}


async def reserve(connection: AsyncConnection, run_id: str, amounts: Mapping[Meter, int]) -> bool:
    """All or nothing. The caller holds the run's lock."""
    spent = await spending(connection, run_id)
    if any(spent[meter].used + amount > spent[meter].limit for meter, amount in amounts.items()):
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


async def note_call(connection: AsyncConnection, run_id: str, call: ModelCall) -> int:
    added = await connection.execute(
        insert(model_calls).returning(model_calls.c.id), {"run_id": run_id, "call": to_json(call)}
    )
    return int(added.scalar_one())


async def correct_call(connection: AsyncConnection, call_id: int, call: ModelCall) -> None:
    await connection.execute(
        update(model_calls).where(model_calls.c.id == call_id).values(call=to_json(call))
    )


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
