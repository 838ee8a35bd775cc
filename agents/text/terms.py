"""Search terms: stems for English, overlapping pairs of characters for Chinese."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

from factdesk.agents.text.normal import fold, without_accents
from factdesk.agents.text.numerals import CHINESE_NUMERAL, chinese_number
from factdesk.contracts.language import HAN, HAN_CHARACTER

_NUMERAL = re.compile(CHINESE_NUMERAL)
_TOKEN = re.compile(rf"\d+(?:\.\d+)?|[{HAN}]+|[^\W\d_{HAN}]+")
_ASCII_TOKEN = re.compile(r"[0-9]+(?:\.[0-9]+)?|[a-z]+")
_MEANINGFUL_HAN = re.compile(f"(?![的了是在和与及或者等之其为对于以有个这那也都就一不])[{HAN}]")

STOP_WORDS = frozenset(
    """a an and are as at be been by did do does for from had has have how in is it its of on or
    s that the their this to was were what when where which who whom whose why with""".split()  # noqa: SIM905
)


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    if word[0].isdigit() and word.isascii():
        return word  # a filing has more numbers than words, and the stemmer is slow
    # A stemmer keeps state, so threads cannot share one.
    plain = without_accents(word)
    return str(snowballstemmer.stemmer("english").stemWord(unicodedata.normalize("NFC", plain)))


def terms(text: str) -> list[str]:
    """In order, with repeats. 六十日 and 60日 share the term 60."""
    folded = fold(text)
    if folded.isascii():
        return [_stem(word) for word in _ASCII_TOKEN.findall(folded) if word not in STOP_WORDS]
    found = []
    for token in _TOKEN.findall(folded):
        if HAN_CHARACTER.match(token):
            found += [token[at : at + 2] for at in range(max(len(token) - 1, 1))]
        elif token not in STOP_WORDS:
            found.append(_stem(token))
    return found + [str(chinese_number(numeral)) for numeral in _NUMERAL.findall(folded)]


def search_terms(text: str) -> list[str]:
    """`terms`, and single characters too: 年报 is short for 年度报告 but shares no pair."""
    return terms(text) + ([] if text.isascii() else _MEANINGFUL_HAN.findall(fold(text)))
