"""What a SQLite file holds, as the statements that would make it. `scripts/dump-schema` runs it."""

import asyncio
import sqlite3
import tempfile
from contextlib import aclosing, closing
from pathlib import Path

from factdesk.store import schema
from factdesk.store.database import Database

# SQLite makes a search index's own tables by itself.
OURS = """
    SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL AND name != 'sqlite_sequence'
    AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow') ORDER BY rowid
"""


def statements(file):
    with closing(sqlite3.connect(file)) as raw:
        made = raw.execute(OURS).fetchall()
        rows = tuple(f'INSERT INTO "{name}" ' for kind, name, _ in made if kind == "table")
        inserts = [line.removesuffix(";") for line in raw.iterdump() if line.startswith(rows)]
    return [sql for _, _, sql in made] + inserts


async def migrated(file):
    """By every migration in turn."""
    async with aclosing(Database(file)) as db, db.write() as connection:
        await schema.upgrade(connection, schema.revisions()[-1])
    return statements(file)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        dumped = asyncio.run(migrated(Path(folder, "new.db")))
    schema.NEW_SQLITE.write_text(schema.BETWEEN_STATEMENTS.join(dumped) + "\n", encoding="utf-8")
