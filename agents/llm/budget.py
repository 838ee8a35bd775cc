"""Pays for model calls. Each is reserved in `store.usage` before it is made, and settled after."""

import logging
from collections.abc import Mapping

from factdesk.agents.settings.language_models import Endpoint, LanguageModelSettings
from factdesk.contracts.events import Event
from factdesk.contracts.usage import Meter, ModelCall
from factdesk.store import allowances, local_only, runs, usage
from factdesk.store.database import Database
from factdesk.store.local_only import Reads

UNCAPPED = 2**31

log = logging.getLogger(__name__)


def name_of(endpoint: Endpoint, settings: LanguageModelSettings) -> str:
    """The endpoint's name in the settings, by which allowances list it."""
    return next(name for name, each in settings.research_endpoints.items() if each == endpoint)


class RunBudget:
    """A run's meters, which all its actors share. The record's owner pays."""

    def __init__(self, db: Database, run_id: str) -> None:
        self._db, self._run_id = db, run_id

    async def reserve(self, amounts: Mapping[Meter, int]) -> bool:
        async with self._db.write() as connection:
            live = await runs.live(connection, self._run_id)
            return bool(live) and await usage.reserve(connection, self._run_id, amounts)

    async def left(self, meter: Meter) -> int:
        async with self._db.read() as connection:
            return (await usage.left(connection, self._run_id))[meter]

    async def begin_call(self, call: ModelCall, tokens: int) -> int | None:
        async with self._db.write() as connection:
            live = await runs.live(connection, self._run_id)
            if not live or not await usage.reserve(connection, self._run_id, {"tokens": tokens}):
                return None
            owner_id = await runs.owner_of(connection, self._run_id)
            return await usage.begin_call(connection, owner_id, call, tokens, self._run_id)

    async def end_call(self, call_id: int, call: ModelCall, reserved: int) -> None:
        async with self._db.write() as connection:
            await usage.adjust(connection, self._run_id, "tokens", call.tokens - reserved)
            await usage.end_call(connection, call_id, call)


class UserBudget:
    """The tokens of one piece of work outside a run, which one process does by itself."""

    def __init__(self, db: Database, user_id: str, limit: int) -> None:
        self._db, self._user_id, self._left = db, user_id, limit
        self.calls = self.tokens = 0

    async def left(self, meter: Meter) -> int:
        return self._left

    async def begin_call(self, call: ModelCall, tokens: int) -> int | None:
        if tokens > self._left:
            return None
        self._left -= tokens
        self.calls += 1
        async with self._db.write() as connection:
            return await usage.begin_call(connection, self._user_id, call, tokens)

    async def end_call(self, call_id: int, call: ModelCall, reserved: int) -> None:
        self._left += reserved - call.tokens
        self.tokens += call.tokens
        async with self._db.write() as connection:
            await usage.end_call(connection, call_id, call)


class UserCaller:
    """The `Caller` for a map, a story review or a draft check. Its prompts draw on `reads`."""

    def __init__(self, db: Database, user_id: str, reads: Reads, limit: int = UNCAPPED) -> None:
        self._db, self._user_id, self._reads = db, user_id, reads
        self.budget = UserBudget(db, user_id, limit)

    async def require_allowance(self, model: str) -> None:
        """Raises Forbidden if the user may not use this model, or has no tokens left today."""
        async with self._db.read() as connection:
            await allowances.admit_calls(connection, self._user_id, model)

    async def tell(self, *events: Event) -> None:
        log.info("a model outside any run: %s", events)

    async def reads_local_only(self) -> bool:
        async with self._db.read() as connection:
            return bool(await local_only.among(connection, self._reads))
