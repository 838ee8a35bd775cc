"""What no review has read yet. It compares marks in indexes, and opens no report or document."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import (
    JSON,
    ColumnElement,
    Select,
    Text,
    and_,
    case,
    cast,
    exists,
    func,
    or_,
    select,
    true,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.people import User
from factdesk.contracts.story.findings import PartKind
from factdesk.contracts.story.reviews import Scope
from factdesk.store.libraries import HANGS_ON_RECORD
from factdesk.store.story.rights import may_read_library
from factdesk.store.story.tables import marks
from factdesk.store.tables import decisions, documents, libraries, messages, records, sources
from factdesk.store.users import may_see_records_of
from factdesk.store.values import iso_time

Bounds = tuple[float | None, float | None]
ALL_TIME: Bounds = (None, None)


def json_field(column: ColumnElement[str], *path: str) -> ColumnElement[str]:
    document = cast(column, JSON().with_variant(Text(), "sqlite"))
    found: ColumnElement[str] = document[path].as_string()
    return found


async def parts(
    connection: AsyncConnection,
    user: User,
    scope: Scope,
    bounds: Bounds = ALL_TIME,
    *,
    read_too: bool = False,
) -> list[tuple[PartKind, str]]:
    """Documents first, since reports cite them; then records, the earlier versions first."""
    found: list[tuple[PartKind, str]] = []
    if scope.is_everything or scope.library_ids:
        query = _documents(user, scope.library_ids, bounds, read_too)
        found += [("document", id_) for id_ in await connection.scalars(query)]
    if scope.is_everything or scope.record_ids:
        query = _records(user, scope.record_ids, bounds, read_too)
        found += [("record", id_) for id_ in await connection.scalars(query)]
    return found


def _records(user: User, ids: Collection[str], bounds: Bounds, read_too: bool) -> Select[Any]:
    start, end = bounds
    said = messages.c.record_id == records.c.id
    known = exists().where(
        marks.c.user_id == user.id,
        marks.c.subject_id == records.c.id,
        marks.c.stamp == records.c.updated_at,
        marks.c.tally == select(func.count()).where(said).correlate(records).scalar_subquery(),
        marks.c.since <= (start or 0),
    )
    if ids:
        named = records.alias()
        roots = select(named.c.root_record_id).where(named.c.id.in_(ids))
        whose: ColumnElement[bool] = records.c.root_record_id.in_(roots)
    else:
        decided = select(decisions.c.record_id).where(decisions.c.user_id == user.id)
        whose = or_(records.c.owner_id == user.id, records.c.id.in_(decided))
    query = select(records.c.id).where(
        records.c.kind == "research",
        whose,
        may_see_records_of(user, records.c.owner_id),
        records.c.review_state.is_not(None),  # it has a report
        records.c.status != "running",  # and is not about to have another
        true() if read_too else ~known,
    )
    if start is not None:
        lately = exists().where(said, json_field(messages.c.message, "time") >= iso_time(start))
        query = query.where(or_(records.c.updated_at >= start, lately))
    if end is not None:
        query = query.where(records.c.created_at < end)
    return query.order_by(records.c.created_at, records.c.id)


def _documents(user: User, ids: Collection[str], bounds: Bounds, read_too: bool) -> Select[Any]:
    start, end = bounds
    its = sources.c.document_id == documents.c.id
    present = exists().where(its, sources.c.current).correlate(documents)
    last = select(func.max(sources.c.version)).where(its).correlate(documents).scalar_subquery()
    marked = exists().where(marks.c.user_id == user.id, marks.c.subject_id == documents.c.id)
    known = marked.where(
        marks.c.stamp == last,
        marks.c.tally == case((present, 1), else_=0),
        marks.c.since <= (start or 0),
    )
    day = json_field(sources.c.card, "accessed")  # the only time that a version has
    within = [
        *([day >= iso_time(start)[:10]] if start is not None else []),
        *([day < iso_time(end)[:10]] if end is not None else []),
    ]
    wanted = and_(present, exists().where(its, *within)) if within else present
    return (
        select(documents.c.id)
        .join(libraries)
        .where(may_read_library(user), libraries.c.id.in_(ids) if ids else ~HANGS_ON_RECORD)
        .where(true() if read_too else ~known, or_(wanted, and_(~present, marked)))
        .order_by(libraries.c.created_at, documents.c.name, documents.c.id)
    )
