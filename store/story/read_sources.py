"""The sources that reviews have read: their text as it was then, or why it cannot be shown."""

from typing import Any

from sqlalchemy import ColumnElement, Row, Select, and_, exists, func, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import NotFound
from factdesk.contracts.people import User
from factdesk.contracts.story.graph import SourceState, StorySource
from factdesk.store import tables
from factdesk.store.rights import may_read
from factdesk.store.story import subjects
from factdesk.store.story.rights import visible
from factdesk.store.story.tables import snapshots, sources
from factdesk.store.values import iso_time

_IN_LIBRARY = exists().where(
    tables.sources.c.document_id == snapshots.c.document_id, tables.sources.c.current
)
_THERE = and_(snapshots.c.id.is_not(None), or_(snapshots.c.document_id.is_(None), _IN_LIBRARY))


def _query(user: User) -> Select[Any]:
    held = snapshots.c
    return (
        select(sources, held.title, held.record_id, held.document_id, held.library_id)
        .add_columns(_THERE.label("there"), _allowed(user).label("allowed"))
        .select_from(sources.outerjoin(snapshots))
        .where(sources.c.user_id == user.id)
    )


async def read(
    connection: AsyncConnection, user: User, source_id: str
) -> tuple[StorySource, str | None]:
    """Returns a source, with its text if that is available."""
    query = _query(user).add_columns(snapshots.c.text).where(sources.c.id == source_id)
    if (row := (await connection.execute(query)).first()) is None:
        raise NotFound(f"the story graph has no source {source_id}")
    source = _source(row)
    if source.state != "available":
        return source, None
    if source.kind != "document":
        return source, row.text
    return source, await subjects.text_of(connection, row.origin)


async def of_review(
    connection: AsyncConnection, user: User, review_id: str, limit: int, offset: int
) -> list[StorySource]:
    its = or_(sources.c.review_id == review_id, sources.c.last_review_id == review_id)
    return await _page(connection, _query(user).where(its), limit, offset)


async def lost(
    connection: AsyncConnection, user: User, line_id: str, limit: int
) -> list[StorySource]:
    query = _query(user).where(sources.c.line_id == line_id, ~_shown(user))
    return await _page(connection, query, limit, 0)


async def tally(
    connection: AsyncConnection, user: User, line_id: str
) -> tuple[int, int, str | None]:
    """Returns how many of a line's sources were read, how many are lost, and the latest time."""
    found = await connection.execute(
        select(func.count(), func.count().filter(~_shown(user)), func.max(sources.c.read_at))
        .select_from(sources.outerjoin(snapshots))
        .where(sources.c.line_id == line_id)
    )
    read_, lost_, last = found.one()
    return read_, lost_, last and iso_time(last)


def _shown(user: User) -> ColumnElement[bool]:
    return _THERE & _allowed(user)


def _allowed(user: User) -> ColumnElement[bool]:
    is_version = sources.c.kind == "document"
    return visible(user, snapshots) & (~is_version | may_read(user, sources.c.origin))


async def _page(
    connection: AsyncConnection, query: Select[Any], limit: int, offset: int
) -> list[StorySource]:
    query = query.order_by(sources.c.time, sources.c.id).limit(limit).offset(offset)
    return [_source(row) for row in await connection.execute(query)]


def _source(row: Row[Any]) -> StorySource:
    state: SourceState = "gone" if not row.there else "available" if row.allowed else "no_access"
    bare = (row.id, row.kind, state, iso_time(row.time), row.line_id)
    if state != "available":
        return StorySource(*bare)
    return StorySource(
        *bare,
        title=row.title,
        characters=row.length,
        record_id=row.record_id,
        document_id=row.document_id,
        library_id=row.library_id,
        library_source_id=row.origin if row.kind == "document" else None,
    )
