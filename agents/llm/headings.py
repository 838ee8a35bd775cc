"""A model's heading that only names a subject needs no fact check. Any other heading does."""

import re

from factdesk.agents.text.terms import STOP_WORDS, terms
from factdesk.agents.text.words import words_in
from factdesk.contracts.language import count_words

LONGEST_NAME_WORDS = 4
LONGEST_TITLE_WORDS = 20

_JOINT = re.compile(r",? and |, | & |[、与和及]")
_NUMBERING = re.compile(r"^(?:[一二三四五六七八九十]+、|[（(][一二三四五六七八九十\d]+[）)])\s*")
_MAKES_A_CLAUSE = STOP_WORDS - {"a", "an", "by", "for", "in", "of", "on", "the", "to"}
_JOIN_NAMES = {"and", "with", "from", "at"}


def heading_text(text: str) -> str:
    """Renderers number the headings."""
    return _NUMBERING.sub("", text).rstrip(".。:：")


def is_title(title: str, known: str) -> bool:
    """Of words that `known` has, in any order, and with none that would make a clause of them."""
    held, words = set(terms(known)), [word.text for word in words_in(title) if word.is_content]
    is_a_name = (_MAKES_A_CLAUSE - _JOIN_NAMES).isdisjoint(title.lower().split())
    is_known = all(held.issuperset(terms(word)) or word in known for word in words)
    return bool(words) and count_words(title) <= LONGEST_TITLE_WORDS and is_a_name and is_known


def is_label(heading: str, known: str) -> bool:
    """Short names, each of which stands in `known` word for word, joined by "and"."""
    held = f" {' '.join(terms(known))} "
    return all(
        0 < count_words(name) <= LONGEST_NAME_WORDS
        and _MAKES_A_CLAUSE.isdisjoint(name.lower().split())
        and f" {' '.join(terms(name))} " in held
        for name in _JOINT.split(heading)
    )
