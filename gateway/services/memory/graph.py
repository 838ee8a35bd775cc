"""Reading the story graph. No model is called, and nothing is written."""

from collections.abc import Sequence

from factdesk.contracts.errors import WrongState
from factdesk.contracts.memory.reviews import (
    Scope,
)
from factdesk.contracts.memory.story import (
    CONTEXT_PAGE,
    READ_CHARACTERS,
    SEARCH_PAGE,
    Context,
    ContextMode,
    DocumentLine,
    SourceText,
    SourceVersion,
    StoryItem,
)
from factdesk.contracts.people import User
from factdesk.gateway.services.desk import Desk


class StoryGraph:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    async def search(
        self,
        user: User,
        query: str = "",
        *,
        scope: Scope | None = None,
        types: Sequence[str] = (),
        story_line_id: str | None = None,
        time_from: str | None = None,
        time_to: str | None = None,
        limit: int = SEARCH_PAGE,
        cursor: str | None = None,
    ) -> tuple[list[StoryItem], str | None]:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def item(self, user: User, item_id: str) -> StoryItem:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def context(
        self,
        user: User,
        item_id: str,
        mode: ContextMode = "current",
        *,
        limit: int = CONTEXT_PAGE,
        cursor: str | None = None,
    ) -> Context:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def read_source(
        self,
        user: User,
        source_id: str,
        version: SourceVersion = "snapshot",
        *,
        offset: int = 0,
        length: int = READ_CHARACTERS,
    ) -> SourceText:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def lines_of_document(self, user: User, document_id: str) -> list[DocumentLine]:
        raise WrongState("the Supervisor is off", code="supervisor_off")
