"""A review's language model: which one, whether it may be used, and what it costs."""

import asyncio
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Self

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.settings import Settings
from factdesk.agents.settings.language_models import Endpoint
from factdesk.agents.tools.llm.client import Chat, Line
from factdesk.agents.tools.llm.dialect import Message, Schema
from factdesk.agents.tools.llm.failures import BadReply
from factdesk.agents.tools.llm.replies import parse
from factdesk.agents.tools.llm.wire import Listener, Received
from factdesk.agents.tools.memory import prompting
from factdesk.contracts.events import Event
from factdesk.contracts.memory.findings import Piece
from factdesk.contracts.memory.reviews import Limits, Preferences
from factdesk.contracts.usage import Meter, ModelCall
from factdesk.store import allowances
from factdesk.store.allowances import Allowance, Spent
from factdesk.store.database import Database
from factdesk.store.memory import writing

PROMPT_TOKENS = 700  # the instructions
SOURCE_CHARACTERS = 150  # what each source adds to a prompt besides its text

log = logging.getLogger(__name__)


async def model_for(
    connection: AsyncConnection, settings: Settings, user_id: str, chosen: Preferences
) -> tuple[str, Endpoint] | None:
    """With its name in the settings. A group that may not use it gets the rules alone."""
    endpoint = settings.endpoint_for("writer", settings.supervisor_model or None)
    if endpoint is None or not chosen.use_model:
        return None
    name = next(name for name, each in settings.research_endpoints.items() if each == endpoint)
    granted = await allowances.of_user(connection, user_id)
    return (name, endpoint) if not granted or _allowing(granted, name) else None


def _allowing(granted: Sequence[Allowance], name: str) -> list[Allowance]:
    return [
        each for each in granted if each.research and (each.models is None or name in each.models)
    ]


class _ShortLine(Line):
    """`Chat` doubles the limit after a reply that was cut off; a user's reply size is a cap."""

    async def send(
        self,
        messages: list[Message],
        limit: int,
        schema: Schema | None,
        into: Received,
        listener: Listener | None = None,
    ) -> None:
        await super().send(messages, min(limit, self.endpoint.reply_tokens), schema, into, listener)


class _Tab:
    """Stands in for a run and its budget: a review's calls count against the user's quota."""

    run_id = work_id = ""

    def __init__(self, db: Database, user_id: str) -> None:
        self._db, self._user_id = db, user_id
        self.counts: Counter[str] = Counter()

    @property
    def budget(self) -> Self:
        return self

    async def tell(self, *events: Event) -> None:
        log.info("a review's model: %s", events)

    async def next_attempt(self, section_id: str) -> int:
        raise NotImplementedError("a review writes no sections")

    async def reserve(self, amounts: Mapping[Meter, int]) -> bool:
        raise NotImplementedError("a review calls no tools")

    async def left(self, meter: Meter) -> int:
        return 2**31

    async def begin_call(self, call: ModelCall, tokens: int) -> int | None:
        return 0

    async def end_call(self, call_id: int, call: ModelCall, reserved: int) -> None:
        tokens = call.prompt_tokens + call.completion_tokens
        self.counts.update(model_calls=1, model_tokens=tokens)
        async with self._db.write() as connection:
            await writing.charge(connection, self._user_id, tokens)


class Asker:
    def __init__(
        self, db: Database, user_id: str, name: str, endpoint: Endpoint, limits: Limits
    ) -> None:
        self._db, self._user_id, self._name = db, user_id, name
        own = {"reply_tokens": limits.reply_tokens, "at_once": limits.concurrency}
        self._line = _ShortLine(endpoint.model_copy(update=own))
        window = endpoint.context_tokens
        room = window - min(limits.reply_tokens, window // 3) - PROMPT_TOKENS
        # A character can cost a token, and JSON escapes some.
        self.most_characters = room * 4 // 5 - SOURCE_CHARACTERS

    async def check_quota(self) -> None:
        async with self._db.read() as connection:
            if not (granted := await allowances.of_user(connection, self._user_id)):
                return
            used = Spent(0, (await allowances.spent(connection, self._user_id)).tokens, 0)
        # A review is not a run, so only the quota of tokens applies.
        refusals = [
            allowances.refusal_by(
                Allowance(each.research, each.models, tokens_per_day=each.tokens_per_day),
                [self._name],
                used,
            )
            for each in _allowing(granted, self._name) or granted
        ]
        if all(refusals) and refusals[0]:
            raise refusals[0]

    async def enrich(self, pieces: Sequence[Piece]) -> Counter[str]:
        """Adds the model's grounded findings. Returns counts by the names of `ReviewResult`."""
        endpoint, tab = self._line.endpoint, _Tab(self._db, self._user_id)
        prompt = prompting.prompt_on(pieces, endpoint.reply_tokens)
        try:
            notes = await Chat(self._line, "supervisor", tab).ask(
                lambda _room: prompt, lambda text, _: parse(text, prompting.Notes), prompting.SCHEMA
            )
        except BadReply:
            return tab.counts + Counter(model_replies_unusable=1)
        refused = await asyncio.to_thread(
            prompting.take_in, self._user_id, endpoint.model, pieces, notes
        )
        return tab.counts + Counter(model_statements_refused=refused)
