"""A model's heading that only names a subject needs no fact check. Any other heading does."""

import re

from factdesk.agents.text.terms import STOP_WORDS, terms
from factdesk.contracts.language import count_words

LONGEST_NAME_WORDS = 4

_JOINT = re.compile(r",? and |, | & |[、与和及]")
_NUMBERING = re.compile(r"^(?:[一二三四五六七八九十]+、|[（(][一二三四五六七八九十\d]+[）)])\s*")
_MAKES_A_CLAUSE = STOP_WORDS - {"a", "an", "by", "for", "in", "of", "on", "the", "to"}


def heading_text(text: str) -> str:
    """Renderers number the headings."""
    return _NUMBERING.sub("", text).rstrip(".。:：")


def is_label(heading: str, known: str) -> bool:
    """Short names, each of which stands in `known` word for word, joined by "and"."""
    held = f" {' '.join(terms(known))} "
    return all(
        0 < count_words(name) <= LONGEST_NAME_WORDS
        and _MAKES_A_CLAUSE.isdisjoint(name.lower().split())
        and f" {' '.join(terms(name))} " in held
        for name in _JOINT.split(heading)
    )
