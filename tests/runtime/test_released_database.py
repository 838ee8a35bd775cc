"""A database that the first release wrote. Never make the fixture again: users have such files."""

import gzip
from pathlib import Path

from factdesk.agents.settings import Settings
from factdesk.gateway.exports.formats import export
from factdesk.gateway.exports.verification import verify_bundle
from factdesk.gateway.services import storage_copies
from factdesk.gateway.services.listing import Listing
from tests import postgres
from tests.runtime.scripted import FILES, scripted_bench, stated

FIXTURE = Path(__file__).with_name("database_0005.db.gz")


@postgres.on_both
async def test_it_opens_whole_and_its_unfinished_work_goes_on(tmp_path, database_kind, request):
    released, url = gzip.decompress(FIXTURE.read_bytes()), None
    (tmp_path / "factdesk.db").write_bytes(released)
    if database_kind == "postgresql":
        url = request.getfixturevalue("postgres").database_now(migrated=False)
        await storage_copies.move(Settings(home=tmp_path), url)
        assert (tmp_path / "factdesk.db").read_bytes() == released
    async with scripted_bench(tmp_path, database_url=url) as desk:
        accounts = desk.desk.accounts
        desk.user = await accounts.authenticate(await accounts.replace_token("editor"))
        running, held, signed = (await Listing(desk.db).page(desk.user, 10))[0]

        report = await desk.report(signed)
        assert (report.version, report.accepted.person) == (3, "editor")
        assert [decision.action for decision in report.overrides] == ["choose_side"]
        dossier = await desk.desk.reports.dossier(desk.user, signed.id, with_sources=True)
        (tmp_path / "b.zip").write_bytes(export("bundle", dossier))
        assert not verify_bundle(tmp_path / "b.zip").problems
        [wish] = await desk.desk.conversation.history(desk.user, signed.id)
        assert wish.message.text == "Keep it short."

        await desk.desk.authoring.approve_outline(desk.user, held.id)
        await desk.drain()
        assert await stated(desk, held) == await stated(desk, running) == list(FILES.values())
