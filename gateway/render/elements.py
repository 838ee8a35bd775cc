"""What a layout is made of. The page, Markdown and Word each know how to draw all of these."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from factdesk.contracts.report import (
    ReportCitation,
    ReportPoint,
    ReportSentence,
    ReportSource,
    SideState,
)
from factdesk.gateway.render.figures import SourceFigure
from factdesk.gateway.render.references import Note

Style = Literal[
    "plain",
    "strong",
    "quoted",  # a source's own words
    "asked",  # the words that answer the question
    "heading",  # a source's heading at the start of a quote, or what a writer stressed
    "label",  # an aside in small type
    "flag",  # what a reader must not miss
    "code",
    "old",
    "new",
]


@dataclass(frozen=True)
class Text:
    """One line feed in it starts a new line, and two start a new paragraph of the same item."""

    text: str
    style: Style = "plain"


@dataclass(frozen=True)
class Mark:
    """Refers to the places that a statement rests on."""

    notes: tuple[Note, ...]
    remark: str = ""  # how far they bear it out; said in the note, so that the text reads on


@dataclass(frozen=True)
class Statement:
    """A sentence, or a side of a disagreement. On the page it opens its evidence."""

    key: str  # empty for a related passage, which was not checked
    words: tuple[Text, ...]
    citations: tuple[ReportCitation, ...] = ()
    quoted: bool = False
    basis: str | None = None
    sentence: ReportSentence | None = None
    doubt: str = ""  # a verdict other than `supported`, or "checking"
    # What stands around the words, in this order.
    lead: str = ""
    opening: str = ""
    closing: str = ""
    aside: str = ""
    mark: Mark | None = None
    label: str = ""
    flag: str = ""

    @property
    def text(self) -> str:
        return "".join(each.text for each in self.words)


Line = tuple[Text | Mark | Statement, ...]


def runs_of(line: Line) -> Iterator[Text | Mark]:
    """For a file, in which a statement is no more than its text."""
    parts = (each for part in line for each in _spread(part) if each and each != Text(""))
    for style, alike in groupby(parts, lambda part: isinstance(part, Text) and part.style):
        if not style:
            yield from alike
        elif text := "".join(part.text for part in alike if isinstance(part, Text)):
            yield Text(text, style)


def plain_text(line: Line) -> str:
    return "".join(part.text for part in runs_of(line) if isinstance(part, Text))


def _spread(part: Text | Mark | Statement) -> tuple[Text | Mark | None, ...]:
    if not isinstance(part, Statement):
        return (part,)
    quoted = (Text(part.opening, "quoted"), *part.words, Text(part.closing, "quoted"))
    after = (Text(part.aside, "label"), part.mark, Text(part.label, "label"))
    return (Text(part.lead), *quoted, *after, Text(part.flag, "flag"))


@dataclass(frozen=True)
class Heading:
    """Within a part, whose own title is a level above it."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    line: Line
    # `opening` leads into what follows; `note` remarks on what went before.
    role: Literal["body", "opening", "correction", "greeting", "note", "small"] = "body"


@dataclass(frozen=True)
class Details:
    """The date, the question and the scope."""

    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Notice:
    """Draft or accepted."""

    line: Line
    items: tuple[str, ...] = ()


@dataclass(frozen=True)
class Placeholder:
    """What only the author can write."""

    text: str


@dataclass(frozen=True)
class Items:
    lines: tuple[Line, ...]
    first_number: int | None = None


@dataclass(frozen=True)
class Table:
    rows: tuple[tuple[Line, ...], ...]  # the head row first, all of one length
    kind: Literal["plain", "grid", "changes"] = "plain"  # the last two have a head for each row


@dataclass(frozen=True)
class Chart:
    caption: str
    points: tuple[ReportPoint, ...]


@dataclass(frozen=True)
class Figure:
    picture: SourceFigure
    caption: Line


@dataclass(frozen=True)
class Code:
    text: str
    source: Line = ()  # under it: where it is from


@dataclass(frozen=True)
class Side:
    state: SideState
    label: str
    statement: Statement
    speakers: str


@dataclass(frozen=True)
class Sides:
    sides: tuple[Side, ...]


@dataclass(frozen=True)
class References:
    sources: tuple[ReportSource, ...]  # in order of first citation


Element = (
    Heading
    | Paragraph
    | Details
    | Notice
    | Placeholder
    | Items
    | Table
    | Chart
    | Figure
    | Code
    | Sides
    | References
)


@dataclass(frozen=True)
class Part:
    """A section of the report, or one of those that follow them."""

    id: str
    title: str  # a speech's opening has none
    elements: tuple[Element, ...]
