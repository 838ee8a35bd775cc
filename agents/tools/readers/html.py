"""Web pages."""

import lxml.html

from factdesk.agents.tools.readers.decoding import decode
from factdesk.agents.tools.readers.pieces import Extract, Piece


def extract(data: bytes) -> Extract:
    return Extract(fragment_pieces(decode(data)))


def fragment_pieces(source: str) -> list[Piece]:
    root = lxml.html.document_fromstring(source)
    return [
        Piece(node.text_content(), "heading" if node.tag[0] == "h" else "paragraph")
        for node in root.iter("p", "li", "h1", "h2", "h3")
    ]
