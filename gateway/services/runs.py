"""Starting and cancelling. A run belongs to the database, not to whoever asked for it."""

import asyncio
from contextlib import aclosing, suppress
from typing import Protocol, get_args

from msgspec.structs import replace
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.settings.language_models import NO_MODEL, ModelRole
from factdesk.agents.settings.live import LiveSettings
from factdesk.contracts.citing import only_cited
from factdesk.contracts.claims import Shortfall
from factdesk.contracts.errors import NotFound, WrongState
from factdesk.contracts.failures import failure
from factdesk.contracts.orders import Brief, Revision
from factdesk.contracts.package import Content
from factdesk.contracts.people import User
from factdesk.contracts.states import RunKind, RunStatus
from factdesk.contracts.usage import TOOL_BUDGETS, Usage
from factdesk.contracts.values import Value
from factdesk.contracts.work import Planned
from factdesk.gateway.services.access import (
    own_record,
    require_idle,
    require_shared,
    require_sources,
)
from factdesk.gateway.services.feed import EventFeed
from factdesk.gateway.services.local_only import model_instead
from factdesk.gateway.services.materials import Selection, prepare_selection
from factdesk.store import allowances, libraries, packages, records, runs, usage, work_items
from factdesk.store.database import Database
from factdesk.store.fleet import queues
from factdesk.store.local_only import Reads
from factdesk.store.records import Record
from factdesk.store.runs import Run
from factdesk.store.values import new_id, today


class Runtime(Protocol):
    @property
    def bus_is_ready(self) -> bool: ...


class RunView(Value, frozen=True):
    id: str
    kind: RunKind
    status: RunStatus
    error: str | None
    usage: Usage


class Runs:
    def __init__(self, db: Database, feed: EventFeed, live: LiveSettings) -> None:
        self._db, self._feed, self._live = db, feed, live
        self.runtime: Runtime | None = None  # set by the process that owns the stack

    async def start(self, user: User, record_id: str) -> str:
        selection = await self.prepare(user, record_id)
        async with self._db.write() as connection:
            record = await own_record(connection, user, record_id)
            run_id = await self.begin(connection, record, "research", selection=selection)
            await records.change(connection, record_id, held=None)
        return run_id

    async def prepare(self, user: User, record_id: str) -> Selection:
        """Indexes the task's chosen materials. That is slow, so it precedes the transaction."""
        async with self._db.read() as connection:
            record = await records.visible(connection, user, record_id)
        return await prepare_selection(self._db, record)

    async def begin(
        self,
        connection: AsyncConnection,
        record: Record,
        kind: RunKind,
        revision: Revision | None = None,
        selection: Selection | None = None,
    ) -> str:
        """Begins a run in the caller's transaction. The caller has checked who is asking."""
        require_idle(record)
        settings = self._live.now
        reads, task = Reads(record_ids=[record.id]), record.task
        model, told = await model_instead(connection, settings, record.owner_id, task.model, reads)
        if kind != "check":  # whoever has run out of quota can still finish what they have
            defaults = self._default_models()
            await allowances.admit(
                connection, record.owner_id, task.changed(model=model), default_models=defaults
            )
            await queues.admit(
                connection,
                record.owner_id,
                each=settings.max_runs_per_user,
                in_all=settings.max_runs,
            )
        brief = await self._brief(connection, record, kind, revision, selection or Selection())
        await require_sources(connection, record, brief, revision)
        if told:
            shortfalls = (*brief.shortfalls, *told)
            brief = replace(brief, task=brief.task.changed(model=model), shortfalls=shortfalls)
        tokens = min(record.task.max_tokens or settings.token_budget, settings.token_budget)
        limits = {**TOOL_BUDGETS[brief.task.mode], "tokens": tokens}
        await runs.begin(connection, brief, limits, revision)
        return brief.run_id

    async def save(self, connection: AsyncConnection, record: Record, content: Content) -> str:
        """A person's text is stored at once, unchecked, so no later failure can lose it.

        The run whose id is returned checks what changed, and makes the version after that.
        """
        content = only_cited(content)
        await packages.show(connection, await packages.add(connection, content))
        return await self.begin(connection, record, "check", Revision(content))

    async def without_check(self, connection: AsyncConnection, record: Record) -> Record:
        """A new save need not wait for the check of the last: its own check covers both."""
        run = record.latest_run and await runs.live(connection, record.latest_run.id)
        if run and run.brief.kind == "check":
            await runs.end(connection, run, "cancelled")
            record = await records.get(connection, record.id)
        require_idle(record)
        return record

    async def cancel(self, user: User, record_id: str) -> Record:
        async with self._db.write() as connection:
            record = await own_record(connection, user, record_id)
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

    async def of_record(self, user: User, record_id: str) -> list[RunView]:
        async with self._db.read() as connection:
            await records.visible(connection, user, record_id)
            return [
                RunView(r.id, r.brief.kind, r.status, r.error, await usage.of_run(connection, r.id))
                for r in await runs.of_record(connection, record_id)
            ]

    async def planning_shortfalls(self, record: Record) -> tuple[Shortfall, ...]:
        async with self._db.read() as connection:
            return await _of_planning(connection, record)

    async def end_within(self, run_id: str, seconds: float) -> Run:
        """Waits for a run to end, and cancels it if it takes longer than `seconds`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds), aclosing(self._feed.follow(run_id)) as events:
                async for _ in events:
                    pass
        async with self._db.write() as connection:
            if late := await runs.live(connection, run_id):
                await runs.end(connection, late, "cancelled")
            return await runs.get(connection, run_id)

    def _default_models(self) -> list[str]:
        first = next(iter(self._live.now.research_endpoints), NO_MODEL)
        return [self._live.now.llm_roles.get(role) or first for role in get_args(ModelRole)]

    async def _brief(
        self,
        connection: AsyncConnection,
        record: Record,
        kind: RunKind,
        revision: Revision | None,
        selection: Selection,
    ) -> Brief:
        # A manuscript's plan is empty; researching its question needs a real one.
        plan = record.plan if kind != "plan" and record.plan and record.plan.sub_questions else None
        brief = Brief(
            record_id=record.id,
            run_id=new_id("run"),
            kind=kind,
            task=record.task,
            plan=revision.base.inputs.plan if revision else plan,
            date=today(),
            rework_rounds=self._live.now.rework_rounds,
            reads_together=not record.task.columns
            and bool(self._live.now.endpoint_for("searcher", record.task.model)),
        )
        if revision and not revision.search:
            inputs = revision.base.inputs
            return replace(brief, task=inputs.task, libraries=inputs.libraries)
        await require_shared(connection, record.owner_id, record.task.library_ids)
        task = revision.base.inputs.task if revision else record.task
        scopes, shortfalls = [], [*selection.shortfalls, *await _of_planning(connection, record)]
        for library_id in record.task.library_ids:
            if (name := await libraries.name_if_deleted(connection, library_id)) is not None:
                shortfalls.append(Shortfall("search_failed", name, failure("file.library_deleted")))
                continue
            scopes.append(await libraries.scope(connection, record.owner_id, library_id))
            shortfalls += await libraries.shortfalls(connection, library_id)
        scopes += [selection.library] if selection.library else []
        if not revision:  # its libraries may have grown since the task was admitted
            task.validate_grid(sum(scope.documents for scope in scopes))
        task = task.changed(
            library_ids=tuple(scope.id for scope in scopes),
            guidance=(revision and revision.guidance) or record.task.guidance,
        )
        return replace(brief, task=task, libraries=tuple(scopes), shortfalls=tuple(shortfalls))


async def _of_planning(connection: AsyncConnection, record: Record) -> tuple[Shortfall, ...]:
    """Returns what went wrong in the run that made this plan, which the report must tell too."""
    for run in reversed(await runs.of_record(connection, record.id)):
        for step in (
            await work_items.history(connection, run.id) if run.brief.kind == "plan" else ()
        ):
            if isinstance(step.result, Planned) and step.result.plan == record.plan:
                return step.result.shortfalls
    return ()
