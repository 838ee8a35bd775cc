"""Everybody's runs and model calls over some days, for admins."""

import time
from collections import defaultdict
from dataclasses import dataclass

from factdesk.contracts.people import User
from factdesk.contracts.usage import ModelCall
from factdesk.contracts.values import Value
from factdesk.gateway.services.access import require_admin
from factdesk.gateway.services.limits import lifetime
from factdesk.store import usage
from factdesk.store.database import Database


@dataclass
class Tally:
    runs: int = 0  # a model has none: one run may call several
    failed_runs: int = 0
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float | None = None  # of the calls to models whose prices are set

    def add(self, call: ModelCall) -> None:
        self.calls += 1
        self.prompt_tokens += call.prompt_tokens
        self.completion_tokens += call.completion_tokens
        if call.cost is not None:
            self.cost = (self.cost or 0) + call.cost


class UsageSummary(Value, frozen=True):
    """Every model call counts, for whatever it was made. Runs count while their record exists."""

    days: float
    total: Tally
    users: dict[str, Tally]  # by name, the busiest first
    models: dict[str, Tally]


async def usage_over(db: Database, admin: User, days: float) -> UsageSummary:
    require_admin(admin)
    since = time.time() - (lifetime(days) or 0)
    total = Tally()
    users: dict[str, Tally] = defaultdict(Tally)
    models: dict[str, Tally] = defaultdict(Tally)
    async with db.read() as connection:
        for name, status, count in await usage.runs_since(connection, since):
            for tally in (total, users[name]):
                tally.runs += count
                tally.failed_runs += count if status == "failed" else 0
        async for name, call in usage.calls_since(connection, since):
            for tally in (total, users[name], models[call.model]):
                tally.add(call)
    return UsageSummary(days, total, _busiest_first(users), _busiest_first(models))


def _busiest_first(tallies: dict[str, Tally]) -> dict[str, Tally]:
    return dict(sorted(tallies.items(), key=lambda each: (-each[1].runs, -each[1].calls, each[0])))
