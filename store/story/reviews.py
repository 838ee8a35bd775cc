"""Reviews: the activity log, the work item that carries each on, and what is left to read."""

import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import (
    Row,
    Subquery,
    case,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import NotFound
from factdesk.contracts.failures import Failure, StoredFailure, from_column, in_english, to_column
from factdesk.contracts.standalone import StoryRequest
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
from factdesk.store import leases, standalone, tables, work_items
from factdesk.store.leases import Lease
from factdesk.store.story import preferences
from factdesk.store.story.tables import parts, reviews
from factdesk.store.values import iso_time, new_id, to_json

_IS_LIVE = reviews.c.status.in_(LIVE_REVIEW)
_CAN_GO_ON = _IS_LIVE & preferences.is_active(reviews.c.user_id)
_WITHOUT_WORK = (
    select(reviews.c.user_id)
    .distinct()
    .where(_CAN_GO_ON, ~exists().where(standalone.is_open("story_reviewer", reviews.c.user_id)))
)


def _log() -> Subquery:
    """A review that has begun shows as `queued` while no attempt is at work on it."""
    at_work = exists().where(leases.is_running(), tables.work_items.c.subject == reviews.c.id)
    status = case(((reviews.c.status == "running") & ~at_work, "queued"), else_=reviews.c.status)
    others = (column for column in reviews.c if column is not reviews.c.status)
    return select(*others, status.label("status")).subquery()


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
    await order_next(connection, user_id)
    return review_id


async def get(connection: AsyncConnection, user_id: str, review_id: str) -> Review:
    query = select(_log()).filter_by(user_id=user_id, id=review_id)
    if (row := (await connection.execute(query)).first()) is None:
        raise NotFound(f"there is no review {review_id}")
    return _review(row)


async def log(
    connection: AsyncConnection, user_id: str, limit: int, offset: int, **equal: str | None
) -> list[Review]:
    wanted = {name: value for name, value in equal.items() if value is not None}
    rows = _log()
    query = select(rows).filter_by(user_id=user_id, **wanted)
    query = query.order_by(rows.c.created_at.desc(), rows.c.id).limit(limit).offset(offset)
    return [_review(row) for row in await connection.execute(query)]


async def live(connection: AsyncConnection, user_id: str) -> dict[str, str | None]:
    """The user's queued and running reviews, each with its plan."""
    query = select(reviews.c.id, reviews.c.plan_id).where(_IS_LIVE, reviews.c.user_id == user_id)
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
    error: StoredFailure | None = None,
) -> bool:
    """Stops whatever attempt is at work on it. False if its status was another.

    The caller holds the user's lock (`preferences.lock`).
    """
    ended_at = time.time() if to in ("completed", "cancelled", "failed") else None
    values = {"status": to, "error": to_column(error), "ended_at": ended_at}
    user_id = await connection.scalar(
        update(reviews)
        .where(reviews.c.id == review_id, reviews.c.status.in_(was))
        .values(values | ({"failed": 0} if to == "queued" else {}))
        .returning(reviews.c.user_id)
    )
    if user_id is None:
        return False
    its = parts.c.review_id == review_id
    if to == "cancelled":
        await connection.execute(delete(parts).where(its))
    if to == "queued":
        await connection.execute(update(parts).where(its, parts.c.failed).values(failed=False))
    await standalone.cancel_about(connection, review_id)
    await order_next(connection, user_id)
    return True


async def end(connection: AsyncConnection, review_id: str, error: StoredFailure | None) -> None:
    await move(connection, review_id, LIVE_REVIEW, "failed" if error else "completed", error)


async def order_next(connection: AsyncConnection, user_id: str) -> None:
    """Orders work on the user's oldest live review, unless some is open already.

    So one user's reviews run one after another, and none reads what another is reading.
    """
    if await standalone.open_of(connection, "story_reviewer", user_id):
        return
    theirs = select(reviews.c.id).where(_CAN_GO_ON, reviews.c.user_id == user_id)
    oldest = theirs.order_by(reviews.c.created_at, reviews.c.id).limit(1)
    if review_id := await connection.scalar(oldest):
        await standalone.order(connection, user_id, review_id, StoryRequest(review_id, user_id))


async def users_without_work(connection: AsyncConnection) -> Sequence[str]:
    """Returns the users who have a review that could go on, and no open work for it."""
    return (await connection.scalars(_WITHOUT_WORK)).all()


async def interrupt_all(connection: AsyncConnection) -> None:
    """Drops what running reviews have in hand. They go on from their last batch."""
    await work_items.put_back_all(connection, "story_reviewer")


async def require_lease(connection: AsyncConnection, user_id: str, lease: Lease) -> None:
    """The first thing in each transaction of an attempt. Raises LeaseLost."""
    await preferences.lock(connection, user_id)
    await leases.require(connection, lease)


async def begin(connection: AsyncConnection, review_id: str) -> float | None:
    """Marks it as running, and returns when it was made. None if it may not go on."""
    started_at = func.coalesce(reviews.c.started_at, time.time())
    created_at: float | None = await connection.scalar(
        update(reviews)
        .where(reviews.c.id == review_id, _CAN_GO_ON)
        .values(status="running", started_at=started_at, lease=None, lease_until=None)
        .returning(reviews.c.created_at)
    )
    return created_at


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


async def fail_part(connection: AsyncConnection, review_id: str, part: Part, why: Failure) -> None:
    its = (parts.c.review_id == review_id) & (parts.c.position == part.position)
    await connection.execute(update(parts).where(its).values(failed=True))
    await connection.execute(
        update(reviews)
        .where(reviews.c.id == review_id)
        .values(failed=reviews.c.failed + 1, error=func.coalesce(reviews.c.error, to_column(why)))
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
    error, cause = in_english(from_column(row.error))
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
        error=error,
        failure=cause,
        result=msgspec.json.decode(row.result, type=ReviewResult) if row.result else None,
        created_at=iso_time(row.created_at),
        started_at=row.started_at and iso_time(row.started_at),
        ended_at=row.ended_at and iso_time(row.ended_at),
    )
