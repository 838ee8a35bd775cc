"""The outline, and the draft written from it."""

from collections.abc import Collection, Iterator
from typing import Literal

from msgspec.structs import replace

from factdesk.contracts.claims import Setback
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
    "unsourced",
    "no_document",
    "one_edition",
    "unchanged",
    "no_answer",
    "see_other_sections",
    "greeting",
    "thanks",
]
# What a language model is asked to write in a section. Empty: it holds quotes in any case.
Form = Literal["", "answer", "findings", "opinion", "advice", "outlook", "overview", "indicators"]
Operation = Literal["difference", "growth"]
# What stopped a model's sentence: the Writer's own guards, the FactChecker, or the Reviewer.
Cause = Literal["guard", "check", "review", "other"]

# The ids and purposes of sections that no template lists. A template's key has no hyphen.
CORRECTION = "premise-correction"
GRID = "needs-grid"
HEADING = "-model-heading-"  # in the id of a sentence

TABLE_FORMS: tuple[Form, ...] = ("overview", "indicators")
RESTATING_FORMS: tuple[Form, ...] = ("answer", *TABLE_FORMS)  # may say what other sections say


class Group(Value, frozen=True):
    """Claims that stand together under one sub-heading, and what must be said about them."""

    title: str = ""
    sub_question_id: str = ""
    claim_ids: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    about: str = ""  # what the notes speak of, if no heading says: a document, or a question


class OutlineSection(Value, frozen=True):
    id: str
    title: str
    purpose: str  # the key of the template section that it fills
    claim_ids: tuple[str, ...] = ()  # all that its Writer may cite, in order
    conflict_ids: tuple[str, ...] = ()
    groups: tuple[Group, ...] = ()  # how `claim_ids` are arranged; none means one untitled group
    numbered: bool = False
    for_author: str = ""  # what only a person can add here
    form: Form = ""  # with one, `claim_ids` go beyond the section's own, which are in `groups`
    words: float = 0  # with a form: the section's share of `max_words`
    point: str = ""  # for its model: what it is to show. Unchecked, so never printed
    beside: tuple[str, ...] = ()  # for its model: what the other sections are on
    aim: float = 0  # for its model: the length to write, where that is less than `words` allow
    names_sources: bool = True  # not where an earlier section has named the document's only one

    def only(self, claim_ids: Collection[str]) -> "OutlineSection":
        """Without its other claims, and without the groups that this empties."""
        groups = (
            replace(group, claim_ids=tuple(id_ for id_ in group.claim_ids if id_ in claim_ids))
            for group in self.groups
        )
        return replace(
            self,
            claim_ids=tuple(id_ for id_ in self.claim_ids if id_ in claim_ids),
            # A model may write under a heading that has no claim of its own.
            groups=tuple(group for group in groups if group.claim_ids or group.notes or self.form),
        )


class Outline(Value, frozen=True):
    title: str
    sections: tuple[OutlineSection, ...]
    left_out: tuple[str, ...] = ()  # claims that did not fit into `max_words`


class Operand(Value, frozen=True):
    claim_id: str
    figure: str  # as its passage writes it


class Derivation(Value, frozen=True):
    operation: Operation
    operands: tuple[Operand, ...]


class Sentence(Value, frozen=True):
    id: str  # unique in the draft, and stable while the sentence is unchanged
    kind: Literal["claim", "frame", "judgement"]
    text: str  # no reference marks
    claim_ids: tuple[str, ...] = ()  # what a claim cites, or a judgement rests on
    attribution: str = ""  # "According to …", written by code; renderers put it before the text
    sub_question_id: str = ""  # the part that a frame speaks of
    author: str = ""  # the person who wrote or reworded it; no role changes their words
    derivation: Derivation | None = None  # of a figure that code has worked out
    settles: str = ""  # the key of the conflict in whose place an editor's decision put it
    stress: str = ""  # the words of `text` that a model set in bold

    @property
    def is_heading(self) -> bool:
        """A model's heading is also a frame, in no block, so that it gets a verdict."""
        return self.kind == "frame" and HEADING in self.id


class Layout(Value, frozen=True):
    """Lays a section's sentences out by id."""

    kind: Literal["paragraph", "list", "table", "grid", "chart", "code", "placeholder", "unsourced"]
    sentence_ids: tuple[str, ...] = ()
    title: str = ""  # a sub-heading above the block
    numbered: bool = False
    rows: tuple[tuple[str, ...], ...] = ()  # of a table or a grid: sentence ids, the head row first
    text: str = ""  # of code, a placeholder or a model's unsourced answer


class Change(Value, frozen=True):
    """What became of a model's sentence that was stopped. The verdict on it stays as it was."""

    sentence_id: str  # empty if it never reached a draft
    before: str
    action: Literal["narrowed", "quoted", "removed"]
    cause: Cause
    reason: str
    after: str = ""
    objection: str = ""  # the model's, where it disagreed


class Section(Value, frozen=True):
    id: str
    title: str
    sentences: tuple[Sentence, ...]
    blocks: tuple[Layout, ...]
    withdrawn: tuple[str, ...] = ()  # claims taken out in rework, which stay out
    model: str = ""  # the language model that was asked to write it
    setback: Setback | None = None  # why it is in quotes all the same
    offered: int = 0  # sentences that the model has offered for it
    changes: tuple[Change, ...] = ()
    edited: bool = False  # by a person, so a refresh leaves it as it is


class Draft(Value, frozen=True):
    title: str
    language: Language
    sections: tuple[Section, ...]
    withdrawn: tuple[str, ...] = ()  # claims that a person took out, which no rerun puts back

    def sentences(self) -> Iterator[Sentence]:
        for section in self.sections:
            yield from section.sentences


def claims_cited(sections: Collection[Section]) -> set[str]:
    return {id_ for section in sections for s in section.sentences for id_ in s.claim_ids}
