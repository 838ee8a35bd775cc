"""Gathers the quotes of one search, so that no words are quoted twice."""

from collections.abc import Iterable
from dataclasses import dataclass

from factdesk.agents.roles.searcher.quoting import Range, cite
from factdesk.contracts.claims import Candidate
from factdesk.contracts.language import count_words
from factdesk.contracts.sources import Source, SourceCard
from factdesk.contracts.values import short_id


@dataclass
class _Quote:
    source: Source
    ranges: set[Range]
    relevance: float
    reserve: bool


class Quotes:
    def __init__(self, sub_question_id: str, max_words: float) -> None:
        self._sub_question_id = sub_question_id
        self.max_words = max_words
        self._quotes: list[_Quote] = []

    def add(
        self, source: Source, ranges: list[Range], relevance: float, *, reserve: bool = False
    ) -> None:
        """Best first. A quote that shares words with an earlier one is joined to it."""
        body = _body(source, ranges)
        for quote in self._quotes:
            same_source = quote.source.card.id == source.card.id
            if not same_source or not _overlap(_body(source, quote.ranges), body):
                continue
            if reserve or all(_within(each, quote.ranges) for each in body):
                return
            joined = quote.ranges | set(ranges)
            if count_words(cite(source, list(joined))[0]) <= self.max_words:
                quote.ranges = joined
                return
        self._quotes.append(_Quote(source, set(ranges), relevance, reserve))

    def candidates(self) -> tuple[Candidate, ...]:
        candidates = []
        for quote in sorted(self._quotes, key=lambda quote: (quote.reserve, -quote.relevance)):
            text, citations = cite(quote.source, list(quote.ranges))
            id_ = short_id("k", [(c.source_id, c.start, c.end) for c in citations])
            relevance = round(quote.relevance, 4)
            candidates.append(
                Candidate(id_, self._sub_question_id, text, citations, relevance, quote.reserve)
            )
        return tuple(candidates)

    def sources(self) -> tuple[SourceCard, ...]:
        return tuple({quote.source.card.id: quote.source.card for quote in self._quotes}.values())


def _body(source: Source, ranges: Iterable[Range]) -> list[Range]:
    """Without a title or name that only says what the rest is about: quotes may share that."""
    first, *rest = sorted(ranges)
    is_label = rest and source.document.text[first[1] - 1] not in '。！？.!?：:；;"”'
    return rest if is_label else [first, *rest]


def _overlap(ranges: list[Range], others: list[Range]) -> bool:
    return any(start < last and first < end for start, end in ranges for first, last in others)


def _within(inner: Range, ranges: set[Range]) -> bool:
    return any(start <= inner[0] and inner[1] <= end for start, end in ranges)
