"""A candidate whose quotes hold, with the surroundings that say what it is about."""

import re
from functools import cached_property

from factdesk.agents.evidence.conflict_facts import Said, is_row_at, sentence_before
from factdesk.agents.reading.editions import Edition
from factdesk.agents.reading.overlap import plain, term_set
from factdesk.agents.text.quantities import Quantity
from factdesk.contracts.claims import Candidate
from factdesk.contracts.context import Context
from factdesk.contracts.language import language_of

NEAR_CHARACTERS = 600

_NO_TITLE = re.compile(r"[\w-]+(?:\.[\w-]+)+", re.ASCII)  # a host or a file name
# "Jan 16, 2023 ... " dates the page, not what the page tells of.
_DATELINE = re.compile(
    r"(?:[A-Z][a-z]{2,8}\.? \d\d?,|\d\d? [A-Z][a-z]{2,8}) \d{4} (?:\.\.\.|[…·—]) ?"
)


class Passage:
    def __init__(self, candidate: Candidate, edition: Edition, successor: str = "") -> None:
        self.candidate = candidate
        self.edition = edition
        self.source_id = edition.card.id
        self.text = _undated(candidate.text)  # what is compared; a report shows the candidate's
        self.language = language_of(self.text)
        self.successor = successor  # the id of the source that replaces its own

    def succeeds(self, other: "Passage") -> bool:
        return other.successor == self.source_id

    @cached_property
    def plain(self) -> str:
        return plain(self.text)

    @cached_property
    def title(self) -> str:
        title = self.edition.about.title
        return "" if _NO_TITLE.fullmatch(title) else title

    @cached_property
    def said(self) -> Said:
        """Its quotes may lie apart in their source, as a list's lead-in and one item do."""
        citations, document = self.candidate.citations, self.edition.document
        places = [(self.text.find(_undated(c.quote)), c) for c in citations]

        def context_at(start: int, end: int) -> Context:
            at, cited = max(
                (each for each in places if 0 <= each[0] <= start),
                key=lambda each: each[0],
                default=(-1, citations[-1]),
            )
            shift = cited.end - len(_undated(cited.quote)) - at
            span = (
                (start + shift, min(end + shift, cited.end))
                if at >= 0
                else (cited.start, cited.end)
            )
            return self.edition.contexts.at(*span)

        last = citations[-1]
        return Said(
            self.text,
            self.edition.contexts.at(last.end - len(_undated(last.quote)), last.end),
            self.source_id,
            self.title,
            _undated(sentence_before(document.text, citations[0].start)),
            is_row_at(document, last.start),
            context_at,
        )

    @cached_property
    def setting(self) -> str:
        """Its title, subject, headings and the sentence before it."""
        context = self.said.context
        words = (self.title, context.subject, *context.headings, self.said.preceding)
        return "\n".join(filter(None, words))

    @cached_property
    def surroundings(self) -> str:
        cited = self.candidate.citations[-1]
        return self.edition.text[
            max(0, cited.start - NEAR_CHARACTERS) : cited.end + NEAR_CHARACTERS
        ]

    @cached_property
    def terms(self) -> frozenset[str]:
        """Its own, and those of its setting."""
        return term_set(self.text) | term_set(self.setting)

    @property
    def figures(self) -> list[Quantity]:
        return self.said.figures


def holds(candidate: Candidate, editions: dict[str, Edition]) -> bool:
    """Whether it has quotes, and each is what the stored snapshot says at that place."""
    return bool(candidate.citations) and all(
        c.source_id in editions
        and 0 <= c.start < c.end
        and editions[c.source_id].text[c.start : c.end] == c.quote != ""
        for c in candidate.citations
    )


def _undated(text: str) -> str:
    found = _DATELINE.match(text)
    return (text[found.end() :] if found else "") or text
