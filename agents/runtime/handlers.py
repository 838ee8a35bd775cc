"""Gives each role its handler and its input. An actor imports only its own role."""

import importlib
from dataclasses import replace

from factdesk.agents.ports import Handler, Job, RoleContext
from factdesk.agents.settings.live import LiveSettings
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


def handler_for(role: Role, context: RoleContext) -> Handler:
    """It is built again when an admin has added or removed a model or a service."""
    build = importlib.import_module(f"factdesk.agents.roles.{role}.handler").build
    handler: Handler = build(context)
    live = LiveSettings(context.settings, context.db)

    async def handle(request: Request, job: Job) -> Result:
        nonlocal handler, context
        if (settings := await live.refresh()) is not context.settings:
            context = replace(context, settings=settings)
            handler = build(context)
        return await handler(request, job)

    return handle


async def input_for(item: WorkItem, db: Database) -> Request:
    """The Supervisor and the gate read the run as it is now; other roles get what was ordered."""
    if not isinstance(item.request, Turn | Submission):
        return item.request
    async with db.read() as connection:
        brief = (await runs.get(connection, item.run_id)).brief
        if isinstance(item.request, Turn):
            steps = await work_items.history(connection, item.run_id)
            used = {source_id for step in steps for source_id in step.source_ids}
            revision = await runs.revision_of(connection, item.run_id)
            used.update(card.id for card in (revision.base.inputs.sources if revision else ()))
            return SuperviseRequest(brief, steps, await sources.changed(connection, used), revision)
        package = await packages.newest(connection, brief.record_id)
        if package is None:
            raise ContractBreach("the gate was called before there was a package")
        return GateRequest(package, await packages.decided(connection, brief.record_id))
