"""What each format's reader hands over: pieces of text in reading order, not yet placed."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal

from factdesk.contracts.documents import About, BlockKind
from factdesk.contracts.failures import Failure

TITLE = 0  # the heading level of a document's own title

# Joiners (U+200C, U+200D) go too: they shape some scripts, but split words in a search.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}m"  # a terminal's colour code
    "|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069"
    "\ufeff\ufffc\ufffe\uffff\ud800-\udfff]"
)
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_LIGATURES = dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", ("ff", "fi", "fl", "ffi", "ffl", "st", "st"), strict=True))


@dataclass(slots=True, eq=False)
class TableHead:
    """What the rows of one table share. The text around the table may still add to it."""

    heads: tuple[str, ...]
    caption: str = ""
    unit: str = ""


@dataclass(frozen=True, slots=True)
class RowCells:
    table: TableHead
    cells: tuple[str, ...]
    group: str = ""


@dataclass(slots=True)
class Piece:
    text: str
    kind: BlockKind = "paragraph"
    level: int = 1  # of a heading; smaller is outer
    page: int | None = None
    sheet: str = ""
    row: int | None = None
    ocr: bool = False
    opens_part: bool = False  # as on a slide with no title: earlier headings no longer hold
    in_form: Literal["", "label", "more"] = ""  # a form field's first line, or a further one
    cells: RowCells | None = None  # of a table's row; assembly puts its context before `text`


@dataclass(slots=True)
class Extract:
    pieces: list[Piece]
    declared: About = field(default_factory=About)  # from a page's head or front matter
    skipped: list[Failure] = field(default_factory=list)
    enclosed: list[tuple[str, bytes]] = field(default_factory=list)  # files in it, by name


def visible(text: str) -> str:
    """With each accent joined to its letter: macOS stores them apart, and a search would miss."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def clean(text: str) -> str:
    """One line, with single spaces and nothing that a reader cannot see."""
    if text.isascii() and text.isprintable():  # most cells of a large table
        return " ".join(text.split())
    return " ".join(_LIGATURE.sub(lambda found: _LIGATURES[found[0]], visible(text)).split())
