"""A user's own words in the story graph, and the way back from each change."""

import time
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import asdict
from sqlalchemy import Row, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import NotFound, WrongState
from factdesk.contracts.people import User
from factdesk.contracts.story.findings import NewItem
from factdesk.contracts.story.graph import Correction, CorrectionAction
from factdesk.contracts.values import Value
from factdesk.store.story import graph
from factdesk.store.story.tables import corrections, items
from factdesk.store.story.writing import item_row
from factdesk.store.values import iso_time, new_id, to_json


class Own(Value, frozen=True):
    """All that a user can change of an item."""

    own_title: str | None = None
    own_text: str | None = None
    own_terms: str | None = None
    removed: bool = False

    @classmethod
    def of(cls, row: Row[Any]) -> "Own":
        return cls(row.own_title, row.own_text, row.own_terms, row.removed)


async def add_item(connection: AsyncConnection, user: User, found: NewItem, own: Own) -> None:
    await connection.execute(
        insert(items), item_row(found) | asdict(own) | {"user_id": user.id, "current": True}
    )
    await _note(connection, user, found.id, "add", msgspec.structs.replace(own, removed=True))


async def correct(
    connection: AsyncConnection, user: User, row: Row[Any], action: CorrectionAction, own: Own
) -> None:
    if own != Own.of(row):
        await _note(connection, user, row.id, action, Own.of(row))
        await _set(connection, row.id, own)


async def undo(connection: AsyncConnection, user: User, correction_id: str) -> str:
    """Returns the item's id."""
    mine = select(corrections).join(items).where(graph.seen_by(user))
    row = (await connection.execute(mine.where(corrections.c.id == correction_id))).first()
    if row is None:
        raise NotFound(f"there is no correction {correction_id}")
    if row.undone:
        raise WrongState("this correction has been undone", code="already_undone")
    standing = (corrections.c.item_id == row.item_id) & ~corrections.c.undone
    if (
        await connection.scalar(select(func.max(corrections.c.number)).where(standing))
        != row.number
    ):
        raise WrongState("undo the later corrections of this item first", code="corrected_since")
    await _set(connection, row.item_id, msgspec.json.decode(row.before, type=Own))
    await connection.execute(
        update(corrections).where(corrections.c.id == row.id), {"undone": True}
    )
    return str(row.item_id)


async def page(
    connection: AsyncConnection,
    user: User,
    conditions: Sequence[graph.Condition],
    limit: int,
    offset: int,
) -> list[Correction]:
    rows = await connection.execute(
        select(corrections, items.c.title, items.c.text)
        .join(items)
        .where(corrections.c.user_id == user.id, *conditions, graph.seen_by(user))
        .order_by(corrections.c.created_at.desc(), corrections.c.number.desc(), corrections.c.id)
        .limit(limit)
        .offset(offset)
    )
    return [_correction(row, msgspec.json.decode(row.before, type=Own)) for row in rows]


def _correction(row: Row[Any], was: Own) -> Correction:
    title = row.title if was.own_title is None else was.own_title
    text = row.text if was.own_text is None else was.own_text
    return Correction(
        row.id, row.item_id, row.action, title, text, iso_time(row.created_at), row.undone
    )


async def _set(connection: AsyncConnection, item_id: str, own: Own) -> None:
    await connection.execute(update(items).where(items.c.id == item_id).values(asdict(own)))


async def _note(
    connection: AsyncConnection, user: User, item_id: str, action: CorrectionAction, before: Own
) -> None:
    earlier = select(func.max(corrections.c.number)).where(corrections.c.item_id == item_id)
    await connection.execute(
        insert(corrections).values(
            id=new_id("cor"),
            item_id=item_id,
            user_id=user.id,
            number=(await connection.scalar(earlier) or 0) + 1,
            action=action,
            before=to_json(before),
            created_at=time.time(),
        )
    )
