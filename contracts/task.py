"""What the user asks for, and the plan for answering it.

People write and edit these, so they are dataclasses: Pydantic validates them, msgspec carries them.
"""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from factdesk.contracts.chapter import ChapterContract
from factdesk.contracts.context import Mood
from factdesk.contracts.errors import BadInput
from factdesk.contracts.language import language_of
from factdesk.contracts.values import Language

Mode = Literal["quick", "deep"]
ResearchType = Literal["concept", "comparison", "trend", "technical", "market", "decision"]

# How a need is read: the statement that answers, every passage that qualifies, a document by its
# outline, two editions unit by unit, or the operands of a sum.
Way = Literal["fact", "all", "survey", "changes", "compute"]

MAX_QUESTION_CHARACTERS = 4_000
MAX_REPORT_WORDS = 50_000
MAX_COLUMNS = 20
MAX_GRID_CELLS = 5_000
CELL_WORDS = 1_000  # more than a quote can have
PROBLEMS = "problems"  # the aspect of a need that asks what falls short
DEFAULT_WORDS: dict[Mode, int] = {"quick": 600, "deep": 2_000}
OVER_ASKED = 1.25  # of a length that the question names

# As a clause of its own, or after a word that makes it a wish: "a limit of 500 words" is neither.
_LENGTH = re.compile(
    r"(?:[，,]\s*|(?<=[。？！.?!])\s*|\s+(?:in|of)\s+(?=about|around|roughly)|\s+in\s+)"
    r"(?:(?:about|around|roughly|under|at most|within)\s+|篇幅|字数|控制在|大?约|不超过|写){0,3}"
    r"(?P<number>\d{1,2},\d{3}|\d{2,5})\s*(?:words\b|(?P<zh>字)(?:左右|以内|上下)?)"
    r"(?:(?<=words)(?=[,.?]|$)|(?<!words)(?=[，。？]|$))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Material:
    """One document to search, in its newest version; with a span, just that passage."""

    source_id: str
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True)
class Turn:
    """One exchange of a conversation, for a language model. It is no evidence."""

    asked: str
    answered: str = ""


@dataclass(frozen=True)
class Task:
    question: str
    mode: Mode = "quick"
    template: str = "report"
    max_words: int | None = None
    library_ids: tuple[str, ...] = ()
    web: bool = False
    papers: bool = False
    language: Language | None = None
    knowledge_bases: tuple[str, ...] = ()  # by the names that the settings give them
    starting_papers: tuple[str, ...] = ()  # DOIs, arXiv ids or BibTeX
    from_year: int | None = None  # of papers
    to_year: int | None = None
    model: str | None = None  # one that the settings list; "none" is quote mode
    max_tokens: int | None = None
    guidance: str = ""  # wishes about emphasis and wording, for a language model
    topic: str = ""  # the record's title, and a context for every search
    goal: str = ""
    scope: str = ""
    audience: str = ""
    materials: tuple[Material, ...] = ()
    approve_outline: bool = False  # stop before writing, until the outline is approved
    chapter: ChapterContract | None = None
    template_source: str = ""  # of a user's own template, so that a later change alters no record
    columns: tuple[str, ...] = ()  # questions to ask of every document, for a grid
    after: str = ""  # of a follow-up: what was last asked, or the sentences that it is about
    conversation: tuple[Turn, ...] = ()  # of a follow-up: all that came before, oldest first
    last_words: int = 0  # of a new version: the length of the one that `guidance` speaks of

    @property
    def report_language(self) -> Language:
        return self.language or language_of(self.question)

    @property
    def word_budget(self) -> int:
        """A question may ask for more than its mode gives."""
        found = _LENGTH.search(self.question)
        asked = int(found["number"].replace(",", "")) / (2 if found["zh"] else 1) if found else 0
        allowed = min(round(OVER_ASKED * asked), MAX_REPORT_WORDS)
        return self.max_words or max(DEFAULT_WORDS[self.mode], allowed)

    @property
    def subject_matter(self) -> str:
        """The question without the length that it asks for, which no source has to hold."""
        rest = re.sub(r"(?<=[。？！.?!])[。.]$", "", _LENGTH.sub("", self.question))
        return rest if any(map(str.isalnum, rest)) else self.question

    def words_for(self, plan: "Plan") -> int:
        """The most that its report may state. Only the user's own limit cuts a grid."""
        cells = 0 if self.max_words else sum(need.is_cell for need in plan.sub_questions)
        return self.word_budget + cells * CELL_WORDS

    def changed(self, **changes: Any) -> "Task":
        return replace(self, **changes)

    def validate(self) -> None:
        if not any(character.isalnum() for character in self.question):
            raise BadInput("the question is empty", code="empty_question")
        if len(self.question) > MAX_QUESTION_CHARACTERS:
            raise BadInput(
                f"the question is longer than {MAX_QUESTION_CHARACTERS:,} characters",
                code="question_too_long",
            )
        for name in ("guidance", "topic", "goal", "scope", "audience"):
            if len(getattr(self, name)) > MAX_QUESTION_CHARACTERS:
                raise BadInput(f"the {name} is longer than {MAX_QUESTION_CHARACTERS:,} characters")
        if self.max_tokens is not None and self.max_tokens < 1:
            raise BadInput("max_tokens must be at least 1")
        if self.max_words is not None and not 1 <= self.max_words <= MAX_REPORT_WORDS:
            raise BadInput(f"max_words must be between 1 and {MAX_REPORT_WORDS:,}")
        self._validate_columns()

    def validate_grid(self, documents: int) -> None:
        """Once it is known how many documents would be its rows."""
        if self.columns and not documents:
            raise BadInput("a grid needs documents to ask", code="grid_needs_documents")
        if (cells := documents * len(self.columns)) > MAX_GRID_CELLS:
            raise BadInput(
                f"{documents:,} documents by {len(self.columns)} questions make {cells:,} cells; "
                f"a grid has at most {MAX_GRID_CELLS:,}",
                code="grid_too_large",
            )

    def _validate_columns(self) -> None:
        if len(self.columns) > MAX_COLUMNS:
            raise BadInput(f"a grid has at most {MAX_COLUMNS} columns", code="grid_too_large")
        if len({" ".join(column.split()) for column in self.columns}) < len(self.columns):
            raise BadInput("two columns ask the same question", code="bad_column")
        for number, column in enumerate(self.columns, 1):
            try:
                Task(column).validate()
            except BadInput as error:
                raise BadInput(f"column {number}: {error}", code="bad_column") from None
        outside = self.web or self.papers or self.starting_papers or self.knowledge_bases
        if self.columns and outside:
            raise BadInput(
                "a grid asks your own documents, not the web, papers or a knowledge base",
                code="grid_needs_documents",
            )


Boundary = Literal["period", "region", "audience", "material"]


@dataclass(frozen=True)
class Clarification:
    """A question to the user, about a boundary that the task leaves open."""

    id: Boundary
    text: str
    choices: tuple[str, ...] = ()  # empty: any answer


@dataclass(frozen=True)
class SubQuestion:
    """A need: one thing that the answer must hold."""

    id: str
    text: str  # stands alone, and reads well as a heading
    queries: tuple[str, ...] = ()  # further wordings to search for
    way: Way = "fact"
    subject: str = ""  # whose: a place, a company, a law
    aspect: str = ""  # what is asked of the subject
    years: tuple[int, ...] = ()
    mood: Mood = ""  # results or plans, where the question tells them apart
    document_ids: tuple[str, ...] = ()  # to read, in their newest versions; none means any
    row: str = ""  # with `column`: the heads of its cell in a grid
    column: str = ""

    @property
    def is_cell(self) -> bool:
        return bool(self.row and self.column)

    @property
    def is_read_whole(self) -> bool:
        """Its claims are the answer together, and none of them alone."""
        return self.way in ("all", "survey", "changes") and not self.is_cell


@dataclass(frozen=True)
class Plan:
    sub_questions: tuple[SubQuestion, ...]
    summary: str = ""
    research_type: ResearchType = "concept"
