"""One call a step, for simple front ends: the same pipeline, with the outcome in the reply."""

import asyncio
from collections.abc import AsyncIterator

from litestar import Response, post
from litestar.di import NamedDependency
from litestar.params import JSONBody

from factdesk.contracts.errors import BadInput, TryLater
from factdesk.contracts.people import User
from factdesk.contracts.report import Report
from factdesk.contracts.task import Boundary, Plan, Task
from factdesk.contracts.values import Value
from factdesk.gateway.api.openapi import answers_in
from factdesk.gateway.api.shapes import Body
from factdesk.gateway.api.streams import MEDIA_TYPE, event_stream, frame, streaming
from factdesk.gateway.services.desk import Desk
from factdesk.store.records import Record
from factdesk.store.values import to_json


class Subject(Body):
    """A new task, or the record that an earlier call made."""

    task: Task | None = None
    record_id: str | None = None
    session_id: str | None = None


class PlanCall(Subject):
    clarify: bool = True
    answers: dict[Boundary, str] | None = None


class RunCall(Subject):
    plan: Plan | None = None
    stream: bool = False


class RerunCall(Body):
    record_id: str
    section_id: str
    guidance: str = ""
    stream: bool = False


class Outcome(Value, frozen=True):
    record: Record
    report: Report | None


@post("/research/plan", summary="Make or continue a record, and plan it", status_code=200)
async def plan_research(
    data: JSONBody[PlanCall], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Record:
    record_id = await _record_id(data, desk, user)
    return await desk.planning.plan(user, record_id, clarify=data.clarify, answers=data.answers)


@post(
    "/research/run",
    summary="Run, and reply with the report or the events",
    status_code=200,
    opt=answers_in("application/json", MEDIA_TYPE),
)
async def run_research(
    data: JSONBody[RunCall],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    stopping: NamedDependency[asyncio.Event],
) -> Response[Outcome]:
    record_id = await _record_id(data, desk, user)
    if data.plan:
        await desk.planning.replace_plan(user, record_id, data.plan)
    run_id = await desk.runs.start(user, record_id)
    return await _reply(desk, user, record_id, run_id, stopping, stream=data.stream)


@post(
    "/research/sections/rerun",
    summary="Rerun a section, and reply likewise",
    status_code=200,
    opt=answers_in("application/json", MEDIA_TYPE),
)
async def rerun_research_section(
    data: JSONBody[RerunCall],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    stopping: NamedDependency[asyncio.Event],
) -> Response[Outcome]:
    run_id = await desk.reruns.section(user, data.record_id, data.section_id, data.guidance)
    return await _reply(desk, user, data.record_id, run_id, stopping, stream=data.stream)


async def _record_id(subject: Subject, desk: Desk, user: User) -> str:
    if subject.task and not subject.record_id:
        return (await desk.records.create(user, subject.task, session_id=subject.session_id)).id
    if subject.record_id and not subject.task:
        return subject.record_id
    raise BadInput("give either `task` or `record_id`")


async def _reply(
    desk: Desk, user: User, record_id: str, run_id: str, stopping: asyncio.Event, *, stream: bool
) -> Response[Outcome]:
    """A client that leaves stops only its reply. The run goes on, and the record has it."""

    async def outcome() -> Outcome:
        record = await desk.records.get(user, record_id)
        report = await desk.reports.report(user, record_id) if record.package_version else None
        return Outcome(record, report)

    async def with_outcome() -> AsyncIterator[str]:
        yield frame("record", to_json(await desk.records.get(user, record_id)))
        async for piece, is_last in event_stream(desk.feed, run_id, 0, stopping):
            if is_last:
                yield frame("result", to_json(await outcome()))
            yield piece

    if stream:
        return streaming(with_outcome())
    async for _, is_last in event_stream(desk.feed, run_id, 0, stopping):
        if is_last:
            return Response(await outcome())
    raise TryLater(f"the server is stopping; record {record_id} goes on later", code="stopping")


ROUTES = [plan_research, run_research, rerun_research_section]
