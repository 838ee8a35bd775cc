"""A database that the first release wrote. Never make the fixture again: users have such files."""

import gzip
from pathlib import Path

from factdesk.gateway.exports.formats import export
from factdesk.gateway.exports.verification import verify_bundle
from factdesk.gateway.services.listing import Listing
from tests.runtime.scripted import FILES, scripted_bench, stated

FIXTURE = Path(__file__).with_name("database_0005.db.gz")


async def test_it_opens_whole_and_its_unfinished_work_goes_on(tmp_path):
    (tmp_path / "factdesk.db").write_bytes(gzip.decompress(FIXTURE.read_bytes()))
    async with scripted_bench(tmp_path) as desk:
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
