"""PDF."""

import pypdfium2

from factdesk.agents.tools.readers.pieces import Extract, Piece
from factdesk.agents.tools.readers.wrapping import paragraphs, wrap_width


def extract(data: bytes) -> Extract:
    pieces = []
    for number, page in enumerate(pypdfium2.PdfDocument(data), 1):
        lines = page.get_textpage().get_text_range().splitlines()
        pieces += [Piece(text, page=number) for text in paragraphs(lines, wrap_width(lines))]
    return Extract(pieces)
