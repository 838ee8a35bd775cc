"""A backup is a SQLite file, whichever database it is of, so it can be restored into either."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path

import msgspec
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import BadInput, FactdeskError, NotFound, WrongState
from factdesk.store import connections, schema, sealed_keys
from factdesk.store.copying import catalog, files, replacing, rights, rows
from factdesk.store.copying.rows import Copied
from factdesk.store.database import Database


async def back_up(db: Database, path: Path) -> Copied:
    """Saves one moment of a database that may be in use, as it is and without upgrading it."""
    files.refuse_existing(path)
    with files.draft_in(path.parent) as draft:
        if db.file:
            await _require(db.file)
            await asyncio.to_thread(files.snapshot, db.file, draft)
            copied = await _counted(draft)
        else:
            copied = await _out_of_postgres(db, draft)
        dropped = await _drop_clear_keys(draft)
        await asyncio.to_thread(files.check, draft)
        await asyncio.to_thread(files.publish, draft, path)
    return msgspec.structs.replace(copied, keys_left_out=dropped)


async def _drop_clear_keys(draft: Path) -> int:
    async with aclosing(Database(draft)) as db, db.write() as connection:
        has_keys = connections.connections.name in await catalog.names(connection)
        dropped = await sealed_keys.drop_clear_keys(connection) if has_keys else 0
    if dropped:
        await asyncio.to_thread(files.compact, draft)
    return dropped


async def restore_file(backup: Path, path: Path) -> tuple[Copied, Path | None]:
    """Restores into a SQLite file, and returns the new name of the database that was at `path`."""
    await _require_sound(backup)
    with files.draft_in(path.parent) as draft:
        await _upgraded_copy(backup, draft)
        granted = await _access_in(path)
        async with aclosing(Database(draft)) as restored, restored.write() as connection:
            await rights.restore(connection, granted)
        copied = await _counted(draft)
        aside = await asyncio.to_thread(files.set_aside, path)
        await asyncio.to_thread(files.publish, draft, path)
    return copied, aside


async def load(file: Path, db: Database, scratch: Path) -> Copied:
    """Into an empty PostgreSQL database, tables and all in one transaction. `file` is only read."""
    async with _current(file, scratch) as source, db.write(alone=True) as target:
        await _require_empty(target)
        await schema.upgrade(target)
        copied = await rows.copy(source, target)
        await schema.analyse(target, copied.rows)
    return copied


async def replace(file: Path, db: Database, aside: Path) -> Copied:
    """Replaces a live database's rows in one transaction. The old content is saved at `aside`."""
    async with _current(file, aside.parent) as source, db.write(alone=True) as target:
        await back_up(db, aside)
        copied = await replacing.replace(source, target)
        await schema.analyse(target, copied.rows)
    return copied


@asynccontextmanager
async def _current(file: Path, scratch: Path) -> AsyncIterator[AsyncConnection]:
    """Reads the file or, if an earlier version wrote it, an upgraded copy."""
    await _require_sound(file)
    async with _reading(file) as source:
        if await schema.is_current(source):
            yield source
            return
    with files.draft_in(scratch) as draft:
        await _upgraded_copy(file, draft)
        async with _reading(draft) as source:
            yield source


async def _out_of_postgres(db: Database, draft: Path) -> Copied:
    async with db.read() as source, aclosing(Database(draft)) as file:
        if (revision := await schema.revision_of(source)) is None:
            raise NotFound("the database is empty: there is nothing to save")
        await schema.is_current(source)  # which refuses a newer one
        async with file.write() as target:
            await schema.upgrade(target, revision)
            return await rows.copy(source, target)


async def _access_in(file: Path) -> rights.Access:
    """Nothing is known of one that is absent or damaged, which is often why it is replaced."""
    if await asyncio.to_thread(file.exists):
        with suppress(DBAPIError, FactdeskError):
            async with _reading(file) as connection:
                return await rights.of(connection)
    return {}


async def _upgraded_copy(file: Path, draft: Path) -> None:
    await asyncio.to_thread(files.snapshot, file, draft)
    await (await Database.open(draft)).close()


async def _require_empty(target: AsyncConnection) -> None:
    if used := [name for name, count in (await rows.count(target)).items() if count]:
        raise WrongState(
            f"that database is not empty (it has rows in {', '.join(used[:3])}), and nothing was "
            "changed; create a new one for this",
            code="database_not_empty",
        )


async def _require(file: Path) -> None:
    if not await asyncio.to_thread(file.is_file):
        raise BadInput(f"there is no database at {file}", code="no_database")


async def _require_sound(file: Path) -> None:
    await _require(file)
    await asyncio.to_thread(files.check_seal, file)
    await asyncio.to_thread(files.check, file)


async def _counted(file: Path) -> Copied:
    async with _reading(file) as connection:
        return Copied(await rows.count(connection))


@asynccontextmanager
async def _reading(file: Path) -> AsyncIterator[AsyncConnection]:
    async with aclosing(Database(file, read_only=True)) as db, db.read() as connection:
        yield connection
