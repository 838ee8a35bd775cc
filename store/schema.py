"""Brings a database up to this version's schema."""

from collections.abc import Iterable
from pathlib import Path

from sqlalchemy import Connection, inspect, text
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import SetupNeeded

MIGRATIONS = Path(__file__).with_name("migrations")
# What the migrations make, up to the revision that it names. Written by scripts/dump-schema.
NEW_SQLITE = MIGRATIONS / "new_sqlite.sql"
BETWEEN_STATEMENTS = ";\n\n"

_SORTED_BY_LOCALE = text("""
    SELECT format('ALTER TABLE %I ', table_name) || string_agg(
        format('ALTER COLUMN %I TYPE %s COLLATE "C"', column_name, data_type), ', ')
    FROM information_schema.columns NATURAL JOIN information_schema.tables
    WHERE table_schema = current_schema() AND table_type = 'BASE TABLE'
      AND data_type IN ('text', 'character varying') AND collation_name IS NULL
    GROUP BY table_name
""")
# The planner keeps samples of values, where no purge can reach them. It needs those of keys only.
_SAMPLED = text("""
    SELECT format('ALTER TABLE %I ', relname)
           || string_agg(format('ALTER COLUMN %I SET STATISTICS 0', attname), ', ')
    FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
    WHERE relnamespace = to_regnamespace(quote_ident(current_schema())) AND relkind = 'r'
      AND attnum > 0 AND CAST(atttypid AS regtype) IN ('text', 'varchar', 'bytea')
      AND (attname IN ('name', 'title', 'term') OR NOT EXISTS (
          SELECT FROM pg_index WHERE indrelid = attrelid AND attnum = ANY(indkey)))
    GROUP BY relname
""")
_SIZE = {
    "sqlite": text("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"),
    "postgresql": text("SELECT pg_database_size(current_database())"),
}


def revisions() -> list[str]:
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


async def is_current(connection: AsyncConnection) -> bool:
    """Compares revisions without importing Alembic, which every command would pay for."""
    known, revision = revisions(), await revision_of(connection)
    if revision and revision not in known:
        raise SetupNeeded(
            "this data was saved by a newer factdesk; upgrade factdesk to open it",
            code="newer_database",
        )
    return revision == known[-1]


async def upgrade(connection: AsyncConnection, to: str = "head") -> None:
    """Migrates in the caller's transaction, which is the only writer."""
    on_postgres = connection.dialect.name == "postgresql"
    if to == "head" and not on_postgres and await revision_of(connection) is None:
        # Alembic would take half a second of a user's first command.
        for statement in NEW_SQLITE.read_text(encoding="utf-8").split(BETWEEN_STATEMENTS):
            await connection.exec_driver_sql(statement)
    if not await is_current(connection):
        await connection.run_sync(_upgrade_postgres if on_postgres else _upgrade, to)


async def revision_of(connection: AsyncConnection) -> str | None:
    return await connection.run_sync(_revision)


async def size_of(connection: AsyncConnection) -> int:
    """Returns the database's size in bytes, without the write-ahead log."""
    return int(await connection.scalar(_SIZE[connection.dialect.name]))


async def analyse(connection: AsyncConnection, tables: Iterable[str]) -> None:
    """Refreshes PostgreSQL's statistics after a copy, or it would plan for the old rows."""
    if connection.dialect.name == "postgresql":
        for name in (*tables, "search_postings"):
            await connection.execute(text(f'ANALYZE "{name}"'))


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("select version_num from alembic_version"))
    return revision


def _upgrade_postgres(connection: Connection, to: str) -> None:
    """Text then sorts, compares and folds case as on SQLite, whatever the server's locale."""
    if (encoding := connection.scalar(text("SHOW server_encoding"))) != "UTF8":
        raise SetupNeeded(f"the database's encoding is {encoding}; create it with ENCODING 'UTF8'")
    if _revision(connection) is None and (found := inspect(connection).get_table_names()):
        raise SetupNeeded(
            f"the database has tables of another program, such as {found[0]}; "
            "give factdesk a database or a schema of its own"
        )
    _upgrade(connection, to)
    for mending in (_SORTED_BY_LOCALE, _SAMPLED):
        for statement in connection.scalars(mending).all():
            connection.exec_driver_sql(statement)


def _upgrade(connection: Connection, to: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, to)
