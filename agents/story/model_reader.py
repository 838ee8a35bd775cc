"""A review's language model: which one, whether it may be used, and what it costs."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.llm.budget import UserCaller, name_of
from factdesk.agents.llm.client import Chat
from factdesk.agents.llm.completions import Completion, Listener, Request
from factdesk.agents.llm.connection import LlmConnection
from factdesk.agents.llm.disclosure import check_disclosure
from factdesk.agents.llm.failures import BadReply, Withheld
from factdesk.agents.llm.replies import parse
from factdesk.agents.settings import Settings
from factdesk.agents.settings.language_models import Endpoint
from factdesk.agents.story import prompting
from factdesk.contracts.errors import TryLater
from factdesk.contracts.failures import failure
from factdesk.contracts.story.findings import Piece
from factdesk.contracts.story.reviews import Limits, Preferences
from factdesk.store import allowances
from factdesk.store.database import Database
from factdesk.store.local_only import Reads

PROMPT_TOKENS = 700  # the instructions
SOURCE_CHARACTERS = 150  # what each source adds to a prompt besides its text


async def model_for(
    connection: AsyncConnection, settings: Settings, user_id: str, chosen: Preferences
) -> tuple[str, Endpoint] | None:
    """With its name in the settings. A group that may not use it gets the rules alone."""
    endpoint = settings.endpoint_for("writer", settings.supervisor_model or None)
    if endpoint is None or not chosen.use_model:
        return None
    name = name_of(endpoint, settings)
    return (name, endpoint) if await allowances.may_use(connection, user_id, name) else None


class _CappedConnection(LlmConnection):
    """`Chat` doubles the limit after a reply that was cut off; a user's reply size is a cap."""

    async def send(
        self, request: Request, into: Completion, listener: Listener | None = None
    ) -> None:
        capped = replace(request, limit=min(request.limit, self.endpoint.reply_tokens))
        await super().send(capped, into, listener)


class ModelReader:
    """Has the language model read the batches of one review."""

    def __init__(
        self,
        db: Database,
        user_id: str,
        name: str,
        endpoint: Endpoint,
        limits: Limits,
        turns: asyncio.Semaphore,
    ) -> None:
        """`turns` are the process's, at this model. Waiting for one is not timed."""
        self._turns, self._seconds = turns, limits.timeout_seconds
        self._db, self._user_id, self._name = db, user_id, name
        own = {"reply_tokens": limits.reply_tokens, "at_once": limits.concurrency}
        self._connection = _CappedConnection(endpoint.model_copy(update=own))
        window = endpoint.context_tokens
        room = window - min(limits.reply_tokens, window // 3) - PROMPT_TOKENS
        # A character can cost a token, and JSON escapes some.
        self.most_characters = room * 4 // 5 - SOURCE_CHARACTERS

    async def enrich(self, pieces: Sequence[Piece]) -> Counter[str]:
        """Adds the model's grounded findings. Returns counts by the names of `ReviewResult`."""
        await self._caller(pieces).require_allowance(self._name)
        try:
            async with self._turns, asyncio.timeout(self._seconds):
                return await self._enrich(pieces)
        except TimeoutError:
            why = failure("story.failed.timed_out", seconds=self._seconds)
            raise TryLater(why, code="review_timed_out") from None

    async def _enrich(self, pieces: Sequence[Piece]) -> Counter[str]:
        allowed = [piece for piece in pieces if await self._may_send(piece)]
        withheld = Counter(model_pieces_withheld=len(pieces) - len(allowed))
        return withheld + (await self._ask(allowed) if allowed else Counter())

    async def _may_send(self, piece: Piece) -> bool:
        """One piece that `Chat` would refuse must not cost the rest of its batch."""
        whole = prompting.has_documents([piece])
        try:
            await check_disclosure(self._connection.endpoint, self._caller([piece]), whole=whole)
        except Withheld:
            return False
        return True

    def _caller(self, pieces: Sequence[Piece]) -> UserCaller:
        held = [piece.snapshot.holders for piece in pieces if piece.snapshot]
        reads = Reads(
            document_ids=[i for h in held for i in (h.document_id, h.other_document_id) if i],
            record_ids=[i for h in held for i in (h.record_id, h.other_record_id) if i],
        )
        return UserCaller(self._db, self._user_id, reads)

    async def _ask(self, pieces: Sequence[Piece]) -> Counter[str]:
        endpoint, caller = self._connection.endpoint, self._caller(pieces)
        prompt = prompting.prompt_on(pieces, endpoint.reply_tokens)
        try:
            notes = await Chat(self._connection, "story_reviewer", caller).ask(
                lambda _room: prompt, lambda text, _: parse(text, prompting.Notes), prompting.SCHEMA
            )
        except BadReply:
            outcome = Counter(model_replies_unusable=1)
        else:
            refused = await asyncio.to_thread(
                prompting.take_in, self._user_id, endpoint.model, pieces, notes
            )
            outcome = Counter(model_statements_refused=refused)
        return outcome + Counter(model_calls=caller.budget.calls, model_tokens=caller.budget.tokens)
