"""Taking findings out of the story graph: into a follow-up, or into a library note."""

from collections.abc import Sequence

from factdesk.contracts.errors import WrongState
from factdesk.contracts.memory.story import (
    NotePreview,
)
from factdesk.contracts.people import User
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.ingest import Outcome
from factdesk.store.conversations import Message


class Carrying:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    async def follow_up(
        self,
        user: User,
        *,
        record_id: str,
        text: str,
        item_ids: Sequence[str] = (),
        source_ids: Sequence[str] = (),
    ) -> Message:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def preview_note(
        self,
        user: User,
        *,
        item_ids: Sequence[str],
        library_id: str,
        document_id: str | None = None,
        title: str = "",
    ) -> NotePreview:
        raise WrongState("the Supervisor is off", code="supervisor_off")

    async def save_note(
        self,
        user: User,
        *,
        item_ids: Sequence[str],
        library_id: str,
        digest: str,
        document_id: str | None = None,
        title: str = "",
    ) -> Outcome:
        raise WrongState("the Supervisor is off", code="supervisor_off")
