"""Tells apart the things that share the name in a question."""

import re
from functools import cache, cached_property
from itertools import combinations

from factdesk.agents.reading.editions import OPENING_CHARACTERS
from factdesk.agents.reading.overlap import COPY, copied_share, term_set
from factdesk.agents.roles.verifier.answers import Answer
from factdesk.agents.roles.verifier.asked import Asked
from factdesk.agents.roles.verifier.passages import Passage
from factdesk.agents.text.dates import YEAR
from factdesk.contracts.language import HAN, language_of

RELATED = 0.1  # the share of wording from which two sources are about one thing

_WORD = r"(?:[A-ZÀ-Þ][\w'’.-]{0,30}|\d{1,4}(?:st|nd|rd|th)?)"
# "Springfield, Illinois", "Low Tide (1982 film)", "Property Act 1870", 远山号（货轮）.
_QUALIFIED = re.compile(
    rf"(?P<name>\w{{1,30}})(?P<comma>(?: ?, {_WORD}(?: {_WORD}){{0,3}}(?<!['’]s)\b){{0,2}})"
    rf"(?P<year> {YEAR}\b)?,?(?: ?[(（](?P<bracket>[^()（）]{{1,60}})[)）])?"
)
_NO_QUALIFIER = re.compile(
    r"\b(?:also|known|born|pronounced|formerly)\b(?! \d{4}\s*$)|简称|又[名称]"
)
# "Larkmouth High Street is a station…": the name in full, where a text opens by defining it.
_DEFINED = re.compile(
    rf"({_WORD}(?: (?:of |the )?{_WORD}){{1,11}})[^.]{{0,80}}? (?:is|was) (?:an?|the) "
)


class Namesakes:
    def __init__(self, asked: Asked, passages: list[Passage]) -> None:
        self._asked = asked
        self._passages = passages
        self._marks = cache(self._marks_of)

    def may_be(self, one: Answer, other: Answer) -> bool:
        """Whether the two may each be right, of different bearers of the name."""
        first, second = one.passage, other.passage
        answers = term_set(one.text) | term_set(other.text)
        if self._differ(first, second, answers):
            return True
        shared = _shared_wording(first, second)
        if shared >= COPY:
            return False  # one text, changed
        if self._differ(first, second) and not one.figures:
            return True  # the answer is what tells them apart: "Low Tide (Corvid album)"
        if are_on_other_subjects(first, second):
            return True
        marks = (self._marks(first) - answers, self._marks(second) - answers)
        if shared >= RELATED or marks[0] & _known(second) or marks[1] & _known(first):
            return False
        return self._is_ambiguous

    @cached_property
    def _is_ambiguous(self) -> bool:
        """Whether the sources show that the name has more than one bearer."""
        return any(
            self._differ(one, other) and _shared_wording(one, other) < COPY
            for one, other in combinations(self._passages, 2)
        )

    def _differ(self, one: Passage, other: Passage, but: frozenset[str] = frozenset()) -> bool:
        return _apart(self._marks(one) - but, self._marks(other) - but)

    def _marks_of(self, passage: Passage) -> frozenset[str]:
        """The words that its source sets beside the name to say which bearer it means."""
        asked, opening = self._asked.terms, passage.edition.opening
        for text in (passage.title, opening, passage.text[:OPENING_CHARACTERS]):
            for found in _QUALIFIED.finditer(text):
                bracket = "" if _NO_QUALIFIER.search(found["bracket"] or "") else found["bracket"]
                marks = term_set(f"{found['comma']} {found['year'] or ''} {bracket or ''}") - asked
                if marks and _is_asked_name(found, asked):
                    return marks
        defined = _DEFINED.match(opening)
        name = term_set(defined[1]) if defined else frozenset()
        return name - asked if name & asked else frozenset()


def are_on_other_subjects(one: Passage, other: Passage) -> bool:
    """Two reference articles on different things, neither a changed copy of the other."""
    apart = _apart(term_set(_subject(one)), term_set(_subject(other)))
    return apart and _shared_wording(one, other) < COPY


def _is_asked_name(found: re.Match[str], asked: frozenset[str]) -> bool:
    name = found["name"]
    if name.isascii() or language_of(name) == "en":
        return not name.islower() and bool(term_set(name) & asked)
    # Chinese runs its words together, and brackets mostly hold a gloss, a date or a byline.
    is_kind = re.fullmatch(rf"(?:\d{{4}}年)?[{HAN}]{{2,5}}", found["bracket"] or "")
    return bool(is_kind and term_set(name[-2:]) & asked)


def _apart(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one - other and other - one)


def _shared_wording(one: Passage, other: Passage) -> float:
    return copied_share(one.edition.plain, other.edition.plain)


def _known(passage: Passage) -> frozenset[str]:
    return passage.terms | passage.edition.opening_terms | term_set(passage.surroundings)


def _subject(passage: Passage) -> str:
    """What a reference article is about: a title that its first sentence takes up."""
    name = term_set(re.split(r"[(（,]", passage.title)[0])
    taken_up = name and name <= term_set(passage.edition.opening)
    return passage.title if taken_up and not passage.edition.about.official else ""
