"""One form for texts that a reader would call the same."""

import re
import unicodedata
from functools import cache

import opencc

_ACCENT = re.compile("[\u0300-\u036f]")


@cache
def _to_simplified() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def fold(text: str) -> str:
    """Half-width, lower-case, simplified. Offsets into the result are not offsets into `text`."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return text if text.isascii() else str(_to_simplified().convert(text))


def without_accents(text: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFD", text))
