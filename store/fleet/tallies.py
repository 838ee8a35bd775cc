"""Counts and durations of what has ended. They commit with it, and outlive its record."""

from bisect import bisect_left
from collections import defaultdict
from typing import Literal, NamedTuple

from sqlalchemy import delete, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.store.fleet.tables import tallies

Measure = Literal["step", "run"]

# Upper bounds in seconds. Rows hold an index into this, so it must never change.
BUCKETS = (0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600, float("inf"))

_KEY = (tallies.c.measure, tallies.c.subject, tallies.c.outcome, tallies.c.bucket)
_ADD = insert(tallies)


class Tally(NamedTuple):
    measure: Measure
    subject: str  # a step's role, or a run's kind
    outcome: str
    bucket: int
    times: int
    seconds: float


async def add(
    connection: AsyncConnection, measure: Measure, subject: str, outcome: str, seconds: float = 0
) -> None:
    tally = Tally(measure, subject, outcome, bisect_left(BUCKETS, seconds), 1, seconds)
    await connection.execute(_ADD, tally._asdict())


async def totals(connection: AsyncConnection) -> list[Tally]:
    sums = (func.sum(tallies.c.times), func.sum(tallies.c.seconds))
    rows = await connection.execute(select(*_KEY, *sums).group_by(*_KEY).order_by(*_KEY))
    return [Tally(row[0], row[1], row[2], row[3], int(row[4]), row[5]) for row in rows]


async def fold(connection: AsyncConnection) -> None:
    """Leaves one row for each kind. Only what was deleted is put back, so two may fold at once."""
    rows = await connection.execute(
        delete(tallies).returning(*_KEY, tallies.c.times, tallies.c.seconds)
    )
    kinds: dict[tuple[object, ...], list[Tally]] = defaultdict(list)
    for row in rows:
        kinds[row[:4]].append(Tally(*row))
    folded = [
        same[0]._replace(times=sum(t.times for t in same), seconds=sum(t.seconds for t in same))
        for same in kinds.values()
    ]
    if folded:
        await connection.execute(_ADD, [tally._asdict() for tally in folded])
