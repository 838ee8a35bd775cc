"""The rules on figures, for whoever has the cited quotes but not their sources."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from factdesk.agents.evidence.comparison import ruling_on_figures
from factdesk.agents.evidence.evidence import Wanted
from factdesk.agents.evidence.parties import parties_of
from factdesk.agents.evidence.reading import Reading
from factdesk.agents.evidence.statement import Statement
from factdesk.agents.evidence.wording import content_terms
from factdesk.agents.text.normal import fold
from factdesk.agents.text.words import words_in
from factdesk.contracts.claims import Claim
from factdesk.contracts.context import Context
from factdesk.contracts.documents import Block, Document
from factdesk.contracts.sources import Source, SourceCard


class _Quote(Reading):
    """Its context is the one that was worked out from its whole source."""

    def __init__(self, claim: Claim, card: SourceCard) -> None:
        block = Block(0, len(claim.text), locator=claim.citations[0].locator)
        super().__init__(Source(card, Document(claim.text, (block,), card.about)))
        self._known = claim.context

    def context_at(self, start: int, end: int) -> Context:
        years = super().context_at(start, end).years
        within = years and set(years) <= set(self._known.years)
        return replace(self._known, years=years if within else self._known.years, mood="")


def figure_fault(text: str, cited: Sequence[Claim], cards: Mapping[str, SourceCard]) -> str:
    """Why the checker will stop an amount in it, in English. Empty proves nothing."""
    readings: list[Reading] = [_Quote(c, cards[c.citations[0].source_id]) for c in cited]
    lines = [line for reading in readings for line in reading.lines]
    wanted, parties = Wanted(text), parties_of(text, readings)
    if not wanted.figures:
        return ""
    ruling = ruling_on_figures(Statement(text, (), "en"), wanted, parties, readings, lines)
    return "" if ruling.verdict == "supported" else ruling.reason


def stray_words(label: str, given: str) -> list[str]:
    """The words of a table's head that are not in `given`, even in part."""
    known, folded = content_terms(given), fold(given)
    words = (word.text for word in words_in(label) if word.is_content)
    return [
        word
        for word in words
        if (content_terms(word) - known if word.isascii() else set(word).isdisjoint(folded))
        and word not in ("数量", "number")
    ]
