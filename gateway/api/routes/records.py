"""Routes that make, plan, run and cancel records."""

from litestar import get, post, put
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody

from factdesk.contracts.people import User
from factdesk.contracts.task import Boundary, Mode, Plan, Task
from factdesk.gateway.api.shapes import Body, Page, Started
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.runs import RunView
from factdesk.store.records import Record


class NewRecord(Body):
    task: Task
    from_records: tuple[str, ...] = ()
    use_basket: bool = False
    session_id: str | None = None


class NewTask(Body):
    task: Task


class PlanWishes(Body):
    clarify: bool = True
    answers: dict[Boundary, str] | None = None


class NewPlan(Body):
    plan: Plan


class Regeneration(Body):
    mode: Mode | None = None
    feedback: str | None = None


@post("/records", summary="Make a record from a task")
async def create_record(
    data: JSONBody[NewRecord], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Record:
    return await desk.records.create(
        user,
        data.task,
        from_records=data.from_records,
        use_basket=data.use_basket,
        session_id=data.session_id,
    )


@get("/records/{record_id:str}", summary="A record, without its report")
async def get_record(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Record:
    return await desk.records.get(user, record_id)


@put("/records/{record_id:str}/task", summary="Replace the task of a record with no report yet")
async def replace_task(
    record_id: FromPath[str],
    data: JSONBody[NewTask],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Record:
    return await desk.records.replace_task(user, record_id, data.task)


@post("/records/{record_id:str}/plan", summary="Plan, or ask what is missing", status_code=200)
async def plan_record(
    record_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    data: JSONBody[PlanWishes | None] = None,
) -> Record:
    wishes = data or PlanWishes()
    return await desk.planning.plan(user, record_id, clarify=wishes.clarify, answers=wishes.answers)


@put("/records/{record_id:str}/plan", summary="Replace the plan with your own")
async def replace_plan(
    record_id: FromPath[str],
    data: JSONBody[NewPlan],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Record:
    return await desk.planning.replace_plan(user, record_id, data.plan)


@post("/records/{record_id:str}/run", summary="Start a run; it plans if need be", status_code=202)
async def start_run(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Started:
    return Started(await desk.runs.start(user, record_id))


@get("/records/{record_id:str}/runs", summary="Its runs, with the calls, tokens and cost of each")
async def list_runs(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Page[RunView]:
    return Page(await desk.runs.of_record(user, record_id))


@post("/records/{record_id:str}/cancel", summary="Cancel the run", status_code=200)
async def cancel_run(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Record:
    return await desk.runs.cancel(user, record_id)


@post("/records/{record_id:str}/regenerate", summary="Make the next version, ready to run")
async def regenerate_record(
    record_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    data: JSONBody[Regeneration | None] = None,
) -> Record:
    wishes = data or Regeneration()
    return await desk.records.regenerate(user, record_id, wishes.mode, wishes.feedback or "")


ROUTES = [
    create_record,
    get_record,
    replace_task,
    plan_record,
    replace_plan,
    start_run,
    list_runs,
    cancel_run,
    regenerate_record,
]
