"""Cuts a document's blocks into statements, and ties each list item to its lead-in."""

import re
from collections.abc import Iterator, Sequence

from factdesk.agents.text.clauses import PAUSE
from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.documents import Block, Span
from factdesk.contracts.language import count_words
from factdesk.contracts.passages import Statement

MAX_STATEMENT_WORDS = 150  # longer text without a full stop is cut, or it could never be quoted
MAX_STATEMENT_CHARACTERS = 1500
LONG_LIST_WORDS = 40  # a sentence this long that lists clauses after a colon is quoted by clause
LONG_SENTENCE_WORDS = 70  # and one this long is, even without a colon

_ITEM_MARK = re.compile(
    r"[（(](?:[一二三四五六七八九十]{1,3}|\d{1,2}|[a-z]|[ivx]{1,4})[）)]"
    r"|\d{1,2}[.、)）](?!\d)|[①-⑳•·▪*-]|——"
)
# A clause that limits the one before stays with it.
_CLAUSE_END = re.compile(r"；(?!\s*(?:但|不过|除|否则|其中|其他|前述|上述))")


def statements_in(text: str, blocks: Sequence[Block]) -> Iterator[tuple[Block, Statement]]:
    lead: Span | None = None
    for block in blocks:
        if not block.is_evidence:
            lead = None
            continue
        is_item = block.kind == "list_item" or _ITEM_MARK.match(text, block.start, block.end)
        if not is_item:
            lead = None
        last = None
        for last in _cut(text, block, lead):
            yield block, last
        if last and lead is None and last.text.endswith((":", "：")):
            lead = Span(last.start, last.end, last.text)


def _cut(text: str, block: Block, lead: Span | None) -> Iterator[Statement]:
    whole = block.kind in ("table_row", "code")
    for start, end in [(block.start, block.end)] if whole else _sentences(text, block):
        # A provision is never cut into clauses: they qualify each other.
        cuttable = not (whole or lead or block.locator.article)
        own_lead, clauses = _clauses(text, start, end) if cuttable else (None, [(start, end)])
        for clause in clauses:
            for first, last in _within_limit(text, *clause):
                if any(map(str.isalnum, text[first:last])):
                    yield Statement(first, last, text[first:last], own_lead or lead)


def _sentences(text: str, block: Block) -> list[tuple[int, int]]:
    return sentence_spans(text, block.start, block.end)


def _clauses(text: str, start: int, end: int) -> tuple[Span | None, list[tuple[int, int]]]:
    cuts = [found.end() for found in _CLAUSE_END.finditer(text, start, end - 1)]
    colon = text.find("：", start, cuts[0]) + 1 if cuts else 0
    if not cuts or count_words(text[start:end]) < (
        LONG_LIST_WORDS if colon else LONG_SENTENCE_WORDS
    ):
        return None, [(start, end)]
    lead = Span(start, colon, text[start:colon]) if colon else None
    return lead, list(zip([colon or start, *cuts], [*cuts, end], strict=True))


def _within_limit(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = min(end, start + MAX_STATEMENT_CHARACTERS)
        words = count_words(text[start:stop])
        if words > MAX_STATEMENT_WORDS:
            stop = start + int((stop - start) * MAX_STATEMENT_WORDS / words)
        if stop < end:
            half = (start + stop) // 2
            pauses = [found.end() for found in PAUSE.finditer(text, half, stop)]
            stop = pauses[-1] if pauses else text.rfind(" ", half, stop) + 1 or stop
        piece = text[start:stop]
        yield stop - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop
