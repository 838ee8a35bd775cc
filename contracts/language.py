"""Which language a text is in, and how long it is."""

import re

from factdesk.contracts.values import Language

HAN = "\u3400-\u9fff\uf900-\ufaff"
HAN_CHARACTER = re.compile(f"[{HAN}]")
_LATIN_WORD = re.compile(r"[A-Za-z]+")


def language_of(text: str) -> Language:
    """Chinese if it has as many Chinese characters as Latin words: names and terms cross over."""
    characters = len(HAN_CHARACTER.findall(text))
    return "zh" if characters and characters >= len(_LATIN_WORD.findall(text)) else "en"


def count_words(text: str) -> float:
    """The measure of `max_words`: a Chinese character is half a word."""
    rest, characters = HAN_CHARACTER.subn(" ", text)
    return characters / 2 + sum(any(map(str.isalnum, piece)) for piece in rest.split())
