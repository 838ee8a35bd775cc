"""What the checker is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from factdesk.contracts.review import SecondReading, VerdictBasis, VerdictKind
from factdesk.contracts.sources import Citation, Source
from factdesk.contracts.values import Language, Value

# A claim is checked whole. Of advice, only the facts that it presupposes are. Anyone's draft does
# not say which a sentence is.
Voice = Literal["claim", "judgement", "unlabelled"]


@dataclass(frozen=True)
class Statement:
    text: str
    sources: tuple[Source, ...]
    language: Language  # of the reason
    cited: tuple[Citation, ...] = ()  # where to look first; their quotes are never read
    only_cited: bool = False  # it may rest on nothing else in its sources
    voice: Voice = "claim"
    may_be_comment: bool = False  # a model's words as the author, marked as such for the reader
    after: str = ""  # the sentences that its opening words point back to
    superseded: Mapping[str, str] = field(default_factory=dict)  # by source id, what replaces it
    articles: tuple[str, ...] = ()  # where in its source it says that this stands
    editions: Mapping[Citation, str] = field(default_factory=dict)  # what a comparison found


class Ruling(Value, frozen=True):
    verdict: VerdictKind
    reason: str
    spans: tuple[Citation, ...] = ()  # the one that decided it first
    beyond_use: bool = False
    incomplete: bool = False  # a model failed, so another try may end otherwise
    basis: VerdictBasis = ""
    lacking: tuple[str, ...] = ()  # its words that the passages do not have
    # What the entailment model read. Where code decided this is empty, and nothing overrules it.
    read: tuple[Citation, ...] = ()
    second_reading: SecondReading = ""
