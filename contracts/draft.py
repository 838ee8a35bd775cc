"""The outline, and the draft written from it."""

from collections.abc import Collection, Iterator
from typing import Literal

from msgspec.structs import replace

from factdesk.contracts.values import Language, Value

# What a report says about its own evidence, in a frame.
Note = Literal[
    "no_evidence",
    "gap",
    "disputed",
    "partly_disputed",
    "dispute_too_long",
    "superseded_only",
    "too_long",
    "answered_above",
    "answered_below",
    "withdrawn",
    "not_in_guide",
    "not_quoted",
    "official",
    "confirmed",
    "single_source",
    "several_sources",
    "thin",
]


class Group(Value, frozen=True):
    """Claims that stand together under one sub-heading, and what must be said about them."""

    title: str = ""
    sub_question_id: str = ""
    claim_ids: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()


class OutlineSection(Value, frozen=True):
    id: str
    title: str
    purpose: str  # the key of the template section that it fills
    claim_ids: tuple[str, ...] = ()  # all that its Writer may cite, in order
    conflict_ids: tuple[str, ...] = ()
    groups: tuple[Group, ...] = ()  # how `claim_ids` are arranged; none means one untitled group
    numbered: bool = False
    for_author: str = ""  # what only a person can add here

    def only(self, claim_ids: Collection[str]) -> "OutlineSection":
        """Without its other claims, and without the groups that this empties."""
        groups = (
            replace(group, claim_ids=tuple(id_ for id_ in group.claim_ids if id_ in claim_ids))
            for group in self.groups
        )
        return replace(
            self,
            claim_ids=tuple(id_ for id_ in self.claim_ids if id_ in claim_ids),
            groups=tuple(group for group in groups if group.claim_ids or group.notes),
        )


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
    sub_question_id: str = ""  # the part that a frame speaks of
    author: str = ""  # the person who wrote or reworded it; no role changes their words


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
    withdrawn: tuple[str, ...] = ()  # claims taken out in rework, which stay out
    edited: bool = False  # by a person, so a refresh leaves it as it is


class Draft(Value, frozen=True):
    title: str
    language: Language
    sections: tuple[Section, ...]

    def sentences(self) -> Iterator[Sentence]:
        for section in self.sections:
            yield from section.sentences
