"""The state of one Searcher's gathering: what it shares with the others, and what failed."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import msgspec

from factdesk.agents.ports import Budget
from factdesk.agents.reading import passages_of
from factdesk.agents.roles.searcher.outside.cards import Snapshot
from factdesk.agents.settings import Settings
from factdesk.agents.sources.web.faults import Fault
from factdesk.contracts.claims import Shortfall
from factdesk.contracts.failures import (
    StoredFailure,
    as_one,
)
from factdesk.contracts.passages import Passage
from factdesk.contracts.phrases import phrase
from factdesk.contracts.usage import TOOL_BUDGETS, Meter
from factdesk.contracts.values import Language, Value, text_digest
from factdesk.contracts.work import SearchRequest
from factdesk.store import shared_calls
from factdesk.store.database import Database
from factdesk.store.gathering import snapshots
from factdesk.store.leases import Lease
from factdesk.store.shared_calls import SharedCall
from factdesk.store.values import to_json

T = TypeVar("T")

POLL_SECONDS = 0.5  # for a call in another actor; one in this actor rings when it ends


class Outcome(Value, frozen=True):
    """Stored for the run, so that siblings and later attempts learn what the first one did."""

    value: str = ""
    fault: str = ""  # its code
    detail: StoredFailure = ""  # the fault, or what a snapshot lacks

    @property
    def is_spent(self) -> bool:
        return self.fault.startswith("spent_")


Bells = WeakValueDictionary[tuple[str, str], asyncio.Event]  # by run and call, while awaited
Work = Callable[[], Awaitable[str | Snapshot]]


@dataclass
class GatherContext:
    request: SearchRequest
    settings: Settings
    db: Database
    budget: Budget
    run_id: str
    lease: Lease
    library_id: str
    bells: Bells
    first_to_want: dict[str, object] = field(default_factory=dict)  # shared within one work item
    shortfalls: list[Shortfall] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)

    @property
    def language(self) -> Language:
        return self.request.task.report_language

    @property
    def wordings(self) -> list[str]:
        part = self.request.sub_question
        return list(dict.fromkeys(filter(str.strip, [part.text, *part.queries])))

    def wants_first(self, key: str) -> bool:
        """One work item may gather for several needs, and a page counts for only one of them."""
        return self.first_to_want.setdefault(key, self) is self

    def say(self, code: str, **values: object) -> str:
        """For a shortfall's subject, where no one service or page is at fault."""
        return phrase(f"outside.{code}", self.language, **values)

    def search_failed(self, subject: str, detail: StoredFailure) -> None:
        self.shortfalls.append(Shortfall("search_failed", subject, detail))

    async def pay(self, *meters: Meter) -> None:
        """Before a call. Raises a `Fault` that names the budget which is spent."""
        if await self.budget.reserve(dict.fromkeys(meters, 1)):
            return
        spent = [meter for meter in meters if not await self.budget.left(meter)]
        raise self.spent((spent or meters)[0])

    def spent(self, meter: Meter) -> Fault:
        return Fault(f"spent_{meter}", limit=TOOL_BUDGETS[self.request.task.mode][meter])

    async def once(self, key: str, work: Work) -> Outcome:
        """Does the work unless it has been done in this run, or waits for whoever is at it."""
        return await self.see_through(key, await self.take(key), work)

    async def look(self, key: str) -> SharedCall:
        async with self.db.read() as connection:
            return await shared_calls.look(connection, self.run_id, text_digest(key))

    async def take(self, key: str) -> SharedCall:
        """Never waits. Whoever takes a call must `see_through` it."""
        if (shared := await self.look(key)).state != "free":
            return shared
        async with self.db.write() as connection:
            return await shared_calls.take(connection, self.run_id, self.lease, text_digest(key))

    async def see_through(self, key: str, shared: SharedCall, work: Work) -> Outcome:
        while shared.state in ("held", "free"):
            bell = self.bells.setdefault((self.run_id, key), asyncio.Event())
            # Looked at after the bell is hung, so that no ring is missed.
            if (shared := await self.take(key)).state == "held":
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await bell.wait()
        if shared.state == "done":
            return msgspec.json.decode(shared.outcome, type=Outcome)
        try:
            made = await work()
        except Fault as fault:
            return await self._finish(key, Outcome("", fault.code, fault.failure))
        if isinstance(made, str):
            return await self._finish(key, Outcome(made))
        passages = await asyncio.to_thread(passages_of, made.label, made.document)
        outcome = Outcome(detail=as_one(made.document.skipped))
        return await self._finish(key, outcome, made, passages)

    async def keep(self, key: str, snapshot: Snapshot) -> None:
        async def at_hand() -> Snapshot:
            return snapshot

        await self.once(key, at_hand)

    async def _finish(
        self,
        key: str,
        outcome: Outcome,
        snapshot: Snapshot | None = None,
        passages: Sequence[Passage] = (),
    ) -> Outcome:
        """One transaction: whoever sees the outcome can search the snapshot."""
        name = text_digest(key)
        async with self.db.write() as connection:
            await shared_calls.finish(connection, self.run_id, self.lease, name, to_json(outcome))
            if snapshot:
                await snapshots.keep(
                    connection, self.library_id, name, snapshot.card, snapshot.document, passages
                )
        if bell := self.bells.pop((self.run_id, key), None):
            bell.set()
        return outcome


async def together(work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """In parallel. The first error ends the rest, and is raised as itself."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(each) for each in work]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__
    return [task.result() for task in tasks]
