"""Search terms: stems for English, overlapping pairs of characters for Chinese."""

import re
from functools import lru_cache

import snowballstemmer

from factdesk.agents.tools.text.normal import fold
from factdesk.agents.tools.text.numerals import CHINESE_NUMERAL, chinese_number
from factdesk.contracts.language import HAN

_NUMERAL = re.compile(CHINESE_NUMERAL)
_TOKEN = re.compile(rf"\d+(?:\.\d+)?|[{HAN}]+|[^\W\d_{HAN}]+")
_HAN_RUN = re.compile(f"[{HAN}]")

STOP_WORDS = frozenset(
    """a an and are as at be been by did do does for from had has have how in is it its of on or
    s that the their this to was were what when where which who whom whose why with""".split()  # noqa: SIM905
)


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def terms(text: str) -> list[str]:
    """In order, with repeats. 六十日 and 60日 share the term 60."""
    folded = fold(text)
    found = []
    for token in _TOKEN.findall(folded):
        if _HAN_RUN.match(token):
            found += [token[at : at + 2] for at in range(max(len(token) - 1, 1))]
        elif token not in STOP_WORDS:
            found.append(_stem(token))
    return found + [str(chinese_number(numeral)) for numeral in _NUMERAL.findall(folded)]
