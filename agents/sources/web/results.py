"""What a search engine lists, and the order in which its pages are read."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from factdesk.agents.sources.web.faults import Fault
from factdesk.agents.sources.web.grades import grade_of
from factdesk.agents.sources.web.urls import likeness, page_url, site_of
from factdesk.contracts.sources import Grade
from factdesk.contracts.values import Value

MAX_QUERY_CHARACTERS = 400
MAX_RESULTS = 30  # of one search

# In places of the engine's list, so that a good grade never lifts a page from far down.
PLACES_FOR_GRADE: dict[Grade, int] = {"A": -6, "B": -3, "C": 0, "D": 6}
PLACES_FOR_SAME_SITE = 4  # for each page of that site that goes before
PLACES_FOR_AGREEMENT = -2  # for each further wording that found it


class Result(Value, frozen=True):
    """It has no snippet: only the page itself can be a source."""

    url: str
    title: str = ""
    date: str = ""  # ISO


def results_of(listed: Iterable[tuple[str, str, str]]) -> tuple[Result, ...]:
    """From (url, title, date). Engines also list magnet links and the like, which are no pages."""
    results = []
    for url, title, date in listed:
        try:
            results.append(Result(page_url(url), title[:300], date))
        except Fault:
            continue
    return tuple(results[:MAX_RESULTS])


def reading_order(lists: Sequence[Sequence[Result]], grades: Mapping[str, Grade]) -> list[Result]:
    """Each page once; better and more varied sites first."""
    pages: dict[str, Result] = {}
    places: dict[str, list[int]] = {}
    for results in lists:
        for place, result in enumerate(results):
            pages.setdefault(likeness(result.url), result)
            places.setdefault(likeness(result.url), []).append(place)
    standing = {
        page: min(places[key])
        + PLACES_FOR_AGREEMENT * (len(places[key]) - 1)
        + PLACES_FOR_GRADE[grade_of(page.url, grades)]
        for key, page in pages.items()
    }
    before: Counter[str] = Counter()
    for page in sorted(standing, key=standing.__getitem__):
        site = site_of(page.url)
        standing[page] += PLACES_FOR_SAME_SITE * before[site]
        before[site] += 1
    return sorted(standing, key=standing.__getitem__)
