"""Sends a run's calls to services: once each, within the budget, paced and retried."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

from factdesk.agents.roles.searcher.outside.context import GatherContext, Outcome
from factdesk.agents.sources.calls import Call, Service, send
from factdesk.agents.sources.web.faults import Fault, TransientFault
from factdesk.contracts.usage import Meter
from factdesk.contracts.values import digest_of
from factdesk.store.database import Database
from factdesk.store.gathering import services
from factdesk.store.values import to_json

T = TypeVar("T")

ATTEMPTS = 3
FIRST_BACKOFF_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 20  # a longer Retry-After means a quota, which no report can wait for
LONGEST_QUEUE_SECONDS = 180
LOOK_AGAIN_SECONDS = 0.25


@dataclass(frozen=True)
class Answer(Generic[T]):
    service: str
    items: tuple[T, ...]
    outcome: Outcome

    @property
    def failed(self) -> bool:
        return bool(self.outcome.fault)


async def ask(gathering: GatherContext, call: Call[T], *meters: Meter) -> Answer[T]:
    """Every attempt costs a tool call, and the first one also costs `meters`."""
    key = f"call:{call.identity}"
    shared = await gathering.take(key)
    outcome = await gathering.see_through(key, shared, lambda: _make(gathering, call, meters))
    if outcome.fault and gathering.request.effort and shared.work_id != gathering.lease.work_id:
        # An earlier round's failure may have passed.
        again = f"{key}/{gathering.request.effort}"
        outcome = await gathering.once(again, lambda: _make(gathering, call, meters))
    items = msgspec.convert(msgspec.json.decode(outcome.value or "[]"), tuple[call.item, ...])  # type: ignore[name-defined]
    return Answer(call.service.name, items, outcome)


def items_of(gathering: GatherContext, answer: Answer[T]) -> tuple[T, ...]:
    """A failure gives no items, and is noted for the report's limitations."""
    if answer.failed:
        gathering.search_failed(answer.service, answer.outcome.detail)
    return answer.items


async def _make(gathering: GatherContext, call: Call[T], meters: tuple[Meter, ...]) -> str:
    if call.service.cached:
        async with gathering.db.read() as connection:
            if body := await services.cached(connection, call.identity):
                return body
    await gathering.pay(*meters, "tool_calls")
    items = await _persist(gathering, call)
    if items and call.service.cached:
        async with gathering.db.write() as connection:
            await services.cache(connection, call.identity, to_json(items))
    return to_json(items)


async def _persist(gathering: GatherContext, call: Call[T]) -> tuple[T, ...]:
    attempt, seconds = 1, gathering.settings.service_seconds
    while True:
        try:
            async with _turn(gathering.db, call.service, seconds):
                return await send(call, seconds)
        except TransientFault as fault:
            wait = FIRST_BACKOFF_SECONDS * 2 ** (attempt - 1) if fault.wait is None else fault.wait
            if attempt == ATTEMPTS or wait > LONGEST_WAIT_SECONDS:
                raise
            if not await gathering.budget.reserve({"tool_calls": 1}):
                raise
        await asyncio.sleep(wait)
        attempt += 1


@asynccontextmanager
async def _turn(db: Database, service: Service, seconds: float) -> AsyncIterator[None]:
    """A turn runs out by itself, so an actor that dies in one holds nobody up for long."""
    key = digest_of([service.name, service.url])
    await _wait_for_turn(db, key, service.pause + (seconds if service.one_at_a_time else 0))
    asked_to_wait = 0.0
    try:
        yield
    except TransientFault as fault:
        asked_to_wait = min(fault.wait or 0, LONGEST_WAIT_SECONDS)
        raise
    finally:
        if service.one_at_a_time or asked_to_wait:
            move = services.end_turn if service.one_at_a_time else services.hold_off
            async with db.write() as connection:
                await move(connection, key, max(service.pause, asked_to_wait))


async def _wait_for_turn(db: Database, key: str, hold: float) -> None:
    deadline = time.monotonic() + LONGEST_QUEUE_SECONDS
    while time.monotonic() < deadline:
        async with db.read() as connection:
            wait = await services.free_at(connection, key) - time.time()
        if wait > 0:
            await asyncio.sleep(min(wait, LOOK_AGAIN_SECONDS))
            continue
        if not hold:
            return
        async with db.write() as connection:
            if await services.take_turn(connection, key, hold):
                return
    raise Fault("long_queue")
