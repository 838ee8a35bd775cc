"""Libraries, their documents, and the snapshots that citations point into."""

import asyncio

from msgspec.structs import replace
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.reading import passages_of
from factdesk.contracts.errors import WrongState
from factdesk.contracts.package import LibraryScope
from factdesk.contracts.people import User
from factdesk.contracts.policy import SourcePolicy
from factdesk.contracts.sources import Source, SourceCard
from factdesk.contracts.values import Value, one_line
from factdesk.gateway.services.limits import checked_name
from factdesk.store import groups, libraries, local_only, originals, sources, versions
from factdesk.store.database import Database
from factdesk.store.libraries import Entry
from factdesk.store.search import backlog
from factdesk.store.values import new_id

MAX_NAME_CHARACTERS = 200
WITHDRAWN_AT_ONCE = 25


class Library(Value, frozen=True):
    id: str
    name: str
    documents: int
    pending: int  # documents that still await background indexing
    owner: str = ""
    shared_with: tuple[str, ...] = ()  # the names of groups
    local_only: bool = False  # it is never sent to a remote language model
    indexed: float = 1.0  # the share of its text that is indexed
    seconds_left: float | None = 0.0  # until all is; None before any speed has been measured

    @property
    def progress(self) -> backlog.Progress:
        return backlog.Progress(self.pending, self.indexed, self.seconds_left)


class Libraries:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def create(self, user: User, name: str) -> Library:
        name = checked_name(name, "a library's", MAX_NAME_CHARACTERS)
        async with self._db.write() as connection:
            return Library(await libraries.create(connection, user, name), name, 0, 0, user.name)

    async def rename(self, user: User, library_id: str, name: str) -> Library:
        """Reports keep the name that it had when they were made."""
        name = checked_name(name, "a library's", MAX_NAME_CHARACTERS)
        async with self._db.write() as connection:
            await libraries.check_open(connection, user.id, library_id)
            await libraries.rename(connection, library_id, name)
        return await self.get(user, library_id)

    async def delete(self, user: User, library_id: str) -> None:
        async with self._db.read() as connection:
            await libraries.check_open(connection, user.id, library_id)
        names = [entry.name for entry in await self.documents(user, library_id)]
        await withdraw_in_parts(self._db, library_id, names)
        async with self._db.write(alone=True) as connection:
            await versions.withdraw(connection, library_id)  # what was uploaded meanwhile
            await libraries.mark_deleted(connection, library_id)

    async def get(self, user: User, library_id: str) -> Library:
        async with self._db.read() as connection:
            scope = await libraries.scope(connection, user.id, library_id)
            return await _library(connection, scope)

    async def all(self, user: User) -> list[Library]:
        """The user's own, and those shared with their groups."""
        async with self._db.read() as connection:
            scopes = await libraries.listed(connection, user.id)
            return [await _library(connection, scope) for scope in scopes]

    async def share(self, user: User, library_id: str, group: str) -> Library:
        """Shares a library with one of its owner's groups. An admin may share theirs with any."""
        async with self._db.write() as connection:
            await libraries.check_open(connection, user.id, library_id)
            group_id = await groups.find(connection, one_line(group), seen_by=user)
            await libraries.share(connection, library_id, group_id)
        return await self.get(user, library_id)

    async def unshare(self, user: User, library_id: str, group: str) -> Library:
        """Ends a library's sharing with a group, even one that the owner has left."""
        async with self._db.write() as connection:
            await libraries.check_owner(connection, user.id, library_id)
            group_id = await groups.find(connection, one_line(group))
            await libraries.unshare(connection, library_id, group_id)
        return await self.get(user, library_id)

    async def documents(self, user: User, library_id: str) -> list[Entry]:
        async with self._db.read() as connection:
            await libraries.scope(connection, user.id, library_id)
            entries = await libraries.entries(connection, library_id)
        return [entry for entry in entries.values() if not entry.is_withdrawn]

    async def withdraw(self, user: User, library_id: str, document_id: str) -> None:
        async with self._db.write(alone=True) as connection:
            await libraries.check_owner(connection, user.id, library_id)
            name = await libraries.name_of(connection, library_id, document_id)
            await versions.withdraw(connection, library_id, [name])

    async def source(self, user: User, source_id: str) -> Source:
        """An editor must be able to read what the records before them cite."""
        async with self._db.read() as connection:
            return await sources.read(connection, user, source_id)

    async def current_sources(self, user: User, library_id: str) -> list[Source]:
        async with self._db.read() as connection:
            await libraries.scope(connection, user.id, library_id)
            entries = (await libraries.entries(connection, library_id)).values()
            return [await sources.get(connection, e.card.id) for e in entries if e.card]

    async def set_policy(self, user: User, source_id: str, policy: SourcePolicy) -> SourceCard:
        """The policy is part of a snapshot: a change is a new version, and citers turn stale."""
        async with self._db.read() as connection:
            library_id = await sources.library_of(connection, user, source_id)
            await libraries.check_owner(connection, user.id, library_id)
            source = await sources.get(connection, source_id)
        old, document = source.card, source.document
        passages = await asyncio.to_thread(passages_of, old.path, document)
        async with self._db.write(alone=True) as connection:
            if await sources.changed(connection, [source_id]):
                raise WrongState("this version has been replaced", code="source_replaced")
            if policy == old.policy:
                return old
            card = replace(old, id=new_id("src"), version=old.version + 1, policy=policy)
            await versions.publish(connection, library_id, card, document, passages, old)
            await originals.pass_on(connection, old.id, card.id)
        return card


async def withdraw_in_parts(db: Database, library_id: str, names: list[str]) -> None:
    """Withdraws documents in several transactions, so that other writers wait only briefly."""
    for at in range(0, len(names), WITHDRAWN_AT_ONCE):
        async with db.write(alone=True) as connection:
            await versions.withdraw(connection, library_id, names[at : at + WITHDRAWN_AT_ONCE])


async def _library(connection: AsyncConnection, scope: LibraryScope) -> Library:
    progress = await backlog.progress(connection, scope.id)
    owner, shared_with = await libraries.sharing(connection, scope.id)
    marked = bool(await local_only.among(connection, local_only.Reads([scope.id])))
    return Library(
        scope.id,
        scope.name,
        scope.documents,
        progress.pending,
        owner,
        shared_with,
        marked,
        progress.done,
        progress.seconds_left,
    )
