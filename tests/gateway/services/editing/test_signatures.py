"""A signature is a fact about one revision, whatever happens to its record afterwards."""

from datetime import UTC, date, datetime

import pytest

from factdesk.agents.readers.folders import FoundFile
from factdesk.contracts.editing import Edit
from factdesk.contracts.errors import BadInput
from factdesk.contracts.policy import SourcePolicy
from factdesk.contracts.task import Task
from factdesk.gateway.services.inbox import Inbox
from factdesk.gateway.services.sharing import Sharing
from tests.agents.runtime.scripted import FILES, finished
from tests.gateway.services.editing.actions import BRIDGE, claims, decide, edit, exported, state

SIGNED = "ready_for_integration"


async def signed(desk):
    record = await finished(desk)
    return record, await decide(desk, record, "accept")


async def inbox(desk):
    return (await Inbox(desk.db).page(desk.user, 10))[0]


async def test_putting_off_keeps_a_signature_and_needs_a_date_to_come(desk):
    record, accepted = await signed(desk)
    for past in (date(2000, 1, 1), datetime.now(UTC).date()):
        with pytest.raises(BadInput, match="after today"):
            await decide(desk, record, "defer", refresh_on=past, after=accepted.id)
    await decide(desk, record, "defer", refresh_on=date(2999, 1, 1), after=accepted.id)
    assert ((await desk.report(record)).accepted.id, await state(desk, record)) == (
        accepted.id,
        SIGNED,
    )


async def test_a_signed_revision_names_its_signer_after_a_source_has_changed(desk, tmp_path):
    record, _ = await signed(desk)
    await desk.upload(record.task.library_ids[0], {"bridge.md": "The bridge is made of steel."})
    [waiting] = await inbox(desk)
    assert (waiting.review_state, waiting.author) == ("stale_input", desk.user.name)
    texts = [await exported(desk, record, tmp_path)]
    await decide(desk, record, "remove")
    texts.append(await exported(desk, record, tmp_path, version=1))
    for text in texts:
        assert f"was accepted by {desk.user.name}" in text and "A source has changed" in text
        assert "not accepted" not in text
    assert (await desk.report(record)).accepted is None


async def test_a_file_that_is_renamed_or_unreadable_for_a_moment_is_still_the_source(
    desk, tmp_path
):
    record, _ = await signed(desk)

    async def mirror(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        found = [FoundFile(tmp_path / name, name) for name in files]
        [_ async for _ in desk.desk.ingest.mirror(record.task.library_ids[0], found)]
        return await state(desk, record)

    tunnel = {"tunnel.md": FILES["tunnel.md"]}
    assert await mirror({"bridge.md": "", **tunnel}) == "stale_input"
    assert await mirror(FILES) == SIGNED
    assert await mirror({"span.md": BRIDGE, **tunnel}) == SIGNED
    assert await inbox(desk) == []
    assert await mirror({"span.md": "It fell.", **tunnel}) == "stale_input"


async def test_the_same_text_for_another_use_is_a_change(desk):
    record, _ = await signed(desk)
    source_id = (await claims(desk, record))[0].citations[0].source_id
    await desk.desk.libraries.set_policy(desk.user, source_id, SourcePolicy(expires="2001-01-01"))
    assert await state(desk, record) == "stale_input"


async def test_a_link_made_during_a_check_shows_the_checked_text_and_no_later_one(desk):
    record = await finished(desk)
    sharing = Sharing(desk.db)

    async def save(text):
        reworded = Edit("edit_sentence", (await claims(desk, record))[0].id, text)
        digest = (await desk.package(record)).digest
        await desk.desk.authoring.edit(desk.user, record.id, digest, [reworded])

    await save(BRIDGE[:-1])
    link = await sharing.share(desk.user, record.id, (await desk.package(record)).version)
    await desk.drain()
    await save(BRIDGE[:-2])
    await desk.drain()
    shared = await sharing.open(link.path.rpartition("/")[2])
    assert (shared.package.version, shared.ruling.open_items) == (3, ())


async def test_a_returned_report_says_so_until_it_changes(desk, tmp_path):
    record = await finished(desk)
    assert not record.returned
    assert not (await desk.desk.records.create(desk.user, Task("Why?"))).returned
    await decide(desk, record, "return", reason="Name the builder.")
    assert (await desk.record(record.id)).returned
    text = await exported(desk, record, tmp_path)
    assert "returned to its author" in text and "Name the builder" in text
    await edit(desk, record, Edit("set_title", text="Mended"))
    assert not (await desk.record(record.id)).returned and not (await desk.report(record)).returned
