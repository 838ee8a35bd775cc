"""A returned passage as a document, with its text untouched unless it is HTML."""

import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from factdesk.agents.sources.knowledge_bases.client import Retrieved
from factdesk.contracts.documents import About, Block, Document
from factdesk.contracts.errors import Unreadable

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_HEADING = re.compile(r"#{1,6} ")
_OPENS_BLOCK = re.compile(
    r"#{1,6} |[-*•|]|\d+[.)、] ?\D|[（(][\d一二三四五六七八九十]+[）)]|第.{1,6}条"
)
_CLOSES_BLOCK = tuple("。！？；：.!?;:|")


def document_of(passage: Retrieved, base_name: str) -> Document:
    """The knowledge base stands as the issuer, so that its passages never confirm each other."""
    if "<table" in passage.text:  # as RAGFlow returns every table
        from factdesk.agents.readers.assembly import assemble
        from factdesk.agents.readers.html import chapter_pieces
        from factdesk.agents.readers.marks import Marks
        from factdesk.agents.readers.pieces import Extract

        with suppress(Unreadable):
            read = assemble(Extract(chapter_pieces(passage.text, Marks())))
            return replace(read, about=About(issuer=base_name))
    return Document(passage.text, tuple(_blocks(passage.text)), About(issuer=base_name))


def _blocks(text: str) -> Iterator[Block]:
    """Passages cut from PDF files keep their line ends, so a line may stop mid-sentence."""
    start = end = 0
    for line in _LINE.finditer(text):
        if end and (
            text.count("\n", end, line.start()) > 1
            or text.endswith(_CLOSES_BLOCK, 0, end)
            or _OPENS_BLOCK.match(line[0])
            or _HEADING.match(text, start)
        ):
            yield _block(text, start, end)
            start = line.start()
        end = line.end()
    yield _block(text, start, end)


def _block(text: str, start: int, end: int) -> Block:
    return Block(start, end, "heading" if _HEADING.match(text, start) else "paragraph")
