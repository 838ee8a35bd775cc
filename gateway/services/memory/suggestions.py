"""Suggestions, and feedback on one record."""

from typing import Literal

from factdesk.contracts.errors import WrongState
from factdesk.contracts.memory.story import (
    Feedback,
    Suggestion,
    SuggestionState,
)
from factdesk.contracts.people import User
from factdesk.gateway.services.desk import Desk
from factdesk.store.conversations import Message


class Suggestions:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    async def page(
        self,
        user: User,
        state: SuggestionState | None = None,
        review_id: str | None = None,
        limit: int = 50,
        cursor: str | None = None,
    ) -> tuple[list[Suggestion], str | None]:
        return [], None

    async def answer(
        self, user: User, suggestion_id: str, state: Literal["accepted", "dismissed"]
    ) -> Suggestion:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def feedback(self, user: User, record_id: str) -> Feedback:
        return Feedback(enabled=False)

    async def send(self, user: User, record_id: str, id_: str) -> Message:
        raise WrongState("the Supervisor is off", code="supervisor_off")
