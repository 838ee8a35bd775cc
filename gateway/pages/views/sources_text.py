"""A snapshot as paragraphs to show: one stretch of it at a time, with a span marked."""

from collections.abc import Iterator
from typing import NamedTuple

from factdesk.contracts.documents import Block, BlockKind, Document

STRETCH = 40_000  # characters; a snapshot may have twenty million


class Paragraph(NamedTuple):
    start: int
    kind: BlockKind
    page: int | None  # where a page of the original begins
    before: str
    marked: str
    after: str


def stretches_of(document: Document) -> list[list[Block]]:
    """Every visible character is in exactly one block of one stretch."""
    stretches: list[list[Block]] = [[]]
    for block in _covering(document):
        if stretches[-1] and block.end - stretches[-1][0].start > STRETCH:
            stretches.append([])
        stretches[-1].append(block)
    return stretches


def stretch_at(stretches: list[list[Block]], position: int) -> int:
    ending_after = (at for at, each in enumerate(stretches) if each and each[-1].end > position)
    return next(ending_after, 0)


def paragraphs_of(text: str, blocks: list[Block], start: int, end: int) -> Iterator[Paragraph]:
    page = None
    for block in blocks:
        first, last = (min(max(at, block.start), block.end) for at in (start, end))
        turned = block.locator.page if block.locator.page != page else None
        page = block.locator.page or page
        before, marked, after = text[block.start : first], text[first:last], text[last : block.end]
        yield Paragraph(block.start, block.kind, turned, before, marked, after)


def _covering(document: Document) -> Iterator[Block]:
    """Its blocks and what lies between them, none longer than a stretch."""
    text, at = document.text, 0
    for block in (*document.blocks, Block(len(text), len(text))):
        between = text[at : block.start]
        if between.strip():
            start = at + len(between) - len(between.lstrip())
            yield from _cut(Block(start, start + len(between.strip())))
        yield from _cut(block)
        at = block.end


def _cut(block: Block) -> Iterator[Block]:
    for start in range(block.start, block.end, STRETCH):
        yield Block(start, min(start + STRETCH, block.end), block.kind, block.locator)
