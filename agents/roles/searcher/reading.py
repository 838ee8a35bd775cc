"""What every way of reading gets, and what it gives."""

from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from factdesk.agents.evidence.qualifiers import qualifiers
from factdesk.agents.models.client import Models
from factdesk.agents.readers.about import is_imprint
from factdesk.agents.reading.figures import Figure, amounts_in
from factdesk.agents.reading.library import Library, Opened, Spot, terms_of
from factdesk.agents.reading.outline import Line
from factdesk.agents.reading.query import Query, prepare
from factdesk.agents.reading.quoting import Range, Wanted, block_at, widen
from factdesk.agents.reading.scope import Scope
from factdesk.agents.roles.searcher.quotes import PLAIN, Marks, Quotes
from factdesk.agents.text.answer_types import asks_for_list
from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.claims import Gap
from factdesk.contracts.task import SubQuestion

BACKGROUND = 0.1  # the relevance of what only helps to judge another quote
BYLINE_CHARACTERS = 400


@dataclass
class Reading:
    """The reading of one need."""

    need: SubQuestion
    scope: Scope
    library: Library
    models: Models
    quotes: Quotes
    words: float  # that the report has for it
    width: int  # how many statements the reranker may read
    queries: list[str]  # what was really searched for
    # The documents in scope that have no vectors yet, where an answer in other words is missed.
    by_words_alone: set[int] = field(default_factory=set)
    unsearched: set[int] = field(default_factory=set)  # those of them in another language
    gap: Gap = ""
    missing: str = ""
    found: int = 0  # qualifying passages, also those that there is no room for
    is_partial: bool = False

    async def query(self, text: str = "") -> Query:
        query = await prepare(self.scope, self.library, self.models, text)
        self.unsearched |= query.waiting(foreign=True)
        self.by_words_alone |= query.waiting(foreign=False)
        return query

    async def quote(
        self,
        spot: Spot,
        relevance: float,
        marks: Marks = PLAIN,
        *,
        lists: Literal["asked", "item"] = "asked",
    ) -> None:
        """With whatever the statement cannot be read without."""
        opened, asked = await self.library.open(spot.document), self.scope.question.text
        wanted = Wanted(
            self.quotes.max_words, lists == "asked" and asks_for_list(asked), terms_of(asked)
        )
        ranges = widen(opened.source.document, spot.statement, wanted)
        # A cell shows its answer alone, so the year beside it must be the answer's.
        at = spot.statement.text.find(marks.answer) if marks.answer and self.need.is_cell else -1
        start = spot.statement.start + at
        main = (start, start + len(marks.answer)) if at >= 0 else spot.span
        await self.quote_ranges(spot.document, ranges, relevance, marks, main)

    async def quote_lines(self, spots: list[Spot], relevance: float) -> None:
        """Each by itself, so that a short report can keep the first ones."""
        for at, spot in enumerate(spots):
            await self.quote(spot, relevance * 0.995**at, lists="item")

    async def quote_ranges(
        self,
        document: int,
        ranges: list[Range],
        relevance: float,
        marks: Marks = PLAIN,
        main: Range | None = None,
        figure: Figure | None = None,
    ) -> None:
        opened = await self.library.open(document)
        context = opened.contexts.at(*(main or ranges[-1]))
        if figure and figure.head:  # of a row's years, the one of this cell
            context = replace(context, years=figure.years, unit=figure.unit or context.unit)
        self.quotes.add(opened.source, governed(opened, ranges), relevance, marks, context)


def is_byline(line: Line) -> bool:
    """The date, the place and who was there, above the text."""
    is_early = line.spot.statement.start < BYLINE_CHARACTERS and not line.context.headings
    is_sentence = line.text.rstrip("”\"'").endswith(tuple("。.！!？?；;：:"))
    return is_early and (is_imprint(line.text) or not (is_sentence or amounts_in(line.text)))


def governed(opened: Opened, ranges: list[Range]) -> list[Range]:
    """A clause with those that govern it: who says it, on what condition, that it is a target."""
    document, kept = opened.source.document, [_after_label(opened, each) for each in ranges]
    waiting = list(kept)
    while waiting:
        start, end = waiting.pop()
        block = document.blocks[block_at(document, start)]
        if block.kind in ("table_row", "code", "heading"):
            continue
        sentences = sentence_spans(document.text, block.start, block.end)
        for first, last in (s for s in sentences if s[0] <= start and end <= s[1]):
            for each in qualifiers(document.text[first:last], start - first, end - first):
                span = first + each.start, first + each.end
                if not any(a < span[1] and span[0] < b for a, b in (*ranges, *kept)):
                    kept.append(span)
                    waiting.append(span)
    return sorted(kept)


def _after_label(opened: Opened, span: Range) -> Range:
    """A turn opens with its speaker's name, which the report gives by itself."""
    text, speaker = opened.source.document.text[slice(*span)], opened.contexts.at(*span).speaker
    label, _, words = text.replace("：", ":", 1).partition(":")
    is_label = speaker and words.strip() and speaker in label and len(label) < len(speaker) + 40
    return (span[1] - len(words.lstrip()), span[1]) if is_label else span
