"""When a record's runs and package versions came about."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.failures import Failure, from_column, in_english
from factdesk.contracts.states import RunKind, RunStatus
from factdesk.contracts.values import Value
from factdesk.store.tables import packages, runs
from factdesk.store.values import iso_time


class RunMoment(Value, frozen=True):
    id: str
    time: str
    kind: RunKind
    status: RunStatus
    seconds: float | None  # none while it runs
    error: str | None
    failure: Failure | None = None  # the error's code and values


class VersionMoment(Value, frozen=True):
    version: int
    time: str
    digest: str


async def runs_of(connection: AsyncConnection, record_id: str) -> tuple[RunMoment, ...]:
    run = runs.c
    rows = await connection.execute(
        select(run.id, run.created_at, run.ended_at, run.kind, run.status, run.error)
        .where(run.record_id == record_id)
        .order_by(run.created_at, run.id)
    )
    return tuple(
        RunMoment(
            id_,
            iso_time(began),
            kind,
            status,
            ended and max(ended - began, 0),
            *in_english(from_column(error)),
        )
        for id_, began, ended, kind, status, error in rows
    )


async def versions_of(connection: AsyncConnection, record_id: str) -> tuple[VersionMoment, ...]:
    rows = await connection.execute(
        select(packages.c.version, packages.c.created_at, packages.c.digest)
        .where(packages.c.record_id == record_id)
        .order_by(packages.c.version)
    )
    return tuple(VersionMoment(row.version, iso_time(row.created_at), row.digest) for row in rows)
