"""The settings as they are now: the environment's and the file's, and what admins have added."""

import json
import time
from collections.abc import Sequence
from contextlib import aclosing
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from factdesk.agents.settings import Settings
from factdesk.agents.settings.language_models import Endpoint
from factdesk.agents.settings.outside_sources import KnowledgeBase
from factdesk.agents.sources.registry import PROVIDERS
from factdesk.store import connections
from factdesk.store.connections import StoredConnection
from factdesk.store.copying import catalog
from factdesk.store.database import Database
from factdesk.store.sealed_keys import Sealer


def is_fixed(base: Settings, each: StoredConnection) -> bool:
    """Whether the environment or the file has one of this name, which then holds."""
    if each.kind == "service":
        return any(
            getattr(base, f"{each.name}_{field}") for field in PROVIDERS[each.name].form_fields
        )
    return each.name in (base.endpoints if each.kind == "model" else base.knowledge_bases)


def with_connections(base: Settings, stored: Sequence[StoredConnection]) -> Settings:
    changes: dict[str, Any] = {"llms": {**base.llms}, "knowledge_bases": {**base.knowledge_bases}}
    for each in (each for each in stored if not is_fixed(base, each)):
        values = json.loads(each.settings)
        if each.kind == "model":
            changes["llms"][each.name] = Endpoint(**values)
        elif each.kind == "knowledge_base":
            changes["knowledge_bases"][each.name] = KnowledgeBase(**values)
        else:
            for field, value in values.items():
                changes[f"{each.name}_{field}"] = SecretStr(value) if field == "key" else value
    return base.model_copy(update=changes) if stored else base


class LiveSettings:
    """Every process reads the same table, so a change needs no restart and no message."""

    def __init__(self, base: Settings, db: Database) -> None:
        self.base = self.now = base
        self._db, self.sealer = db, Sealer(db, base.secrets)
        self._stored: list[StoredConnection] = []
        self._read_at = float("-inf")

    async def refresh(self, max_age: float = 0) -> Settings:
        """The same object for as long as nothing has changed."""
        if (asked_at := time.monotonic()) - self._read_at >= max_age:
            async with self._db.read() as connection:
                stored = await connections.listed(connection)
            if asked_at > self._read_at:  # else a later reading has overtaken this one
                self._read_at = asked_at
                if stored != self._stored:
                    opened = [self.sealer.opened(each) for each in stored]
                    self._stored, self.now = stored, with_connections(self.base, opened)
                    await self.sealer.seal_older(stored)
        return self.now


async def current_settings(base: Settings) -> Settings:
    """For a command that has not opened the database, and must neither make nor upgrade it."""
    if isinstance(base.database, Path) and not base.database.exists():
        return base
    async with aclosing(Database(base.database)) as db, db.read() as connection:
        has_table = connections.connections.name in await catalog.names(connection)
        stored, sealer = (
            await connections.listed(connection) if has_table else (),
            Sealer(db, base.secrets),
        )
        return with_connections(base, [sealer.opened(each) for each in stored])
