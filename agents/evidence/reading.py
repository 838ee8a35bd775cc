"""A source as the checker reads it: sentences, each worked out only when it is needed."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from factdesk.agents.evidence.slots import Slot, label_terms, slots
from factdesk.agents.reading.context import Contexts, contexts_of
from factdesk.agents.reading.context.speakers import turns
from factdesk.agents.reading.context.subjects import has_articles
from factdesk.agents.text.quantities import Quantity, quantities
from factdesk.agents.text.quantity_agreement import implies
from factdesk.agents.text.sentences import sentence_spans
from factdesk.agents.text.terms import terms
from factdesk.agents.text.years import dated_figures
from factdesk.contracts.context import Context
from factdesk.contracts.documents import Block
from factdesk.contracts.language import count_words, language_of
from factdesk.contracts.sources import Citation, Source
from factdesk.contracts.values import Language

LONGEST_LIST = 200
SHORT_WORDS = 130  # a model reads so short a source whole
SAME_ROOT = 5  # letters: "regulatory" and "regulation" have different stems
NEAR = 200  # characters
OPENING = 600  # characters
LONGEST_LINE = 4000  # characters; text with no full stop is read in pieces of this size

# The number of an item or an article, which is no part of what the sentence says.
LABEL = re.compile(
    r"(?:[（(](?:[一二三四五六七八九十]{1,3}|\d{1,2}|[a-z]|[ivx]{1,4})[）)]|\d{1,3}[.、)）](?!\d)"
    r"|[一二三四五六七八九十]{1,3}[、是]|[①-⑳•·▪]|[*-] |——"
    r"|第[零〇一二三四五六七八九十百千\d]{1,9}条\s|Article \d{1,4}[.:]?(?= [A-Z]))\s*"
)


@dataclass(frozen=True, eq=False)
class Line:
    """A sentence, a list item or a table row."""

    reading: "Reading"
    block_at: int
    start: int
    end: int

    @property
    def block(self) -> Block:
        return self.reading.source.document.blocks[self.block_at]

    @cached_property
    def text(self) -> str:
        return self.reading.source.document.text[self.start : self.end]

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @cached_property
    def figures(self) -> list[Quantity]:
        return quantities(self.text)

    def gives(self, figure: Quantity) -> bool:
        return any(implies(stated, figure) for stated in self.figures)

    @cached_property
    def words(self) -> float:
        return count_words(self.text)

    @cached_property
    def slots(self) -> list[Slot]:
        return slots(self.text, self.figures, row=self.block.kind == "table_row")

    @cached_property
    def years(self) -> dict[int, int | None]:
        """By where each figure starts, the year that the line itself gives it."""
        dated = () if self.block.kind == "table_row" else dated_figures(self.text)
        return {figure.start: year for figure, year in dated}

    @cached_property
    def context(self) -> Context:
        return self.context_of(0, len(self.text))

    def context_of(self, start: int, end: int) -> Context:
        return self.reading.context_at(self.start + start, self.start + end)

    @cached_property
    def context_terms(self) -> frozenset[str]:
        context = self.context
        said = "\n".join((context.subject, context.speaker, *context.headings, context.lead))
        return frozenset(label_terms(said, quantities(said)))

    @cached_property
    def lead(self) -> "Line | None":
        """The line that ends in a colon, of whose list this is an item."""
        for at in range(self.block_at, max(self.block_at - LONGEST_LIST, 0), -1):
            if not self.reading.is_item(at):
                break
            above = self.reading.lines_in(at - 1)
            if above and above[-1].text.endswith((":", "：")):
                return above[-1]
        return None

    def is_near(self, other: "Line") -> bool:
        apart = max(self.start, other.start) - min(self.end, other.end)
        return self.reading is other.reading and apart <= NEAR

    def beside(self, steps: int) -> "Line | None":
        """The line before (-1) or after (1) it, if no heading comes between."""
        blocks = self.reading.source.document.blocks
        other = self.block_at + steps
        ats = sorted({self.block_at, *([other] if 0 <= other < len(blocks) else [])})
        prose = (at for at in ats if at == self.block_at or blocks[at].kind == "paragraph")
        lines = [line for at in prose for line in self.reading.lines_in(at)]
        at = bisect_right(lines, self.start, key=lambda line: line.start) - 1 + steps
        return lines[at] if 0 <= at < len(lines) else None

    def cite(self, start: int | None = None, end: int | None = None) -> Citation:
        start, end = self.start if start is None else start, self.end if end is None else end
        source, block = self.reading.source, self.block
        quote = source.document.text[start:end]
        return Citation(source.card.id, start, end, quote, block.locator, block.ocr)


class Reading:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._lines: dict[int, list[Line]] = {}

    @cached_property
    def contexts(self) -> Contexts:
        return contexts_of(self.source.card.name, self.source.document)

    def context_at(self, start: int, end: int) -> Context:
        return self.contexts.at(start, end)

    @cached_property
    def speakers(self) -> frozenset[str]:
        """Those who take turns in it."""
        return frozenset(turns(self.source.document).values()) - {""}

    @cached_property
    def is_law(self) -> bool:
        return has_articles(self.source.document)

    @cached_property
    def is_short(self) -> bool:
        return len(self.source.document.text) < 20 * SHORT_WORDS and self.words <= SHORT_WORDS

    @cached_property
    def language(self) -> Language:
        return language_of(self.source.document.text[:20_000])

    @cached_property
    def title(self) -> str:
        return self.source.document.about.title or self.source.card.about.title

    @cached_property
    def title_terms(self) -> frozenset[str]:
        return frozenset(
            terms(f"{self.title} {self.source.document.about.issuer} {self.contexts.subject}")
        )

    @cached_property
    def dateline(self) -> list[Quantity]:
        """The dates at its top, from which its "today" and "this year" count."""
        document = self.source.document
        found = quantities(f"{document.about.date}\n{document.text[:OPENING]}")
        return [figure for figure in found if figure.unit == "date"]

    def is_item(self, block_at: int) -> bool:
        block = self.source.document.blocks[block_at]
        label = LABEL.match(self.source.document.text, block.start, block.end)
        return block.kind == "list_item" or bool(label and set(label[0]).isdisjoint("第A是"))

    def lines_in(self, block_at: int) -> list[Line]:
        if block_at not in self._lines:
            text, block = self.source.document.text, self.source.document.blocks[block_at]
            whole = block.kind in ("table_row", "code", "heading")
            spans = (
                [(block.start, block.end)]
                if whole
                else sentence_spans(text, block.start, block.end)
            )
            self._lines[block_at] = [
                Line(self, block_at, at, min(at + LONGEST_LINE, end))
                for start, end in spans
                for at in range(start, end, LONGEST_LINE)
            ]
        return self._lines[block_at]

    def lines_at(self, start: int, end: int) -> list[Line]:
        blocks = self.source.document.blocks
        first = bisect_right(blocks, start, key=lambda block: block.end)
        last = bisect_right(blocks, end - 1, key=lambda block: block.start)
        near = (line for at in range(first, last) for line in self.lines_in(at))
        return [line for line in near if line.start < end and start < line.end]

    @cached_property
    def lines(self) -> list[Line]:
        """All that may be evidence."""
        blocks = enumerate(self.source.document.blocks)
        return [line for at, block in blocks if block.is_evidence for line in self.lines_in(at)]

    @cached_property
    def words(self) -> float:
        return sum(line.words for line in self.lines)

    @cached_property
    def _holding(self) -> dict[str, list[Line]]:
        holding = defaultdict(list)
        for line in self.lines:
            for term in line.terms:
                holding[term].append(line)
        return dict(holding)

    @cached_property
    def _heading_terms(self) -> frozenset[str]:
        headings = {h for block in self.source.document.blocks for h in block.locator.headings}
        return self.title_terms.union(terms("\n".join(headings)))

    @cached_property
    def roots(self) -> frozenset[str]:
        return frozenset(map(root, (*self._holding, *self._heading_terms)))

    def holding(self, term: str) -> list[Line]:
        return self._holding.get(term, [])

    def has(self, term: str) -> bool:
        return term in self._holding or term in self._heading_terms


def root(term: str) -> str:
    return term[:SAME_ROOT]


def rarity(wanted: Iterable[str], readings: list[Reading]) -> dict[str, float]:
    """How much finding each term in a line says: more for a rare one."""
    total = sum(len(reading.lines) for reading in readings) + 1
    counts = {term: sum(len(reading.holding(term)) for reading in readings) for term in wanted}
    return {term: math.log1p(total / (count + 0.5)) for term, count in sorted(counts.items())}
