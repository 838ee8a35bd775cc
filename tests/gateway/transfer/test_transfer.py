import asyncio
import json
import random
import zipfile
from types import SimpleNamespace

import pytest
from sqlalchemy import delete, func, select

from factdesk.contracts.editing import Edit, Quoted
from factdesk.contracts.errors import BadInput, NotFound
from factdesk.contracts.gate import rule
from factdesk.contracts.package import package_digest, seal
from factdesk.contracts.task import Task
from factdesk.contracts.values import text_digest
from factdesk.gateway.exports import archive
from factdesk.gateway.exports.formats import export
from factdesk.gateway.exports.markdown import markdown_of
from factdesk.gateway.exports.verification import verify_bundle
from factdesk.gateway.render.report import report_of
from factdesk.gateway.services.changes import compare
from factdesk.gateway.services.decisions import Resolve
from factdesk.gateway.services.purges import Purges
from factdesk.gateway.services.transfers import Transfers
from factdesk.gateway.transfer import importing, opening
from factdesk.store import packages
from factdesk.store.removal import drop_unused_texts
from factdesk.store.tables import metadata, sources
from factdesk.store.transfers import forget_packs, kept_pack
from tests.agents.runtime.scripted import FILES, finished, planned, scripted_bench, started, stated
from tests.gateway.transfer.packs import Opened, files_of, zipped
from tests.gateway.transfer.support import factdesk, problem
from tests.paths import RELEASED

DISPUTED = FILES | {"bridge-survey.md": "The bridge is made of iron."}


def transfers(desk):
    return Transfers(desk.db, desk.desk.runs)


async def dossier(desk, record):
    return await desk.desk.reports.dossier(desk.user, record.id, with_sources=True)


async def accept(desk, record):
    digest = (await desk.package(record)).digest
    await desk.desk.decisions.decide(desk.user, record.id, Resolve("accept", digest))


async def packed(desk, files=FILES):
    return await transfers(desk).pack(desk.user, (await finished(desk, files)).id)


async def imported(desk, data):
    record = await transfers(desk).unpack(desk.user, data)
    await desk.drain()
    return await desk.record(record.id)


async def lived_in(desk):
    """Two versions on two snapshots of one document, a conversation, and an acceptance."""
    record = await finished(desk)
    await desk.upload(record.task.library_ids[0], {"bridge.md": "The bridge is made of steel."})
    await desk.desk.runs.start(desk.user, record.id)
    await desk.drain()
    for said in ("bridge", "Keep it short."):
        kind = "question" if said == "bridge" else "wish"
        await desk.desk.conversation.say(desk.user, record.id, said, kind)
    await desk.drain()
    await accept(desk, record)
    return await desk.record(record.id)


async def row_counts(desk):
    async with desk.db.read() as connection:
        count = select(func.count())
        return {
            n: await connection.scalar(count.select_from(t)) for n, t in metadata.tables.items()
        }


async def test_a_record_moves_to_another_data_folder(desk, tmp_path):
    record = await lived_in(desk)
    data = await transfers(desk).pack(desk.user, record.id)
    assert data == await transfers(desk).pack(desk.user, record.id)
    async with scripted_bench(tmp_path / "elsewhere") as there:
        copy = await imported(there, data)
        assert (copy.status, copy.review_state) == ("completed", "ready_for_human_review")
        assert (copy.title, copy.plan) == (record.title, record.plan)
        assert compare(await desk.report(record), await there.report(copy)).changes == ()
        ours, theirs = await dossier(desk, record), await dossier(there, copy)
        assert [s.document for s in theirs.sources] == [s.document for s in ours.sources]

        history, answer = await transfers(there).history(there.user, copy.id)
        assert [d["action"] for d in history["decisions"]] == ["accept"]
        assert [m["text"] for m in history["messages"]] == ["bridge", "Keep it short."]
        assert answer["id"] == history["messages"][0]["answer_record_id"] and answer["versions"]
        events = [json.loads(event.data) for event in await desk.events(record)]
        assert history["runs"][-1]["events"] == events
        assert [version["version"] for version in history["versions"]] == [1, 2]
        for version in history["versions"]:
            content = await transfers(there).earlier_content(there.user, copy.id, version["digest"])
            async with desk.db.read() as connection:
                _, stored = await packages.as_stored(connection, record.id, version["version"])
            assert content == stored.encode()

        await accept(there, copy)
        (tmp_path / "bundle.zip").write_bytes(export("bundle", await dossier(there, copy)))
        assert verify_bundle(tmp_path / "bundle.zip").problems == ()
        await there.desk.runs.start(there.user, copy.id)
        await there.drain()
        assert await stated(there, copy) == await stated(desk, record)


async def test_history_survives_being_passed_on(desk):
    first = await lived_in(desk)
    data = await transfers(desk).pack(desk.user, first.id)
    second = await imported(desk, data)
    passed_on = await transfers(desk).pack(desk.user, second.id)
    third = await imported(desk, passed_on)
    history = await transfers(desk).history(desk.user, third.id)
    assert [chronicle["id"] for chronicle in history[:2]] == [second.id, first.id]
    assert files_of(data).keys() <= files_of(passed_on).keys()
    steps = (await desk.package(third)).content.execution
    assert [step.input_digest for step in steps if step.step == "import"] == [
        (await desk.package(each)).digest for each in (first, second)
    ]


async def test_another_user_gets_copies_and_nothing_of_the_first(desk, office):
    owner, other = await office.owner("owner", "editor"), await office.client("other")
    record = await lived_in(desk)
    before = await dossier(desk, record)
    assert problem(await other.get(f"/records/{record.id}/pack")) == (404, "not_found")
    data = (await owner.get(f"/records/{record.id}/pack")).content
    replies = [await other.post("/imports", files={"file": data}) for _ in range(2)]
    assert [reply.status_code for reply in replies] == [201, 201]
    await desk.drain()
    old_ids = [record.id, *record.task.library_ids]
    old_ids += [id_ for s in before.sources for id_ in (s.card.id, s.card.document_id)]
    cited = []
    for copy in (reply.json() for reply in replies):
        package = await other.get(f"/records/{copy['id']}/package")
        assert not any(id_ in package.text or id_ in json.dumps(copy) for id_ in old_ids)
        cited += [card["id"] for card in package.json()["content"]["inputs"]["sources"]]
    assert len(set(cited)) == 4
    assert (await other.get(f"/sources/{cited[0]}")).status_code == 200
    assert (await other.get(f"/sources/{before.sources[0].card.id}")).status_code == 404
    assert await dossier(desk, record) == before

    origin, third = f"/records/{copy['id']}/origin", await office.client("third")
    version = (await other.get(origin)).json()["items"][0]["versions"][0]
    content = (await other.get(f"{origin}/packages/{version['digest']}")).json()
    assert package_digest(1, None, content) == version["digest"]
    assert (await other.get(f"{origin}/pack")).content == data
    for path in (origin, f"{origin}/pack", f"{origin}/packages/{version['digest']}"):
        assert problem(await third.get(path)) == (404, "not_found")
    assert problem(await owner.get(f"/records/{record.id}/origin")) == (404, "not_imported")
    assert problem(await other.post("/imports", files={"other": data}))[0] == 400


async def test_no_verdict_acceptance_or_name_is_taken_on_trust(desk):
    record = await finished(desk)
    await accept(desk, record)
    forged = Opened(await transfers(desk).pack(desk.user, record.id))
    forged.sentences[0].update(
        text="The bridge is unsafe.", attribution="As proved in court", author=desk.user.name
    )
    theirs = forged.content["inputs"]["sources"][0]["id"]
    forged.content["ledger"][0].update(standing="confirmed", superseded_by=f"{theirs}0")
    copy = await transfers(desk).unpack(desk.user, forged.sealed())
    unchecked = await desk.report(copy)
    assert unchecked.review_state == "needs_fact_resolution" and unchecked.accepted is None
    assert {s.verdict for s in unchecked.sentences() if s.kind == "claim"} == {"unknown"}
    await desk.drain()
    report = await desk.report(copy)
    first, second = (s for s in report.sentences() if s.kind == "claim")
    assert (first.verdict, first.standing, second.verdict) == ("unknown", "unverified", "supported")
    assert first.author == f"{desk.user.name} (imported)" and "court" not in first.attribution
    assert report.review_state == "needs_fact_resolution" and theirs not in first.superseded_by
    assert (await dossier(desk, copy)).decisions == ()


async def test_a_conflict_stays_open_and_its_sides_say_only_what_they_quote(desk):
    forged = Opened(await packed(desk, DISPUTED))
    sides = forged.content["unknowns"]["conflicts"][0]["sides"]
    honest = [side["text"] for side in sides]
    sides[0]["text"] = "The bridge is made of paper."
    copy = await imported(desk, forged.sealed())
    assert copy.review_state == "needs_human_decision"
    assert [side.text for side in (await desk.report(copy)).conflicts[0].sides] == honest


async def test_a_record_that_people_have_worked_on(desk):
    record = await finished(desk, DISPUTED)
    report = await desk.report(record)
    choice = Resolve("choose_side", report.digest, "Seen.", report.open_items[0].key, side=1)
    await desk.desk.decisions.decide(desk.user, record.id, choice)
    await desk.drain()
    report = await desk.report(record)
    passage = Quoted(report.sources[0].id, 4, 10)
    edits = [
        Edit("add_section", "own", "Remarks"),
        Edit("add_sentence", text="It is old.", section_id="own"),
        Edit("add_sentence", text="It is long.", section_id="own", cite=(passage,)),
    ]
    await desk.desk.authoring.edit(desk.user, record.id, report.digest, edits)
    await desk.drain()
    copy = await imported(desk, await transfers(desk).pack(desk.user, record.id))
    assert await stated(desk, copy) == await stated(desk, record)
    assert copy.latest_run.status == "completed"

    await Purges(desk.db).document(desk.user, passage.source_id, "Private.", copies=False)
    data = await transfers(desk).pack(desk.user, record.id)
    assert report.sources[0].digest.encode() not in data
    assert await stated(desk, await imported(desk, data)) == await stated(desk, record)


async def test_what_was_stale_stays_stale(desk):
    record = await finished(desk)
    await desk.upload(record.task.library_ids[0], {"bridge.md": "The bridge is made of steel."})
    copy = await imported(desk, await transfers(desk).pack(desk.user, record.id))
    assert copy.review_state == "stale_input"


async def test_a_record_without_a_report_and_a_running_one(desk, office):
    client = await office.owner()
    draft = await desk.desk.records.create(desk.user, Task("Why?"))
    for record in (draft, await planned(desk)):
        copy = await imported(desk, await transfers(desk).pack(desk.user, record.id))
        assert (copy.status, copy.plan, copy.latest_run) == (record.status, record.plan, None)
        assert copy.task == record.task.changed(library_ids=())
    running = await started(desk)
    assert problem(await client.get(f"/records/{running.id}/pack")) == (409, "already_running")


def _altered(folder):
    def alter(data):
        files = files_of(data)
        name = next(name for name in files if name.startswith(folder))
        return zipped(files | {name: files[name] + b" "})

    return alter


def _forged(change):
    def alter(data):
        opened = Opened(data)
        change(opened)
        return opened.sealed()

    return alter


def _citation(opened):
    return opened.content["ledger"][0]["citations"][0]


def _manifest(**fields):
    def alter(data):
        files = files_of(data)
        manifest = json.loads(files["manifest.json"]) | fields
        return zipped(files | {"manifest.json": json.dumps(manifest)})

    return alter


FAULTS = [
    ("not a zip file", lambda data: data[:-30]),
    ("not a packed record", lambda data: zipped({"notes.txt": "x"})),
    ("evidence bundle", _manifest(kind="factdesk-evidence-bundle")),
    ("newer factdesk", _manifest(format=2)),
    ("newer factdesk", _forged(lambda o: o.content["identity"].update(format=2))),
    ("deflate", lambda data: zipped(files_of(data), zipfile.ZIP_BZIP2)),
    ("was added", lambda data: zipped(files_of(data) | {"../notes.txt": "x"})),
    *(("was altered", _altered(f)) for f in ("texts", "packages", "records", "structures")),
    ("does not say", _forged(lambda o: _citation(o).update(quote="The bridge is made of straw."))),
    ("does not say", _forged(lambda o: _citation(o).update(start=-28, end=0))),
    ("does not list", _forged(lambda o: _citation(o).update(source_id="src_elsewhere"))),
    ("out of order", _forged(lambda o: o.record["versions"][0].update(version=2))),
    ("one id", _forged(lambda o: o.sentences[1].update(id=o.sentences[0]["id"]))),
    ("not in its ledger", _forged(lambda o: o.sentences[0].update(claim_ids=["c0"]))),
    ("does not fit", _forged(lambda o: o.structures[0]["blocks"][0].update(end=10**6))),
    ("question is empty", _forged(lambda o: o.record["task"].update(question=""))),
]


async def test_a_faulty_pack_is_refused_with_the_cause_and_leaves_nothing(desk):
    data = await packed(desk)
    before = await row_counts(desk)
    for cause, alter in FAULTS:
        with pytest.raises(BadInput, match=cause):
            await transfers(desk).unpack(desk.user, alter(data))
    assert await row_counts(desk) == before


async def test_a_version_must_have_the_digest_that_it_states(desk, monkeypatch):
    opened = Opened(await packed(desk))
    stated_digest = opened.record["versions"][-1]["digest"]
    opened.sentences[0]["text"] = "The bridge is unsafe."
    monkeypatch.setattr("tests.gateway.transfer.packs.package_digest", lambda *_: stated_digest)
    with pytest.raises(BadInput, match="digest that it states"):
        await transfers(desk).unpack(desk.user, opened.sealed())


async def test_unpacking_is_bounded(desk, monkeypatch):
    data = await packed(desk)
    swollen = zipped(files_of(data) | {"texts/0.txt": bytes(2 * archive.MEGABYTE)})
    monkeypatch.setattr(archive, "MAX_ENTRY_BYTES", archive.MEGABYTE)
    with pytest.raises(BadInput, match="limit of 1 MB"):
        await transfers(desk).unpack(desk.user, swollen)
    monkeypatch.setattr(opening, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(BadInput, match="more than the limit"):
        await transfers(desk).unpack(desk.user, data)


def _places(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


async def test_any_changed_field_is_refused_or_gives_a_readable_unchecked_report(desk):
    data, chance, outcomes = await packed(desk, DISPUTED), random.Random(1), set()
    for _ in range(300):
        opened = Opened(data)
        opened.content["execution"] = []
        holder, key = chance.choice([*_places(opened.content), *_places(opened.structures)])
        kinds = {str: ["", "x", "supported"], int: [-1, 0, 2**63], bool: [not holder[key]]}
        holder[key] = chance.choice(kinds.get(type(holder[key]), [[], None, {}]))
        try:
            pack = opening.Pack(opened.sealed())
            pack.check()
            arrival = importing.arrival_of(pack)
        except BadInput:
            outcomes.add("refused")
            continue
        outcomes.add("adopted")
        cards = importing.local_cards(arrival.content.inputs.sources)
        package = seal(importing.local_content(arrival.content, "", "rec", None, cards), 1, None)
        report = report_of(package, rule(package), ())
        assert not report.review_state.startswith("ready") and markdown_of(report), key
    assert outcomes == {"refused", "adopted"}


async def test_a_purge_can_reach_the_kept_packs(desk):
    data = await transfers(desk).pack(desk.user, (await lived_in(desk)).id)
    other = await packed(desk, {"tunnel.md": FILES["tunnel.md"]})
    holding, named, spared = [await imported(desk, each) for each in (data, other, other)]
    first_text = text_digest(FILES["bridge.md"])
    async with desk.db.write() as connection:
        await connection.execute(delete(sources).where(sources.c.text_digest == first_text))
        await drop_unused_texts(connection, [first_text])
        await forget_packs(connection, [named.id], [first_text, text_digest(FILES["tunnel.md"])])
        kept = [await kept_pack(connection, each.id) for each in (holding, named, spared)]
    assert kept == [None, None, other]


async def test_a_pack_of_format_1_opens_in_every_release(desk):
    """The file must never be made again: it stands for those that users have kept."""
    copy = await imported(desk, (RELEASED / "pack_format_1.zip").read_bytes())
    assert await stated(desk, copy) == [
        "The bridge is made of steel.",
        "The tunnel is lined with tiles.",
    ]
    assert copy.review_state == "ready_for_human_review"
    history = await transfers(desk).history(desk.user, copy.id)
    assert [(c["kind"], len(c["versions"])) for c in history] == [("research", 2), ("answer", 1)]


async def test_the_pack_command(desk, tmp_path):
    record, out = await finished(desk), tmp_path / "记录.zip"
    assert await factdesk(desk, "pack", record.id, "--out", out) == f"{out}\n"
    assert out.read_bytes() == await transfers(desk).pack(desk.user, record.id)
    with pytest.raises(BadInput, match="cannot write"):
        await factdesk(desk, "pack", record.id, "--out", tmp_path / "no" / "folder.zip")
    with pytest.raises(NotFound):
        await factdesk(desk, "pack", "rec_0")


async def test_the_unpack_command_waits_for_the_check(desk, monkeypatch):
    """The bench stands in for Ray and NATS."""
    loop = asyncio.get_running_loop()
    session = SimpleNamespace(
        desk=desk.desk, user=desk.user, follow=lambda *_: desk.drain(), quiet=lambda: None
    )
    monkeypatch.setattr(
        "factdesk.gateway.cli.running.in_session",
        lambda work: asyncio.run_coroutine_threadsafe(work(session), loop).result(),
    )
    printed = await factdesk(desk, "unpack", (RELEASED / "pack_format_1.zip"))
    assert (await desk.record(printed.strip())).review_state == "ready_for_human_review"
