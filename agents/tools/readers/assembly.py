"""Pieces become a document: one text, and everything else as spans of it."""

from factdesk.agents.tools.readers.limits import check_characters
from factdesk.agents.tools.readers.pieces import TITLE, Extract, clean, visible
from factdesk.agents.tools.readers.structure import classify, locators
from factdesk.agents.tools.readers.tables import with_captions
from factdesk.contracts.documents import About, Block, Document
from factdesk.contracts.errors import Unreadable


def assemble(extract: Extract) -> Document:
    check_characters(sum(len(piece.text) for piece in extract.pieces))
    for piece in extract.pieces:
        piece.text = visible(piece.text).strip("\n") if piece.kind == "code" else clean(piece.text)
    pieces = classify(with_captions([piece for piece in extract.pieces if piece.text.strip()]))
    if not pieces:
        raise Unreadable("the file has no text", code="no_text")
    first = pieces[0]
    about = About(title=first.text if first.kind == "heading" and first.level == TITLE else "")
    blocks = []
    start = 0
    for piece, locator in zip(pieces, locators(pieces), strict=True):
        blocks.append(Block(start, start + len(piece.text), piece.kind, locator, piece.ocr))
        start += len(piece.text) + 1
    text = "\n".join(piece.text for piece in pieces)
    return Document(text, tuple(blocks), about, None, tuple(extract.skipped))
