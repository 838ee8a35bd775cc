"""The file behind a source, for whoever may see it: as a download, or a page at a time."""

from functools import partial

from factdesk.agents.readers.page_request import PageRequest, quotes_on
from factdesk.contracts.errors import NotFound
from factdesk.contracts.people import User
from factdesk.contracts.sources import SourceCard
from factdesk.gateway.services.desk import Desk
from factdesk.store import originals
from factdesk.store.originals import Original


def is_pdf(card: SourceCard) -> bool:
    return card.name.lower().endswith(".pdf")


class Originals:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    async def offered(self, user: User, card: SourceCard, *, as_file: bool) -> Original | None:
        if not as_file and not is_pdf(card):
            return None
        async with self._desk.db.read() as connection:
            return await originals.for_user(connection, user, card.id, as_file=as_file)

    async def file(self, user: User, source_id: str) -> tuple[str, bytes]:
        card = (await self._desk.libraries.source(user, source_id)).card
        return card.name, await self._content(user, card, as_file=True)

    async def page(
        self, user: User, source_id: str, number: int, span: tuple[int, int], *, only_marked: bool
    ) -> bytes:
        """A PNG file, with that span of the source's text marked."""
        source = await self._desk.libraries.source(user, source_id)
        request = PageRequest(number, quotes_on(source.document, number, *span), only_marked)
        content = partial(self._content, user, source.card, as_file=False)
        return await self._desk.reader.picture(content, request)

    async def _content(self, user: User, card: SourceCard, *, as_file: bool) -> bytes:
        if not (original := await self.offered(user, card, as_file=as_file)):
            raise NotFound(f"there is no original of {card.id} for you", code="no_original")
        async with self._desk.db.read() as connection:
            return await originals.content(connection, original)
