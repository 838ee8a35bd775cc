"""What a user writes, confirms and removes in the story graph."""

from typing import Literal

from factdesk.contracts.errors import WrongState
from factdesk.contracts.memory.story import (
    Correction,
    ItemKind,
    StoryItem,
)
from factdesk.contracts.people import User
from factdesk.gateway.services.desk import Desk


class Corrections:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    async def add(
        self,
        user: User,
        *,
        type: Literal["event", "entity", "relation"],
        kind: ItemKind,
        story_line_id: str | None = None,
        title: str = "",
        text: str = "",
        from_id: str | None = None,
        to_id: str | None = None,
    ) -> StoryItem:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def edit(
        self, user: User, item_id: str, title: str | None, text: str | None
    ) -> StoryItem:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def confirm(self, user: User, item_id: str) -> StoryItem:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def remove(self, user: User, item_id: str) -> None:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def page(
        self,
        user: User,
        item_id: str | None = None,
        story_line_id: str | None = None,
        limit: int = 50,
        cursor: str | None = None,
    ) -> tuple[list[Correction], str | None]:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def undo(self, user: User, correction_id: str) -> StoryItem:
        raise WrongState("the Supervisor is off", code="supervisor_off")
