"""Reviews: the activity log, the leases by which gateways take turns, and what is left to read."""

import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import (
    ColumnElement,
    Double,
    Row,
    and_,
    bindparam,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
    update,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import NotFound, WrongState
from factdesk.contracts.story.findings import Part, PartKind
from factdesk.contracts.story.reviews import (
    LIVE_REVIEW,
    Period,
    Progress,
    Review,
    ReviewResult,
    ReviewStatus,
    Scope,
    Trigger,
)
from factdesk.contracts.values import Value
from factdesk.store.story import supervisors
from factdesk.store.story.tables import parts, reviews
from factdesk.store.values import iso_time, new_id, to_json

_UNLEASED = {"lease": None, "lease_until": None}


class Lease(Value, frozen=True):
    review_id: str
    user_id: str
    token: str
    takes: int  # this one included, since the review's last batch
    created_at: float  # of the review


class LeaseLost(WrongState):
    """The review was paused, cancelled or taken over, so its holder may store nothing more."""

    code = "lease_lost"


async def add(
    connection: AsyncConnection,
    user_id: str,
    trigger: Trigger,
    scope: Scope,
    period: Period,
    *,
    suggest: bool,
    plan_id: str | None = None,
) -> str:
    review_id = new_id("rev")
    await connection.execute(
        insert(reviews).values(
            id=review_id,
            user_id=user_id,
            status="queued",
            began_by=trigger,
            scope=to_json(scope),
            period=to_json(period),
            suggest=suggest,
            plan_id=plan_id,
            created_at=time.time(),
        )
    )
    return review_id


async def get(connection: AsyncConnection, user_id: str, review_id: str) -> Review:
    query = select(reviews).where(reviews.c.user_id == user_id, reviews.c.id == review_id)
    if (row := (await connection.execute(query)).first()) is None:
        raise NotFound(f"there is no review {review_id}")
    return _review(row)


async def log(
    connection: AsyncConnection, user_id: str, limit: int, offset: int, **equal: str | None
) -> list[Review]:
    wanted = {name: value for name, value in equal.items() if value is not None}
    query = select(reviews).filter_by(user_id=user_id, **wanted)
    query = query.order_by(reviews.c.created_at.desc(), reviews.c.id).limit(limit).offset(offset)
    return [_review(row) for row in await connection.execute(query)]


async def live(connection: AsyncConnection, user_id: str) -> dict[str, str | None]:
    """The user's queued and running reviews, each with its plan."""
    query = select(reviews.c.id, reviews.c.plan_id).where(
        reviews.c.status.in_(LIVE_REVIEW), reviews.c.user_id == user_id
    )
    return {id_: plan_id for id_, plan_id in await connection.execute(query)}  # noqa: C416


async def last_result_id(connection: AsyncConnection, user_id: str) -> str | None:
    query = select(reviews.c.id).filter_by(user_id=user_id, status="completed")
    query = query.where(reviews.c.result.is_not(None)).order_by(reviews.c.ended_at.desc())
    found: str | None = await connection.scalar(query.limit(1))
    return found


async def move(
    connection: AsyncConnection,
    review_id: str,
    was: Collection[ReviewStatus],
    to: ReviewStatus,
    error: str | None = None,
) -> bool:
    """Whoever held it loses the lease. False if its status was another."""
    ended_at = time.time() if to in ("completed", "cancelled", "failed") else None
    values = {"status": to, "error": error, "ended_at": ended_at, "takes": 0, **_UNLEASED}
    moved = await connection.execute(
        update(reviews)
        .where(reviews.c.id == review_id, reviews.c.status.in_(was))
        .values(values | ({"failed": 0} if to == "queued" else {}))
    )
    its = parts.c.review_id == review_id
    if moved.rowcount and to == "cancelled":
        await connection.execute(delete(parts).where(its))
    if moved.rowcount and to == "queued":
        await connection.execute(update(parts).where(its, parts.c.failed).values(failed=False))
    return bool(moved.rowcount)


async def interrupt_all(connection: AsyncConnection) -> None:
    """What running reviews have in hand is dropped, and they go on from their last batch."""
    running = update(reviews).where(reviews.c.status == "running")
    await connection.execute(running.values(status="queued", takes=0, **_UNLEASED))


def _is_free(now: ColumnElement[float] | float) -> ColumnElement[bool]:
    """One user's reviews run one after another, so that none reads what another is reading."""
    other = reviews.alias()
    busy = exists().where(
        other.c.status == "running",
        other.c.user_id == reviews.c.user_id,
        other.c.id != reviews.c.id,
    )
    queued = (reviews.c.status == "queued") & ~busy
    abandoned = (reviews.c.status == "running") & (reviews.c.lease_until < now)
    active = supervisors.is_active(reviews.c.user_id)
    return and_(reviews.c.status.in_(LIVE_REVIEW), or_(queued, abandoned), active)


_NOW = bindparam("now", type_=Double)
_ANY_WORK = select(exists().where(supervisors.is_due(_NOW)), exists().where(_is_free(_NOW)))


async def any_work(connection: AsyncConnection) -> tuple[bool, bool]:
    """Whether a plan is due, and whether a review waits. All that an idle gateway asks."""
    due, waiting = (await connection.execute(_ANY_WORK, {"now": time.time()})).one()
    return bool(due), bool(waiting)


async def waiting(
    connection: AsyncConnection, limit: int, user_id: str | None = None
) -> list[tuple[str, str]]:
    """Reviews that can be taken, the oldest first, each with its user's id."""
    query = select(reviews.c.id, reviews.c.user_id).where(_is_free(time.time()))
    if user_id:
        query = query.where(reviews.c.user_id == user_id)
    rows = await connection.execute(query.order_by(reviews.c.created_at, reviews.c.id).limit(limit))
    return [(id_, whose) for id_, whose in rows]


async def take(
    connection: AsyncConnection, review_id: str, user_id: str, seconds: float
) -> Lease | None:
    await supervisors.hold(connection, user_id)
    token, now = new_id("lease"), time.time()
    taken = await connection.execute(
        update(reviews)
        .where(reviews.c.id == review_id, _is_free(now))
        .values(
            status="running",
            lease=token,
            lease_until=now + seconds,
            takes=reviews.c.takes + 1,
            started_at=func.coalesce(reviews.c.started_at, now),
        )
        .returning(reviews.c.takes, reviews.c.created_at)
    )
    row = taken.first()
    return Lease(review_id, user_id, token, *row) if row else None


async def keep(connection: AsyncConnection, lease: Lease, seconds: float, **values: object) -> None:
    """The first thing in each of a holder's transactions."""
    await supervisors.hold(connection, lease.user_id)
    kept = await connection.execute(
        update(reviews)
        .where(reviews.c.id == lease.review_id, reviews.c.lease == lease.token)
        .values(lease_until=time.time() + seconds, **values)
    )
    if kept.rowcount != 1:
        raise LeaseLost(f"review {lease.review_id} is no longer this gateway's")


async def list_parts(
    connection: AsyncConnection, review_id: str, found: Sequence[tuple[PartKind, str]]
) -> None:
    rows = [
        {"review_id": review_id, "position": position, "kind": kind, "subject_id": id_}
        for position, (kind, id_) in enumerate(found)
    ]
    if rows:
        await connection.execute(insert(parts), rows)
    await connection.execute(update(reviews).where(reviews.c.id == review_id), {"total": len(rows)})


async def next_parts(connection: AsyncConnection, review_id: str, limit: int) -> list[Part]:
    query = select(parts.c.position, parts.c.kind, parts.c.subject_id)
    query = query.where(parts.c.review_id == review_id, ~parts.c.failed)
    return [
        Part(*row)
        for row in await connection.execute(query.order_by(parts.c.position).limit(limit))
    ]


async def fail_part(connection: AsyncConnection, review_id: str, part: Part, why: str) -> None:
    its = (parts.c.review_id == review_id) & (parts.c.position == part.position)
    await connection.execute(update(parts).where(its).values(failed=True))
    await connection.execute(
        update(reviews)
        .where(reviews.c.id == review_id)
        .values(failed=reviews.c.failed + 1, error=func.coalesce(reviews.c.error, why))
    )


async def finish_batch(
    connection: AsyncConnection,
    review_id: str,
    done: Collection[Part],
    sources_read: int,
    added: Mapping[str, int],
) -> None:
    its = reviews.c.id == review_id
    values: dict[str, object] = {
        "done": reviews.c.done + len(done),
        "sources_read": reviews.c.sources_read + sources_read,
        "batches": reviews.c.batches + 1,
        "takes": 0,
    }
    if sources_read or any(added.values()):
        stored = await connection.scalar(select(reviews.c.result).where(its))
        before = msgspec.json.decode(stored or "{}", type=dict[str, int])
        values["result"] = to_json(before | {k: before.get(k, 0) + n for k, n in added.items()})
    await connection.execute(update(reviews).where(its).values(values))
    if done:
        finished = parts.c.position.in_([part.position for part in done])
        await connection.execute(delete(parts).where(parts.c.review_id == review_id, finished))


def _review(row: Row[Any]) -> Review:
    return Review(
        id=row.id,
        status=row.status,
        trigger=row.began_by,
        plan_id=row.plan_id,
        scope=msgspec.json.decode(row.scope, type=Scope),
        period=msgspec.json.decode(row.period, type=Period),
        suggest=row.suggest,
        sources_read=row.sources_read,
        progress=Progress(row.total, row.done, row.failed, row.batches),
        error=row.error,
        result=msgspec.json.decode(row.result, type=ReviewResult) if row.result else None,
        created_at=iso_time(row.created_at),
        started_at=row.started_at and iso_time(row.started_at),
        ended_at=row.ended_at and iso_time(row.ended_at),
    )
