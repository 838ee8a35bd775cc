"""Backing up, restoring and moving. They are for whoever holds the settings, and have no route."""

import time
from contextlib import aclosing
from pathlib import Path

from factdesk.agents.settings import Settings
from factdesk.contracts.errors import BadInput, WrongState
from factdesk.gateway.ownership import Ownership, make_home
from factdesk.store.copying import backups, files
from factdesk.store.copying.rows import Copied
from factdesk.store.database import Database, is_postgres


def backup_path(given: Path) -> Path:
    """A folder gets a file that is named after the time."""
    name = f"factdesk-{time.strftime('%Y%m%d-%H%M%S')}.db"
    return given / name if given.is_dir() else given


async def back_up(settings: Settings, path: Path) -> Copied:
    async with aclosing(Database(settings.database)) as db:
        return await backups.back_up(db, path)


async def restore(settings: Settings, backup: Path) -> tuple[Copied, Path | None]:
    """Restores a backup, and returns the new name of the embedded database that was there."""
    make_home(settings)
    async with aclosing(Database(settings.database)) as db:
        try:
            if db.file is None:
                return await backups.load(backup, db, settings.home), None
            with Ownership(settings.home).own():
                return await backups.restore_file(backup, db.file)
        except WrongState as error:
            hint = "or give --replace to put the backup in place of its data"
            raise WrongState(f"{error}; {hint}", code=error.code) from error


async def replace(settings: Settings, backup: Path) -> tuple[Copied, Path]:
    """Restores a backup under running servers, and returns where the old content was saved."""
    make_home(settings)
    aside = files.free_name(settings.home / "factdesk.db")
    async with aclosing(await Database.open(settings.database)) as db:
        return await backups.replace(backup, db, aside), aside


async def move(settings: Settings, url: str | None) -> Copied:
    """Moves the database to `url`, or to the settings' own. No server may write the old one."""
    url = url or str(settings.database)
    if not is_postgres(url):
        raise BadInput("give a URL such as postgresql://USER@HOST/DATABASE to move the data to")
    make_home(settings)
    embedded = settings.model_copy(update={"database_url": None}).database
    file = Database(settings.database).file or Path(embedded)
    with Ownership(settings.home).own():
        async with aclosing(Database(url)) as db:
            return await backups.load(file, db, settings.home)


def summary(copied: Copied) -> str:
    rows = copied.rows
    told = (
        f"records {rows['records']:,}, documents {rows['documents']:,}, users {rows['users']:,}; "
        f"{sum(rows.values()):,} rows in {len(rows)} tables"
    )
    if copied.left_out:
        told += f". Left out, as not factdesk's: {', '.join(copied.left_out)}"
    if copied.keys_left_out:
        told += f". Providers' keys left out, as not encrypted yet: {copied.keys_left_out}"
    return told
