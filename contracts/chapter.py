"""What a chapter has promised its book. The Reviewer holds the draft to it."""

import re
from dataclasses import dataclass
from typing import Literal

from factdesk.contracts.values import one_line

MAX_PROMISES = 30  # goals and scope together: each is searched for
MAX_ENTRIES = 2_000
MAX_ENTRY_CHARACTERS = 500

# What the reader will do with a subject is no part of the subject.
_LEARNING = re.compile(
    r"(?:(?:the )?(?:reader|student)s? (?:will|can|should) )?(?:be able to )?"
    r"(?:explain|describe|understand|know|learn(?: about)?|identify|summari[sz]e|recogni[sz]e) "
    r"|(?:读者|学生)?(?:能够|能|可以)?(?:了解|理解|掌握|熟悉|知道|说明|说出|解释|描述|概述|列举)(?![书器权性])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Term:
    use: str
    avoid: tuple[str, ...] = ()


@dataclass(frozen=True)
class Neighbour:
    title: str
    covers: tuple[str, ...] = ()  # subjects that belong to it, and not here


@dataclass(frozen=True)
class ChapterContract:
    goals: tuple[str, ...] = ()  # what the reader will have learnt
    scope: tuple[str, ...] = ()
    non_scope: tuple[str, ...] = ()
    terms: tuple[Term, ...] = ()
    neighbours: tuple[Neighbour, ...] = ()
    primary_sources_only: bool = False
    lowest_grade: Literal["A", "B", "C", "D"] = "D"

    def __post_init__(self) -> None:
        entries = [*self.goals, *self.scope, *self.non_scope]
        entries += [word for term in self.terms for word in (term.use, *term.avoid)]
        entries += [words for each in self.neighbours for words in (each.title, *each.covers)]
        if len(self.goals) + len(self.scope) > MAX_PROMISES:
            raise ValueError(f"a chapter can have at most {MAX_PROMISES} goals and scope entries")
        if len(entries) > MAX_ENTRIES:
            raise ValueError(f"a chapter contract can have at most {MAX_ENTRIES:,} entries")
        for entry in entries:
            if len(entry) > MAX_ENTRY_CHARACTERS or not any(map(str.isalnum, entry)):
                raise ValueError(
                    f"each entry of a chapter contract needs words, in at most "
                    f"{MAX_ENTRY_CHARACTERS} characters: {entry[:40]!r}"
                )


def subject_of(promise: str) -> str:
    """A goal or a scope entry as a heading: "Explain how fares are set." is "How fares are set"."""
    text = one_line(promise).rstrip(".。;；")
    verb = _LEARNING.match(text)
    subject = (text[verb.end() :].lstrip() if verb else "") or text
    # A name such as iPhone keeps its case.
    return subject[0].upper() + subject[1:] if subject.split()[0].islower() else subject
