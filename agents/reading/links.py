"""The names in a passage, and the other passages that each of them points to."""

import re
from functools import lru_cache

import numpy as np

from factdesk.agents.reading.library import Spot
from factdesk.agents.reading.query import Query
from factdesk.agents.text.names import names_in
from factdesk.agents.text.normal import fold
from factdesk.agents.text.terms import terms
from factdesk.store.search.index import Weights

MAX_NAMES = 30  # followed from one passage
MAX_TITLES = 50  # compared with one name
PART_OF_NAME = 0.6  # people go by their surname, and places without their "County"

# In a question, quotation marks and numbers make names too: "Deadfall", Flight 109, 64th Division.
_MARKED = re.compile(
    r'(?<=["“])[^"“”\s][^"“”]{1,60}(?=["”](?!\w))|\b[A-Z][a-z]+ \d{1,3}\b'
    r"|\b\d{1,3}(?:st|nd|rd|th)? [A-Z][a-z]+|^\d+(?:st|nd|rd|th)\b"
)


def subject_of(title: str) -> str:
    """The name in "Brand (play)" or "Rochester, New York"."""
    return re.split(r"[(（,]", title)[0].strip()


def names_said(query: Query, spot: Spot) -> list[str]:
    text = spot.statement.in_full
    titles = _titles_in(query, text) if spot.origin.language == "zh" else []
    return [subject_of(spot.origin.title), *names_in(text), *titles]


def names_asked(query: Query) -> list[str]:
    titles = _titles_in(query, query.text) if query.language == "zh" else []
    names = [*_MARKED.findall(query.text), *names_in(query.text), *titles]
    return [name for name in dict.fromkeys(names) if terms(name)][:MAX_NAMES]


def _titles_in(query: Query, text: str) -> list[str]:
    """Chinese has no capitals, so there a name is whatever some document has for its title."""
    texts = text + fold(text)
    titles = (origin.title for origin in query.library.origins)
    return list(dict.fromkeys(title for title in titles if len(title) > 1 and title in texts))


async def pointed_to(query: Query, *names: str) -> tuple[Weights, Weights]:
    """For each passage: how rare the rarest of the names in it is, and how like its title."""
    library = query.library
    rarity, titled = np.zeros((2, len(library)), np.float32)
    for name in names:
        words = terms(name)
        parts = [words[-1:], words[:1]] if len(words) > 1 and name[0].isascii() else []
        for part, share in [*((part, PART_OF_NAME) for part in parts), (words, 1.0)]:
            rows = await library.keywords.rows_with(part)
            rarity[rows] = np.maximum(rarity[rows], share * library.keywords.rarity(len(rows)))
            for row in (await library.keywords.rows_with(part, in_title=True))[:MAX_TITLES]:
                title = _title_terms(library.collection.origin(row).title)
                alike = len(title.intersection(words)) / len(title.union(words))
                titled[row] = max(titled[row], share * alike)
    return rarity, titled


@lru_cache(maxsize=4096)
def _title_terms(title: str) -> frozenset[str]:
    return frozenset(terms(subject_of(title)))
