"""Passages that people point at, and where they stand in a source's newest version."""

from factdesk.contracts.documents import Block
from factdesk.contracts.errors import BadInput
from factdesk.contracts.sources import Citation, Source

MAX_QUOTE_CHARACTERS = 20_000


def citation_in(source: Source, start: int, end: int) -> Citation:
    text = source.document.text
    if not 0 <= start < end <= len(text) or not text[start:end].strip():
        raise BadInput(f"{source.card.name} has no passage from {start} to {end}", code="bad_span")
    if end - start > MAX_QUOTE_CHARACTERS:
        raise BadInput(f"a passage may have at most {MAX_QUOTE_CHARACTERS:,} characters")
    block = next((b for b in source.document.blocks if b.end > start), Block(start, end))
    return Citation(source.card.id, start, end, text[start:end], block.locator, block.ocr)


def found_again(quote: str, source: Source, near: int) -> Citation | None:
    """The same words in another version: of several places, the one nearest the old."""
    text = source.document.text
    places = [
        at for at in (text.find(quote, near), text.rfind(quote, 0, near + len(quote))) if at >= 0
    ]
    start = min(places, key=lambda at: abs(at - near), default=None)
    return None if start is None else citation_in(source, start, start + len(quote))
