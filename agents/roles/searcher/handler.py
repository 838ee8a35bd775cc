"""The Searcher's ports. Outside sources are gathered into a library first, then searched as any."""

import dataclasses
from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from factdesk.agents.models.client import Models
from factdesk.agents.ports import Handler, Job, Workplace
from factdesk.agents.roles.searcher.search import search
from factdesk.contracts.reliance import goes_outside
from factdesk.contracts.work import Found, SearchRequest
from factdesk.store.search.index import SearchIndex

if TYPE_CHECKING:
    from factdesk.agents.roles.searcher.outside.gather import Gatherer
    from factdesk.agents.sources.web.guard import Guard


def build(place: Workplace, guard: "Guard | None" = None) -> Handler:
    index = SearchIndex(place.db)

    @cache
    def gatherer() -> "Gatherer":
        """Imported at its first use: most actors only ever search files."""
        from factdesk.agents.roles.searcher.outside.gather import Gatherer

        return Gatherer(place.settings, place.db, guard)

    async def handle(request: SearchRequest, job: Job) -> Found:
        task, part, models = request.task, request.sub_question, Models(place.engine)
        # A conflict is settled from what its own sources say of themselves, which are all stored.
        if request.settle or not goes_outside(task):
            return await search(request, index, place.shelf, models)
        gathered = await gatherer().gather(request, job)
        wider = replace(
            request,
            task=dataclasses.replace(task, library_ids=(*task.library_ids, gathered.library_id)),
            sub_question=dataclasses.replace(part, queries=part.queries + gathered.wordings),
        )
        found = await search(wider, index, place.shelf, models)
        return replace(
            found,
            queries=tuple(dict.fromkeys(found.queries + gathered.queries)),
            shortfalls=gathered.shortfalls + found.shortfalls,
        )

    return handle
