"""Plain text."""

import re

from factdesk.agents.readers.decoding import decode
from factdesk.agents.readers.limits import check_characters
from factdesk.agents.readers.pieces import Extract, Piece
from factdesk.agents.readers.wrapping import paragraphs, wrap_width

_MARKDOWN_TITLE = re.compile(r"\s*#{1,3} \S[^\n\r]*(?:\r\n|\r(?!\n)|\n)(?: *[\r\n]|## )")
_RULE = re.compile(r"\s*([-=_*~])\1{2,}\s*")


def extract(data: bytes) -> Extract:
    return from_text(decode(data))


def from_text(text: str) -> Extract:
    check_characters(len(text))
    if _MARKDOWN_TITLE.match(text[:1000]):
        from factdesk.agents.readers import markdown

        return markdown.from_text(text)
    lines = ["" if _RULE.fullmatch(line) else line for line in text.splitlines()]
    return Extract([Piece(paragraph) for paragraph in paragraphs(lines, wrap_width(lines))])
