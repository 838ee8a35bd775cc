"""A document over time: its versions, and where a snapshot stands among them."""

from contextlib import suppress

from factdesk.contracts.errors import NotFound
from factdesk.contracts.people import User
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.values import Value
from factdesk.store import rights, sources
from factdesk.store.database import Database


class History(Value, frozen=True):
    library_id: str | None  # null for somebody who may read it only because a record cites it
    current_id: str | None  # null if it was withdrawn, or if its successor is not theirs to read
    replaced: bool  # the snapshot that was asked about is no longer searched
    versions: tuple[SourceCard, ...]  # newest first


async def history_of(db: Database, user: User, card: SourceCard) -> History:
    """Lists only the versions that the user may read: seeing one gives no right to the others."""
    library_id, cards = None, [card]
    async with db.read() as connection:
        with suppress(NotFound):
            now = await sources.newest(connection, user, card.id, or_cited=False)
            library_id = await sources.library_of(connection, user, now.card.id if now else card.id)
            cards = await sources.versions_of(connection, card.document_id)
        closed = await rights.withheld(connection, user, [each.id for each in cards])
        cards = [each for each in cards if each.id not in closed]
        old = await sources.changed(connection, [each.id for each in cards])
    current_id = next((each.id for each in cards if each.id not in old), None)
    return History(library_id, current_id, card.id in old, tuple(cards))
