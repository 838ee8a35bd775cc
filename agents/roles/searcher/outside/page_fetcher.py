"""Fetches pages: each address once in a run, with robots.txt and the guard at every redirect."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import msgspec

from factdesk.agents.readers.isolated import IsolatedReader
from factdesk.agents.roles.searcher.outside.cards import Snapshot
from factdesk.agents.roles.searcher.outside.context import GatherContext, Outcome, together
from factdesk.agents.sources.web import robots
from factdesk.agents.sources.web.faults import Fault, outside
from factdesk.agents.sources.web.guard import Guard
from factdesk.agents.sources.web.http import MEGABYTE, Caps
from factdesk.agents.sources.web.pages import MAX_REDIRECTS, Moved, Page, fetch_page
from factdesk.agents.sources.web.urls import origin_of
from factdesk.contracts.claims import Shortfall
from factdesk.store.gathering import services
from factdesk.store.shared_calls import SharedCall
from factdesk.store.values import to_json

# Failed pages are replaced as often as pages were wanted, so that siblings keep their share.
FEWEST_REPLACEMENTS = 3
FREE_REPLACEMENTS = 10  # of those that were turned down before a fetch was spent

_SAID_OF_THE_SITE = ("private_address", "unknown_host", "unreachable", "bad_certificate")
_BEFORE_THE_FETCH = (*_SAID_OF_THE_SITE, "robots_forbid", "robots_unread")


@dataclass(frozen=True)
class Target:
    url: str
    snapshot: Callable[[Page], Snapshot]


class PageFetcher:
    """For one kind of source, whose `subject` names it when the budget ends."""

    def __init__(
        self, gathering: GatherContext, guard: Guard, reader: IsolatedReader, subject: str
    ) -> None:
        self._gathering, self._guard, self._reader, self._subject = (
            gathering,
            guard,
            reader,
            subject,
        )
        self._tried: set[str] = set()
        self._failed = self._turned_down = 0
        self.read: set[str] = set()  # the targets that are in the library, whoever read them
        self.read_by_us = 0
        self.is_done = False  # the budget is spent, or too many pages have failed

    async def read_some(self, targets: Iterable[Target], wanted: int) -> None:
        """In their order, until this step has read `wanted` pages of its own.

        One that fails is told and replaced. One that a sibling has taken costs nothing, and is
        waited for.
        """
        waiting = deque(targets)
        others: list[tuple[Target, SharedCall]] = []

        async def read_one() -> None:
            while waiting and not self.is_done:
                if (target := waiting.popleft()).url in self._tried:
                    continue
                self._tried.add(target.url)
                gathering, key = self._gathering, f"page:{target.url}"
                is_first = gathering.wants_first(key)
                shared = await (gathering.take if is_first else gathering.look)(key)
                if not is_first or shared.work_id != gathering.lease.work_id:
                    others.append((target, shared))
                    continue
                if not (fault := await self._visit(target, shared)):
                    self.read_by_us += 1
                    return
                self._turned_down += fault in _BEFORE_THE_FETCH
                self._failed += fault not in _BEFORE_THE_FETCH
                self.is_done |= self._failed > max(wanted, FEWEST_REPLACEMENTS)
                self.is_done |= self._turned_down > FREE_REPLACEMENTS

        await together(read_one() for _ in range(wanted - self.read_by_us))
        await together(self._visit(target, shared) for target, shared in others)

    async def join(self, target: Target) -> None:
        """Waits for a page only if somebody has taken it on."""
        shared = await self._gathering.look(f"page:{target.url}")
        if shared.state != "free" and target.url not in self._tried:
            await self._visit(target, shared)

    async def _visit(self, target: Target, shared: SharedCall) -> str:
        """The code of the fault, if there was one."""
        gathering, outcome = self._gathering, await self._follow(target, shared)
        if outcome.is_spent:
            self.is_done = True
            gathering.search_failed(self._subject, outcome.detail)
        elif outcome.fault:
            gathering.shortfalls.append(Shortfall("file_unread", target.url, outcome.detail))
        else:
            self.read.add(target.url)
            if outcome.detail:
                gathering.shortfalls.append(
                    Shortfall("file_partly_read", target.url, outcome.detail)
                )
        return outcome.fault

    async def _follow(self, target: Target, shared: SharedCall) -> Outcome:
        """Each hop is a call that ends before the next begins, so no two can wait in a ring."""
        url = target.url
        for hop in range(MAX_REDIRECTS + 1):
            if hop:
                shared = await self._gathering.take(f"page:{url}")
            fetch = partial(self._fetch, url, target, is_first=not hop)
            outcome = await self._gathering.see_through(f"page:{url}", shared, fetch)
            if not (url := outcome.value):
                return outcome
        code = "too_many_redirects"
        return Outcome("", code, outside(code, count=MAX_REDIRECTS))

    async def _fetch(self, url: str, target: Target, *, is_first: bool) -> str | Snapshot:
        """The page, or where it has moved to."""
        gathering, settings = self._gathering, self._gathering.settings
        if is_first and not await gathering.budget.left("fetches"):
            raise gathering.spent("fetches")  # before robots.txt is asked for
        await self._obey_robots(url)
        await (gathering.pay("fetches", "tool_calls") if is_first else gathering.pay("tool_calls"))
        caps = Caps(settings.fetch_seconds, int(settings.fetch_megabytes * MEGABYTE))
        page = await fetch_page(url, self._guard, caps, self._reader)
        if isinstance(page, Moved):
            return page.url
        return await asyncio.to_thread(target.snapshot, page)

    async def _obey_robots(self, url: str) -> None:
        origin = origin_of(url)
        outcome = await self._gathering.once(f"robots:{origin}", partial(self._rules, origin))
        if outcome.is_spent:
            raise self._gathering.spent("tool_calls")
        if outcome.fault in _SAID_OF_THE_SITE:
            raise Fault(outcome.fault)
        if outcome.fault:
            raise Fault("robots_unread", why=outcome.detail)
        rules = msgspec.json.decode(outcome.value, type=str)
        if rules and not await asyncio.to_thread(robots.allows, rules, url):
            raise Fault("robots_forbid")

    async def _rules(self, origin: str) -> str:
        gathering, key = self._gathering, f"robots:{origin}"
        async with gathering.db.read() as connection:
            if known := await services.cached(connection, key):
                return known
        pay = partial(gathering.pay, "tool_calls")
        rules = await robots.fetch_rules(origin, self._guard, gathering.settings.fetch_seconds, pay)
        async with gathering.db.write() as connection:
            await services.cache(connection, key, to_json(rules))
        return to_json(rules)
