"""What a reader makes of a file: plain text, and structure as spans of that text."""

from typing import Literal

from msgspec.structs import replace

from factdesk.contracts.failures import StoredFailure
from factdesk.contracts.values import Value

BlockKind = Literal[
    "paragraph",
    "list_item",
    "table_row",
    "footnote",
    "code",
    "heading",
    "contents",
    "bibliography",
]
GuideField = Literal[
    "conditions", "materials", "fees", "time_limit", "window", "contact", "procedure", "other"
]


class Locator(Value, frozen=True):
    """Where a reader would find a passage in the original."""

    page: int | None = None  # from 1; a slide counts as a page
    sheet: str = ""
    row: int | None = None
    headings: tuple[str, ...] = ()  # outermost first, without the document's title
    article: str = ""  # 第二十条, Article 20


class Span(Value, frozen=True):
    """`quote` is `text[start:end]`, counted in code points."""

    start: int
    end: int
    quote: str


class Block(Value, frozen=True):
    start: int
    end: int
    kind: BlockKind = "paragraph"
    locator: Locator = Locator()
    ocr: bool = False

    @property
    def is_evidence(self) -> bool:
        return self.kind not in ("heading", "contents", "bibliography")


class TableRow(Value, frozen=True):
    """`start` and `end` are those of the row's block."""

    start: int
    end: int
    cells: tuple[str, ...]  # as shown, one for each head; the first is usually the row's label
    group: str = ""  # the label that stands over this run of rows


class Table(Value, frozen=True):
    heads: tuple[str, ...]  # one for each column; a head of several rows is joined
    rows: tuple[TableRow, ...]
    caption: str = ""
    unit: str = ""  # 万元, "Dollars in thousands"


class About(Value, frozen=True):
    """What a document says of itself. Empty where it does not say."""

    title: str = ""
    issuer: str = ""
    authors: tuple[str, ...] = ()
    number: str = ""  # 文号
    date: str = ""  # 2023, 2023-09 or 2023-09-01; of the latest revision
    version: str = ""
    official: bool = False  # a law, a regulation or a government's own document


class Document(Value, frozen=True):
    text: str
    blocks: tuple[Block, ...]  # in order, never overlapping
    about: About = About()
    guide: dict[GuideField, tuple[Span, ...]] | None = None
    skipped: tuple[StoredFailure, ...] = ()  # parts that could not be read, such as scanned pages
    tables: tuple[Table, ...] = ()  # none in snapshots that were stored before tables were kept

    def in_english(self) -> "Document":
        """With what was skipped in words, as earlier releases kept it."""
        return replace(self, skipped=tuple(map(str, self.skipped)))
