import asyncio

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from factdesk.agents.readers.folders import find_files
from factdesk.contracts.errors import SetupNeeded, Unauthenticated
from factdesk.contracts.policy import SourcePolicy
from factdesk.store import users
from factdesk.store.database import Database
from factdesk.store.tables import metadata
from tests import postgres
from tests.agents.runtime.scripted import finished, scripted_bench

pytestmark = postgres.on_both

POSTGRES_OWN = (
    "ix_documents_name",
    "uq_documents_library_id_name",
    "ix_search_passages_embedded_by",
)


@pytest.fixture
async def desk(tmp_path):
    async with scripted_bench(tmp_path / "数据 folder?") as opened:
        yield opened


async def test_the_migrations_make_the_tables_that_the_code_uses(desk):
    def differences(connection):
        options = {
            # The tables of search terms differ by database, and so are not in the metadata.
            "include_name": lambda name, kind, _: kind != "table" or name in metadata.tables,
            "include_object": lambda _, name, *__: desk.db.file or name not in POSTGRES_OWN,
        }
        return compare_metadata(MigrationContext.configure(connection, opts=options), metadata)

    async with desk.db.read() as connection:
        assert await connection.run_sync(differences) == []


async def test_a_newer_or_damaged_database_is_refused_with_the_cause(desk, tmp_path):
    async with desk.db.write() as connection:
        await connection.exec_driver_sql("update alembic_version set version_num = '9999'")
    with pytest.raises(SetupNeeded, match="newer factdesk"):
        await Database.open(desk.desk.settings.database)
    (tmp_path / "torn.db").write_bytes(b"not a database" * 100)
    with pytest.raises(SetupNeeded, match="not a database"):
        await Database.open(tmp_path / "torn.db")


async def test_tokens_are_stored_hashed_and_serve_one_purpose(desk):
    accounts = desk.desk.accounts
    token = await accounts.add("analyst", "researcher")
    user = await accounts.authenticate(token)
    stream = await accounts.stream_token(user, "run_1")
    stored = postgres.on_disk(desk.desk.settings)
    assert b"analyst" in stored and token.encode() not in stored
    assert await accounts.authenticate(stream, stream_of="run_1") == user
    async with desk.db.write() as connection:
        expired = await users.issue_token(connection, user, "events:run_1", seconds=-1)
    await accounts.replace_token("analyst")
    for wrong, run_id in [(stream, None), (stream, "run_2"), (expired, "run_1"), (token, None)]:
        with pytest.raises(Unauthenticated):
            await accounts.authenticate(wrong, stream_of=run_id)


async def test_versions_of_a_name(desk):
    library = await desk.library({})
    [first] = await desk.upload(library, {"a.md": "One.\n"})
    [resaved] = await desk.upload(library, {"a.md": "One.\r\n"})
    [second] = await desk.upload(library, {"a.md": "Two."})
    [broken, other] = await desk.upload(library, {"b.docx": b"PK torn", "c.md": "Three."})
    assert (resaved, second.version, other.version) == (first, 2, 1)
    assert broken.error and broken.id is None
    assert (await desk.desk.libraries.source(desk.user, first.id)).document.text.strip() == "One."


async def test_uploads_of_one_name_at_once_become_versions(desk):
    library = await desk.library({})
    uploads = [desk.upload(library, {"a.md": f"Text {n}."}) for n in range(5)]
    assert sorted(o.version for [o] in await asyncio.gather(*uploads)) == [1, 2, 3, 4, 5]


async def test_a_mirror_reads_only_what_changed_and_forgets_what_is_gone(desk, tmp_path):
    folder = tmp_path / "docs"
    folder.mkdir()
    for name in ("kept.md", "changed.md", "gone.md"):
        (folder / name).write_text(f"About {name}.")
    read, real = [], desk.desk.reader.read
    desk.desk.reader.read = lambda name, data: read.append(name) or real(name, data)

    async def mirror():
        library = await desk.desk.ingest.library_for(desk.user, [folder])
        _ = [outcome async for outcome in desk.desk.ingest.mirror(library, find_files([folder]))]
        entries = await desk.desk.libraries.documents(desk.user, library)
        return {entry.name: entry.card.version for entry in entries}

    await mirror()
    read.clear()
    (folder / "changed.md").write_text("Something else.")
    (folder / "gone.md").unlink()
    assert await mirror() == {"kept.md": 1, "changed.md": 2}
    assert read == ["changed.md"]
    (folder / "gone.md").write_text("About gone.md.")
    assert (await mirror())["gone.md"] == 2


async def test_a_policy_is_a_new_version_and_later_ones_inherit_it(desk):
    record = await finished(desk)
    card = (await desk.package(record)).content.inputs.sources[0]
    policy = SourcePolicy(limits=("materials",))
    assert (await desk.desk.libraries.set_policy(desk.user, card.id, policy)).version == 2
    assert (await desk.record(record.id)).review_state == "stale_input"
    [later] = await desk.upload(record.task.library_ids[0], {card.name: "New."})
    assert (await desk.desk.libraries.source(desk.user, later.id)).card.policy == policy
