"""One form for texts that a reader would call the same."""

import unicodedata
from functools import cache

import opencc


@cache
def _to_simplified() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def fold(text: str) -> str:
    """Half-width, lower-case, simplified. Offsets into the result are not offsets into `text`."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return text if text.isascii() else str(_to_simplified().convert(text))
