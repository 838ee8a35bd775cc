"""Work items. Whoever writes a run's item holds the run's lock (`runs.live`)."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Row, bindparam, exists, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.failures import StoredFailure, from_column, to_column
from factdesk.contracts.orders import Order, Result, Step, StoredRequest
from factdesk.contracts.roles import CONTRACTS, step_for
from factdesk.contracts.states import OPEN_WORK, Role, WorkStatus
from factdesk.contracts.values import Value, digest_of
from factdesk.store import leases, outbox
from factdesk.store.fleet import tallies
from factdesk.store.leases import Lease
from factdesk.store.tables import work_items
from factdesk.store.values import new_id, to_json

_REQUEST = msgspec.json.Decoder(StoredRequest)
_RESULT = msgspec.json.Decoder(Result)
_IDS = msgspec.json.Decoder(tuple[str, ...])
_item = work_items.c
# Every hand-off runs these, and building a statement costs more than running it.
_OF_RUN = _item.run_id == bindparam("run")
_ADD = insert(work_items)
_ANY_OPEN = select(exists().where(_item.status.in_(OPEN_WORK)))
_ANY_OPEN_OF_RUN = select(exists().where(_item.status.in_(OPEN_WORK), _OF_RUN))
_COUNT = select(func.count()).where(_OF_RUN, _item.step == bindparam("step"))
_HISTORY = (
    select(*(column for column in work_items.c if column is not _item.request))
    .where(_OF_RUN, _item.status.not_in(OPEN_WORK))
    .order_by(_item.created_at, _item.id)
)


class WorkItem(Value, frozen=True):
    id: str
    run_id: str  # empty for a map's or a story review's
    role: Role
    step: str
    subject: str
    request: StoredRequest
    source_ids: tuple[str, ...]
    attempts: int = 0
    lease_token: str = ""
    created_at: float = 0

    @property
    def lease(self) -> Lease:
        return Lease(self.id, self.lease_token)

    @property
    def about(self) -> str:
        """The item's name in logs."""
        return f"run {self.run_id}" if self.run_id else self.subject

    @property
    def age(self) -> float:
        return time.time() - self.created_at


async def enqueue(
    connection: AsyncConnection, run_id: str, order: Order, owner_id: str | None = None
) -> WorkItem:
    """Give either `run_id` or `owner_id`."""
    role, step = step_for(order.request)
    item = WorkItem(
        new_id("wrk"), run_id, role, step.step, order.subject, order.request, order.source_ids
    )
    await connection.execute(
        _ADD,
        {
            "id": item.id,
            "run_id": run_id or None,
            "owner_id": owner_id,
            "key": order.key,
            "role": role,
            "step": step.step,
            "subject": order.subject,
            "request": to_json(order.request),
            "input_digest": digest_of(order.request),
            "input_version": CONTRACTS[role].input_version,
            "source_ids": to_json(order.source_ids),
            "status": "queued",
            "created_at": time.time(),
        },
    )
    await outbox.add(connection, item.id)
    return item


async def take(connection: AsyncConnection, work_id: str, seconds: float) -> WorkItem | None:
    """Leases an item. Returns None if it is taken, ended or not due, so a repeat is harmless.

    Raises ValidationError, which undoes the taking, if a later version wrote its request.
    """
    if not await outbox.take(connection, work_id):
        return None
    row = await leases.take(connection, work_id, seconds)
    return _work_item(row) if row else None


async def end(
    connection: AsyncConnection,
    item: WorkItem,
    status: WorkStatus,
    *,
    result: Result | None = None,
    source_ids: Sequence[str] | None = None,
    error: StoredFailure | None = None,
    seconds: float = 0,
) -> bool:
    """Ends an item. Returns False if the lease is no longer this worker's."""
    ended = await leases.change(
        connection,
        item.lease,
        status=status,
        result=to_json(result) if result else None,
        source_ids=to_json(item.source_ids if source_ids is None else source_ids),
        error=to_column(error),
        seconds=seconds,
    )
    if ended:
        await tallies.add(connection, "step", item.role, status, seconds)
    return ended


async def retry(
    connection: AsyncConnection, item: WorkItem, error: StoredFailure, delay: float
) -> bool:
    if not await leases.change(connection, item.lease, status="queued", error=to_column(error)):
        return False
    await outbox.add(connection, item.id, delay)
    await tallies.add(connection, "step", item.role, "retried")
    return True


async def put_back(connection: AsyncConnection, item: WorkItem, delay: float) -> None:
    """Queues an item again, as if it had not been taken."""
    if await leases.change(connection, item.lease, status="queued", attempts=item.attempts - 1):
        await outbox.add(connection, item.id, delay)


async def put_back_all(connection: AsyncConnection, role: Role) -> None:
    """Drops what the role's attempts have in hand, so that their items are taken anew."""
    query = select(work_items).where(_item.status == "leased", _item.role == role)
    for row in (await connection.execute(query)).all():
        await put_back(connection, _work_item(row), 0)


async def cancel_open(connection: AsyncConnection, run_id: str) -> None:
    await cancel(connection, _item.run_id == run_id)


async def cancel(connection: AsyncConnection, which: ColumnElement[bool]) -> None:
    await outbox.withdraw(connection, which)
    await connection.execute(
        update(work_items).where(which, _item.status.in_(OPEN_WORK)).values(status="cancelled")
    )


async def any_open(connection: AsyncConnection, run_id: str | None = None) -> bool:
    """Says whether any item is open: of one run, or at all."""
    return bool(await connection.scalar(_ANY_OPEN_OF_RUN if run_id else _ANY_OPEN, {"run": run_id}))


async def count(connection: AsyncConnection, run_id: str, step: str) -> int:
    return await connection.scalar(_COUNT, {"run": run_id, "step": step}) or 0


async def subjects_done(connection: AsyncConnection, run_id: str, step: str) -> set[str]:
    query = select(_item.subject).where(
        _item.run_id == run_id, _item.step == step, _item.status == "done"
    )
    return set(await connection.scalars(query))


async def expired(connection: AsyncConnection, only: str | None = None) -> list[WorkItem]:
    """`only` names the one item to look at."""
    query = select(work_items).where(leases.has_expired(), *([_item.id == only] if only else []))
    found = []
    for row in await connection.execute(query):
        with suppress(msgspec.ValidationError):  # the version that wrote it will sweep it
            found.append(_work_item(row))
    return found


async def history(connection: AsyncConnection, run_id: str) -> tuple[Step, ...]:
    rows = await connection.execute(_HISTORY, {"run": run_id})
    return tuple(
        Step(
            id=row.id,
            key=row.key,
            role=row.role,
            step=row.step,
            subject=row.subject,
            input_digest=row.input_digest,
            source_ids=_IDS.decode(row.source_ids),
            status=row.status,
            attempts=row.attempts,
            seconds=row.seconds or 0,
            result=_RESULT.decode(row.result) if row.result else None,
            error=from_column(row.error) or "",
        )
        for row in rows
    )


def _work_item(row: Row[Any]) -> WorkItem:
    if row.role not in CONTRACTS or row.input_version > CONTRACTS[row.role].input_version:
        raise msgspec.ValidationError(f"unknown version {row.input_version} of the request")
    return WorkItem(
        id=row.id,
        run_id=row.run_id or "",
        role=row.role,
        step=row.step,
        subject=row.subject,
        request=_whole_request(row.request),
        source_ids=_IDS.decode(row.source_ids),
        attempts=row.attempts,
        lease_token=row.lease,
        created_at=row.created_at,
    )


def _whole_request(stored: str) -> StoredRequest:
    """Decoding would quietly drop a field that a later version has added."""
    request: StoredRequest = _REQUEST.decode(stored)
    if (read := to_json(request)) != stored:
        dropped = _fields(msgspec.json.decode(stored)) - _fields(msgspec.json.decode(read))
        if dropped:
            raise msgspec.ValidationError(f"unknown field `{min(dropped)}`")
    return request


def _fields(value: object, path: str = "$") -> set[str]:
    if isinstance(value, dict):
        return {path}.union(*(_fields(inner, f"{path}.{name}") for name, inner in value.items()))
    if isinstance(value, list):
        return {path}.union(*(_fields(inner, path) for inner in value))
    return {path}
