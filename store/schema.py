"""Brings a database up to this version's schema."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from factdesk.contracts.errors import SetupNeeded

MIGRATIONS = Path(__file__).with_name("migrations")


async def migrate(reader: AsyncEngine, writer: AsyncEngine) -> None:
    """One write transaction is the lock: a second process waits, then finds nothing to do."""
    known = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    async with reader.connect() as connection:
        revision = await revision_of(connection)
    if revision == known[-1]:
        return  # without importing Alembic, which every command would pay for
    if revision and revision not in known:
        raise SetupNeeded(
            "this data was saved by a newer factdesk; upgrade factdesk to open it",
            code="newer_database",
        )
    async with writer.begin() as connection:
        await connection.run_sync(_upgrade)


async def revision_of(connection: AsyncConnection) -> str | None:
    return await connection.run_sync(_revision)


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("select version_num from alembic_version"))
    return revision


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
