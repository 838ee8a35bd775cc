"""Repeats a purge in the databases that restores have set aside, which stay usable."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing, suppress
from pathlib import Path

from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import FactdeskError, NotFound
from factdesk.store.copying import files
from factdesk.store.database import Database
from factdesk.store.purge import affected, erasing, scrubbing, tombstones
from factdesk.store.purge.affected import Affected
from factdesk.store.purge.tombstones import Tombstone


async def purge_in(
    folder: Path, left: Sequence[Tombstone], copied: Sequence[Affected]
) -> list[str]:
    """Returns what is left to do. Documents with the text of a `copied` one go too."""
    to_do = []
    for path in await asyncio.to_thread(files.replaced_in, folder):
        try:
            await asyncio.to_thread(files.check, path)
            async with aclosing(await Database.open(path)) as db:
                async with db.write(alone=True) as connection:
                    await _purge(connection, left, copied)
                to_do.append(await scrubbing.scrub_files(db))
        except (FactdeskError, DBAPIError) as error:
            to_do.append(f"{path} could not be purged ({error}); delete it")
    return to_do


async def _purge(
    connection: AsyncConnection, left: Sequence[Tombstone], copied: Sequence[Affected]
) -> None:
    doomed = {
        copy.target.id: copy
        for each in copied
        for copy in await affected.copies_of(connection, each)
    }
    for tombstone in left:
        if await tombstones.of(connection, tombstone.id):
            continue
        with suppress(NotFound):  # it was made after that database was set aside
            if tombstone.kind == "document":
                doomed[tombstone.id] = await affected.document(connection, tombstone.id)
            else:
                await erasing.records_for_good(connection, [tombstone.id])
            await tombstones.add(connection, tombstone)
    if doomed:
        await erasing.documents_for_good(connection, list(doomed.values()))
