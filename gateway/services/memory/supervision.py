"""Turning the Supervisor on, and starting and steering its reviews."""

from factdesk.contracts.errors import WrongState
from factdesk.contracts.memory.reviews import (
    Limits,
    Period,
    Review,
    ReviewStatus,
    Scope,
    Supervisor,
)
from factdesk.contracts.memory.story import (
    StoryItem,
    StorySource,
)
from factdesk.contracts.people import User
from factdesk.gateway.services.desk import Desk


class Supervision:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    async def get(self, user: User) -> Supervisor:
        return Supervisor()

    async def change(
        self,
        user: User,
        *,
        enabled: bool | None = None,
        scope: Scope | None = None,
        period: Period | None = None,
        limits: Limits | None = None,
        use_model: bool | None = None,
    ) -> Supervisor:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def start(
        self,
        user: User,
        *,
        scope: Scope | None = None,
        period: Period | None = None,
        reread: bool = False,
        suggest: bool = True,
    ) -> Review:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def activity(
        self,
        user: User,
        plan_id: str | None = None,
        status: ReviewStatus | None = None,
        limit: int = 50,
        cursor: str | None = None,
    ) -> tuple[list[Review], str | None]:
        return [], None

    async def review(self, user: User, review_id: str) -> Review:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def pause(self, user: User, review_id: str) -> Review:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def resume(self, user: User, review_id: str) -> Review:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def cancel(self, user: User, review_id: str) -> Review:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def findings(
        self, user: User, review_id: str, limit: int = 50, cursor: str | None = None
    ) -> tuple[list[StoryItem], str | None]:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def sources(
        self, user: User, review_id: str, limit: int = 50, cursor: str | None = None
    ) -> tuple[list[StorySource], str | None]:
        raise WrongState("the Supervisor is off", code="supervisor_off")
