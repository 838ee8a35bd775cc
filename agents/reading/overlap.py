"""How much wording two texts share."""

import re
from collections.abc import Set
from functools import lru_cache

from factdesk.agents.text.normal import fold, without_accents
from factdesk.agents.text.terms import terms
from factdesk.contracts.language import HAN, language_of

_TOKEN = re.compile(rf"\d+(?:\.\d+)?|[{HAN}]|[^\W\d_{HAN}]+")
_IDLE = re.compile("全年|累计|[总共合]计|正式|达到|[共达为了的]")
# A run this long is seldom written twice by chance: five words, or ten characters.
_RUN_TOKENS = {"en": 5, "zh": 10}
_MOST_RUNS = 200

COPY = 0.5  # the `copied_share` from which two texts are one


def tokens(text: str) -> list[str]:
    """Words, numbers and single Chinese characters, without case or accents."""
    return _TOKEN.findall(without_accents(fold(text)))


def telling_tokens(text: str) -> list[str]:
    """Without the words that a Chinese statement can take or leave."""
    return tokens(_IDLE.sub("", text))


def plain(text: str) -> str:
    """The tokens between spaces, so that `plain(a) in plain(b)` matches whole words."""
    return f" {' '.join(tokens(text))} "


@lru_cache(maxsize=4096)
def term_set(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def share(part: Set[str], whole: Set[str]) -> float:
    """How much of `part` is in `whole`. Nothing is wholly in anything."""
    return len(part & whole) / len(part) if part else 1.0


def dice(one: Set[str], other: Set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def likeness(one: str, other: str) -> float:
    """From 0 to 1, by their search terms."""
    return dice(term_set(one), term_set(other))


def copied_share(one: str, other: str) -> float:
    """How much of the shorter of two `plain` texts is in the longer, word for word.

    Runs are sampled at even steps, so two books cost little more than two pages.
    """
    shorter, longer = sorted((one, other), key=len)
    words = shorter.split()
    if not words:
        return 0.0
    size = min(_RUN_TOKENS[language_of(shorter[:2000])], len(words))
    places = len(words) - size + 1
    starts = range(0, places, -(-places // _MOST_RUNS))
    return sum(f" {' '.join(words[at : at + size])} " in longer for at in starts) / len(starts)
