"""The words that a question turns on, and how far a text says them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from factdesk.agents.reading.keywords import Keywords
from factdesk.agents.reading.library import terms_of
from factdesk.agents.text.normal import fold
from factdesk.agents.text.terms import terms

LEAST_RARITY = 0.1  # in a library of a few passages every word is common


@dataclass(frozen=True)
class Topic:
    weights: dict[str, float]  # of its words, by their rarity, adding up to 1
    unseen: frozenset[str]  # the words that the library has nowhere, as they are written

    def share(self, text: str) -> float:
        return sum(weight * says(text, word) for word, weight in self.weights.items())

    def is_in(self, text: str) -> bool:
        """Whether every word is there, if only in part."""
        return all(says(text, word) for word in self.weights)


async def topic_of(words: Iterable[str], keywords: Keywords) -> Topic:
    seen = {word: len(await keywords.rows_with(terms(word))) for word in words if terms(word)}
    # A word that is nowhere may be rare or only another way of putting it.
    weights = {
        word: max(keywords.rarity(count or 3), LEAST_RARITY) ** 1.5 for word, count in seen.items()
    }
    total = sum(weights.values())
    unseen = frozenset(word for word, count in seen.items() if not count)
    return Topic({word: weight / total for word, weight in weights.items()}, unseen)


def says(text: str, word: str) -> float:
    """1 for the word or what it abbreviates (规上 for 规模以上), 0.5 for half of it."""
    own = terms_of(text)
    if own.issuperset(terms(word)):
        return 1
    if word.isascii():
        return 0
    shared = sum(character in own for character in word)
    if shared == len(word) and _spelled_out(word).search(fold(text)):
        return 1
    has_pair = len(word) > 2 and not own.isdisjoint(terms(word))
    return 0.5 * (has_pair or (len(word) == 2 and word[1] in own))


@lru_cache(maxsize=1024)
def _spelled_out(word: str) -> re.Pattern[str]:
    return re.compile(r"\w{0,5}".join(map(re.escape, word)))
