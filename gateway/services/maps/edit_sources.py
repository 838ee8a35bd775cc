"""The sources that a hand edit names. A quote from a stored source is checked against it."""

from collections.abc import Iterable

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.maps.grounds import ground_in
from factdesk.contracts.errors import BadInput, NotFound
from factdesk.contracts.maps.items import Grounds, checked_label, checked_text, checked_url
from factdesk.contracts.maps.model import MAX_TEXT_CHARACTERS, Ground
from factdesk.contracts.maps.operations import Operation, Reference
from factdesk.contracts.people import User
from factdesk.contracts.sources import Source
from factdesk.store import sources

MAX_SOURCES = 200  # stored ones, that one batch may name


async def grounds_for(
    connection: AsyncConnection, user: User, operations: Iterable[Operation]
) -> Grounds:
    references = {each for operation in operations for each in operation.sources or ()}
    ids = {each.source_id for each in references if each.source_id}
    if len(ids) > MAX_SOURCES:
        raise BadInput(f"one batch may name at most {MAX_SOURCES} stored sources")
    grounds: dict[Reference, Ground | BadInput | NotFound] = {}
    loaded: Source | None = None
    for reference in sorted(references, key=lambda each: each.source_id):
        try:
            if not reference.source_id:
                grounds[reference] = _outside(reference)
                continue
            if loaded is None or loaded.card.id != reference.source_id:
                source_id = checked_label(reference.source_id, "a source id")
                loaded = await sources.read(connection, user, source_id)
            grounds[reference] = _stored(reference, loaded)
        except (BadInput, NotFound) as error:
            grounds[reference] = error
    return grounds


def _outside(reference: Reference) -> Ground:
    url = checked_url(reference.url)
    name = checked_label(reference.name or url[:200], "a source's name")
    return Ground(name=name, quote=checked_text(reference.quote, "a quote"), url=url)


def _stored(reference: Reference, source: Source) -> Ground:
    text, start, end = source.document.text, reference.start, reference.end
    if start is None and end is None:
        if not reference.quote:
            return ground_in(source)
        start = text.find(reference.quote)
        end = start + len(reference.quote)
    elif start is None or end is None or not 0 <= start < end <= len(text):
        raise BadInput(f"a span needs 0 <= start < end <= {len(text)}", code="bad_span")
    if start < 0 or reference.quote not in ("", text[start:end]):
        raise BadInput(f"that quote is not in {source.card.name}", code="bad_quote")
    if end - start > MAX_TEXT_CHARACTERS:
        raise BadInput(f"a quote may have at most {MAX_TEXT_CHARACTERS:,} characters")
    return ground_in(source, start, end)
