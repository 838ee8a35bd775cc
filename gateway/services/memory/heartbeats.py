"""Plans that start reviews by themselves."""

from datetime import datetime

from factdesk.contracts.errors import WrongState
from factdesk.contracts.memory.reviews import (
    HeartbeatPlan,
    Period,
    Scope,
)
from factdesk.contracts.people import User
from factdesk.gateway.services.desk import Desk


class Heartbeats:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    async def all(self, user: User) -> list[HeartbeatPlan]:
        return []

    async def save(
        self,
        user: User,
        plan_id: str | None,
        *,
        name: str | None = None,
        scope: Scope | None = None,
        period: Period | None = None,
        interval_minutes: int | None = None,
        suggest: bool | None = None,
        paused: bool | None = None,
        next_at: datetime | None = None,
    ) -> HeartbeatPlan:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def remove(self, user: User, plan_id: str) -> None:
        raise WrongState("the Supervisor is off", code="supervisor_off")
