"""What one passage answers, and whether two answers are the same."""

import re
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property

from factdesk.agents.evidence.conflict import RANGE_JOINT
from factdesk.agents.evidence.conflict_facts import Said, content_words
from factdesk.agents.evidence.conflict_force import Force, opposed
from factdesk.agents.reading.overlap import likeness, plain, share, term_set, tokens
from factdesk.agents.roles.verifier.asked import Asked
from factdesk.agents.roles.verifier.passages import Passage
from factdesk.agents.text.quantities import Quantity
from factdesk.agents.text.quantity_agreement import agree, comparable, implies
from factdesk.agents.text.terms import terms
from factdesk.contracts.context import Context

SAME_WORD = 0.8  # of the letters: Sidney and Sydney, Iltutmish and Iltumish
MOST_PLAIN_WORDS = 2
ALIKE = 0.5  # of two sentences, apart from their answers
ASKED_SHARE = 0.6  # of the words of a date's clause, that the question has too


@dataclass(frozen=True)
class Answer:
    """A span of `passage.text`."""

    asked: Asked
    passage: Passage
    start: int
    end: int
    figures: tuple[Quantity, ...] = ()  # where the answer is a figure or a date
    sureness: float = 0.0
    sort: str = ""  # of a Chinese answer in words: a name, a title, Latin letters, a common noun
    force: Force | None = None  # where the answer is a yes, a no, a may or a must

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @cached_property
    def context(self) -> Context:
        return self.passage.said.context_of(self.start, self.end)

    @property
    def is_date(self) -> bool:
        return bool(self.figures) and self.figures[0].unit == "date"

    @property
    def is_asked_for(self) -> bool:
        """Whether it is of the kind asked for, and in the clause nearest to the question."""
        asked, text = self.asked, self.passage.text
        if asked.kind in ("date", "figure") and asked.language == "en" == self.passage.language:
            return bool(self.figures) and asked.could_be(self.figures[0])
        if asked.kind == "yes_no":
            rivals = [fact for fact in self.passage.said.facts if fact.force or not self.force]
        elif asked.kind in ("date", "figure", "thing") and self.figures:
            facts = self.passage.said.facts
            rivals = [fact for fact in facts if fact.figure and asked.could_be(fact.figure)]
        else:
            return False
        focus = {fact.start: asked.focus_in(text[slice(*fact.clause)]) for fact in rivals}
        if self.is_date and not self._dates_what_is_asked():
            return False
        return self.start in focus and focus[self.start] == max(focus.values())

    def _dates_what_is_asked(self) -> bool:
        """北京时间5月3日 dates the news, whatever the news is of."""
        wanted = content_words(" ".join(self.asked.around_slot))
        own = (fact.aspect for fact in self.passage.said.facts if fact.start == self.start)
        return any(share(aspect, wanted) >= ASKED_SHARE and aspect for aspect in own)

    @cached_property
    def said_without_it(self) -> Said:
        said = self.passage.said
        text, before = (words.replace(self.text, " ") for words in (said.text, said.preceding))
        return replace(said, text=text, preceding=before, context_at=None)

    @cached_property
    def words(self) -> list[str]:
        """What it adds to the question."""
        folded = self.text if self.passage.language == "zh" else " ".join(tokens(self.text))
        return [term for term in dict.fromkeys(terms(folded)) if term not in self.asked.terms]

    @property
    def is_short(self) -> bool:
        """A name or a term. Two descriptions in different words can both be true."""
        return len(term_set(" ".join(re.findall(r"\b[a-z]\w*", self.text)))) <= MOST_PLAIN_WORDS

    @property
    def rest(self) -> str:
        """Its passage without it."""
        if self.force:
            return self.passage.text
        return f"{self.passage.text[: self.start]} {self.passage.text[self.end :]}"


def same(one: Answer, other: Answer) -> bool:
    """2023 and 1 May 2023; 3.5万 and 35,000; Mackenzie King and W. L. Mackenzie King."""
    if one.figures and other.figures:
        first, second = one.figures[0], other.figures[0]
        return agree(first, second) or _within(first, other) or _within(second, one)
    if one.sort == other.sort == "name":  # a foreign name is written in several ways
        first_name, second_name = sorted((one.text, other.text), key=len)
        if len(first_name) > 2 and share(set(first_name), set(second_name)) >= 2 / 3:
            return True
    shorter, longer = sorted((one.words, other.words), key=len)
    shared = sum(any(_same_word(a, b) for b in longer) for a in shorter)
    if shared >= min(2, len(shorter)):
        return True
    one_person = one.asked.kind == "person" and shorter[-1] == longer[-1]
    return (one_person and shorter[0][0] == longer[0][0]) or _abbreviated(one.text, other.text)


def rival(one: Answer, other: Answer) -> bool:
    """Whether they are different answers of one sort. Miles against kilometres is unclear."""
    if one.force or other.force:
        return bool(one.force and other.force and opposed(one.force, other.force))
    if bool(one.figures) != bool(other.figures):
        return False
    # The tagger takes many a firm for a common noun, but two common nouns are seldom rivals.
    sorts = {one.sort, other.sort}
    if sorts == {"noun"} and likeness(one.rest, other.rest) < ALIKE:
        return False
    if len(sorts) > 1 and sorts != {"name", "noun"}:
        return False
    if one.figures:
        first, second = one.figures[0], other.figures[0]
        if not comparable(first, second) and "" not in (first.unit, second.unit):
            return False
    return not same(one, other)


def mentions(passage: Passage, answer: Answer) -> bool:
    """A passage that gives both answers shows that they can stand together."""
    if answer.force:
        return plain(answer.text) in passage.plain
    if answer.figures:
        wanted = answer.figures[0]
        return any(comparable(f, wanted) and implies(f, wanted) for f in passage.figures)
    if answer.passage.language == "zh":
        # Its paragraph may give a name in full, or a team beside its player.
        parts = [part for part in re.split("[·•]", answer.text) if len(part) > 1]
        near = passage.surroundings if answer.sort else ""
        return set(answer.words) <= term_set(passage.text) or any(
            part in near for part in parts[-1:]
        )
    own = (word for word in tokens(answer.text) if term_set(word) - answer.asked.terms)
    return all(f" {word} " in passage.plain for word in own)


def _within(figure: Quantity, answer: Answer) -> bool:
    if len(answer.figures) < 2:
        return False
    low, high = answer.figures[:2]
    is_range = RANGE_JOINT.fullmatch(answer.passage.text, low.end, high.start)
    inside = figure.unit == high.unit and low.value <= figure.value <= high.value
    return bool(is_range) and inside


def _same_word(one: str, other: str) -> bool:
    if one == other:
        return True
    if min(len(one), len(other)) <= 3 or one[0].isdigit():
        return False
    alike = SequenceMatcher(None, one, other).ratio() >= SAME_WORD
    return alike or one.startswith(other) or other.startswith(one)


def _abbreviated(one: str, other: str) -> bool:
    """RBI for the Reserve Bank of India; 北大 for 北京大学."""
    short, full = sorted((one, other), key=len)
    if not short.isascii():
        characters = iter(tokens(full))
        return all(character in characters for character in tokens(short))
    initials = "".join(re.findall(r"\b[A-Z]", full))
    return any(
        letters in initials for letters in re.findall(r"\b[A-Z]{2,}\b", short.replace(".", ""))
    )
