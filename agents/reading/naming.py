"""Which of a library's documents a question names: by their place, their title or their owner."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from factdesk.agents.text.names import names_in
from factdesk.agents.text.normal import fold
from factdesk.agents.text.places import (
    ENGLISH_NAME,
    IN_ENGLISH,
    NATION,
    NATIONAL,
    PROVINCE,
    SHORT_FORMS,
    spell_out,
)
from factdesk.agents.text.terms import terms
from factdesk.agents.text.words import folded_in_place, words_in
from factdesk.contracts.passages import Origin

SHORTEST_TITLE = 4  # characters; a shorter one is an ordinary word too
SHORTEST_LAW = 3

_NOT_THE_NAME = re.compile(
    r"中华人民共和国|中華人民共和國|[(（][^()（）]*[)）]|[《》]|(?<!\d)\d{4}(?!\d)(?:年[版度]?)?"
    r"|[新旧]版|(?<![a-z])(?:v\d+|final|draft|revised)(?![a-z])",
    re.IGNORECASE,
)
_PLACE_SUFFIX = "(?:省|市|县|区|(?:壮族|回族|维吾尔)?自治[区州])?"
_MARKED = re.compile(r"《([^《》]{2,60})》")
# 公司法 is a law where the question goes on to ask what it says.
_LAW = re.compile(r"(?:法典?|条例|办法)(?=[对中里第]|规定|主要|讲|修[订改正]|有哪些|\d{4})")


@dataclass(frozen=True)
class Name:
    text: str  # as the question has it; a short form is spelled out
    start: int
    end: int
    kind: Literal["place", "title", "owner"]
    documents: frozenset[int]  # none: the library lacks what is named


def short_title(title: str) -> str:
    """What every edition and every year of a document is called."""
    return " ".join(_NOT_THE_NAME.sub(" ", title.replace("_", " ")).split()).strip(" -")


def names_of(question: str, origins: Sequence[Origin]) -> list[Name]:
    """In the question's order. Where two overlap, the longer is meant."""
    asked = folded_in_place(question)
    found = [
        *_titles(question, asked, origins),
        *_places(question, asked, origins),
        *_owners(question, origins),
    ]
    kept: list[Name] = []
    for name in sorted(found, key=lambda name: (not name.documents, name.start - name.end)):
        if not any(name.start < other.end and other.start < name.end for other in kept):
            kept.append(name)
    return sorted(kept, key=lambda name: name.start)


@lru_cache(maxsize=65_536)
def _forms(origin: Origin) -> frozenset[str]:
    """Its title and its file's name, less any place that they open with."""
    rest = origin.label.removeprefix(origin.title).strip()
    names = (origin.title, origin.law, rest, rest.partition(" ")[0] * (origin.language == "zh"))
    forms = {fold(short_title(each)) for each in names}
    if origin.place:
        opening = NATIONAL if origin.place == NATION else re.escape(fold(origin.place))
        forms = {re.sub(f"^(?:{opening}){_PLACE_SUFFIX}", "", form) for form in forms}
    shortest = SHORTEST_LAW if origin.law else SHORTEST_TITLE
    return frozenset(form for form in forms if len(form) >= shortest)


def _titles(question: str, asked: str, origins: Sequence[Origin]) -> Iterator[Name]:
    spans: dict[tuple[int, int], set[int]] = defaultdict(set)
    for document, origin in enumerate(origins):
        for form in _forms(origin):
            if (at := asked.find(form)) >= 0 and _is_whole(asked, at, at + len(form)):
                spans[at, at + len(form)].add(document)
    named = [marked.span() for marked in _MARKED.finditer(asked)]
    for ending in _LAW.finditer(asked):
        start = _start_of_noun(question, ending.end())
        named += [(start, ending.end())] * (ending.end() - start > len(ending.group()) + 1)
    for span in named:  # people shorten a title by its opening: 差旅费管理办法
        short = short_title(asked[slice(*span)])
        spans[span] |= {
            at for at, each in enumerate(origins) if short and short in fold(each.label)
        }
    for (start, end), documents in spans.items():
        yield Name(question[start:end].strip("《》"), start, end, "title", frozenset(documents))


def _is_whole(text: str, start: int, end: int) -> bool:
    edges = text[start - 1 : start + 1] if start else "", text[end - 1 : end + 1]
    return not any(len(edge) == 2 and edge.isascii() and edge.isalnum() for edge in edges)


def _start_of_noun(question: str, end: int) -> int:
    """Where the run of content words that ends here begins."""
    start = end
    for word in reversed([word for word in words_in(question) if word.end <= end]):
        if word.end != start or not (word.is_content or word.end == end):
            break
        start = word.start
    return start


def _places(question: str, asked: str, origins: Sequence[Origin]) -> Iterator[Name]:
    of_place: dict[str, set[int]] = defaultdict(set)
    for document, origin in enumerate(origins):
        if origin.place:
            of_place[fold(origin.place)].add(document)

    def name(place: str, start: int, end: int, text: str = "") -> Name:
        return Name(text or place, start, end, "place", frozenset(of_place.get(place, ())))

    for short in re.finditer(SHORT_FORMS, asked):
        letters = [at for at in range(*short.span("letters")) if asked[at] != "、"]
        for at, place in zip(letters, spell_out(short["letters"]), strict=True):
            yield name(place, at, short.end() if at == letters[-1] else at + 1)
    for english in ENGLISH_NAME.finditer(asked):
        if of_place:  # among English documents it is a name like any other
            yield name(IN_ENGLISH[english[1]], *english.span(), question[slice(*english.span(1))])
    # 太湖南岸 has no 湖南 in it: a name begins where a word does.
    starts = {word.start for word in words_in(question)}
    own = [re.escape(place) + _PLACE_SUFFIX for place in sorted(of_place.keys() - {NATION})]
    local = [f for f in re.finditer("|".join([*own, PROVINCE]), asked) if f.start() in starts]
    for found in local:
        known = [place for place in of_place if found.group().startswith(place)]
        yield name(max(known, key=len, default=found.group()), *found.span())
    # 在全国排第几 is still about the province.
    if not local and (nation := re.search(NATIONAL, asked)) and NATION in of_place:
        yield name(NATION, *nation.span(), nation.group())


@lru_cache(maxsize=65_536)
def _owner_terms(origin: Origin) -> frozenset[str]:
    return frozenset(terms(origin.label))


def _owners(question: str, origins: Sequence[Origin]) -> Iterator[Name]:
    """A company or a person, in Latin letters. File names often run its words together."""
    for name in [*names_in(question), *re.findall(r"\b\d[A-Z]+\b", question)]:
        forms = set(terms(name)), set(terms(name.replace(" ", "")))
        documents = frozenset(
            at
            for at, origin in enumerate(origins)
            if any(form and form <= _owner_terms(origin) for form in forms)
        )
        if documents and name.isascii():
            end = (start := question.find(name)) + len(name)
            yield Name(
                name, start, end + 2 * question.startswith(("'s", "’s"), end), "owner", documents
            )
