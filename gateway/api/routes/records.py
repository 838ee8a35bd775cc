"""Routes that make, plan, run and cancel records."""

from litestar import get, post

from factdesk.contracts.people import User
from factdesk.contracts.task import Task
from factdesk.contracts.values import Value
from factdesk.gateway.api.shapes import Body
from factdesk.gateway.services.desk import Desk
from factdesk.store.records import Record


class NewRecord(Body):
    task: Task


class PlanWishes(Body):
    clarify: bool = True


class Started(Value, frozen=True):
    run_id: str


@post("/records", summary="Make a record from a task")
async def create_record(data: NewRecord, desk: Desk, user: User) -> Record:
    return await desk.records.create(user, data.task)


@get("/records/{record_id:str}", summary="A record, without its report")
async def get_record(record_id: str, desk: Desk, user: User) -> Record:
    return await desk.records.get(user, record_id)


@post("/records/{record_id:str}/plan", summary="Plan the sub-questions", status_code=200)
async def plan(record_id: str, desk: Desk, user: User, data: PlanWishes | None = None) -> Record:
    return await desk.runs.plan(user, record_id)


@post("/records/{record_id:str}/run", summary="Start a run; it plans if need be", status_code=202)
async def run(record_id: str, desk: Desk, user: User) -> Started:
    return Started(await desk.runs.start(user, record_id))


@post("/records/{record_id:str}/cancel", summary="Cancel the run", status_code=200)
async def cancel(record_id: str, desk: Desk, user: User) -> Record:
    return await desk.runs.cancel(user, record_id)


ROUTES = [create_record, get_record, plan, run, cancel]
