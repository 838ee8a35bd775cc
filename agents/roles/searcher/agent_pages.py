"""The lines that a Searcher's model can see, numbered so that it can only choose among them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from factdesk.agents.llm.client import tokens_in
from factdesk.agents.reading.library import Library, Opened
from factdesk.agents.reading.quoting import block_at
from factdesk.contracts.context import Context
from factdesk.contracts.documents import BlockKind
from factdesk.contracts.passages import Statement
from factdesk.contracts.sources import Citation, SourceCard

LINE_TOKENS = 6  # its number and its quotation marks
LONGEST_LABEL = 120


@dataclass(frozen=True, eq=False)
class Line:
    number: int
    document: str  # its id, as the model knows it
    opened: Opened
    statement: Statement

    @cached_property
    def kind(self) -> BlockKind:
        document = self.opened.source.document
        return document.blocks[block_at(document, self.statement.start)].kind

    @cached_property
    def context(self) -> Context:
        return self.opened.contexts.at(self.statement.start, self.statement.end)

    @property
    def citation(self) -> Citation:
        own = self.statement
        return Citation(self.opened.source.card.id, own.start, own.end, own.text)

    @property
    def tokens(self) -> int:
        return tokens_in(self.statement.text) + LINE_TOKENS


class Lines:
    """A document's lines are numbered in a row when it is first opened, and keep their numbers."""

    def __init__(self) -> None:
        self._by_number: list[Line] = []
        self._by_source: dict[str, list[Line]] = {}

    async def of(self, library: Library, document: int) -> list[Line]:
        """From the index, so of a chosen passage nothing else can be read."""
        opened = await library.open(document)
        if (known := self._by_source.get(opened.source.card.id)) is None:
            id_, first = f"D{len(self._by_source) + 1}", len(self._by_number) + 1
            statements = dict.fromkeys(spot.statement for spot in await library.read(document))
            known = [Line(n, id_, opened, s) for n, s in enumerate(statements, first)]
            self._by_source[opened.source.card.id] = known
            self._by_number += known
        return known

    @property
    def cards(self) -> list[SourceCard]:
        return [lines[0].opened.source.card for lines in self._by_source.values() if lines]

    def in_document(self, id_: str) -> list[Line]:
        return [line for line in self._by_number if line.document == id_]

    def between(self, first: int, last: int) -> list[Line]:
        """Within the document of the first."""
        lines = self._by_number[first - 1 : max(first, last)] if first > 0 else []
        return [line for line in lines if line.document == lines[0].document]


def within(lines: Iterable[Line], tokens: float) -> list[Line]:
    kept = []
    for line in lines:
        if (tokens := tokens - line.tokens) < 0:
            break
        kept.append(line)
    return kept


def pages_of(lines: Sequence[Line], tokens: float) -> list[list[Line]]:
    """Runs of at most `tokens`, cut between sections where that leaves them half full."""
    pages, rest = [], list(lines)
    while rest:
        page = within(rest, tokens) or rest[:1]
        if len(page) < len(rest):
            starts = (at for at in range(len(page), len(page) // 2, -1) if _opens(rest, at))
            page = page[: next(starts, len(page))]
        pages.append(page)
        rest = rest[len(page) :]
    return pages


def shown(lines: Iterable[Line]) -> list[dict[str, object]]:
    """In the documents' order, with each document's name once and each heading once."""
    documents: list[dict[str, object]] = []
    for id_, own in groupby(sorted(lines, key=lambda x: x.number), key=lambda x: x.document):
        held = list(own)
        card = held[0].opened.source.card
        name = " | ".join(
            filter(None, dict.fromkeys((card.title, card.about.issuer, card.about.date, card.name)))
        )
        sections = [
            {"under": under, "lines": {str(line.number): line.statement.text for line in run}}
            for under, run in groupby(held, key=_under)
        ]
        documents.append({"document": id_, "name": name[: 2 * LONGEST_LABEL], "parts": sections})
    return documents


def outline_of(lines: Sequence[Line]) -> dict[str, str]:
    """A heading is given once, and the parts under it begin with "›"."""
    outline, last = {}, ""
    for under, run in ((under, list(run)) for under, run in groupby(lines, key=_section)):
        heading = under.partition(" › ")[0]
        outline[f"{run[0].number}-{run[-1].number}"] = under.removeprefix(last * (heading == last))
        last = heading
    return outline


def _section(line: Line) -> str:
    return " › ".join(heading[:LONGEST_LABEL] for heading in line.context.headings[:2])


def _under(line: Line) -> str:
    context = line.context
    speaker = context.speaker and f"speaker: {context.speaker}"
    return " | ".join(filter(None, (_section(line), speaker, context.unit)))


def _opens(lines: Sequence[Line], at: int) -> bool:
    return _under(lines[at]) != _under(lines[at - 1])
