"""Turns a question into English keywords, since a whole question finds no papers."""

import re
import unicodedata
from collections.abc import Iterable

from factdesk.agents.text.terms import STOP_WORDS
from factdesk.contracts.language import language_of

MAX_KEYWORDS = 12
FEWEST_IN_CHINESE = 2  # a lone "AI" or "GDP" does not say what a Chinese question is about

_WORD = re.compile(r"[0-9a-zÀ-ÖØ-öø-ɏ]+(?:\.\d+)?")
_ASKING = frozenset(
    """about according affect any between can compare could describe evidence explain find give
    into known latest literature many me much not papers please recent research say says should
    show studies summarise summarize tell than there these they us we will would""".split()  # noqa: SIM905
)


def keywords_of(text: str) -> list[str]:
    """Plain words alone: hyphens, ? and * each break one of the services."""
    words = _WORD.findall(unicodedata.normalize("NFKC", text).lower())
    telling = [word for word in words if word not in STOP_WORDS and len(word) > 1]
    kept = [word for word in telling if word not in _ASKING] or telling
    return list(dict.fromkeys(kept))[:MAX_KEYWORDS]


def english_queries(wordings: Iterable[str], whole_question: str) -> list[str]:
    """The English wordings, or else the English words of the Chinese ones; empty if too few."""
    wordings = list(wordings)
    queries = [keywords_of(text) for text in wordings if language_of(text) == "en"]
    if not any(queries):
        borrowed = (
            [word for word in keywords_of(text) if not word[0].isdigit()]
            for text in (*wordings, whole_question)
        )
        queries = [words for words in borrowed if len(words) >= FEWEST_IN_CHINESE][:1]
    return list(dict.fromkeys(" ".join(words) for words in queries if words))
