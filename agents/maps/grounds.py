"""Pointing into a source."""

from bisect import bisect_right

from factdesk.contracts.documents import Locator
from factdesk.contracts.maps.model import Ground
from factdesk.contracts.sources import Source


def ground_in(source: Source, start: int | None = None, end: int | None = None) -> Ground:
    """With no span, the source as a whole."""
    card, document = source.card, source.document
    if start is None:
        return Ground(card.name, card.id, url=card.url or "")
    at = bisect_right(document.blocks, start, key=lambda block: block.start) - 1
    place = place_of(document.blocks[at].locator) if at >= 0 else ""
    return Ground(card.name, card.id, start, end, document.text[start:end], place, card.url or "")


def place_of(locator: Locator) -> str:
    return locator.article or (f"p. {locator.page}" if locator.page else "")
