"""Databases that releases wrote. Never make the fixtures again: users have such files."""

import gzip
import json
from contextlib import asynccontextmanager

from factdesk.agents.settings import Settings
from factdesk.gateway.exports.formats import export
from factdesk.gateway.exports.verification import verify_bundle
from factdesk.gateway.services import storage_copies
from factdesk.gateway.services.listing import Listing
from factdesk.gateway.services.story.reviews import StoryReviews
from factdesk.store import usage
from factdesk.store.maps import maps
from factdesk.store.search import backlog
from tests import postgres
from tests.agents.reading.test_index import LetterEngine, embed_all
from tests.agents.runtime.scripted import FILES, scripted_bench, stated
from tests.fleet.api import api_of
from tests.paths import RELEASED


def unpacked(name):
    return gzip.decompress((RELEASED / f"{name}.gz").read_bytes())


@asynccontextmanager
async def opened(name, home, database_kind, request):
    """As its editor; on PostgreSQL, after a move."""
    released, url = unpacked(name), None
    (home / "factdesk.db").write_bytes(released)
    if database_kind == "postgresql":
        url = request.getfixturevalue("postgres").database_now(migrated=False)
        await storage_copies.move(Settings(home=home), url)
        assert (home / "factdesk.db").read_bytes() == released
    async with scripted_bench(home, database_url=url) as desk:
        accounts = desk.desk.accounts
        desk.token = await accounts.replace_token("editor")
        desk.user = await accounts.authenticate(desk.token)
        yield desk


def as_far_as(then, now):
    """`now`, without the fields that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: as_far_as(then[name], value) for name, value in now.items() if name in then}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_far_as, then, now))
    return now


def _shows_its_choice(then, now):
    """The release put the chosen side under the last question, and said that none was preferred.

    Corrects `then` in these respects alone."""
    [section], [choice] = then["sections"], then["overrides"]
    [chosen] = (s for s in section["sentences"] if s["text"] == choice["text"])
    chosen.update(basis="chosen", conflict_id=then["conflicts"][0]["id"])
    last, own = section["blocks"]
    section["blocks"] = [own | {"title": "bridge"}, last]
    then["limitations"][:2] = [
        "The sources disagree on one point that editor decided; every side is shown.",
        "One statement rests on a single source that is not an official text; "
        "no independent source confirms it.",
    ]
    assert now["conflicts"][0]["outcome"] == "chosen"


def _unmarked(found, mark):
    """The release's map showed both sides alike. It is built again, with all else as it was."""
    text = json.dumps(found | {"revision": None, "updated_at": None})
    assert f'"{mark}The bridge is made of wood."' in text
    text = text.replace("[Chosen] ", "").replace("[Set aside] ", "")
    return json.loads(text.replace("was chosen over", "disagrees with"))


@postgres.on_both
async def test_0_2_0_answers_as_it_did_with_maps_and_memory(tmp_path, database_kind, request):
    async with (
        opened("database_0009.db", tmp_path, database_kind, request) as desk,
        api_of(desk) as api,
    ):
        api.headers["Authorization"] = f"Bearer {desk.token}"
        for path, then in json.loads(unpacked("database_0009.replies.json")).items():
            now = (await api.get(f"/api/v1{path}")).json()
            if path.endswith("/report") and then["overrides"]:
                _shows_its_choice(then, now)
            if path.startswith("/maps/rec_"):
                then, now = _unmarked(then, ""), _unmarked(now, "[Chosen] ")
            assert as_far_as(then, now) == then, path
        await desk.drain()
        [running], _ = await Listing(desk.db).page(desk.user, 1)
        assert await stated(desk, running) == list(FILES.values())


@postgres.on_both
async def test_0_1_0_opens_whole_and_its_unfinished_work_goes_on(tmp_path, database_kind, request):
    async with opened("database_0005.db", tmp_path, database_kind, request) as desk:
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


@postgres.on_both
async def test_what_a_release_left_unindexed_is_counted_and_then_embedded(
    tmp_path, database_kind, request
):
    async def pending():
        async with desk.db.read() as connection:
            listed = await backlog.backlogs(connection, None)
            return sum([(await backlog.progress(connection, b.library_id)).pending for b in listed])

    async with opened("database_0009.db", tmp_path, database_kind, request) as desk:
        assert await pending() > 0
        await embed_all(desk, LetterEngine())
        assert await pending() == 0


@postgres.on_both
async def test_0_3_0_answers_as_it_did_and_all_its_open_work_goes_on(
    tmp_path, database_kind, request
):
    """It holds a run, a map's build, and a story review whose actor has died."""
    async with (
        opened("database_0014.db", tmp_path, database_kind, request) as desk,
        api_of(desk) as api,
    ):
        api.headers["Authorization"] = f"Bearer {desk.token}"
        for path, then in json.loads(unpacked("database_0014.replies.json")).items():
            assert as_far_as(then, (await api.get(f"/api/v1{path}")).json()) == then, path

        running, edited, signed = (await Listing(desk.db).page(desk.user, 10))[0]
        for record, format_ in ((signed, 1), (edited, 2)):
            dossier = await desk.desk.reports.dossier(desk.user, record.id, with_sources=True)
            (tmp_path / "b.zip").write_bytes(export("bundle", dossier))
            now = verify_bundle(tmp_path / "b.zip")
            then = verify_bundle(RELEASED / f"bundle_of_0.3.0_format_{format_}.zip")
            assert (now.problems, now.digest, now.accepted) == ((), then.digest, then.accepted)
            assert record.review_state == "ready_for_integration"
        source = (await desk.report(edited)).sources[0]
        assert (await api.get(f"/api/v1/sources/{source.id}/file")).text == FILES["tunnel.md"]

        reviews = StoryReviews(desk.desk)
        interrupted = (await reviews.activity(desk.user))[0][0]
        assert (await reviews.finish(desk.user, interrupted.id)).status == "completed"
        await desk.drain()
        assert await stated(desk, running) == list(FILES.values())
        async with desk.db.read() as connection:
            assert (await maps.get(connection, edited.id)).atlas.graph.nodes
            assert await usage.tokens_of(connection, desk.user.id, since=0) == 300
