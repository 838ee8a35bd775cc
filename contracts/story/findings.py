"""What a review makes of its sources, on the way to the store."""

from dataclasses import dataclass, field
from typing import Literal

from factdesk.contracts.story.graph import (
    BY_RULES,
    Basis,
    ChangeKind,
    ItemKind,
    ItemType,
    Passage,
    Reference,
    SourceKind,
    SuggestionKind,
)
from factdesk.contracts.values import Value, text_digest

PartKind = Literal["document", "record"]

MAX_QUOTE_CHARACTERS = 600


def story_id(prefix: str, user_id: str, *parts: object) -> str:
    """The same whenever its parts are, so that reading a source again adds nothing twice."""
    return f"{prefix}_{text_digest(chr(31).join(map(str, (user_id, *parts))))[:20]}"


def line_id(user_id: str, root_record_or_library_id: str) -> str:
    return story_id("line", user_id, root_record_or_library_id)


def document_entity_id(user_id: str, document_id: str) -> str:
    return story_id("ent", user_id, document_id)


class Holders(Value, frozen=True):
    """Whose words something repeats. It is seen only with all of them, and goes with any."""

    record_id: str | None = None
    other_record_id: str | None = None
    document_id: str | None = None
    other_document_id: str | None = None
    library_id: str | None = None

    def joined(self, other: "Holders") -> "Holders | None":
        """None if the two together have more than two records or two documents."""
        pair = (self, other)
        records = [*dict.fromkeys(i for h in pair for i in (h.record_id, h.other_record_id) if i)]
        documents = [
            *dict.fromkeys(i for h in pair for i in (h.document_id, h.other_document_id) if i)
        ]
        if len(records) > 2 or len(documents) > 2:
            return None
        (record, other_record), (document, other_document) = (
            [*ids, None, None][:2] for ids in (records, documents)
        )
        library = self.library_id or other.library_id
        return Holders(record, other_record, document, other_document, library)


class Snapshot(Value, frozen=True):
    """A source as a review reads it."""

    id: str
    kind: SourceKind
    line_id: str
    holders: Holders
    origin: str  # the package version, or the id of the decision, message or library snapshot
    title: str
    text: str
    time: float

    def at(self, start: int, end: int) -> Reference:
        end = min(end, start + MAX_QUOTE_CHARACTERS, len(self.text))
        return Reference(self.id, self.kind, self.title, start, end, self.text[start:end])

    def saying(self, words: str = "") -> Reference:
        """Where it has these words; failing that, its beginning."""
        start = self.text.find(words) if words else -1
        return self.at(start, start + len(words)) if start >= 0 else self.at(0, len(self.text))


class NewItem(Value, frozen=True):
    """An item of the story graph."""

    id: str
    type: ItemType
    kind: ItemKind
    line_id: str
    holders: Holders
    time: float
    title: str
    text: str = ""
    references: tuple[Reference, ...] = ()
    passages: tuple[Passage, ...] = ()
    basis: Basis = "source_fact"
    written_by: str = BY_RULES
    state: ChangeKind | None = None
    from_id: str | None = None
    to_id: str | None = None
    key: str | None = None  # what it may have in common with entities elsewhere
    passing: bool = False  # it is current only while its story line's `CurrentItems` names it
    terms: str = ""  # empty: it is not searched for


class NewSuggestion(Value, frozen=True):
    """A suggestion. It is kept only if the review that gives it also found `item_id`."""

    id: str
    kind: SuggestionKind
    line_id: str
    item_id: str
    title: str
    text: str
    grounds: tuple[str, ...]  # ids of items
    passing: bool = False


class CurrentItems(Value, frozen=True):
    """The passing items and suggestions of a story line that hold now."""

    line_id: str
    ids: frozenset[str]


class ReadMark(Value, frozen=True):
    """How a record or a document stood when it was read. While it stands so, nothing is new."""

    stamp: float  # a record's last change; a document's last version
    tally: int  # a record's messages; 1 for a document that is in its library
    since: float = 0  # what is older lay outside the period, and was not read


class Part(Value, frozen=True):
    """A record or a document on a review's list."""

    position: int
    kind: PartKind
    id: str


@dataclass
class Piece:
    """The least that a review commits: a stretch of one source, or the end of a part."""

    part: Part
    snapshot: Snapshot | None = None
    start: int = 0
    end: int = 0
    items: list[NewItem] = field(default_factory=list)
    hints: list[NewSuggestion] = field(default_factory=list)
    text_now: str | None = None  # of a revised document: what it no longer says is history
    standing: CurrentItems | None = None
    line_id: str = ""
    mark: ReadMark | None = None

    @property
    def ends_part(self) -> bool:
        return self.snapshot is None
