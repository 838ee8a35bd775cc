"""Word."""

import io

import docx

from factdesk.agents.tools.readers.pieces import Extract, Piece


def extract(data: bytes) -> Extract:
    return Extract([Piece(p.text) for p in docx.Document(io.BytesIO(data)).paragraphs])
