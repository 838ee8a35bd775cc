"""Sources are snapshots; a citation is a span in one."""

from typing import Literal

from factdesk.contracts.documents import About, Document, Locator
from factdesk.contracts.policy import SourcePolicy
from factdesk.contracts.values import Value

Grade = Literal["A", "B", "C", "D"]
SourceKind = Literal["file", "page", "paper", "passage"]  # a passage is from a knowledge base


class SourceCard(Value, frozen=True):
    """One version of one document, without its text."""

    id: str
    name: str  # a file's name, without its folder
    digest: str  # of the snapshot's text
    accessed: str  # ISO date
    document_id: str = ""  # shared by all versions
    version: int = 1
    path: str = ""  # with its folder, where it came from one
    url: str | None = None
    grade: Grade = "C"
    about: About = About()
    policy: SourcePolicy = SourcePolicy()
    kind: SourceKind = "file"
    doi: str = ""
    arxiv_id: str = ""
    year: int | None = None  # of a paper
    venue: str = ""
    abstract_only: bool = False  # the snapshot is a paper's abstract, not the paper
    retracted: bool = False
    knowledge_base: str = ""  # by its name in the settings
    location_unknown: bool = False  # nobody said where in its document this passage stands

    @property
    def title(self) -> str:
        return self.about.title or self.name


class Source(Value, frozen=True):
    card: SourceCard
    document: Document


class Citation(Value, frozen=True):
    """`quote` is the snapshot's `text[start:end]`, counted in code points."""

    source_id: str
    start: int
    end: int
    quote: str
    locator: Locator = Locator()
    ocr: bool = False
