"""What the checker is asked, and what it answers."""

from dataclasses import dataclass

from factdesk.contracts.review import VerdictKind
from factdesk.contracts.sources import Citation, Source
from factdesk.contracts.values import Language, Value


@dataclass(frozen=True)
class Statement:
    text: str
    sources: tuple[Source, ...]
    language: Language  # of the reason
    cited: tuple[Citation, ...] = ()  # where to look first; their quotes are never read
    advice: bool = False  # no source can bear it out, but its figures must be there


class Ruling(Value, frozen=True):
    verdict: VerdictKind
    reason: str
    spans: tuple[Citation, ...] = ()  # the one that decided it first
    beyond_use: bool = False
    incomplete: bool = False  # a model or the judge failed, so another try may end otherwise
