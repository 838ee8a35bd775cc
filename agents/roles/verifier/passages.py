"""A candidate whose quotes hold, with the surroundings that say what it is about."""

import re
from functools import cached_property

from factdesk.agents.reading.editions import Edition
from factdesk.agents.reading.overlap import plain, term_set
from factdesk.agents.text.quantities import Quantity, quantities
from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.claims import Candidate
from factdesk.contracts.language import language_of

LEAD_CHARACTERS = 200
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
    def lead(self) -> str:
        """The sentence before it in its paragraph, which often names its subject."""
        start, text = self.candidate.citations[0].start, self.edition.text
        earliest = max(0, start - LEAD_CHARACTERS)
        spans = sentence_spans(text, max(earliest, text.rfind("\n", earliest, start) + 1), start)
        return _undated(text[slice(*spans[-1])]) if spans else ""

    @cached_property
    def setting(self) -> str:
        """Its title, headings and lead."""
        headings = self.candidate.citations[-1].locator.headings
        return "\n".join(filter(None, (self.title, *headings, self.lead)))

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

    @cached_property
    def figures(self) -> list[Quantity]:
        return quantities(self.text)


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
