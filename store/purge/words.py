"""Finds a purged document's words in other text, whatever the case, spacing and punctuation.

Lengths are in weight: a Chinese character counts 1, and a word or a number 2.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

RUN = 10  # a shorter run in common with the document may be chance
OWN_RUN = 24  # a question shares more than that with the document that answers it
PHRASE = 4  # one word may be a status or a template's name

_SIGNATURES = ("person", "author")  # who may well be named in the document
_HAN = r"\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_TOKEN = re.compile(rf"([{_HAN}])|[^\W{_HAN}]+")
_STATEMENT = re.compile(r"((?:[^\n.!?。！？]|\.(?=[A-Za-z0-9]))+)([.!。！]?)")

Span = tuple[int, int]
Phrase = tuple[str, ...]


class _Token(NamedTuple):
    text: str
    start: int
    end: int
    weight: int


class Words:
    """The words of the purged texts. Only hashes are kept, since a text may be a book."""

    def __init__(self, texts: Iterable[str], names: Iterable[str]) -> None:
        self.names = frozenset(filter(None, names))
        self._hashes = np.unique(np.fromiter(chain.from_iterable(map(_keys, texts)), np.int64))

    def hold(self, keys: Sequence[int]) -> list[bool]:
        if not len(self._hashes):
            return [False] * len(keys)
        wanted = np.array(keys, np.int64)
        nearest = np.searchsorted(self._hashes, wanted).clip(max=len(self._hashes) - 1)
        return list(self._hashes[nearest] == wanted)


class Mask:
    """Masks the purged words in the texts of one record or map.

    `removed` is what it had drawn from the document, in any wording. `kept` is what its other
    sources say, which stays even where the document said the same. `own` is its owner's wording,
    which stays unless it plainly quotes the document: at length, or a whole statement. `heads`
    name it in a grid, and go however short they are.
    """

    def __init__(
        self,
        words: Words,
        mark: str,
        removed: Iterable[str] = (),
        kept: Iterable[str] = (),
        own: Iterable[str] = (),
        heads: Iterable[str] = (),
    ) -> None:
        removed = set(removed)
        self._words, self._mark = words, mark
        self._removed = {key for text in removed for key, _ in _runs(_tokens(text))}
        self._spared: set[int] = set()
        self._phrases = _by_first_token(_phrases(removed))
        spared = {*kept, *(piece for text in set(own) for piece in self._unquoted(text))}
        self._spared = {key for text in spared for key, _ in _runs(_tokens(text))}
        said = "\n".join(_spaced(token.text for token in _tokens(text)) for text in spared)
        phrases = _phrases(chain(removed, words.names))
        self._phrases = _by_first_token(each for each in phrases if _spaced(each) not in said)
        self._names, self._heads = words.names - spared, set(heads)
        self._masked: dict[str, str] = {}  # a record's versions repeat nearly all their text

    def text(self, text: str) -> str:
        if text not in self._masked:
            tokens = list(_tokens(text))
            spans = chain(self._shared(tokens), self._whole_phrases(tokens))
            self._masked[text] = self._mark.join(_between(text, spans))
        return self._masked[text]

    def json(self, value: Any, key: str = "") -> Any:
        match value:
            case str() if key not in _SIGNATURES:
                named = key == "subject" and value in self._names  # a file of a one-word name
                named |= key in ("row", "text", "title") and value in self._heads
                return self._mark if named else self.text(value)
            case dict():
                return {name: self.json(each, name) for name, each in value.items()}
            case list() | tuple():
                return [self.json(each) for each in value]
        return value

    def _unquoted(self, text: str) -> list[str]:
        tokens = list(_tokens(text))
        quoted = (s for s in _merged(self._shared(tokens)) if self._is_quote(text[slice(*s)]))
        return _between(text, chain(quoted, self._whole_phrases(tokens)))

    def _is_quote(self, shared: str) -> bool:
        weight = sum(token.weight for token in _tokens(shared))
        return weight >= OWN_RUN or self._words.hold([_statement_key(shared)])[0]

    def _shared(self, tokens: Sequence[_Token]) -> Iterator[Span]:
        if runs := [run for run in _runs(tokens) if run[0] not in self._spared]:
            held = self._words.hold([key for key, _ in runs])
            for (key, span), in_document in zip(runs, held, strict=True):
                if in_document or key in self._removed:
                    yield span

    def _whole_phrases(self, tokens: Sequence[_Token]) -> Iterator[Span]:
        texts = tuple(token.text for token in tokens)
        for at, token in enumerate(tokens):
            for phrase in self._phrases.get(token.text, ()):
                if texts[at : at + len(phrase)] == phrase:
                    yield token.start, tokens[at + len(phrase) - 1].end


def strings_in(value: Any) -> Iterator[str]:
    match value:
        case str():
            yield value
        case dict():
            yield from strings_in(list(value.values()))
        case list() | tuple():
            for each in value:
                yield from strings_in(each)


def _tokens(text: str) -> Iterator[_Token]:
    for found in _TOKEN.finditer(text):
        yield _Token(found[0].casefold(), found.start(), found.end(), 1 if found[1] else 2)


def _keys(text: str) -> Iterator[int]:
    yield from (key for key, _ in _runs(_tokens(text)))
    # Statements only: users ask what a list of questions asks, and name a law by its heading.
    yield from (_statement_key(found[1]) for found in _STATEMENT.finditer(text) if found[2])


def _statement_key(text: str) -> int:
    return hash(_spaced(token.text for token in _tokens(text)))


def _runs(tokens: Iterable[_Token]) -> Iterator[tuple[int, Span]]:
    """Yields, for each token, the shortest run that ends with it and weighs enough."""
    run: deque[_Token] = deque()
    texts: deque[str] = deque()
    weight = 0
    for token in tokens:
        run.append(token)
        texts.append(token.text)
        weight += token.weight
        while weight - run[0].weight >= RUN:
            weight -= run.popleft().weight
            texts.popleft()
        if weight >= RUN:
            yield hash(tuple(texts)), (run[0].start, token.end)


def _phrases(texts: Iterable[str]) -> Iterator[Phrase]:
    """Figures alone are no phrase: they would match dates."""
    for text in texts:
        tokens = list(_tokens(text))
        if sum(token.weight for token in tokens) >= PHRASE and any(map(str.isalpha, text)):
            yield tuple(token.text for token in tokens)


def _by_first_token(phrases: Iterable[Phrase]) -> dict[str, set[Phrase]]:
    found: dict[str, set[Phrase]] = {}
    for phrase in phrases:
        found.setdefault(phrase[0], set()).add(phrase)
    return found


def _spaced(texts: Iterable[str]) -> str:
    return f" {' '.join(texts)} "


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _between(text: str, spans: Iterable[Span]) -> list[str]:
    edges = [0, *chain.from_iterable(_merged(spans)), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
