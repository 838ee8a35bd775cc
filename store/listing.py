"""Lists of records. Those of kind "answer" hang on another record, and are never listed."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Row, and_, or_, select, tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.gate import ReviewState
from factdesk.contracts.people import User
from factdesk.contracts.states import RecordStatus
from factdesk.contracts.task import Mode
from factdesk.store.records import RECORDS, Record, record_of
from factdesk.store.tables import records
from factdesk.store.users import may_see_records_of

Sort = Literal["-created", "created", "-updated", "updated", "title", "-title"]
Position = tuple[float | str, str]  # the sort value and the id of the last record of a page

_c = records.c
_SORTED_BY = {"created": _c.created_at, "updated": _c.updated_at, "title": _c.title}


@dataclass(frozen=True)
class Filters:
    """All must hold. Where a filter has several values, any of them will do."""

    words: tuple[str, ...] = ()  # each must be in the title or the question
    statuses: tuple[RecordStatus, ...] = ()
    review_states: tuple[ReviewState, ...] = ()
    mode: Mode | None = None
    template: str | None = None
    session_id: str | None = None
    root_record_id: str | None = None
    archived: bool | None = False  # None: either
    mine: bool = False
    created_from: float | None = None
    created_before: float | None = None
    updated_from: float | None = None
    updated_before: float | None = None


NOT_ARCHIVED = Filters()


async def page(
    connection: AsyncConnection,
    user: User,
    limit: int,
    after: Position | None,
    filters: Filters = NOT_ARCHIVED,
    sort: Sort = "-created",
) -> tuple[list[Record], Position | None]:
    """Returns a page of records, and the position from which the next page goes on."""
    ids, last = await ids_of_page(connection, user, limit, after, filters, sort)
    rows: dict[str, Row[Any]] = {
        row.id: row for row in await connection.execute(RECORDS.where(_c.id.in_(ids)))
    }
    return [record_of(rows[id_]) for id_ in ids if id_ in rows], last


async def ids_of_page(
    connection: AsyncConnection,
    user: User,
    limit: int,
    after: Position | None,
    filters: Filters,
    sort: Sort,
) -> tuple[list[str], Position | None]:
    """Returns a page of ids. But for a search it reads only `ix_records_listed`, to stay quick."""
    key = (_SORTED_BY[sort.removeprefix("-")], _c.id)
    falling = sort.startswith("-")
    query = select(*key).where(
        _c.kind == "research", may_see_records_of(user, _c.owner_id), *_conditions(user, filters)
    )
    if after:
        query = query.where(tuple_(*key) < after if falling else tuple_(*key) > after)
    query = query.order_by(*(column.desc() if falling else column for column in key))
    rows = (await connection.execute(query.limit(limit + 1))).all()
    last = rows[limit - 1] if len(rows) > limit else None
    return [row.id for row in rows[:limit]], (last[0], last.id) if last else None


def _conditions(user: User, filters: Filters) -> Iterator[ColumnElement[bool]]:
    if filters.words:
        yield and_(*map(_found, filters.words))
    for column, values in ((_c.status, filters.statuses), (_c.review_state, filters.review_states)):
        if values:
            yield column.in_(values)
    for name in ("mode", "template", "session_id", "root_record_id"):
        if (value := getattr(filters, name)) is not None:
            yield _c[name] == value
    if filters.archived is not None:
        yield _c.archived_at.is_not(None) if filters.archived else _c.archived_at.is_(None)
    if filters.mine:
        yield _c.owner_id == user.id
    for time, start, end in (
        (_c.created_at, filters.created_from, filters.created_before),
        (_c.updated_at, filters.updated_from, filters.updated_before),
    ):
        if start is not None:
            yield time >= start
        if end is not None:
            yield time < end


def _found(word: str) -> ColumnElement[bool]:
    """SQLite folds the case of ASCII only, so another word is tried in its usual spellings."""
    spellings = {word}
    if not word.isascii():
        plain = unicodedata.normalize("NFKC", word)  # as typed with a Chinese input method
        spellings |= {plain, word.lower(), word.upper(), word.capitalize()}
    columns = (_c.title, _c.question)
    return or_(*(c.icontains(each, autoescape=True) for c in columns for each in sorted(spellings)))
