"""Which of many sources a reference names, and which a sentence is likely to come from."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from factdesk.agents.evidence.parties import names
from factdesk.agents.reading.context.subjects import subject_of
from factdesk.agents.text.dates import years_in
from factdesk.agents.text.normal import fold
from factdesk.agents.text.terms import terms
from factdesk.contracts.language import count_words, language_of
from factdesk.contracts.sources import Source
from factdesk.contracts.values import Language

LIKELIEST = 4  # in each language
COMMON = 2000  # paragraphs; a term in more says too little to be worth counting


class Library:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources

    def named_in(self, reference: str) -> list[Source]:
        """By file name, address, title, or author and year. Editions all count if it names none."""
        text, years = _plain(reference), set(years_in(reference))
        matches = [
            (name, at) for name, at in self._names if name in text and _stands_in(name, text)
        ]
        spelt = {name for name, _ in matches}
        found = {at for name, at in matches if not any(name in n and name != n for n in spelt)}
        exact = {at for at in found if _plain(self._sources[at].card.name) in text}
        sources = [self._sources[at] for at in sorted(exact or found)]
        dated = [source for source in sources if years & _years(source)]
        return dated or sources or [s for s in self._sources if _by_author(s, text, years)]

    @cached_property
    def _names(self) -> list[tuple[str, int]]:
        return [(name, at) for at, each in enumerate(self._sources) for name in set(_names(each))]

    def likeliest(self, texts: Sequence[str]) -> list[list[Source]]:
        """For each text, the sources whose best paragraph shares most with it.

        Also those of each subject that it names.
        """
        if len(self._sources) <= LIKELIEST or not texts:
            return [list(self._sources) for _ in texts]
        wanted = [set(terms(text)) for text in texts]
        paragraphs, titles = self._index(set().union(*wanted))
        size = sum(len(source.document.blocks) for source in self._sources)
        by_language: dict[Language, list[int]] = defaultdict(list)
        for at, source in enumerate(self._sources):
            by_language[language_of(source.document.text[:5000])].append(at)
        chosen = []
        for text, own in zip(texts, wanted, strict=True):
            best = _scores(own, paragraphs, titles, size)
            named = [ats for subject, ats in self._subjects.items() if names(text, subject)]
            groups = (*by_language.values(), *named)
            tops = (heapq.nlargest(LIKELIEST, ats, key=best.__getitem__) for ats in groups)
            ranked = sorted({at for top in tops for at in top}, key=lambda at: (-best[at], at))
            chosen.append([self._sources[at] for at in ranked])
        return chosen

    @cached_property
    def _subjects(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for at, source in enumerate(self._sources):
            found[subject_of(source.card.name, source.document)].append(at)
        return found

    def _index(self, wanted: set[str]) -> tuple[dict[str, list[tuple[int, int]]], list[set[str]]]:
        """Of the draft's terms only, so that it is small however large the library is."""
        paragraphs: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for at, source in enumerate(self._sources):
            for block in source.document.blocks:
                if block.is_evidence:
                    place = (at, block.start)
                    for term in wanted.intersection(
                        terms(source.document.text[block.start : block.end])
                    ):
                        paragraphs[term].append(place)
        return paragraphs, [wanted.intersection(terms(s.card.title)) for s in self._sources]


def _scores(
    wanted: set[str],
    paragraphs: dict[str, list[tuple[int, int]]],
    titles: list[set[str]],
    size: int,
) -> dict[int, float]:
    weights = {term: math.log1p(size / (len(paragraphs[term]) + 1)) for term in sorted(wanted)}
    telling = [term for term in weights if len(paragraphs[term]) <= COMMON] or list(weights)
    scores: dict[tuple[int, int], float] = defaultdict(float)
    for term in telling:
        for place in paragraphs[term]:
            scores[place] += weights[term] * (term not in titles[place[0]] or 0.1)
    best: dict[int, float] = defaultdict(float)
    for (at, _), score in scores.items():
        best[at] = max(best[at], score)
    for at in best:
        best[at] += sum(weights[term] for term in titles[at] & wanted)
    return best


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[_《》〈〉“”\"]", " ", fold(text)).split())


def _names(source: Source) -> Iterator[str]:
    card = source.card
    yield from filter(None, map(_plain, (card.name, card.path, card.url or "", card.about.number)))
    title = _plain(card.about.title)
    for name in (
        title,
        title.removeprefix("中华人民共和国"),
        _plain(PurePosixPath(card.name).stem),
    ):
        if count_words(name) >= 2 or (name == title and len(name) >= 4):
            yield name


def _stands_in(name: str, text: str) -> bool:
    return bool(re.search(rf"(?<![a-z\d-]){re.escape(name)}(?![a-z\d])", text))


def _years(source: Source) -> set[str]:
    return {*years_in(f"{source.card.name} {source.card.title}"), source.card.about.date[:4]}


def _by_author(source: Source, reference: str, years: set[str]) -> bool:
    about = source.card.about
    if not years or not years & _years(source):
        return False
    surnames = [
        words[-1] for author in about.authors[:1] if (words := author.split(",")[0].split())
    ]
    return any(_stands_in(_plain(name), reference) for name in (*surnames, about.issuer) if name)
