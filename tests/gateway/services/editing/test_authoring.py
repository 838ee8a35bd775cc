import pytest

from factdesk.contracts.editing import Edit, Quoted
from factdesk.contracts.errors import BadInput, NotFound, WrongState
from factdesk.gateway.services.authoring import ApprovedSection
from tests.agents.runtime.scripted import FILES, finished, stated
from tests.gateway.services.editing.actions import (
    BRIDGE,
    DISPUTED,
    TUNNEL,
    claims,
    decide,
    edit,
    searched,
    state,
)


async def test_an_author_adds_rewords_moves_and_deletes(desk):
    record = await finished(desk, FILES | {"notes.md": "Both opened in spring. Tolls apply."})
    bridge, tunnel = await claims(desk, record)
    sources = await desk.desk.libraries.current_sources(desk.user, record.task.library_ids[0])
    notes = next(source.card.id for source in sources if source.card.name == "notes.md")
    await edit(
        desk,
        record,
        Edit("add_section", "history", "History", before="answer"),
        Edit(
            "add_sentence", "new", "Both opened in spring.", "history", cite=(Quoted(notes, 0, 22),)
        ),
        Edit("move_sentence", tunnel.id, before="new"),
        Edit("set_subheading", "new", "Opening"),
        Edit("edit_sentence", bridge.id, "The bridge is made of stone"),
        Edit("rename_section", "answer", "In short"),
        Edit("set_title", text="Two crossings"),
    )
    report = await desk.report(record)
    assert (report.title, [s.title for s in report.sections]) == (
        "Two crossings",
        ["History", "In short"],
    )
    assert await stated(desk, record) == [TUNNEL, "Both opened in spring.", BRIDGE[:-1]]
    assert [block.title for block in report.sections[0].blocks] == ["", "Opening"]
    assert "notes.md" in {source.name for source in report.sources}
    assert report.review_state == "ready_for_human_review"
    await edit(desk, record, Edit("delete_sentence", "new"))
    assert await stated(desk, record) == [TUNNEL, BRIDGE[:-1]]


async def test_a_save_is_kept_at_once_and_only_its_changes_lose_their_verdicts(desk):
    record = await finished(desk)
    bridge, _ = await claims(desk, record)
    await decide(desk, record, "accept")
    change = Edit("edit_sentence", bridge.id, "The bridge is made of gold.")
    digest = (await desk.package(record)).digest
    saved = await desk.desk.authoring.edit(desk.user, record.id, digest, [change])
    await desk.desk.runs.cancel(desk.user, record.id)
    assert (saved.version, (await desk.record(record.id)).status) == (2, "completed")
    assert [(s.verdict, s.author) for s in await claims(desk, record)] == [
        ("unknown", desk.user.name),
        ("supported", None),
    ]
    await edit(desk, record)
    # No role mends a person's words: the sentence stays, and holds the gate.
    assert await stated(desk, record) == ["The bridge is made of gold.", TUNNEL]
    assert await state(desk, record) == "needs_fact_resolution"


async def test_saves_need_not_wait_for_checks_but_a_stale_page_cannot_save(desk):
    record = await finished(desk)
    first = (await desk.package(record)).digest

    async def retitle(digest, title):
        return await desk.desk.authoring.edit(
            desk.user, record.id, digest, [Edit("set_title", text=title)]
        )

    second = await retitle((await retitle(first, "One")).digest, "Two")
    await desk.drain()
    await retitle(second.digest, "Three")
    with pytest.raises(WrongState, match="changed since"):
        await retitle(second.digest, "Four")


@pytest.mark.parametrize(
    ("wrong", "error"),
    [
        (Edit("delete_sentence", "nobody"), BadInput),
        (Edit("add_sentence", text="  ", section_id="answer"), BadInput),
        (Edit("delete_section", "answer"), BadInput),
        (
            Edit("add_sentence", text="X.", section_id="answer", cite=(Quoted("src_x", 0, 1),)),
            NotFound,
        ),
    ],
)
async def test_one_bad_edit_saves_nothing(desk, wrong, error):
    record = await finished(desk)
    with pytest.raises(error):
        await edit(desk, record, Edit("set_title", text="Changed"), wrong)
    assert (await desk.package(record)).version == 1


async def test_deleting_a_section_does_not_hide_its_conflict(desk):
    record = await finished(desk, DISPUTED)
    await edit(desk, record, Edit("add_section", "mine", "Mine"), Edit("delete_section", "answer"))
    assert "conflict" in [item.kind for item in (await desk.report(record)).open_items]


async def test_a_held_outline_is_written_as_approved_with_no_second_search(desk):
    record = await finished(desk, approve_outline=True)
    assert (record.status, record.outline_held, record.package_version) == ("planned", True, None)
    held = await desk.desk.authoring.held_outline(desk.user, record.id)
    kept = tuple(claim.id for claim in held.claims if claim.text == TUNNEL)
    approved = [ApprovedSection("answer", "The tunnel", kept)]
    await desk.desk.authoring.approve_outline(desk.user, record.id, approved)
    await desk.drain()
    record = await desk.record(record.id)
    assert (record.status, record.outline_held) == ("completed", False)
    assert (await desk.report(record)).sections[0].title == "The tunnel"
    assert (await stated(desk, record), await searched(desk, record)) == ([TUNNEL], [])
    assert record.review_state == "ready_for_human_review"
