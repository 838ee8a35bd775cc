"""A template is data: which sections a report has, and which evidence each one holds."""

from typing import Literal

import msgspec

from factdesk.contracts.documents import GuideField
from factdesk.contracts.phrases import phrase
from factdesk.contracts.task import Mode, Task
from factdesk.contracts.values import Language

# Each claim is printed once. Sections take theirs in the order of this list, not of the page.
Holds = Literal[
    "guide",  # quotes from the named fields of a service guide
    "answer",  # the leading claim of each sub-question, or why there is none
    "earlier",  # superseded text
    "whole",  # each survey, list or comparison of editions, in a section of its own
    "problems",  # what falls short
    "results",  # what has happened
    "plans",  # targets and measures for the time ahead
    "cued",  # claims that contain one of the section's cue words
    "findings",  # whatever is left, under the sub-questions
    "parts",  # whatever is still left, in one section for each sub-question
    "cautions",  # no claims: the gaps and disagreements
    "strength",  # no claims: what each answer rests on
    "nothing",  # the author's alone
]
BY_MOOD: tuple[Holds, ...] = ("problems", "results", "plans")


class _Written(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """People write templates, so a misspelt key is an error."""


class Words(_Written, frozen=True):
    zh: str
    en: str

    @classmethod
    def from_catalogue(cls, key: str) -> "Words":
        return cls(phrase(key, "zh"), phrase(key, "en"))

    def of(self, language: Language) -> str:
        return self.zh if language == "zh" else self.en


class TemplateSection(_Written, frozen=True):
    key: str
    title: Words  # of a `whole` or `parts` section, with {question} for the sub-question
    holds: Holds
    title_after_answer: Words | None = None  # used instead when the answer has taken claims
    modes: tuple[Mode, ...] = ("quick", "deep")
    required: bool = True  # otherwise it is left out when it would be empty
    numbered: bool = False
    for_author: Words | None = None  # the section needs judgement: what its author should write
    fields: tuple[GuideField, ...] = ()
    cues: tuple[str, ...] = ()  # an English cue matches any word that starts with it
    most: int | None = None  # claims for each sub-question, when a `parts` section takes the rest

    def __post_init__(self) -> None:
        if (self.holds == "guide") != bool(self.fields):
            raise ValueError(f"section {self.key}: `fields` and holds = 'guide' go together")
        if (self.holds == "cued") != bool(self.cues):
            raise ValueError(f"section {self.key}: `cues` and holds = 'cued' go together")
        if self.required and self.holds not in ("answer", "guide") and not self.for_author:
            raise ValueError(f"section {self.key} may be empty: give it `for_author`")


def is_owed(slot: TemplateSection, task: Task) -> bool:
    """In a model's document. It may leave out what a built-in template has no material for."""
    is_kept_to = bool(task.template_source or task.chapter)
    is_spoken = task.template == "speech_draft" and slot.holds == "nothing"
    return slot.required and slot.for_author is not None and (is_kept_to or is_spoken)


class Template(_Written, frozen=True):
    name: str
    title: Words  # of the report, with {question} for the question
    sections: tuple[TemplateSection, ...]
    guide_sections: tuple[TemplateSection, ...] = ()  # used instead, for a service guide

    def __post_init__(self) -> None:
        for form in filter(None, (self.sections, self.guide_sections)):
            if len({section.key for section in form}) < len(form):
                raise ValueError("two sections have the same key")
            for mode in ("quick", "deep"):
                holds = {section.holds for section in form if mode in section.modes}
                if not holds & {"findings", "parts"}:
                    raise ValueError(f"in {mode} mode no section holds 'findings' or 'parts'")
                if not holds & {"answer", "cautions"}:
                    raise ValueError(f"in {mode} mode no section holds 'answer' or 'cautions'")

    def form(self, mode: Mode, *, guide: bool = False) -> tuple[TemplateSection, ...]:
        sections = (guide and self.guide_sections) or self.sections
        return tuple(section for section in sections if mode in section.modes)
