"""Plain text."""

import re
from collections.abc import Iterator
from itertools import groupby

from factdesk.agents.readers.cells import Cell, is_amount, is_figure
from factdesk.agents.readers.decoding import decode
from factdesk.agents.readers.limits import check_characters
from factdesk.agents.readers.pieces import Extract, Piece
from factdesk.agents.readers.tables import table_pieces
from factdesk.agents.readers.wrapping import paragraphs, wrap_width

_MARKDOWN_TITLE = re.compile(r"\s*#{1,3} \S[^\n\r]*(?:\r\n|\r(?!\n)|\n)(?: *[\r\n]|## )")
_GAP = re.compile(r"[ \u3000]{2,}")
_RULE = re.compile(r"\s*([-=_*~])\1{2,}\s*")


def extract(data: bytes) -> Extract:
    return from_text(decode(data))


def from_text(text: str) -> Extract:
    check_characters(len(text))
    if _MARKDOWN_TITLE.match(text[:1000]):
        from factdesk.agents.readers import markdown

        return markdown.from_text(text)
    lines = ["" if _RULE.fullmatch(line) else line for line in text.splitlines()]
    parts = list(_parts(lines))
    width = wrap_width([line for part, rows in parts if not rows for line in part])
    pieces: list[Piece] = []
    for part, rows in parts:
        pieces += table_pieces(rows) if rows else map(Piece, paragraphs(part, width))
    return Extract(pieces)


def _parts(lines: list[str]) -> Iterator[tuple[list[str], list[list[Cell]]]]:
    """Stretches of lines, with their cells where tabs or runs of spaces make a table of figures."""
    prose: list[str] = []
    for count, group in groupby(lines, key=lambda line: len(_cells(line))):
        part = list(group)
        rows = (
            [[*map(Cell.of, _cells(line))] for line in part] if count > 1 and len(part) > 2 else []
        )
        is_table = rows and all(any(map(is_amount, row[1:])) for row in rows[1:])
        # With two columns it could be a table of contents, unless heads stand over them.
        if is_table and (count > 2 or not is_figure(rows[0][-1])):
            yield prose, []
            yield part, rows
            prose = []
        else:
            prose += part
    yield prose, []


def _cells(line: str) -> list[str]:
    return line.rstrip(" ").split("\t") if "\t" in line.strip() else _GAP.split(line.strip())
