"""Work that failed for the last time, and how its run or review is taken up again."""

from typing import Any

from msgspec.structs import replace
from sqlalchemy import ColumnElement, Row, Select, and_, case, exists, func, insert, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import NotFound
from factdesk.contracts.events import StatusEvent
from factdesk.contracts.failures import Failure, failure, from_column, in_english
from factdesk.contracts.states import Role
from factdesk.contracts.values import Value
from factdesk.store import events, runs, usage
from factdesk.store.story import preferences, reviews
from factdesk.store.story.tables import reviews as review_rows
from factdesk.store.tables import records, users, work_items
from factdesk.store.tables import runs as run_rows
from factdesk.store.values import iso_time, new_id

_item, _run, _review = work_items.c, run_rows.c, review_rows.c
_other = work_items.alias("other").c

# A purge takes away a run's results, and the content that it started from.
_PURGED = or_(
    exists().where(_other.run_id == _run.id, _other.status == "done", _other.result.is_(None)),
    and_(_run.kind.in_(("check", "rerun", "refresh")), _run.revision.is_(None)),
)
_RESUMED = exists().where(
    _other.run_id.is_(None), _other.subject == _item.subject, _other.created_at > _item.created_at
)
_OF_A_REVIEW = case(
    (_review.status != "failed", "review_not_failed"),
    (_RESUMED, "review_resumed"),
    (~preferences.is_active(_review.user_id), "reviews_off"),
)
_WAS_AWAITED = or_(_item.role == "mapper", _run.kind == "plan", records.c.kind == "answer")
_OBSTACLE = case(
    (_item.role == "story_reviewer", _OF_A_REVIEW),
    (_WAS_AWAITED, "not_awaited"),
    (records.c.latest_run_id != _run.id, "run_again"),
    (_run.status != "failed", "run_not_failed"),
    (records.c.archived_at.is_not(None), "archived"),
    (_PURGED, "purged"),
)


class DeadLetter(Value, frozen=True):
    id: str
    run_id: str | None  # null, like `record_id`, for a map's or a story review's
    record_id: str | None
    subject: str  # the sub-question, section, map or review
    title: str
    owner: str
    role: Role
    step: str
    attempts: int
    error: str
    created_at: str
    retryable: bool
    obstacle: str | None  # why it is not
    failure: Failure | None = None  # the error's code and values
    obstacle_failure: Failure | None = None  # and the obstacle's


def _dead(*columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    whose = (
        work_items.outerjoin(run_rows, _run.id == _item.run_id)
        .outerjoin(records, records.c.id == _run.record_id)
        .outerjoin(review_rows, _review.id == _item.subject)
        .join(users, users.c.id == func.coalesce(records.c.owner_id, _item.owner_id))
    )
    return select(*columns).select_from(whose).where(_item.status == "dead")


_LETTERS = _dead(
    *(_item.id, _item.run_id, _run.record_id, _item.subject, users.c.name.label("owner")),
    func.coalesce(records.c.title, _item.subject).label("title"),
    *(_item.role, _item.step, _item.attempts, _item.error, _item.created_at),
    _OBSTACLE.label("obstacle"),
).order_by(_item.created_at.desc(), _item.id.desc())


async def page(
    connection: AsyncConnection, limit: int, after: str | None = None, *, retryable: bool = False
) -> list[DeadLetter]:
    """Returns dead letters, newest first. `after` is the last id of the page before."""
    query = _LETTERS.where(_OBSTACLE.is_(None)) if retryable else _LETTERS
    if after:
        then = select(_other.created_at).where(_other.id == after).scalar_subquery()
        query = query.where(
            or_(_item.created_at < then, and_(_item.created_at == then, _item.id < after))
        )
    return [_letter(row) for row in await connection.execute(query.limit(limit))]


async def find(connection: AsyncConnection, id_: str) -> DeadLetter:
    """Finds a dead letter by its id, or the newest of a run, a record or a review by theirs."""
    named = or_(_item.id == id_, _item.run_id == id_, _run.record_id == id_, _review.id == id_)
    row = (await connection.execute(_LETTERS.where(named).limit(1))).first()
    if row is None:
        raise NotFound(f"there is no dead letter for {id_}")
    return _letter(row)


async def retryable_by_role(connection: AsyncConnection) -> dict[str, int]:
    query = _dead(_item.role, func.count()).where(_OBSTACLE.is_(None)).group_by(_item.role)
    return {row[0]: row[1] for row in await connection.execute(query)}


def _letter(row: Row[*tuple[Any, ...]]) -> DeadLetter:
    error, cause = in_english(from_column(row.error))
    obstacle, why = in_english(row.obstacle and failure(f"run.obstacle.{row.obstacle}"))
    shown = {"created_at": iso_time(row.created_at), "error": error or "", "obstacle": obstacle}
    given: dict[str, Any] = row._asdict() | shown
    return DeadLetter(**given, retryable=why is None, failure=cause, obstacle_failure=why)


async def resume_review(connection: AsyncConnection, letter: DeadLetter) -> None:
    """Queues the failed review again, as its owner's `resume` would."""
    owner = select(_review.user_id).where(_review.id == letter.subject)
    await preferences.lock(connection, (await connection.execute(owner)).scalar_one())
    await reviews.move(connection, letter.subject, ["failed"], "queued")


async def resume_run(connection: AsyncConnection, run_id: str) -> tuple[str, int]:
    """Begins a run that has the failed one's finished steps and what is left of its budget.

    It is a new run because `done` has ended the old one's events. The Supervisor finds the steps
    by their keys, and orders only what is missing. Returns its id, and how many steps it kept.
    """
    brief = replace((await runs.get(connection, run_id)).brief, run_id=new_id("run"))
    left = await usage.left(connection, run_id)
    await runs.begin(connection, brief, left, await runs.revision_of(connection, run_id))
    finished = await connection.execute(
        select(work_items).where(
            _item.run_id == run_id,
            _item.status.in_(("done", "stale_input")),
            _item.role.not_in(("supervisor", "gate")),
        )
    )
    kept = [{**row, "id": new_id("wrk"), "run_id": brief.run_id} for row in finished.mappings()]
    if kept:
        await connection.execute(insert(work_items), kept)
    told = StatusEvent("queued", f"goes on from {len(kept)} finished step(s) of {run_id}")
    await events.append(connection, brief.run_id, [told])
    return brief.run_id, len(kept)
