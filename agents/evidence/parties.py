"""Whom a sentence is about or quotes, and so which passages can bear it out.

全省 in Zhejiang's report says nothing of Sichuan, nor does one witness speak for another.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from factdesk.agents.evidence.reading import Line, Reading
from factdesk.agents.reading.context import names_subject, same_subject
from factdesk.agents.reading.context.subjects import kind_of_subject
from factdesk.agents.text.normal import fold
from factdesk.agents.text.places import NATION, provinces_in, provinces_in_english
from factdesk.agents.text.terms import terms

_THE_NATION = re.compile("全国|我国")
_FORM_OF_ADDRESS = re.compile(r"\b(?:Dr|Mr|Mrs|Ms|Prof|Professor|Sir|[A-Z]{2,3})\b\.?")


@dataclass(frozen=True)
class Parties:
    bodies: tuple[str, ...] = ()  # places, companies and issuers
    laws: tuple[str, ...] = ()
    speakers: tuple[str, ...] = ()

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(" ".join((*self.bodies, *self.laws, *self.speakers))))

    @cached_property
    def speaker_terms(self) -> frozenset[str]:
        return frozenset(terms(" ".join(self.speakers)))

    def named_in(self, words: str) -> "Parties | None":
        """With only the bodies that a part of the sentence names. None if it names none."""
        bodies = tuple(body for body in self.bodies if names(words, body))
        return Parties(bodies, self.laws, self.speakers) if bodies else None

    def stranger(self, line: Line) -> str:
        """Whose the line is, if that is somebody else."""
        if not (self.bodies or self.laws or self.speakers):
            return ""
        subject, speaker = line.context.subject, line.context.speaker
        if speaker in line.reading.speakers and self.speakers and speaker not in self.speakers:
            spoken_of = (_name_terms(each) <= line.terms for each in self.speakers)
            return "" if any(spoken_of) else speaker
        named = self.laws if line.reading.is_law else self.bodies
        if not subject or not named or any(_is_about(line, each) for each in named):
            return ""
        return subject


def parties_of(text: str, readings: Sequence[Reading]) -> Parties:
    subjects = {r.contexts.subject: r.is_law for r in readings if names(text, r.contexts.subject)}
    laws = [subject for subject, is_law in subjects.items() if is_law]
    bodies = [subject for subject, is_law in subjects.items() if not is_law]
    provinces = provinces_in(fold(text))
    if any(reading.language == "zh" for reading in readings):
        provinces += provinces_in_english(fold(text))
    bodies += [p for p in provinces if not any(same_subject(p, b) for b in bodies)]
    if len(bodies) > 1 and NATION in bodies:  # 居全国首位 is said of a province
        bodies.remove(NATION)
    words = set(terms(text))
    speakers = {s for r in readings for s in r.speakers if words >= (_name_terms(s) or {""})}
    return Parties(tuple(bodies), tuple(laws), tuple(sorted(speakers)))


def names(text: str, subject: str) -> bool:
    """Also as people shorten it: 我国, and "Ulta" for "Ulta Beauty, Inc."."""
    if subject == NATION:
        return bool(_THE_NATION.search(text))
    if any(same_subject(each, subject) for each in provinces_in_english(fold(text))):
        return True
    first = subject.partition(" ")[0]
    is_short_form = subject.isascii() and len(first) > 3 and first != subject
    alone = rf"\b{re.escape(first)}\b(?! [A-Z])"
    return names_subject(text, subject) or bool(is_short_form and re.search(alone, text))


def names_speaker(text: str, speaker: str) -> bool:
    """By any one of the names, as in "Williams said"."""
    return not _name_terms(speaker).isdisjoint(terms(text))


def _name_terms(speaker: str) -> set[str]:
    return set(terms(speaker if speaker.isupper() else _FORM_OF_ADDRESS.sub(" ", speaker)))


def _is_about(line: Line, party: str) -> bool:
    if same_subject(line.context.subject, party):
        return True
    if party == NATION:  # a sentence may say 全国 of a province that it does not name
        return bool(_THE_NATION.search(line.text))
    # English names a thing once, and then says "the company". But a firm says that of itself.
    if party.isascii() and kind_of_subject(line.context.subject, line.reading.title) != "company":
        return names_subject(line.reading.source.document.text, party)
    before = line.beside(-1)
    around = (line.text, *line.context.headings, line.context.lead, before.text if before else "")
    return names_subject(" ".join(around), party)
