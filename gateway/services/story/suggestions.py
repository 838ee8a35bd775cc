"""Suggestions, and feedback on one record."""

import time
from typing import Literal

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.story.wording import lines
from factdesk.contracts.errors import NotFound, WrongState
from factdesk.contracts.people import User
from factdesk.contracts.story.findings import line_id
from factdesk.contracts.story.graph import Feedback, Suggestion, SuggestionState
from factdesk.contracts.story.reviews import Scope
from factdesk.gateway.services.access import own_record
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.story.graph import while_on
from factdesk.gateway.services.story.notes import whole
from factdesk.gateway.services.story.paging import offset_of, paged
from factdesk.gateway.services.story.reuse import carried_item
from factdesk.store import conversations, records
from factdesk.store.conversations import Message
from factdesk.store.story import graph, preferences, suggestions, unread
from factdesk.store.story.tables import items
from factdesk.store.values import iso_time, new_id

FEEDBACK_EVENTS = 10
FEEDBACK_SUGGESTIONS = 20


class Suggestions:
    def __init__(self, desk: Desk) -> None:
        self._db = desk.db

    async def page(
        self,
        user: User,
        state: SuggestionState | None = None,
        review_id: str | None = None,
        limit: int = 50,
        cursor: str | None = None,
    ) -> tuple[list[Suggestion], str | None]:
        """Suggestions quote the story graph, so there are none to see while it is off."""
        offset = offset_of(cursor, limit)
        async with self._db.read() as connection:
            if not await preferences.is_on(connection, user.id):
                return [], None
            found = await suggestions.page(
                connection, user, limit + 1, offset, state=state, review_id=review_id
            )
        return paged(found, limit, offset)

    async def answer(
        self, user: User, suggestion_id: str, state: Literal["accepted", "dismissed"]
    ) -> Suggestion:
        async with while_on(self._db, user, write=True) as connection:
            was = (await _suggestion(connection, user, suggestion_id)).state
            if was not in ("open", state):
                raise WrongState(f"this suggestion is {was}", code="suggestion_closed")
            await suggestions.answer(connection, suggestion_id, state)
            return await _suggestion(connection, user, suggestion_id)

    async def feedback(self, user: User, record_id: str) -> Feedback:
        async with self._db.read() as connection:
            record = await records.visible(connection, user, record_id)
            if not await preferences.is_on(connection, user.id):
                return Feedback(enabled=False)
            waiting = bool(await unread.parts(connection, user, Scope(record_ids=(record_id,))))
            story = line_id(user.id, record.root_record_id)
            if not await graph.by_ids(connection, user, [story]):
                return Feedback(enabled=True, unread=waiting)
            its, order = (items.c.line_id == story) & ~items.c.gone, graph.NEWEST_FIRST
            stage = [its, items.c.type == "summary", items.c.current]
            summaries = await graph.page(connection, user, stage, order, 1)
            told = [its, items.c.type == "event"]
            events = await graph.page(connection, user, told, order, FEEDBACK_EVENTS)
            advice = await suggestions.page(
                connection, user, FEEDBACK_SUGGESTIONS, state="open", line_id=story
            )
        summary = summaries[0] if summaries else None
        return Feedback(True, story, summary, tuple(events), tuple(advice), waiting)

    async def send(self, user: User, record_id: str, id_: str) -> Message:
        """The only way by which the story graph's words reach a conversation. It starts no run."""
        async with self._db.write() as connection:
            await own_record(connection, user, record_id)
            await preferences.require_on(connection, user.id)
            advice = await suggestions.page(connection, user, 1, id=id_)
            item, carried = await carried_item(
                connection, user, advice[0].item_id if advice else id_
            )
            text = lines(advice[0].title, advice[0].text) if advice else whole(item)
            for earlier in await conversations.of_record(connection, record_id):
                if (earlier.kind, earlier.text) == ("feedback", text):
                    return earlier  # a second click
            now = iso_time(time.time())
            message = Message(
                new_id("msg"), "feedback", text, "", user.name, now, carried=(carried,)
            )
            await conversations.add(connection, record_id, message)
        return message


async def _suggestion(connection: AsyncConnection, user: User, id_: str) -> Suggestion:
    if not (found := await suggestions.page(connection, user, 1, id=id_)):
        raise NotFound(f"there is no suggestion {id_}")
    return found[0]
