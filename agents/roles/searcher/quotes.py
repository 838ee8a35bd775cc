"""Gathers the quotes of one need, so that no words are quoted twice."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from factdesk.agents.reading.quoting import Range, cite
from factdesk.contracts.claims import Candidate
from factdesk.contracts.context import Context
from factdesk.contracts.language import count_words
from factdesk.contracts.sources import Source, SourceCard
from factdesk.contracts.values import short_id

MOST_RELATED = 3


class Marks(NamedTuple):
    """What a candidate says of its quote."""

    answer: str = ""
    part: str = ""
    corrects: str = ""
    reserve: bool = False
    related: bool = False


PLAIN = Marks()


@dataclass
class _Quote:
    source: Source
    ranges: set[Range]
    relevance: float
    marks: Marks
    context: Context


class Quotes:
    def __init__(self, need_id: str, max_words: float) -> None:
        self._need_id = need_id
        self.max_words = max_words
        self._quotes: list[_Quote] = []
        self._made: list[Candidate] = []
        self._cards: dict[str, SourceCard] = {}

    def add(
        self,
        source: Source,
        ranges: list[Range],
        relevance: float,
        marks: Marks = PLAIN,
        context: Context = Context(),  # noqa: B008
    ) -> None:
        """Best first. A quote that shares words with an earlier one is joined to it."""
        body = _body(source, ranges)
        for quote in self._quotes:
            same_source = quote.source.card.id == source.card.id
            if not same_source or not _overlap(_body(source, quote.ranges), body):
                continue
            if marks.reserve or all(_within(each, quote.ranges) for each in body):
                return
            joined = quote.ranges | set(ranges)
            if count_words(cite(source, list(joined))[0]) <= self.max_words:
                quote.ranges = joined
                self._quotes = [each for each in self._quotes if not _repeats(each, quote)]
                return
        self._quotes.append(_Quote(source, set(ranges), relevance, marks, context))
        self._cards[source.card.id] = source.card

    def put(self, candidate: Candidate, *sources: Source) -> None:
        """One that is more than a quote: an amendment or a calculation."""
        self._made.append(candidate)
        self._cards |= {source.card.id: source.card for source in sources}

    def unmark(self) -> None:
        for quote in self._quotes:
            quote.marks = quote.marks._replace(answer="")

    def set_apart(self) -> None:
        """What was taken for the answer turns out to be only on its subject."""
        stated = (quote for quote in self._quotes if not quote.marks.reserve)
        self._quotes = list(stated)[:MOST_RELATED]
        for quote in self._quotes:
            quote.marks = Marks(related=True)

    @property
    def words(self) -> float:
        return sum(count_words(each.text) for each in self.candidates() if not each.reserve)

    def candidates(self) -> tuple[Candidate, ...]:
        candidates = list(self._made)
        for quote in self._quotes:
            text, citations = cite(quote.source, list(quote.ranges))
            answer, part, corrects, reserve, related = quote.marks
            candidates.append(
                Candidate(
                    short_id("k", [(c.source_id, c.start, c.end) for c in citations]),
                    self._need_id,
                    text,
                    citations,
                    round(quote.relevance, 4),
                    reserve=reserve or related,
                    related=related,
                    context=quote.context,
                    answer=answer if answer in text else "",
                    part=part,
                    corrects=corrects,
                )
            )
        return tuple(sorted(candidates, key=lambda each: (each.reserve, -each.relevance)))

    def sources(self) -> tuple[SourceCard, ...]:
        return tuple(self._cards.values())


def _repeats(quote: _Quote, grown: _Quote) -> bool:
    """A quote that has grown may now hold one that stood apart from it."""
    if quote is grown or quote.source.card.id != grown.source.card.id:
        return False
    is_alike = quote.marks == grown.marks and quote.relevance <= grown.relevance
    return is_alike and all(_within(r, grown.ranges) for r in _body(quote.source, quote.ranges))


def _body(source: Source, ranges: Iterable[Range]) -> list[Range]:
    """Without a title or name that only says what the rest is about: quotes may share that."""
    first, *rest = sorted(ranges)
    is_label = rest and source.document.text[first[1] - 1] not in '。！？.!?：:；;"”'
    return rest if is_label else [first, *rest]


def _overlap(ranges: list[Range], others: list[Range]) -> bool:
    return any(start < last and first < end for start, end in ranges for first, last in others)


def _within(inner: Range, ranges: set[Range]) -> bool:
    return any(start <= inner[0] and inner[1] <= end for start, end in ranges)
