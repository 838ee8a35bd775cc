"""The names in a passage, and the other passages that each of them points to."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from factdesk.agents.roles.searcher.hits import Spot, spots_in, terms_of
from factdesk.agents.roles.searcher.keywords import held
from factdesk.agents.roles.searcher.query import Query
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


@dataclass(frozen=True)
class Mention:
    name: str
    said_in: Spot
    bearing: float  # how much of the question its statement holds, against the passage's best


def subject_of(title: str) -> str:
    """The name in "Brand (play)" or "Rochester, New York"."""
    return re.split(r"[(（,]", title)[0].strip()


async def mentions_in(
    query: Query, row: int, wanted: dict[str, float], known: frozenset[str]
) -> list[Mention]:
    spots = (await spots_in(query, [row]))[row]
    bearing = {s: held(wanted, terms_of(s.with_title)) + 0.05 * (s is spots[0]) for s in spots}
    best = max(bearing.values())
    found: dict[str, Mention] = {}
    for spot in sorted(spots, key=lambda spot: -bearing[spot]):
        for name in [subject_of(spot.origin.title), *_names(query, spot)]:
            if not terms_of(name) <= known:
                found.setdefault(name, Mention(name, spot, bearing[spot] / best))
    return list(found.values())[:MAX_NAMES]


def _names(query: Query, spot: Spot) -> list[str]:
    text = spot.statement.in_full
    if spot.origin.language != "zh":
        return names_in(text)
    return names_in(text) + titles_in(query, text)


def names_asked(query: Query) -> list[str]:
    titles = titles_in(query, query.text) if query.language == "zh" else []
    names = [*_MARKED.findall(query.text), *names_in(query.text), *titles]
    return [name for name in dict.fromkeys(names) if terms(name)][:MAX_NAMES]


def titles_in(query: Query, text: str) -> list[str]:
    """Chinese has no capitals, so there a name is whatever some document has for its title."""
    texts = text + fold(text)
    titles = (origin.title for origin in query.collection.layout.origins)
    return list(dict.fromkeys(title for title in titles if len(title) > 1 and title in texts))


async def pointed_to(query: Query, *names: str) -> tuple[Weights, Weights]:
    """For each passage: how rare the rarest of the names in it is, and how like its title."""
    rarity = np.zeros(len(query.collection), np.float32)
    titled = np.zeros(len(query.collection), np.float32)
    for name in names:
        words = terms(name)
        parts = [words[-1:], words[:1]] if len(words) > 1 and name[0].isascii() else []
        for part, share in [*((part, PART_OF_NAME) for part in parts), (words, 1.0)]:
            rows = await query.keywords.rows_with(part)
            rarity[rows] = np.maximum(rarity[rows], share * query.keywords.rarity(len(rows)))
            for row in (await query.keywords.rows_with(part, in_title=True))[:MAX_TITLES]:
                title = _title_terms(query.collection.origin(row).title)
                alike = len(title.intersection(words)) / len(title.union(words))
                titled[row] = max(titled[row], share * alike)
    return rarity, titled


@lru_cache(maxsize=4096)
def _title_terms(title: str) -> frozenset[str]:
    return frozenset(terms(subject_of(title)))
