"""Reads of the story graph. Each gives only what the user may see at this moment."""

import functools
import operator
from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Row, Select, bindparam, case, func, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import NotFound
from factdesk.contracts.people import User
from factdesk.contracts.story.findings import Holders, NewItem, line_id
from factdesk.contracts.story.graph import Passage, StoryItem
from factdesk.contracts.story.reviews import Scope
from factdesk.contracts.values import Value
from factdesk.store.story.rights import visible
from factdesk.store.story.tables import HOLDERS, items
from factdesk.store.story.writing import REFERENCES, in_lots
from factdesk.store.tables import records
from factdesk.store.values import iso_time

Condition = ColumnElement[bool]

MOST_PEERS = 8
TERMS = func.coalesce(items.c.own_terms, items.c.terms)
OLDEST_FIRST = (items.c.time, items.c.id)
NEWEST_FIRST = (items.c.time.desc(), items.c.id)
_PASSAGES = msgspec.json.Decoder(tuple[Passage, ...])


class Match(Value, frozen=True):
    id: str
    type: str
    kind: str
    time: float
    current: bool
    held: int  # a bit for each of the query's terms that it has


@functools.lru_cache(maxsize=256)  # the condition is long, and costs more to build than to run
def seen_by(user: User) -> Condition:
    return (items.c.user_id == user.id) & visible(user, items)


def shown_to(user: User) -> Condition:
    return ~items.c.removed & seen_by(user)


async def row(connection: AsyncConnection, user: User, item_id: str) -> Row[Any]:
    """Returns an item's row, even if the user has removed the item."""
    query = select(items).where(items.c.id == item_id, seen_by(user))
    if (found := (await connection.execute(query)).first()) is None:
        raise NotFound(f"the story graph has no item {item_id}")
    return found


async def get(connection: AsyncConnection, user: User, item_id: str) -> StoryItem:
    return item_of(await row(connection, user, item_id))


async def by_ids(
    connection: AsyncConnection, user: User, ids: Collection[str]
) -> dict[str, StoryItem]:
    found: dict[str, StoryItem] = {}
    for lot in in_lots(ids):
        rows = await connection.execute(select(items).where(items.c.id.in_(lot), shown_to(user)))
        found |= {each.id: item_of(each) for each in rows}
    return found


async def page(
    connection: AsyncConnection,
    user: User,
    conditions: Sequence[Condition],
    order: Sequence[ColumnElement[Any]],
    limit: int,
    offset: int = 0,
) -> list[StoryItem]:
    query = select(items).where(*conditions, shown_to(user)).order_by(*order)
    return [item_of(each) for each in await connection.execute(query.limit(limit).offset(offset))]


async def count(connection: AsyncConnection, user: User, conditions: Sequence[Condition]) -> int:
    query = select(func.count()).select_from(items).where(*conditions, shown_to(user))
    return await connection.scalar(query) or 0


async def matches(
    connection: AsyncConnection, user: User, terms: Sequence[str], conditions: Sequence[Condition]
) -> list[Match]:
    """Terms are letters, digits and points alone, so they are no pattern."""
    has = [TERMS.like(f"% {term} %") for term in terms]
    bits = (case((test, 1 << at), else_=0) for at, test in enumerate(has))
    query = select(items.c.id, items.c.type, items.c.kind, items.c.time, items.c.current)
    query = query.add_columns(functools.reduce(operator.add, bits).label("held"))
    rows = await connection.execute(
        query.where(*conditions, TERMS != "", or_(*has), shown_to(user))
    )
    return [Match(**each) for each in rows.mappings()]


async def within(connection: AsyncConnection, user: User, scope: Scope) -> Condition:
    roots = select(records.c.root_record_id).where(records.c.id.in_(scope.record_ids))
    subjects = {*await connection.scalars(roots), *scope.library_ids}
    return items.c.line_id.in_([line_id(user.id, id_) for id_ in sorted(subjects)])


@functools.lru_cache(maxsize=256)
def _peers_query(user: User) -> Select[Any]:
    # Not by `user_id`, whose index the planner might prefer: a key is one user's already.
    keyed = items.c.key.in_(bindparam("keys", expanding=True))
    unconfirmed = items.c.own_text.is_(None) & ~items.c.removed
    order = (unconfirmed, ~items.c.current, *NEWEST_FIRST)
    place = func.row_number().over(partition_by=items.c.key, order_by=order).label("place")
    ranked = select(items.c.id, place).where(keyed).subquery()
    first = select(ranked.c.id).where(ranked.c.place <= MOST_PEERS)
    return select(items).where(items.c.id.in_(first), visible(user, items)).order_by(*OLDEST_FIRST)


async def peers(connection: AsyncConnection, user: User, keys: Collection[str]) -> list[NewItem]:
    """Returns a few entities for each key: those that the user has ruled on, then the newest."""
    found: list[NewItem] = []
    for lot in in_lots(keys):
        found += map(new_item_of, await connection.execute(_peers_query(user), {"keys": lot}))
    return found


def holders_of(stored: Row[Any]) -> Holders:
    return Holders(*(getattr(stored, name) for name in HOLDERS))


def new_item_of(stored: Row[Any]) -> NewItem:
    """Reads a row in the reviews' own words. One that the user ruled on counts as confirmed."""
    return NewItem(
        *(stored.id, stored.type, stored.kind, stored.line_id, holders_of(stored), stored.time),
        *(stored.title, stored.text),
        references=REFERENCES.decode(stored.cites),
        passages=_PASSAGES.decode(stored.passages),
        basis="confirmed" if stored.own_text is not None or stored.removed else stored.basis,
        state=stored.state if stored.current and not stored.removed else None,
        key=stored.key,
    )


def item_of(stored: Row[Any]) -> StoryItem:
    own = stored.own_text is not None
    reworded = own and stored.own_text != stored.text
    return StoryItem(
        id=stored.id,
        type=stored.type,
        kind=stored.kind,
        story_line_id=stored.line_id,
        title=stored.own_title if own else stored.title,
        text=stored.own_text if own else stored.text,
        time=iso_time(stored.time),
        basis="confirmed" if own else stored.basis,
        written_by=stored.written_by,
        references=REFERENCES.decode(stored.cites),
        passages=_PASSAGES.decode(stored.passages),
        state=stored.state,
        from_id=stored.from_id,
        to_id=stored.to_id,
        record_id=stored.record_id,
        document_id=stored.document_id,
        library_id=stored.library_id,
        current=stored.current,
        gone=stored.gone,
        removed=stored.removed,
        automatic_text=stored.text if reworded and stored.review_id and not stored.gone else None,
        review_id=stored.review_id,
    )
