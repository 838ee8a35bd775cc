"""An admin adds and removes language models and search services, with no restart."""

import json
import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.settings.forms import base_url
from factdesk.agents.settings.language_models import NO_MODEL
from factdesk.agents.settings.live import is_fixed, with_connections
from factdesk.agents.sources.registry import PROVIDERS
from factdesk.contracts.errors import BadInput, NotFound, WrongState
from factdesk.contracts.people import User
from factdesk.gateway.services.access import require_admin
from factdesk.gateway.services.desk import Desk
from factdesk.store import connections
from factdesk.store.connections import ConnectionKind, StoredConnection

MOST_CONNECTIONS = 200

_NAME = re.compile(r"\w[\w.-]{0,59}")


class AddedConnections:
    def __init__(self, desk: Desk) -> None:
        self._db, self._live = desk.db, desk.live

    async def added(self, admin: User) -> set[tuple[ConnectionKind, str]]:
        """Returns the connections that were added here, and so can be changed here."""
        require_admin(admin)
        async with self._db.read() as connection:
            stored = await connections.listed(connection)
        return {(each.kind, each.name) for each in stored if not is_fixed(self._live.base, each)}

    async def add_model(self, admin: User, name: str, values: Mapping[str, Any]) -> None:
        require_admin(admin)
        if name == NO_MODEL:
            raise BadInput(f"the name {NO_MODEL!r} stands for quote mode")
        await self._add("model", name, values)

    async def add_service(
        self, admin: User, kind: str, *, name: str, url: str, key: str, dataset_id: str
    ) -> None:
        require_admin(admin)
        provider, values = PROVIDERS[kind], {}
        if "key" in provider.form_fields:
            if not key:
                raise BadInput("key: this service needs one")
            values["key"] = key
        if "url" in provider.form_fields:
            values["url"] = _address(url)
        if provider.kind == "knowledge_base":
            await self._add("knowledge_base", name, values | {"kind": kind, "dataset": dataset_id})
        else:
            await self._add("service", kind, values)

    async def allow_whole_documents(self, admin: User, name: str, *, allowed: bool) -> None:
        """An address cannot be changed like this, since the stored key would follow it."""
        require_admin(admin)
        async with self._db.write() as connection:
            old = await _stored(connection, "model", name)
            values = json.loads(old.settings) | {"whole_documents": allowed}
            await connections.change(connection, old._replace(settings=json.dumps(values)))
        await self._live.refresh()

    async def remove(self, admin: User, kind: ConnectionKind, name: str) -> None:
        require_admin(admin)
        async with self._db.write() as connection:
            await connections.remove(connection, await _stored(connection, kind, name))
        await self._live.refresh()

    async def _add(self, kind: ConnectionKind, name: str, values: Mapping[str, Any]) -> None:
        if not _NAME.fullmatch(name):
            raise BadInput("name: give 1 to 60 letters, digits, dots or dashes")
        if not ((key := values.get("key", "")).isascii() and key.isprintable()):
            raise BadInput("key: it must be one line of ASCII")
        new = StoredConnection(kind, name, json.dumps(values))
        try:
            with_connections(self._live.base, [new])
        except ValidationError as error:
            first = error.errors()[0]
            problem = first["msg"].removeprefix("Value error, ")
            raise BadInput(f"{first['loc'][0]}: {problem}") from None
        async with self._db.write() as connection:
            stored = await connections.listed(connection)
            if is_fixed(self._live.base, new) or any(each[:2] == new[:2] for each in stored):
                raise WrongState(f"{name} is already set up", code="name_taken")
            if len(stored) >= MOST_CONNECTIONS:
                raise BadInput(f"at most {MOST_CONNECTIONS} models and services can be added")
            await connections.add(connection, self._live.sealer.sealed(new))
        await self._live.refresh()


async def _stored(connection: AsyncConnection, kind: ConnectionKind, name: str) -> StoredConnection:
    for each in await connections.listed(connection):
        if (each.kind, each.name) == (kind, name):
            return each
    raise NotFound(f"{name} was not added here; one from the settings is changed there")


def _address(url: str) -> str:
    try:
        return base_url(url or "missing")
    except ValueError as error:
        raise BadInput(f"url: {error}") from None
