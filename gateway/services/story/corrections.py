"""What a user writes, confirms and removes in the story graph."""

import time
from collections.abc import Callable
from typing import Any, Literal, get_args

from msgspec.structs import replace
from sqlalchemy import Row
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.story.searching import indexed
from factdesk.contracts.errors import BadInput, WrongState
from factdesk.contracts.people import User
from factdesk.contracts.story import graph as story
from factdesk.contracts.story.findings import NewItem
from factdesk.contracts.story.graph import Correction, CorrectionAction, ItemKind, StoryItem
from factdesk.contracts.values import one_line
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.story.graph import while_on
from factdesk.gateway.services.story.paging import offset_of, paged
from factdesk.store.story import corrections, graph
from factdesk.store.story.corrections import Own
from factdesk.store.story.tables import items
from factdesk.store.values import new_id

MAX_TITLE_CHARACTERS = 200
MAX_TEXT_CHARACTERS = 10_000

_KINDS = {
    "event": get_args(story.EventKind),
    "entity": get_args(story.EntityKind),
    "relation": get_args(story.RelationKind),
}


class Corrections:
    def __init__(self, desk: Desk) -> None:
        self._db = desk.db

    async def add(
        self,
        user: User,
        *,
        type: Literal["event", "entity", "relation"],
        kind: ItemKind,
        story_line_id: str | None = None,
        title: str = "",
        text: str = "",
        from_id: str | None = None,
        to_id: str | None = None,
    ) -> StoryItem:
        async with while_on(self._db, user, write=True) as connection:
            if kind not in _KINDS[type]:
                raise BadInput(f"the kind of a new {type} is one of {', '.join(_KINDS[type])}")
            if type == "relation":
                found = await _between(connection, user, kind, from_id, to_id)
            elif story_line_id is None or from_id or to_id:
                raise BadInput(f"a new {type} needs a story_line_id, and has no ends")
            else:
                line = await graph.row(connection, user, story_line_id)
                if line.type != "story_line":
                    raise BadInput(f"{story_line_id} is not a story line")
                found = NewItem(
                    *(new_id("own"), type, kind, line.id, graph.holders_of(line), time.time(), ""),
                    state="added" if type == "entity" else None,
                )
            own = _worded(Own(), kind, title or found.title, text)
            found = replace(found, title="", basis="confirmed", written_by=story.BY_USER)
            await corrections.add_item(connection, user, found, own)
            return await graph.get(connection, user, found.id)

    async def edit(
        self, user: User, item_id: str, title: str | None, text: str | None
    ) -> StoryItem:
        def reword(row: Row[Any]) -> Own:
            if title is None and text is None:
                raise BadInput("give a `title`, a `text` or both")
            was = graph.item_of(row)
            words = (was.title if title is None else title, was.text if text is None else text)
            return _worded(Own.of(row), row.kind, *words)

        return await self._correct(user, item_id, "edit", reword)

    async def confirm(self, user: User, item_id: str) -> StoryItem:
        def as_it_is(row: Row[Any]) -> Own:
            if row.gone:
                raise WrongState("its words are gone, so it cannot be confirmed", code="gone")
            if row.own_text is not None:
                return Own.of(row)
            return Own(row.title, row.text, row.terms)

        return await self._correct(user, item_id, "confirm", as_it_is)

    async def remove(self, user: User, item_id: str) -> None:
        def hide(row: Row[Any]) -> Own:
            if row.type == "story_line":
                raise BadInput("a story line goes only with its record or library")
            return replace(Own.of(row), removed=True)

        await self._correct(user, item_id, "remove", hide)

    async def page(
        self,
        user: User,
        item_id: str | None = None,
        story_line_id: str | None = None,
        limit: int = 50,
        cursor: str | None = None,
    ) -> tuple[list[Correction], str | None]:
        offset = offset_of(cursor, limit)
        given = ((items.c.id, item_id), (items.c.line_id, story_line_id))
        wanted = [column == value for column, value in given if value]
        async with while_on(self._db, user) as connection:
            found = await corrections.page(connection, user, wanted, limit + 1, offset)
        return paged(found, limit, offset)

    async def undo(self, user: User, correction_id: str) -> StoryItem:
        async with while_on(self._db, user, write=True) as connection:
            item_id = await corrections.undo(connection, user, correction_id)
            return await graph.get(connection, user, item_id)

    async def _correct(
        self, user: User, item_id: str, action: CorrectionAction, change: Callable[[Row[Any]], Own]
    ) -> StoryItem:
        async with while_on(self._db, user, write=True) as connection:
            row = await graph.row(connection, user, item_id)
            if row.removed and action != "remove":
                raise WrongState("this item was removed; undo that first", code="removed")
            await corrections.correct(connection, user, row, action, change(row))
            return await graph.get(connection, user, item_id)


def _worded(own: Own, kind: str, title: str, text: str) -> Own:
    title, text = one_line(title), "\n".join(map(one_line, text.strip().splitlines()))
    if not 0 < len(title) <= MAX_TITLE_CHARACTERS:
        raise BadInput(f"a title has 1 to {MAX_TITLE_CHARACTERS} characters")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise BadInput(f"a text has at most {MAX_TEXT_CHARACTERS:,} characters")
    return replace(own, own_title=title, own_text=text, own_terms=indexed(kind, title, text))


async def _between(
    connection: AsyncConnection, user: User, kind: ItemKind, from_id: str | None, to_id: str | None
) -> NewItem:
    if not from_id or not to_id or from_id == to_id:
        raise BadInput("a relation needs two different ends, `from_id` and `to_id`")
    first, second = [
        graph.new_item_of(await graph.row(connection, user, i)) for i in (from_id, to_id)
    ]
    if (holders := first.holders.joined(second.holders)) is None:
        raise BadInput("a relation can span at most two records and two documents")
    titles = [(await graph.get(connection, user, id_)).title[:90] for id_ in (from_id, to_id)]
    return NewItem(
        *(new_id("own"), "relation", kind, first.line_id, holders, time.time(), " → ".join(titles)),
        references=(*first.references[:1], *second.references[:1]),
        passages=(*first.passages[:1], *second.passages[:1]),
        from_id=from_id,
        to_id=to_id,
    )
