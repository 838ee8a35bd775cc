"""Tells apart the things that share the name in a question."""

import re
from functools import cached_property
from itertools import combinations

from factdesk.agents.verifier.answers import Answer
from factdesk.agents.verifier.asked import Asked
from factdesk.agents.verifier.editions import OPENING_CHARACTERS
from factdesk.agents.verifier.passages import Passage
from factdesk.agents.verifier.wording import copied_share, term_set

SAME_TEXT = 0.5  # the share of wording from which two sources are one text, changed
RELATED_TEXT = 0.1

_WORD = r"(?:[A-ZÀ-Þ][\w'’.-]{0,30}|\d{1,4}(?:st|nd|rd|th)?)"
# "Springfield, Illinois", "Turkey Shoot (1982 film)", "Property Act 1870", 张伟（画家）.
_QUALIFIED = re.compile(
    rf"(?P<name>\w{{1,30}})(?P<comma>(?: ?, {_WORD}(?: {_WORD}){{0,3}}(?<!['’]s)\b){{0,2}})"
    r"(?P<year> [12]\d{3}\b)?,?(?: ?[(（](?P<bracket>[^()（）]{1,60})[)）])?"
)
_NO_QUALIFIER = re.compile(
    r"\b(?:also|known|born|pronounced|formerly)\b(?! \d{4}\s*$)|简称|又[名称]"
)


class Namesakes:
    def __init__(self, asked: Asked, passages: list[Passage]) -> None:
        self._asked = asked
        self._passages = passages
        self._marks = {passage: self._marks_of(passage) for passage in passages}

    def may_be(self, one: Answer, other: Answer) -> bool:
        first, second = one.passage, other.passage
        answers = term_set(one.text) | term_set(other.text)
        if self._differ(first, second, answers):
            return True
        shared = copied_share(first.edition.plain, second.edition.plain)
        if shared >= SAME_TEXT:
            return False
        if self._differ(first, second, frozenset()) and not one.figures:
            return True  # "Feel the Fire (Family Brown album)"
        if self._other_subjects(one, other):
            return True
        if not self._is_ambiguous or shared >= RELATED_TEXT:
            return False
        return not (self._marks[first] - answers) & self._marks[second]

    @cached_property
    def _is_ambiguous(self) -> bool:
        """Whether the sources show that the name has more than one bearer."""
        return any(
            one.source_id != other.source_id
            and self._differ(one, other, frozenset())
            and copied_share(one.edition.plain, other.edition.plain) < SAME_TEXT
            for one, other in combinations(self._passages, 2)
        )

    def _differ(self, one: Passage, other: Passage, answers: frozenset[str]) -> bool:
        first, second = self._marks[one] - answers, self._marks[other] - answers
        return bool(first - second and second - first)

    def _other_subjects(self, one: Answer, other: Answer) -> bool:
        first, second = (term_set(_subject(answer.passage)) for answer in (one, other))
        return bool(first - second and second - first)

    def _marks_of(self, passage: Passage) -> frozenset[str]:
        """The words that its source sets beside the name to say which bearer it means."""
        opening = passage.edition.text[:OPENING_CHARACTERS]
        for text in (passage.title, opening, passage.text[:OPENING_CHARACTERS]):
            for found in _QUALIFIED.finditer(text):
                bracket = found["bracket"] or ""
                written = f"{found['comma']} {found['year'] or ''} "
                written += "" if _NO_QUALIFIER.search(bracket) else bracket
                marks = term_set(written) - self._asked.terms
                name = found["name"]
                if marks and not name.islower() and term_set(name) & self._asked.terms:
                    return marks
        return frozenset()


def _subject(passage: Passage) -> str:
    """What a reference article is about: a title that its first sentence takes up."""
    name = re.split(r"[(（,]", passage.title)[0]
    document = passage.edition.document
    body = next((block for block in document.blocks if block.is_evidence), None)
    if not body or not term_set(name) or passage.edition.about.official:
        return ""
    opening = document.text[body.start : body.start + OPENING_CHARACTERS]
    return (
        passage.title
        if term_set(name) <= term_set(opening) and not name.strip().endswith(".")
        else ""
    )
