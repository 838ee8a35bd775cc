"""Asking a language model outside any run: whether a user may, and what it costs them."""

import logging
from collections.abc import Sequence
from typing import Self

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.events import Event
from factdesk.contracts.usage import Meter, ModelCall
from factdesk.store import allowances, local_only
from factdesk.store.allowances import Allowance, Spent
from factdesk.store.database import Database
from factdesk.store.local_only import Reads

UNCAPPED = 2**31

log = logging.getLogger(__name__)


async def may_use(connection: AsyncConnection, user_id: str, model: str) -> bool:
    """`model` is a name in the settings."""
    granted = await allowances.of_user(connection, user_id)
    return not granted or bool(_allowing(granted, model))


async def check_quota(connection: AsyncConnection, user_id: str, model: str) -> None:
    """Raises Forbidden. An errand is not a run, so of the quotas only that of tokens applies."""
    if not (granted := await allowances.of_user(connection, user_id)):
        return
    used = Spent(0, (await allowances.spent(connection, user_id)).tokens, 0)
    refusals = [
        allowances.refusal_by(
            Allowance(each.research, each.models, tokens_per_day=each.tokens_per_day), [model], used
        )
        for each in _allowing(granted, model) or granted
    ]
    if all(refusals) and refusals[0]:
        raise refusals[0]


def _allowing(granted: Sequence[Allowance], model: str) -> list[Allowance]:
    return [
        each for each in granted if each.research and (each.models is None or model in each.models)
    ]


class Errand:
    """The `Caller` of a chat whose tokens count against a user's quota, up to `most` of them."""

    def __init__(self, db: Database, user_id: str, reads: Reads, most: int = UNCAPPED) -> None:
        self._reads = reads
        self._db, self._user_id, self._left = db, user_id, most
        self.calls = self.tokens = 0

    @property
    def budget(self) -> Self:
        return self

    async def tell(self, *events: Event) -> None:
        log.info("a model outside any run: %s", events)

    async def reads_local_only(self) -> bool:
        async with self._db.read() as connection:
            return bool(await local_only.among(connection, self._reads))

    async def left(self, meter: Meter) -> int:
        return self._left

    async def begin_call(self, call: ModelCall, tokens: int) -> int | None:
        if tokens > self._left:
            return None
        self._left -= tokens
        self.calls += 1
        return self.calls

    async def end_call(self, call_id: int, call: ModelCall, reserved: int) -> None:
        used = call.prompt_tokens + call.completion_tokens
        self._left += reserved - used
        self.tokens += used
        async with self._db.write() as connection:
            await allowances.charge(connection, self._user_id, used)
