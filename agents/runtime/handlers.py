"""Gives each role its input and the few ports that it uses. An actor imports only its own role."""

from collections.abc import Awaitable, Callable
from typing import Any, assert_never

from factdesk.agents.settings import Settings
from factdesk.agents.tools.models.client import Engine, Models
from factdesk.contracts import work
from factdesk.contracts.errors import ContractBreach
from factdesk.contracts.orders import (
    GateRequest,
    Request,
    Result,
    Submission,
    SuperviseRequest,
    Turn,
)
from factdesk.contracts.states import Role
from factdesk.store import packages, runs, sources, work_items
from factdesk.store.database import Database
from factdesk.store.work_items import WorkItem

Handler = Callable[[Any], Awaitable[Result]]


def handler_for(role: Role, db: Database, engine: Engine, settings: Settings) -> Handler:
    shelf = sources.StoredShelf(db)
    match role:
        case "planner":
            from factdesk.agents.planner.outline import outline
            from factdesk.agents.planner.plan import plan

            return lambda request: (
                plan(request) if isinstance(request, work.PlanRequest) else outline(request, shelf)
            )
        case "searcher":
            from factdesk.agents.searcher.search import search
            from factdesk.store.search.index import SearchIndex

            index = SearchIndex(db)
            return lambda request: search(request, index, shelf, Models(engine))
        case "verifier":
            from factdesk.agents.verifier.verify import verify

            return lambda request: verify(request, shelf, Models(engine))
        case "writer":
            from factdesk.agents.writer.write import write

            return write
        case "reviewer":
            from factdesk.agents.reviewer.review import review

            return review
        case "fact_checker":
            from factdesk.agents.fact_checker.check import check
            from factdesk.agents.tools.checking.judge import judge_from

            judge = judge_from(settings)
            return lambda request: check(request, shelf, Models(engine), judge)
        case "supervisor":
            from factdesk.agents.supervisor.supervise import supervise

            return supervise
        case "gate":
            from factdesk.agents.gate.ruling import give_ruling

            return lambda request: give_ruling(request, shelf)
        case _:
            assert_never(role)


async def input_for(item: WorkItem, db: Database) -> Request:
    """The Supervisor and the gate read the run as it is now; other roles get what was ordered."""
    if not isinstance(item.request, Turn | Submission):
        return item.request
    async with db.read() as connection:
        brief = (await runs.get(connection, item.run_id)).brief
        if isinstance(item.request, Turn):
            steps = await work_items.history(connection, item.run_id)
            used = {source_id for step in steps for source_id in step.source_ids}
            return SuperviseRequest(brief, steps, await sources.changed(connection, used))
        package = await packages.newest(connection, brief.record_id)
        if package is None:
            raise ContractBreach("the gate was called before there was a package")
        return GateRequest(package, await packages.decided(connection, brief.record_id))
