"""A run's calls to paper services: searches, look-ups, citations and retractions."""

from collections.abc import Iterable, Sequence
from typing import Literal

from factdesk.agents.roles.searcher.outside.calls import Answer, ask, items_of
from factdesk.agents.roles.searcher.outside.context import GatherContext, together
from factdesk.agents.sources.calls import Call
from factdesk.agents.sources.papers.client import PaperClient
from factdesk.agents.sources.papers.keywords import keywords_of
from factdesk.agents.sources.papers.paper import Paper, Years, merged, plain_title
from factdesk.agents.sources.web.faults import outside
from factdesk.contracts.claims import Shortfall


class Literature:
    def __init__(self, gathering: GatherContext, clients: Sequence[PaperClient]) -> None:
        self._gathering, self._clients = gathering, clients

    async def search(self, queries: Sequence[str], years: Years) -> list[Paper]:
        gathering = self._gathering
        asked = await together(self._search(q, years, not at) for at, q in enumerate(queries))
        answers = [answer for some in asked for answer in some]
        if answers and all(a.failed and not a.outcome.is_spent for a in answers):
            gathering.search_failed(gathering.say("papers"), outside("papers_all_failed"))
        return [paper for answer in answers for paper in items_of(gathering, answer)]

    async def _search(self, query: str, years: Years, is_first: bool) -> list[Answer[Paper]]:
        """One wording is one search, and a tool call for each service."""
        gathering, page = self._gathering, 1 + self._gathering.request.effort

        async def pay() -> str:
            await gathering.pay("searches")
            return ""

        paid = await gathering.once(f"papers:{query}/{page}", pay)
        if paid.fault:
            gathering.search_failed(gathering.say("papers"), paid.detail)
            return []
        gathering.queries.append(query)
        # A service that takes one call at a time is slow, so it gets only the first wording.
        clients = [c for c in self._clients if is_first or not c.one_at_a_time]
        asked = (
            ask(gathering, c.search(query, years, page=page)) for c in clients or self._clients
        )
        return await together(asked)

    async def look_up(self, given: Paper) -> Paper | None:
        """From one service after another, until there is something to read."""
        known, failures = [], []
        for client in self._clients:
            call = client.look_up(given)
            if not given.doi and not given.arxiv_id and (words := keywords_of(given.title)):
                call = client.search(" ".join(words), Years())
            if call is None:
                continue
            answer = await ask(self._gathering, call)
            failures += [answer] if answer.failed else []
            title = plain_title(given.title)
            by_id = given.doi or given.arxiv_id
            known += [p for p in answer.items if by_id or plain_title(p.title) == title][:1]
            if any(paper.abstract or paper.full_text_urls for paper in known):
                return merged(known)[-1]
        for answer in failures:
            items_of(self._gathering, answer)
        if not known:
            why = failures[0].outcome.detail if failures else outside("starting_unknown")
            self._gathering.shortfalls.append(Shortfall("left_out", given.label, why))
        return known[0] if known else None

    async def neighbours(self, seeds: Sequence[Paper]) -> list[Paper]:
        """What they cite, and what cites them."""
        ways: tuple[Literal["references", "citations"], ...] = ("references", "citations")
        clients = self._clients
        lists = await together(
            self._first(
                [c.references(p) if way == "references" else c.citations(p) for c in clients]
            )
            for p in seeds
            for way in ways
        )
        return [paper for some in lists for paper in some]

    async def retractions(self, papers: Sequence[Paper]) -> tuple[Paper, ...]:
        """The papers again, from a service that knows of retractions, unless they came from one."""
        unchecked = [paper for paper in papers if not paper.retraction_checked]
        return await self._first(client.retractions(unchecked) for client in self._clients)

    async def _first(self, calls: Iterable[Call[Paper] | None]) -> tuple[Paper, ...]:
        """From the first service that has any. Failures are told unless one makes up for them."""
        answers = []
        for call in filter(None, calls):
            answers.append(await ask(self._gathering, call))
            if answers[-1].items:
                return answers[-1].items
        for answer in answers:
            items_of(self._gathering, answer)
        return ()
