"""The Searcher's ports. Outside sources are gathered into a library first, then searched as any."""

import dataclasses
from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from factdesk.agents.llm.client import LlmRouter
from factdesk.agents.models.client import Models
from factdesk.agents.ports import Handler, Job, RoleContext
from factdesk.agents.roles.searcher.agent_search import ModelSearch, further_search
from factdesk.agents.roles.searcher.agent_steps import Steps
from factdesk.agents.roles.searcher.search import search
from factdesk.contracts.reliance import goes_outside
from factdesk.contracts.work import Found, SearchRequest
from factdesk.store.search.index import SearchIndex

if TYPE_CHECKING:
    from factdesk.agents.roles.searcher.outside.gather import Gatherer
    from factdesk.agents.sources.web.guard import Guard


def build(context: RoleContext, guard: "Guard | None" = None) -> Handler:
    index, router = SearchIndex(context.db), LlmRouter(context.settings, "searcher")

    @cache
    def gatherer() -> "Gatherer":
        """Imported at its first use: most actors only ever search files."""
        from factdesk.agents.roles.searcher.outside.gather import Gatherer

        return Gatherer(context.settings, context.db, guard)

    async def handle(request: SearchRequest, job: Job) -> Found:
        task, part, models = request.task, request.sub_question, Models(context.engine)
        chat = None if request.settle else router.chat(task.model, job)
        reader = chat and ModelSearch(index, models, Steps(chat, context.db, job))
        # A conflict is settled from what its own sources say of themselves, which are all stored.
        if request.settle or not goes_outside(task):
            found = await search(request, index, context.loader, models)
            return await reader.read(request, found) if reader else found
        gathered = [await gatherer().gather(request, job)]

        async def search_web(query: str) -> None:
            gathered.append(await gatherer().gather(further_search(request, query), job))

        wider = replace(
            request,
            task=task.changed(library_ids=(*task.library_ids, gathered[0].library_id)),
            sub_question=dataclasses.replace(part, queries=part.queries + gathered[0].wordings),
        )
        found = await search(wider, index, context.loader, models)
        if reader:
            found = await reader.read(wider, found, search_web)
        sent = (query for each in gathered for query in each.queries)
        return replace(
            found,
            queries=tuple(dict.fromkeys((*found.queries, *sent))),
            shortfalls=(*(s for each in gathered for s in each.shortfalls), *found.shortfalls),
        )

    return handle
