"""What a report says once an editor has chosen between sources, and for how long."""

import pytest
from msgspec.structs import replace

from factdesk.contracts.decisions import Decision
from factdesk.contracts.editing import Edit, Editor, Quoted
from factdesk.contracts.gate import rule
from factdesk.store import packages, records
from tests.agents.runtime.scripted import finished, stated
from tests.gateway.services.editing.actions import (
    BRIDGE,
    DISPUTED,
    TUNNEL,
    claims,
    decide,
    edit,
    exported,
    state,
)

WOOD = DISPUTED["bridge-2.md"]
STEEL, SHUT = "The bridge is made of steel.", "The tunnel is shut."
NO_SIDE = ("takes no side", "none is preferred", "不作取舍", "未作取舍")
READY = "ready_for_human_review"


async def choose(desk, record, text):
    report = await desk.report(record)
    side = [side.text for side in report.conflicts[0].sides].index(text) + 1
    item = next(item for item in report.open_items if item.kind == "conflict")
    await decide(desk, record, "choose_side", side=side, item=item.key)


async def change(desk, record, files):
    await desk.upload(record.task.library_ids[0], files)
    await desk.desk.reruns.refresh(desk.user, record.id)
    await desk.drain()


async def answers(desk, record):
    """Under each sub-heading of the answer, its sentences."""
    section, found = (await desk.report(record)).sections[0], {}
    texts = {sentence.id: sentence.text for sentence in section.sentences}
    for block in section.blocks:
        under = found.setdefault(block.title or next(reversed(found)), [])
        under += [texts[id_] for id_ in block.sentence_ids]
    return list(found.items())


@pytest.mark.parametrize("language", ["en", "zh"])
async def test_the_chosen_side_is_stated_under_its_question(desk, tmp_path, language):
    record = await finished(desk, DISPUTED, language=language)
    await choose(desk, record, WOOD)
    await decide(desk, record, "accept")
    assert await answers(desk, record) == [("bridge", [WOOD]), ("tunnel", [TUNNEL])]
    report = await desk.report(record)
    [conflict] = report.conflicts
    assert {side.text: side.state for side in conflict.sides} == {
        WOOD: "chosen",
        BRIDGE: "set_aside",
    }
    assert (conflict.outcome, conflict.decision.person) == ("chosen", desk.user.name)
    assert [s.basis for s in await claims(desk, record)] == ["chosen", "single_source"]
    text = await exported(desk, record, tmp_path)
    assert not any(words in text for words in NO_SIDE)
    assert {"en": "set aside", "zh": "未采信"}[language] in text


async def test_a_second_choice_takes_the_place_of_the_first(desk, tmp_path):
    record = await finished(desk, DISPUTED)
    await choose(desk, record, WOOD)
    await decide(desk, record, "accept")
    first = (await desk.report(record)).version
    await change(desk, record, {"bridge-2.md": f"{WOOD} It is long."})
    assert (await stated(desk, record), await state(desk, record)) == (
        [TUNNEL],
        "needs_human_decision",
    )
    await choose(desk, record, BRIDGE)
    await decide(desk, record, "accept")
    assert await answers(desk, record) == [("bridge", [BRIDGE]), ("tunnel", [TUNNEL])]
    assert [d.lapsed for d in (await desk.report(record)).overrides] == [True, False]
    await exported(desk, record, tmp_path)
    then = await exported(desk, record, tmp_path, first)
    assert "was accepted by" in then and then.count("chose a side") == 1


async def test_a_refresh_clears_a_choice_whose_source_was_corrected(desk):
    record = await finished(desk, DISPUTED)
    await choose(desk, record, WOOD)
    await change(desk, record, {"bridge-2.md": STEEL})
    assert [item.kind for item in (await desk.report(record)).open_items] == ["conflict"]
    await choose(desk, record, STEEL)
    found = [(s.text, s.verdict) for s in await claims(desk, record)]
    assert found == [(STEEL, "supported"), (TUNNEL, "supported")]
    assert await state(desk, record) == READY


async def test_a_lapsed_choice_makes_way_in_a_section_that_its_author_has_edited(desk):
    record = await finished(desk, DISPUTED)
    await choose(desk, record, WOOD)
    await edit(desk, record, Edit("rename_section", "answer", "In short"))
    await change(desk, record, {"bridge-2.md": STEEL})
    [(question, [told]), _] = await answers(desk, record)
    assert question == "bridge" and "disagree" in told
    await choose(desk, record, STEEL)
    library_id = record.task.library_ids[0]
    [rival] = (
        e for e in await desk.desk.libraries.documents(desk.user, library_id) if "-2" in e.name
    )
    await desk.desk.libraries.withdraw(desk.user, library_id, rival.document_id)
    await change(desk, record, {})
    assert await answers(desk, record) == [("bridge", [BRIDGE]), ("tunnel", [TUNNEL])]
    assert ((await desk.report(record)).sections[0].title, await state(desk, record)) == (
        "In short",
        READY,
    )


async def test_a_choice_outlasts_a_refresh_and_a_rerun_of_its_section(desk):
    record = await finished(desk, DISPUTED)
    await choose(desk, record, WOOD)
    await change(desk, record, {"tunnel.md": SHUT})
    expected = ([("bridge", [WOOD]), ("tunnel", [SHUT])], READY)
    assert (await answers(desk, record), await state(desk, record)) == expected
    await desk.desk.reruns.section(desk.user, record.id, "answer")
    await desk.drain()
    assert (await answers(desk, record), await state(desk, record)) == expected


async def test_stating_the_other_side_opens_the_conflict_again(desk):
    record = await finished(desk, DISPUTED)
    await choose(desk, record, WOOD)
    [other] = (s for s in (await desk.report(record)).conflicts[0].sides if s.text == BRIDGE)
    cite = (Quoted(other.citations[0].source_id, 0, len(BRIDGE)),)
    await edit(desk, record, Edit("add_sentence", text=BRIDGE, section_id="answer", cite=cite))
    assert await state(desk, record) == "needs_human_decision"
    await choose(desk, record, BRIDGE)
    assert (await stated(desk, record), await state(desk, record)) == ([BRIDGE, TUNNEL], READY)


async def test_both_choices_as_release_0_2_stored_them_stay_signed_and_show_the_last(
    desk, tmp_path
):
    record = await finished(desk, DISPUTED)
    base = await desk.package(record)
    [conflict], [item] = base.content.unknowns.conflicts, rule(base).open_items
    bench = Editor(base.content, desk.user.name)
    for side in conflict.sides:
        addition = Edit("add_sentence", text=side.text, section_id="answer")
        bench.apply(addition, bench.quote(side.citations, ()))
    async with desk.db.write() as connection:
        await desk.desk.runs.save(
            connection, await records.get(connection, record.id), bench.content()
        )
    await desk.drain()
    package, (old, new) = await desk.package(record), (side.text for side in conflict.sides)
    made = Decision(
        "d1", "choose_side", desk.user.name, "2025-01-01T00:00:00Z", base.digest, "Why."
    )
    async with desk.db.write() as connection:
        for decision in (
            replace(made, item="lapsed", text=old),
            replace(made, id="d2", item=item.key, text=new),
            replace(made, id="d3", action="accept", package_digest=package.digest),
        ):
            await packages.decide(connection, package, desk.user, decision)
    assert await state(desk, record) == "ready_for_integration"
    assert await answers(desk, record) == [("bridge", [new]), ("tunnel", [TUNNEL])]
    text = await exported(desk, record, tmp_path)
    assert not any(words in text for words in NO_SIDE)
    await change(desk, record, {"bridge-2.md": STEEL, "tunnel.md": SHUT})
    assert await stated(desk, record) == [SHUT]
