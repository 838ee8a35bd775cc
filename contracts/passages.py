"""What the search index holds: passages to find, made of statements to rank and quote."""

from factdesk.contracts.documents import Span
from factdesk.contracts.values import Language, Value


class Origin(Value, frozen=True):
    """What a search needs to know of a document without opening it."""

    title: str  # its own title; empty where it has none
    label: str  # its title, file name and issuer, for telling it from its siblings
    language: Language
    year: int | None = None
    guide: bool = False  # a service guide with fields
    place: str = ""  # the province or city whose own document it is, or the nation
    law: str = ""  # for a law or regulation, the short name that all its versions share


class Statement(Value, frozen=True):
    """A sentence, a table row, or one item of a list. `text` is the snapshot's `[start:end]`."""

    start: int
    end: int
    text: str
    lead: Span | None = None  # for an item, the words that introduce its list

    @property
    def in_full(self) -> str:
        return f"{self.lead.quote} {self.text}" if self.lead else self.text


class Excerpt(Value, frozen=True):
    """An article, a paragraph, or as much of one as a reader takes in at once."""

    statements: tuple[Statement, ...]
    heading: str = ""  # the innermost one
    article: str = ""


class Passage(Value, frozen=True):
    """An excerpt with the terms it is found by, joined by spaces."""

    origin: Origin
    excerpt: Excerpt
    title_terms: str
    terms: str
