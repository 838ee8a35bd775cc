"""The report as outsiders see it. Names here are a promise, and every field is always present."""

from collections.abc import Iterator
from typing import Literal

from factdesk.contracts.claims import Gap, Standing
from factdesk.contracts.decisions import Action
from factdesk.contracts.documents import Locator
from factdesk.contracts.gate import ItemKind, ReviewState
from factdesk.contracts.package import LibraryScope
from factdesk.contracts.review import VerdictBasis, VerdictKind
from factdesk.contracts.sources import Grade
from factdesk.contracts.task import Way
from factdesk.contracts.values import Language, Value

# What to show a reader for a standing: an official text is the authority for its own content.
Basis = Literal["official_text", "confirmed", "single_source", "disputed", "superseded", "chosen"]
# How a conflict stands: undecided, ended by a later text, or as an editor has decided.
Outcome = Literal["open", "superseded", "chosen", "kept", "reworded"]
SideState = Literal["open", "current", "superseded", "chosen", "set_aside"]
NeedState = Literal["answered", "partly_answered", "disputed", "gap"]


class ReportCitation(Value, frozen=True):
    """`quote` is the source's `text[start:end]`, counted in code points."""

    source_id: str
    start: int
    end: int
    quote: str
    locator: Locator
    place: str  # the locator in the report's language; empty if the source has no structure
    ocr: bool


class ReportAmendment(Value, frozen=True):
    """How a unit differs between two editions. The side that it is not in is empty."""

    kind: Literal["added", "dropped", "changed"]
    old: str
    new: str
    old_citations: tuple[ReportCitation, ...]
    new_citations: tuple[ReportCitation, ...]


class ReportSentence(Value, frozen=True):
    id: str
    kind: Literal["claim", "frame", "judgement"]
    text: str  # no reference marks; may hold line breaks
    verdict: VerdictKind | None  # never null for a claim
    standing: Standing | None  # null unless it is a claim
    citations: tuple[ReportCitation, ...]
    rests_on: tuple[str, ...]  # of a judgement: ids of this report's claim sentences
    attribution: str  # goes before the text
    quoted: bool  # the text is the source's own words
    basis: Basis | None
    verdict_reason: str
    overridden_by: str | None  # the person who kept it despite its verdict
    superseded_by: str | None  # a source id
    conflict_id: str | None
    claim_ids: tuple[str, ...]  # in the package's ledger
    author: str | None  # the person who wrote or reworded it
    derived: bool = False  # worked out by code from the cited figures
    attributed_to: str = ""  # the start of `attribution`, which names the source
    setting: str = ""  # the rest of it: the article, whose, who speaks, which year, a plan
    answer: str = ""  # the words of `text` that were asked for; in a grid, the cell's value
    part: str = ""  # of its source, in a survey or a list
    heading: str = ""  # the source's own, where the quote opens with it
    stress: str = ""  # the words of `text` that its writer set in bold
    corrects: str = ""  # the words of the question that it shows to be wrong
    amendment: ReportAmendment | None = None
    verdict_basis: VerdictBasis = ""  # what `supported` rests on
    lacking: tuple[str, ...] = ()  # its words that its passages do not have
    code: bool = False  # it quotes a block of code, in which white space counts


class ReportPoint(Value, frozen=True):
    """A checked figure of a table, as a chart shows it."""

    sentence_id: str
    label: str
    value: float
    written: str


class ReportBlock(Value, frozen=True):
    """Lays a section's sentences out by id."""

    kind: Literal["paragraph", "list", "table", "chart", "code", "placeholder", "unsourced"]
    sentence_ids: tuple[str, ...]
    title: str  # a sub-heading above the block
    numbered: bool
    first_number: int | None  # numbers run on through the report
    rows: tuple[tuple[str, ...], ...]  # of a table: sentence ids, the head row first
    text: str  # of code, a placeholder or an unsourced answer; of a chart, what it measures
    points: tuple[ReportPoint, ...] = ()  # of a chart
    grid: bool = False  # a table with heads above and beside, in which each cell is one need


class ReportSection(Value, frozen=True):
    id: str
    title: str
    sentences: tuple[ReportSentence, ...]
    blocks: tuple[ReportBlock, ...]
    note: str = ""  # how many passages or changes there were, if they are not all here


class ReportNeed(Value, frozen=True):
    """One thing that was asked, and how it stands in this version."""

    id: str
    text: str
    way: Way
    row: str  # with `column`: the heads of its cell
    column: str
    state: NeedState
    gap: Gap  # the cause, where one is known
    missing: str  # the document that is lacking, or has one edition only
    found: int  # passages or changes
    shown: int


class ReportPassage(Value, frozen=True):
    """On the subject of a need that is a gap. It answers nothing, and was not checked."""

    text: str
    citations: tuple[ReportCitation, ...]
    quoted: bool
    question: str


class ReportSide(Value, frozen=True):
    text: str
    citations: tuple[ReportCitation, ...]
    quoted: bool
    superseded: bool
    state: SideState = "open"


class ReportConflict(Value, frozen=True):
    id: str
    sides: tuple[ReportSide, ...]  # the current text first, where one supersedes the others
    question: str
    reason: str
    needs_person: bool  # false where one side supersedes the rest
    outcome: Outcome = "open"
    decision: "ReportDecision | None" = None  # the one in force


class ReportSource(Value, frozen=True):
    id: str
    name: str
    url: str | None
    grade: Grade
    title: str
    path: str
    issuer: str
    authors: tuple[str, ...]
    number: str  # 文号
    date: str
    official: bool
    version: int
    accessed: str
    digest: str  # SHA-256 of the snapshot's text
    superseded: bool
    abstract_only: bool = False
    retracted: bool = False
    location_unknown: bool = False  # a knowledge base gave the passage without its place


class ReportScope(Value, frozen=True):
    libraries: tuple[LibraryScope, ...]
    web: bool  # searched, not merely asked for
    papers: bool
    knowledge_bases: tuple[str, ...]


class ReportOpenItem(Value, frozen=True):
    key: str  # what an override names
    kind: ItemKind
    description: str
    sentence_id: str | None


class ReportDecision(Value, frozen=True):
    id: str
    person: str
    time: str  # ISO, UTC
    reason: str
    package_digest: str
    subject: str  # of a decision on an item: what the item said
    action: Action
    text: str  # the side that was chosen, or the new wording
    scope: str
    reservations: str
    ai_disclosure: str
    refresh_on: str
    lapsed: bool = False  # what it settled has changed or gone since


class Report(Value, frozen=True):
    title: str
    language: Language
    sections: tuple[ReportSection, ...]
    conflicts: tuple[ReportConflict, ...]
    limitations: tuple[str, ...]
    sources: tuple[ReportSource, ...]  # in order of first citation
    question: str
    template: str
    date: str
    scope: ReportScope
    record_id: str
    version: int
    digest: str  # of the package
    review_state: ReviewState
    open_items: tuple[ReportOpenItem, ...]
    accepted: ReportDecision | None  # with open items: a source has changed since
    overrides: tuple[ReportDecision, ...]  # every decision on an item
    returned: ReportDecision | None = None  # this version went back to its author
    needs: tuple[ReportNeed, ...] = ()
    related: tuple[ReportPassage, ...] = ()

    def sentences(self) -> Iterator[ReportSentence]:
        for section in self.sections:
            yield from section.sentences

    @property
    def on_one_reader(self) -> int:
        """How many sentences one model alone has passed."""
        return len({s.text for s in self.sentences() if s.verdict_basis == "one_reader"})
