"""An admin erases anybody's document or record for good."""

import asyncio
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import BadInput, NotFound, WrongState
from factdesk.contracts.people import User
from factdesk.contracts.values import Value, one_line
from factdesk.gateway.services.access import require_admin
from factdesk.store.database import Database
from factdesk.store.purge import affected, erasing, replaced, scrubbing, tombstones
from factdesk.store.purge.affected import Affected, Target
from factdesk.store.purge.tombstones import Tombstone
from factdesk.store.sources import CACHE_SECONDS
from factdesk.store.values import iso_time

T = TypeVar("T")

MAX_REASON_CHARACTERS = 2_000
LAST_EVENT_SECONDS = 0.25  # for those who follow a stopped run to read its end, before it goes


class Preview(Value, frozen=True):
    target: Target
    copies: tuple[Target, ...]  # documents with the same text or address; a record's other versions
    redacted_record_ids: tuple[str, ...] = ()  # would be rewritten, if the copies went too


class Purged(Value, frozen=True):
    tombstones: tuple[Tombstone, ...]
    still_to_do: str | None  # before the words have left the database's files too


class Purges:
    def __init__(self, db: Database, home: Path | None = None) -> None:
        """A restore leaves the database that it replaced in `home`, or beside a SQLite file."""
        self._db = db
        self._folders = {folder for folder in (home, db.file and db.file.parent) if folder}

    async def preview_document(self, admin: User, id_: str) -> Preview:
        require_admin(admin)
        async with self._db.read() as connection:
            original = await affected.document(connection, id_)
            copies = await affected.copies_of(connection, original)
            record_ids = await affected.records_holding(connection, [original, *copies])
        return Preview(original.target, tuple(copy.target for copy in copies), tuple(record_ids))

    async def preview_record(self, admin: User, record_id: str) -> Preview:
        require_admin(admin)
        async with self._db.read() as connection:
            record, *versions = await affected.record_and_versions(connection, record_id)
        return Preview(record, tuple(versions))

    async def document(
        self, admin: User, id_: str, reason: str, *, copies: bool | None = None
    ) -> Purged:
        """`id_` is the document's, or one of its versions'."""
        signed, doomed = _signed(admin, reason), []
        async with self._db.write(alone=True) as connection:
            if not (left := await _earlier(connection, id_)):
                original = await affected.document(connection, id_)
                alike = await affected.copies_of(connection, original)
                doomed = _chosen([original, *alike], copies, "documents with the same text")
                resealed = tuple(await erasing.documents_for_good(connection, doomed))
                left = [
                    signed(
                        each.target.id,
                        "document",
                        each.target.owner_id,
                        source_ids=tuple(card.id for card in each.cards),
                        resealed=resealed,
                    )
                    for each in doomed
                ]
                for tombstone in left:
                    await tombstones.add(connection, tombstone)
        await asyncio.sleep(CACHE_SECONDS)  # after which no actor serves it from memory
        return await self._finish(left, doomed if copies is not False else ())

    async def record(
        self, admin: User, record_id: str, reason: str, *, copies: bool | None = None
    ) -> Purged:
        signed = _signed(admin, reason)
        async with self._db.write(alone=True) as connection:
            if not (left := await _earlier(connection, record_id)):
                versions = await affected.record_and_versions(connection, record_id)
                doomed = _chosen(versions, copies, "other versions")
                await erasing.stop(connection, (), [each.id for each in doomed])
        if left:
            return await self._finish(left)
        await asyncio.sleep(LAST_EVENT_SECONDS)
        async with self._db.write(alone=True) as connection:
            await erasing.records_for_good(connection, [each.id for each in doomed])
            for each in doomed:
                if not (tombstone := await tombstones.of(connection, each.id)):
                    tombstone = signed(each.id, "record", each.owner_id)
                    await tombstones.add(connection, tombstone)
                left.append(tombstone)
        return await self._finish(left)

    async def tombstones(self, user: User) -> list[Tombstone]:
        """An admin sees all; anybody else, those of what was theirs."""
        async with self._db.read() as connection:
            found = await tombstones.newest_first(connection)
        return [each for each in found if _may_see(user, each)]

    async def tombstone(self, user: User, id_: str) -> Tombstone:
        async with self._db.read() as connection:
            found = await tombstones.of(connection, id_)
        if found is None or not _may_see(user, found):
            raise NotFound(f"there is no tombstone for {id_}")
        return found

    async def _finish(self, left: Sequence[Tombstone], copied: Sequence[Affected] = ()) -> Purged:
        to_do = [await scrubbing.scrub_files(self._db)]
        for folder in self._folders:
            to_do += await replaced.purge_in(folder, left, copied)
        return Purged(tuple(left), "; ".join(filter(None, to_do)) or None)


def _signed(admin: User, reason: str) -> "partial[Tombstone]":
    require_admin(admin)
    reason = one_line(reason)
    if not 0 < len(reason) <= MAX_REASON_CHARACTERS:
        raise BadInput(
            f"a purge needs a reason of at most {MAX_REASON_CHARACTERS:,} characters",
            code="reason_needed",
        )
    return partial(Tombstone, person=admin.name, time=iso_time(time.time()), reason=reason)


async def _earlier(connection: AsyncConnection, id_: str) -> list[Tombstone]:
    """Purging again only scrubs the files, which is how a scrub that failed is made good."""
    found = await tombstones.of(connection, id_)
    return [found] if found else []


def _chosen(original_first: list[T], copies: bool | None, what: str) -> list[T]:
    """Leaving copies would mislead, and taking them unasked cannot be undone."""
    if copies is None and len(original_first) > 1:
        raise WrongState(
            f"it has {len(original_first) - 1} copies ({what}); say whether they go too",
            code="has_copies",
        )
    return original_first if copies else original_first[:1]


def _may_see(user: User, tombstone: Tombstone) -> bool:
    return user.role == "admin" or tombstone.owner_id == user.id
