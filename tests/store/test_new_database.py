import re

from factdesk.store.database import Database
from tests.store.dumped_schema import migrated, statements


def in_no_order(dumped):
    """Alembic writes the constraints of a table that it has rebuilt in any order."""
    return sorted(sorted(re.split(r"[,\s]+", statement)) for statement in dumped)


async def test_a_new_database_is_what_the_migrations_would_have_made(tmp_path):
    await (await Database.open(tmp_path / "new.db")).close()
    new, replayed = statements(tmp_path / "new.db"), await migrated(tmp_path / "replayed.db")
    assert in_no_order(new) == in_no_order(replayed), "run scripts/dump-schema"
