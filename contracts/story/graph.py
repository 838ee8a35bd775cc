"""The story graph: what was decided, why, and what has changed since."""

from typing import Literal

from factdesk.contracts.values import Value

ItemType = Literal["story_line", "event", "entity", "entity_change", "relation", "summary"]
EventKind = Literal["decision", "change", "discussion", "milestone"]
EntityKind = Literal["claim", "document", "name"]
ChangeKind = Literal["proposed", "added", "verified", "revised"]
RelationKind = Literal["supports", "depends_on", "contrasts", "related"]
ItemKind = Literal["research", "library", EventKind, EntityKind, ChangeKind, RelationKind, "stage"]
# A fact that a source holds; an automatic inference; a link to be checked; a user's own word.
Basis = Literal["source_fact", "inference", "to_check", "confirmed"]
SourceKind = Literal["report", "decision", "message", "source_change", "document"]
# Gone: purged, deleted or withdrawn. No access: it is no longer shared with this user.
SourceState = Literal["available", "gone", "no_access"]
SourceVersion = Literal["snapshot", "current"]
ContextMode = Literal["current", "timeline"]
CorrectionAction = Literal["add", "edit", "confirm", "remove"]
SuggestionKind = Literal[
    "open_item", "revised_decision", "contradiction", "source_changed", "recurring_entity"
]
# Outdated: a later review found the matter settled before the user answered.
SuggestionState = Literal["open", "accepted", "dismissed", "outdated"]

BY_RULES, BY_USER = "rules", "user"
SEARCH_PAGE, MAX_SEARCH_PAGE = 10, 50
CONTEXT_PAGE, MAX_CONTEXT_PAGE = 50, 500
READ_CHARACTERS, MAX_READ_CHARACTERS = 4000, 8000


class Reference(Value, frozen=True):
    """`quote` is `text[start:end]` of a source as a review read it."""

    source_id: str  # for /story-graph/sources/{id}
    kind: SourceKind
    title: str
    start: int
    end: int
    quote: str


class Passage(Value, frozen=True):
    """A span in a library's snapshot, as in a report's citation."""

    source_id: str  # for /sources/{id}
    document_id: str
    title: str
    start: int
    end: int
    quote: str


class StoryItem(Value, frozen=True):
    """Anything in the graph. `kind` says which sort of its `type` it is."""

    id: str
    type: ItemType
    kind: ItemKind
    story_line_id: str
    title: str
    text: str  # plain text, which may hold line breaks
    time: str  # ISO, UTC; of a story line, that of its last event
    basis: Basis
    written_by: str = BY_RULES  # "rules", "user", or "model:" and the language model's name
    references: tuple[Reference, ...] = ()
    passages: tuple[Passage, ...] = ()
    state: ChangeKind | None = None  # of an entity: its last change
    from_id: str | None = None  # of a relation; of an entity change, its entity
    to_id: str | None = None  # of a relation; a cited document may not be in the graph itself
    record_id: str | None = None
    document_id: str | None = None
    library_id: str | None = None
    current: bool = True  # false once a later decision, version or summary has replaced it
    gone: bool = False  # its words were purged
    removed: bool = False  # by the user, who can undo that
    automatic_text: str | None = None  # what reviews say now, if the user's own words differ
    review_id: str | None = None  # the review that found it


class StorySource(Value, frozen=True):
    """Something that a review read. Unless it is available, nothing but its kind and time shows."""

    id: str
    kind: SourceKind
    state: SourceState
    time: str
    story_line_id: str
    title: str = ""
    characters: int = 0
    record_id: str | None = None
    document_id: str | None = None
    library_id: str | None = None
    library_source_id: str | None = None  # of a document: for /sources/{id}


class SourceText(Value, frozen=True):
    source: StorySource
    version: SourceVersion
    text: str | None  # null unless it is available
    offset: int
    next_offset: int | None
    total_characters: int
    changed: bool  # the snapshot is no longer what the report or document says
    notice: str = ""  # why there is no text


class Coverage(Value, frozen=True):
    """How much of a story line its context rests on."""

    sources_read: int
    sources_gone: int
    unread: int  # records and documents with something that no review has read yet
    reviewed_at: str | None
    items_total: int
    complete: bool  # nothing is unread, and this page is the whole context


class Context(Value, frozen=True):
    item: StoryItem
    story_line: StoryItem | None
    mode: ContextMode
    items: tuple[StoryItem, ...]  # current: what holds now; timeline: what happened, oldest first
    linked: tuple[StoryItem, ...]  # the other ends of the relations among `items`
    gone: tuple[StorySource, ...]  # what the story line once rested on, and can no longer show
    coverage: Coverage
    next_cursor: str | None


class Correction(Value, frozen=True):
    id: str
    item_id: str
    action: CorrectionAction
    title: str  # the item's, as it was before
    text: str
    time: str
    undone: bool


class Suggestion(Value, frozen=True):
    id: str
    kind: SuggestionKind
    state: SuggestionState
    title: str
    text: str
    item_id: str  # its place in the story graph
    story_line_id: str
    record_id: str | None
    grounds: tuple[StoryItem, ...]
    review_id: str
    created_at: str


class Feedback(Value, frozen=True):
    """What the story graph has to say of one record. Empty while it is off."""

    enabled: bool
    story_line_id: str | None = None
    summary: StoryItem | None = None
    events: tuple[StoryItem, ...] = ()  # the newest first
    suggestions: tuple[Suggestion, ...] = ()
    unread: bool = False  # the record has changed since it was last reviewed


class DocumentLine(Value, frozen=True):
    """A story line that a library document takes part in, and the passages by which it does."""

    story_line: StoryItem
    items: tuple[StoryItem, ...]
    passages: tuple[Passage, ...]


class Carried(Value, frozen=True):
    """Something of the story graph that a user took into a record's conversation."""

    id: str  # of an item or a source
    title: str
    source_ids: tuple[str, ...] = ()  # the library snapshots that it draws on, for a purge to find


class NotePreview(Value, frozen=True):
    library_id: str
    document_id: str | None  # null for a new note
    name: str
    added: str  # Markdown
    text: str  # the whole note as it would be saved
    digest: str  # saving names it, so that what is saved is what was seen
