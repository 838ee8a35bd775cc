"""The Searcher's ports. Outside sources are gathered into a library first, then searched as any."""

import dataclasses
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

from msgspec.structs import astuple, replace

from factdesk.agents.llm.client import LlmRouter
from factdesk.agents.models.access import models_for
from factdesk.agents.ports import Handler, Job, RoleContext
from factdesk.agents.roles.searcher.agent_search import ModelSearch, further_search
from factdesk.agents.roles.searcher.agent_steps import Steps
from factdesk.agents.roles.searcher.search import search
from factdesk.contracts.reliance import goes_outside
from factdesk.contracts.work import Found, SearchRequest
from factdesk.store.search.index import SearchIndex

if TYPE_CHECKING:
    from factdesk.agents.roles.searcher.outside.gather import Gathered, Gatherer
    from factdesk.agents.sources.web.guard import Guard


def build(context: RoleContext, guard: "Guard | None" = None) -> Handler:
    index, router = SearchIndex(context.db), LlmRouter(context.settings, "searcher")

    @cache
    def gatherer() -> "Gatherer":
        """Imported at its first use: most actors only ever search files."""
        from factdesk.agents.roles.searcher.outside.gather import Gatherer

        return Gatherer(context.settings, context.db, guard)

    async def handle(request: SearchRequest, job: Job) -> Found:
        task = request.task
        models = await models_for(context.engine, context.settings, job.reads_local_only)
        chat = None if request.settle else router.chat(task.model, job)
        reader = chat and ModelSearch(index, models, Steps(chat, context.db, job))
        gathered: list[Gathered] = []

        async def search_web(query: str) -> None:
            gathered.append(await gatherer().gather(further_search(request, query), job))

        # A conflict is settled from what its own sources say of themselves, which are all stored.
        if goes_outside(task) and not request.settle:
            gathered += await gatherer().gather_each(request.each, job)
            first, *more = map(_with_gathered, request.each, gathered)
            request = replace(first, more=tuple(more))
        rows = map(reader.for_rules, request.each) if reader else request.each
        found = _merged([await search(row, index, context.loader, models) for row in rows])
        if reader:
            found = await reader.read(request, found, search_web if gathered else None)
        sent = (query for each in gathered for query in each.queries)
        return replace(
            found,
            queries=tuple(dict.fromkeys((*found.queries, *sent))),
            shortfalls=(*(s for each in gathered for s in each.shortfalls), *found.shortfalls),
        )

    return handle


def _with_gathered(row: SearchRequest, gathered: "Gathered") -> SearchRequest:
    task, need = row.task, row.sub_question
    return replace(
        row,
        task=task.changed(library_ids=(*task.library_ids, gathered.library_id)),
        sub_question=dataclasses.replace(need, queries=need.queries + gathered.wordings),
    )


def _merged(rows: Sequence[Found]) -> Found:
    parts = zip(*map(astuple, rows), strict=True)
    return Found(*(tuple(dict.fromkeys(chain(*part))) for part in parts))
