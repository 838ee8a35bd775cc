"""What a chapter has promised its book. The Reviewer holds the draft to it."""

from dataclasses import dataclass
from typing import Literal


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
