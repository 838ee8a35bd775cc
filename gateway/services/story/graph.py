"""Reading the story graph. No model is called, and nothing is written."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import UTC
from typing import get_args

from sqlalchemy import or_
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.story import searching
from factdesk.agents.story.reports import report_text
from factdesk.contracts.errors import BadInput, NotFound
from factdesk.contracts.people import User
from factdesk.contracts.story import graph as story
from factdesk.contracts.story.findings import document_entity_id
from factdesk.contracts.story.graph import (
    Context,
    ContextMode,
    Coverage,
    DocumentLine,
    SourceText,
    SourceVersion,
    StoryItem,
    StorySource,
)
from factdesk.contracts.story.reviews import Scope
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.listing import period_of
from factdesk.gateway.services.story.paging import offset_of, paged
from factdesk.store import packages, records
from factdesk.store.database import Database
from factdesk.store.story import contexts, graph, preferences, read_sources, subjects, unread
from factdesk.store.story.tables import items

MAX_QUERY_CHARACTERS = 1000
MOST_GONE = 50
MOST_OF_A_DOCUMENT = 1000
TYPES: tuple[str, ...] = (*get_args(story.ItemType), *get_args(story.ItemKind))

_NOTICES = {
    "gone": "This text is gone: it was purged, deleted or withdrawn.",
    "no_access": "This text is no longer shared with you.",
}


@asynccontextmanager
async def while_on(
    db: Database, user: User, *, write: bool = False
) -> AsyncIterator[AsyncConnection]:
    async with db.write() if write else db.read() as connection:
        if write:
            await preferences.lock(connection, user.id)
        await preferences.require_on(connection, user.id)
        yield connection


class StoryGraph:
    def __init__(self, desk: Desk) -> None:
        self._db = desk.db

    async def search(
        self,
        user: User,
        query: str = "",
        *,
        scope: Scope | None = None,
        types: Sequence[str] = (),
        story_line_id: str | None = None,
        time_from: str | None = None,
        time_to: str | None = None,
        limit: int = story.SEARCH_PAGE,
        cursor: str | None = None,
    ) -> tuple[list[StoryItem], str | None]:
        """Relations and entities' histories repeat other items, so only `types` brings them in."""
        async with while_on(self._db, user) as connection:
            offset = offset_of(cursor, limit, story.MAX_SEARCH_PAGE)
            if len(query) > MAX_QUERY_CHARACTERS:
                raise BadInput(f"a query has at most {MAX_QUERY_CHARACTERS:,} characters")
            wanted = [_of_types(types), ~items.c.gone]
            if scope and not scope.is_everything:
                scope.validate()
                wanted.append(await graph.within(connection, user, scope))
            if story_line_id:
                wanted.append(items.c.line_id == story_line_id)
            if time_from:
                wanted.append(items.c.time >= _span(time_from, "time_from")[0])
            if time_to:
                wanted.append(items.c.time < _span(time_to, "time_to")[1])
            if not query.strip():
                newest = graph.NEWEST_FIRST
                found = await graph.page(connection, user, wanted, newest, limit + 1, offset)
                return paged(found, limit, offset)
            terms = searching.sought(query)
            matches = await graph.matches(connection, user, terms, wanted) if terms else []
            ids = searching.ranked(matches, len(terms))[offset : offset + limit + 1]
            by_id = await graph.by_ids(connection, user, ids)
        return paged([by_id[id_] for id_ in ids], limit, offset)

    async def item(self, user: User, item_id: str) -> StoryItem:
        async with while_on(self._db, user) as connection:
            return await graph.get(connection, user, item_id)

    async def context(
        self,
        user: User,
        item_id: str,
        mode: ContextMode = "current",
        *,
        limit: int = story.CONTEXT_PAGE,
        cursor: str | None = None,
    ) -> Context:
        async with while_on(self._db, user) as connection:
            offset = offset_of(cursor, limit, story.MAX_CONTEXT_PAGE)
            item = await graph.get(connection, user, item_id)
            line_id = item.story_line_id
            line = (await graph.by_ids(connection, user, [line_id])).get(line_id)
            wanted, order = contexts.around(item, mode)
            found = await graph.page(connection, user, wanted, order, limit + 1, offset)
            shown, more = paged(found, limit, offset)
            ends = {id_ for each in (item, *shown) for id_ in (each.from_id, each.to_id) if id_}
            linked = await graph.by_ids(connection, user, ends - {e.id for e in (item, *shown)})
            read, lost, reviewed_at = await read_sources.tally(connection, user, line_id)
            waiting = len(await unread.parts(connection, user, _scope_of(line or item)))
            total = await graph.count(connection, user, wanted)
            complete = not waiting and len(shown) == total
            return Context(
                *(item, line, mode, tuple(shown), tuple(linked[id_] for id_ in sorted(linked))),
                gone=tuple(
                    await read_sources.lost(connection, user, line_id, MOST_GONE) if lost else ()
                ),
                coverage=Coverage(read, lost, waiting, reviewed_at, total, complete),
                next_cursor=more,
            )

    async def read_source(
        self,
        user: User,
        source_id: str,
        version: SourceVersion = "snapshot",
        *,
        offset: int = 0,
        length: int = story.READ_CHARACTERS,
    ) -> SourceText:
        async with while_on(self._db, user) as connection:
            if not 1 <= length <= story.MAX_READ_CHARACTERS or offset < 0:
                most = story.MAX_READ_CHARACTERS
                raise BadInput(f"length must be between 1 and {most:,}, and offset at least 0")
            source, then = await read_sources.read(connection, user, source_id)
            if then is None:
                return SourceText(source, version, None, 0, None, 0, True, _NOTICES[source.state])
            now = await _text_now(connection, source) or then
        text, end = then if version == "snapshot" else now, offset + length
        more = end if end < len(text) else None
        return SourceText(source, version, text[offset:end], offset, more, len(text), now != then)

    async def lines_of_document(self, user: User, document_id: str) -> list[DocumentLine]:
        """The reports that rest on it, the last to move first; and then its library's line."""
        async with while_on(self._db, user) as connection:
            wanted = contexts.of_document(document_id, document_entity_id(user.id, document_id))
            found = await graph.page(
                connection, user, wanted, graph.NEWEST_FIRST, MOST_OF_A_DOCUMENT
            )
            if not found and not await subjects.can_read(connection, user, document_id):
                raise NotFound(f"there is no document {document_id}")
            cites = [each for each in found if each.kind == "depends_on" and each.record_id]
            ids = {each.story_line_id for each in found} | {each.from_id or "" for each in cites}
            known = await graph.by_ids(connection, user, ids)
        result = []
        for line_id in dict.fromkeys(each.story_line_id for each in found):
            its = [each for each in found if each.story_line_id == line_id]
            its.sort(key=lambda each: not each.current)
            shown = (known.get(each.from_id or "") if each in cites else each for each in its)
            passages = (p for each in its for p in each.passages if p.document_id == document_id)
            if line_id in known:
                unique = tuple(dict.fromkeys(filter(None, shown)))
                result.append(DocumentLine(known[line_id], unique, tuple(dict.fromkeys(passages))))
        return sorted(result, key=lambda each: each.story_line.kind == "library")


def _of_types(types: Sequence[str]) -> graph.Condition:
    if strangers := [each for each in types if each not in TYPES]:
        raise BadInput(f"there is no type {strangers[0][:40]!r}; choose from {', '.join(TYPES)}")
    if not types:
        return items.c.type.not_in(("relation", "entity_change"))
    return or_(items.c.type.in_(set(types)), items.c.kind.in_(set(types)))


def _span(moment: str, name: str) -> tuple[float, float]:
    try:
        return period_of(moment, UTC)
    except BadInput:
        raise BadInput(f"{name} must be an ISO date or time, such as 2025-03-14") from None


def _scope_of(item: StoryItem) -> Scope:
    if item.record_id:
        return Scope(record_ids=(item.record_id,))
    return Scope(library_ids=(item.library_id or "",))


async def _text_now(connection: AsyncConnection, source: StorySource) -> str | None:
    """Returns the source's present text, or None for a decision or message, which cannot change."""
    if source.kind == "document" and source.document_id:
        now_id = await subjects.current_source_id(connection, source.document_id)
        return await subjects.text_of(connection, now_id or "")
    if source.kind == "report" and source.record_id:
        number = (await records.get(connection, source.record_id)).package_version
        return report_text((await packages.get(connection, source.record_id, number or 0)).content)
    return None
