"""The outline, and the draft written from it."""

from collections.abc import Iterator
from typing import Literal

from factdesk.contracts.values import Language, Value


class OutlineSection(Value, frozen=True):
    id: str
    title: str
    purpose: str  # the key of the template section that it fills
    claim_ids: tuple[str, ...] = ()  # all that its Writer may cite, in order
    conflict_ids: tuple[str, ...] = ()


class Outline(Value, frozen=True):
    title: str
    sections: tuple[OutlineSection, ...]
    left_out: tuple[str, ...] = ()  # claims that did not fit into `max_words`


class Sentence(Value, frozen=True):
    id: str  # unique in the draft, and stable while the sentence is unchanged
    kind: Literal["claim", "frame", "judgement"]
    text: str  # no reference marks
    claim_ids: tuple[str, ...] = ()  # what a claim cites, or a judgement rests on
    attribution: str = ""  # "According to …", written by code; renderers put it before the text


class Layout(Value, frozen=True):
    """Lays a section's sentences out by id."""

    kind: Literal["paragraph", "list", "table", "chart", "code", "placeholder"]
    sentence_ids: tuple[str, ...] = ()
    title: str = ""  # a sub-heading above the block
    numbered: bool = False
    rows: tuple[tuple[str, ...], ...] = ()  # of a table: sentence ids, the head row first
    text: str = ""  # of code or a placeholder


class Section(Value, frozen=True):
    id: str
    title: str
    sentences: tuple[Sentence, ...]
    blocks: tuple[Layout, ...]


class Draft(Value, frozen=True):
    title: str
    language: Language
    sections: tuple[Section, ...]

    def sentences(self) -> Iterator[Sentence]:
        for section in self.sections:
            yield from section.sentences
