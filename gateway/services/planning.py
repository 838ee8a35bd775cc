"""From a task to a plan: clarifying questions, the Planner, and the user's own changes."""

from collections.abc import Mapping
from datetime import date

from factdesk.agents.roles.planner.chapter import with_contract
from factdesk.agents.roles.planner.clarify import open_questions, with_answers
from factdesk.agents.settings.language_models import NO_MODEL
from factdesk.agents.settings.live import LiveSettings
from factdesk.contracts.errors import BadInput, WrongState
from factdesk.contracts.people import User
from factdesk.contracts.task import MAX_GRID_CELLS, MAX_QUESTION_CHARACTERS, Boundary, Plan, Task
from factdesk.contracts.work import PlanRequest
from factdesk.gateway.services.access import own_record, require_idle, require_shared
from factdesk.gateway.services.runs import Runs
from factdesk.store import records
from factdesk.store.database import Database
from factdesk.store.records import Record
from factdesk.store.search.index import SearchIndex
from factdesk.store.values import today

PLAN_SECONDS = 20
MAX_SUB_QUESTIONS = 200
MAX_QUERIES = 10


async def plan_by_rules(task: Task, index: SearchIndex | None = None) -> Plan:
    from factdesk.agents.roles.planner import proposal  # the gateway seldom needs it

    planned = await proposal.plan_by_rules(PlanRequest(task), date.fromisoformat(today()), index)
    return with_contract(planned.plan, task)


class Planning:
    def __init__(self, db: Database, runs: Runs, live: LiveSettings) -> None:
        self._db, self._runs, self._live = db, runs, live

    async def plan(
        self,
        user: User,
        record_id: str,
        *,
        clarify: bool = True,
        answers: Mapping[Boundary, str] | None = None,
    ) -> Record:
        """The caller is waiting, so a Planner that is slow or out of reach gives way to rules."""
        selection = await self._runs.prepare(user, record_id)  # the Planner reads them too
        async with self._db.write() as connection:
            record = await own_record(connection, user, record_id)
            require_idle(record)
            task = with_answers(record.task, answers or {})
            task.validate()
            await records.change(connection, record_id, **records.task_columns(task))
            if clarify and record.package_version is None and not task.columns:
                asked = await records.asked(connection, record_id)
                web = bool(self._live.now.turned_on("web"))
                if questions := open_questions(task, asked, can_search_web=web):
                    await records.ask(connection, record_id, questions, asked)
                    return await records.get(connection, record_id)
            record = await records.get(connection, record_id)
            run_id = await self._runs.begin(connection, record, "plan", selection=selection)
        reachable = self._runs.runtime and self._runs.runtime.bus_is_ready
        has_model = task.model != NO_MODEL and self._live.now.research_endpoints
        seconds = PLAN_SECONDS + (self._live.now.plan_seconds if has_model else 0)
        run = await self._runs.end_within(run_id, seconds if reachable else 0)
        if run.status == "failed":  # as with a wrong key: rules would only hide it until the run
            raise WrongState(f"planning failed: {run.error}", code="plan_failed")
        fallback = None
        if run.status != "completed":
            fallback = await plan_by_rules(run.brief.task, SearchIndex(self._db))
        async with self._db.write() as connection:
            if fallback:  # it has read the libraries, whose sharing may have ended meanwhile
                await require_shared(connection, record.owner_id, run.brief.task.library_ids)
                await records.set_plan(connection, record_id, fallback)
            return await records.get(connection, record_id)

    async def replace_plan(self, user: User, record_id: str, plan: Plan) -> Record:
        _validate(plan)
        async with self._db.write() as connection:
            require_idle(await own_record(connection, user, record_id))
            await records.set_plan(connection, record_id, plan)
            return await records.get(connection, record_id)


def _validate(plan: Plan) -> None:
    parts = plan.sub_questions
    cells = [(part.row, part.column) for part in parts if part.is_cell]
    if not parts or len(parts) - len(cells) > MAX_SUB_QUESTIONS:
        raise BadInput(f"a plan needs 1 to {MAX_SUB_QUESTIONS} sub-questions")
    rows, columns = {row for row, _ in cells}, {column for _, column in cells}
    if len(rows) * len(columns) > MAX_GRID_CELLS:
        raise BadInput(f"a grid has at most {MAX_GRID_CELLS:,} cells", code="grid_too_large")
    if len(set(cells)) < len(cells):
        raise BadInput("two sub-questions fill the same cell")
    if len({part.id for part in parts}) < len(parts) or not all(p.id.isalnum() for p in parts):
        raise BadInput("each sub-question needs an id of its own, of letters and digits")
    for part in parts:
        Task(part.text).validate()
        if len(part.queries) > MAX_QUERIES or sum(map(len, part.queries)) > MAX_QUESTION_CHARACTERS:
            raise BadInput(f"a sub-question may have at most {MAX_QUERIES} short queries")
