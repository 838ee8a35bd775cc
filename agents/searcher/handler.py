"""The Searcher's ports."""

from factdesk.agents.ports import Handler, Workplace
from factdesk.agents.searcher.search import search
from factdesk.agents.tools.models.client import Models
from factdesk.store.search.index import SearchIndex


def build(place: Workplace) -> Handler:
    index = SearchIndex(place.db)
    return lambda request, _job: search(request, index, place.shelf, Models(place.engine))
