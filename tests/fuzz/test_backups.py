"""A damaged backup is refused, and leaves the database that is there alone."""

import asyncio
import gzip
import random
import sqlite3
from contextlib import aclosing, closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factdesk.contracts.errors import FactdeskError
from factdesk.store.copying import backups
from factdesk.store.database import Database
from tests.fuzz.inputs import fuzz
from tests.paths import RELEASED

OLD_DATABASE = RELEASED / "database_0005.db.gz"
HEADER_BYTES, PRESENT = 100, b"the present database"


def contents(path):
    with closing(sqlite3.connect(path)) as db:
        return [db.execute(f"SELECT * FROM {name}").fetchall() for name in ("records", "packages")]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A backup as this version writes it, with its checksum, and a plain copy of the file."""
    folder = tmp_path_factory.mktemp("saved")
    (folder / "plain").write_bytes(gzip.decompress(OLD_DATABASE.read_bytes()))

    async def save():
        async with aclosing(await Database.open(folder / "plain")) as db:
            await backups.back_up(db, folder / "sealed")

    asyncio.run(save())
    return folder


@fuzz(12)
@given(st.sampled_from(["sealed", "plain"]), st.integers(0, 2**32))
async def test_a_damaged_backup(saved, tmp_path_factory, kind, seed):
    chance, data = random.Random(seed), bytearray((saved / kind).read_bytes())
    # Most of such a file is empty, so aim at the header, the schema's text, or any byte in use.
    schema = data.index(b"CREATE TABLE", chance.randrange(data.rindex(b"CREATE TABLE")))
    used = next(at for at in chance.sample(range(len(data)), 5000) if data[at])
    at = chance.choice((chance.randrange(HEADER_BYTES), schema + chance.randrange(80), used))
    data[at] ^= 1 << chance.randrange(8)
    folder = tmp_path_factory.mktemp("restored")
    backup, target = folder / "backup", folder / "factdesk.db"
    backup.write_bytes(data if chance.random() < 0.9 else data[: chance.randrange(len(data))])
    target.write_bytes(PRESENT)
    try:
        await backups.restore_file(backup, target)
    except FactdeskError as refusal:
        assert str(refusal).encode() and target.read_bytes() == PRESENT
    else:
        assert kind == "plain" or contents(target) == contents(saved / "plain")
    for left in folder.iterdir():
        left.unlink()  # which fails for a draft's folder that was left behind
