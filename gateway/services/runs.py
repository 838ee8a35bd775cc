"""Planning, starting and cancelling. A run belongs to the database, not to whoever asked for it."""

import asyncio
from contextlib import aclosing, suppress
from typing import Protocol

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.settings import Settings
from factdesk.contracts.errors import Forbidden, NotFound, WrongState
from factdesk.contracts.orders import Brief
from factdesk.contracts.people import User
from factdesk.contracts.states import RunKind
from factdesk.contracts.task import Task
from factdesk.contracts.work import PlanRequest
from factdesk.gateway.services.feed import EventFeed
from factdesk.store import libraries, records, runs
from factdesk.store.database import Database
from factdesk.store.records import Record
from factdesk.store.runs import Run
from factdesk.store.values import new_id, today

PLAN_SECONDS = 20


class Runtime(Protocol):
    @property
    def bus_is_ready(self) -> bool: ...

    def nudge(self) -> None: ...


class Runs:
    def __init__(self, db: Database, feed: EventFeed, settings: Settings) -> None:
        self._db, self._feed, self._settings = db, feed, settings
        self.runtime: Runtime | None = None  # set by the process that owns the stack

    async def start(self, user: User, record_id: str) -> str:
        return await self._begin(user, record_id, "research")

    async def plan(self, user: User, record_id: str) -> Record:
        """The caller is waiting, so a Planner that is slow or out of reach gives way to rules."""
        run_id = await self._begin(user, record_id, "plan")
        if self.runtime and self.runtime.bus_is_ready:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._ended(run_id), PLAN_SECONDS)
        async with self._db.write() as connection:
            if late := await runs.live(connection, run_id):
                await runs.end(connection, late, "cancelled")
            run = await runs.get(connection, run_id)
        if run.status != "completed":
            await self._plan_by_rules(record_id, run.brief.task)
        async with self._db.read() as connection:
            return await records.get(connection, record_id)

    async def cancel(self, user: User, record_id: str) -> Record:
        async with self._db.write() as connection:
            record = await _own(connection, user, record_id)
            run = record.latest_run and await runs.live(connection, record.latest_run.id)
            if not run:
                raise WrongState("this record is not running", code="not_running")
            await runs.end(connection, run, "cancelled")
            return await records.get(connection, record_id)

    async def get(self, user: User, record_id: str, run_id: str) -> Run:
        async with self._db.read() as connection:
            await records.visible(connection, user, record_id)
            run = await runs.get(connection, run_id)
        if run.brief.record_id != record_id:
            raise NotFound(f"there is no run {run_id}")
        return run

    async def _begin(self, user: User, record_id: str, kind: RunKind) -> str:
        async with self._db.write() as connection:
            record = await _own(connection, user, record_id)
            if record.status == "running":
                raise WrongState("this record is already running", code="already_running")
            brief = await self._brief(connection, record, kind)
            ceiling = self._settings.token_budget
            await runs.begin(connection, brief, min(record.task.max_tokens or ceiling, ceiling))
        if self.runtime:
            self.runtime.nudge()
        return brief.run_id

    async def _brief(self, connection: AsyncConnection, record: Record, kind: RunKind) -> Brief:
        task = record.task
        scopes, shortfalls = [], []
        for library_id in task.library_ids if kind != "plan" else ():
            scopes.append(await libraries.scope(connection, record.owner_id, library_id))
            shortfalls += await libraries.shortfalls(connection, library_id)
        return Brief(
            record_id=record.id,
            run_id=new_id("run"),
            kind=kind,
            task=task,
            plan=None if kind == "plan" else record.plan,
            date=today(),
            rework_rounds=self._settings.rework_rounds,
            libraries=tuple(scopes),
            shortfalls=tuple(shortfalls),
        )

    async def _ended(self, run_id: str) -> None:
        async with aclosing(self._feed.follow(run_id)) as events:
            async for _ in events:
                pass

    async def _plan_by_rules(self, record_id: str, task: Task) -> None:
        from factdesk.agents.planner.plan import plan

        planned = await plan(PlanRequest(task))
        async with self._db.write() as connection:
            await records.set_plan(connection, record_id, planned.plan)


async def _own(connection: AsyncConnection, user: User, record_id: str) -> Record:
    record = await records.visible(connection, user, record_id, lock=True)
    if record.owner_id != user.id and user.role != "admin":
        raise Forbidden("only the record's owner or an admin may do this")
    return record
