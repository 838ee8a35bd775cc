"""Suggestions. Each hangs on its place in the story graph, and is seen and lost with it."""

import msgspec
from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.people import User
from factdesk.contracts.story.graph import Suggestion, SuggestionState
from factdesk.store.story import graph
from factdesk.store.story.tables import items, suggestions
from factdesk.store.values import iso_time


async def page(
    connection: AsyncConnection, user: User, limit: int, offset: int = 0, **equal: str | None
) -> list[Suggestion]:
    """The newest first."""
    wanted = [suggestions.c[name] == value for name, value in equal.items() if value is not None]
    found = await connection.execute(
        select(suggestions, items.c.record_id)
        .join(items)
        .where(suggestions.c.user_id == user.id, *wanted, graph.shown_to(user))
        .order_by(suggestions.c.created_at.desc(), suggestions.c.id)
        .limit(limit)
        .offset(offset)
    )
    rows = [(row, msgspec.json.decode(row.grounds, type=list[str])) for row in found]
    grounds = await graph.by_ids(connection, user, {id_ for _, ids in rows for id_ in ids})
    return [
        Suggestion(
            id=row.id,
            kind=row.kind,
            state=row.state,
            title=row.title,
            text=row.text,
            item_id=row.item_id,
            story_line_id=row.line_id,
            record_id=row.record_id,
            grounds=tuple(grounds[id_] for id_ in ids if id_ in grounds),
            review_id=row.review_id,
            created_at=iso_time(row.created_at),
        )
        for row, ids in rows
    ]


async def answer(connection: AsyncConnection, suggestion_id: str, state: SuggestionState) -> None:
    await connection.execute(
        update(suggestions).where(suggestions.c.id == suggestion_id).values(state=state)
    )
