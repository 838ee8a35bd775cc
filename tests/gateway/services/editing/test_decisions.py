import asyncio
from datetime import date

import pytest

from factdesk.contracts.editing import Edit
from factdesk.contracts.errors import BadInput, Forbidden, WrongState
from factdesk.gateway.exports.formats import export
from factdesk.gateway.exports.verification import verify_bundle
from factdesk.gateway.services.decisions import Decided, Resolve
from factdesk.gateway.services.inbox import Inbox
from tests.agents.runtime.scripted import finished, stated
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

WOOD = DISPUTED["bridge-2.md"]
READY = "ready_for_human_review"


async def inbox(desk, user=None):
    return (await Inbox(desk.db).page(user or desk.user, 10))[0]


async def person(desk, name, role):
    return await desk.desk.accounts.authenticate(await desk.desk.accounts.add(name, role))


async def doubted(desk):
    record = await finished(desk)
    bridge, _ = await claims(desk, record)
    await edit(desk, record, Edit("edit_sentence", bridge.id, "The bridge is gold."))
    return record


async def test_the_inbox_shows_both_sides_and_what_was_tried(desk):
    record = await finished(desk, DISPUTED)
    [waiting] = await inbox(desk, await person(desk, "editor", "editor"))
    [item] = waiting.items
    assert (waiting.record_id, item.kind, set(item.frozen)) == (
        record.id,
        "conflict",
        {BRIDGE, WOOD},
    )
    assert {side.citations[0].quote for side in item.sides} == {BRIDGE, WOOD}
    assert [attempt.step for attempt in item.tried] == ["search", "search"]
    with pytest.raises(Forbidden):
        await inbox(desk, await person(desk, "analyst", "researcher"))


@pytest.mark.parametrize(
    ("action", "terms", "expected", "conflicts"),
    [
        ("choose_side", {"side": 1}, {WOOD, TUNNEL}, 1),
        ("keep_both", {}, {TUNNEL}, 1),
        ("rewrite", {"text": "The bridge is made of"}, {"The bridge is made of", TUNNEL}, 1),
        ("remove", {}, {TUNNEL}, 0),
    ],
)
async def test_each_way_of_settling_a_conflict(desk, tmp_path, action, terms, expected, conflicts):
    record = await finished(desk, DISPUTED)
    await decide(desk, record, action, **terms)
    assert (set(await stated(desk, record)), await state(desk, record)) == (expected, READY)
    await decide(desk, record, "accept", reservations="One source only.", ai_disclosure="Quotes.")
    dossier = await desk.desk.reports.dossier(desk.user, record.id, with_sources=True)
    assert len((await desk.report(record)).conflicts) == conflicts
    # The objection stays on record, whatever became of it.
    text = export("md", dossier).decode()
    assert all(words in text for words in (BRIDGE[:-1], WOOD[:-1], "One source only", "Quotes"))
    (tmp_path / "b.zip").write_bytes(export("bundle", dossier))
    assert not verify_bundle(tmp_path / "b.zip").problems


@pytest.mark.parametrize(
    ("action", "terms", "verdicts", "expected"),
    [
        ("override", {}, ["unknown", "supported"], READY),
        ("keep_unverified", {}, ["unknown", "supported"], READY),
        ("rewrite", {"text": BRIDGE}, ["supported", "supported"], READY),
        ("rewrite", {"text": "It is silver."}, ["unknown", "supported"], "needs_fact_resolution"),
        ("remove", {}, ["supported"], READY),
        ("trim", {}, ["supported"], READY),
        ("send_back", {}, ["supported", "supported"], READY),
    ],
)
async def test_each_way_of_settling_a_doubted_sentence(desk, action, terms, verdicts, expected):
    record = await doubted(desk)
    await decide(desk, record, action, **terms)
    found = await claims(desk, record)
    assert ([s.verdict for s in found], await state(desk, record)) == (verdicts, expected)
    assert bool(found[0].overridden_by) == (action == "override")
    assert bool(await searched(desk, record)) == (action == "send_back")


async def test_what_is_returned_deferred_or_accepted_leaves_the_inbox_until_its_time(desk):
    record = await finished(desk)
    returned = await decide(desk, record, "return")
    assert await inbox(desk) == []
    await edit(desk, record, Edit("set_title", text="Mended"))
    assert len(await inbox(desk)) == 1
    deferred = await decide(desk, record, "defer", refresh_on=date(2999, 1, 1), after=returned.id)
    assert await inbox(desk) == []
    accepted = await decide(desk, record, "accept", refresh_on=date(2000, 1, 1), after=deferred.id)
    assert [w.review_state for w in await inbox(desk)] == ["ready_for_integration"]
    await decide(desk, record, "return", after=accepted.id)
    assert await state(desk, record) == READY


@pytest.mark.parametrize(
    "actions",
    [("accept", "accept"), ("accept", "return"), ("keep_both", "remove"), ("remove", "remove")],
)
async def test_of_two_editors_deciding_at_once_one_is_refused(desk, actions):
    on_item = "accept" not in actions
    record = await (finished(desk, DISPUTED) if on_item else finished(desk))
    report = await desk.report(record)
    item = report.open_items[0].key if on_item else ""
    editors = [await person(desk, name, "editor") for name in ("first", "second")]
    outcomes = await asyncio.gather(
        *(
            desk.desk.decisions.decide(
                editor, record.id, Resolve(action, report.digest, "Why.", item)
            )
            for editor, action in zip(editors, actions, strict=True)
        ),
        return_exceptions=True,
    )
    assert {type(outcome) for outcome in outcomes} == {Decided, WrongState}


@pytest.mark.parametrize(
    ("action", "terms", "cause"),
    [
        ("override", {"reason": " "}, "needs a reason"),
        ("choose_side", {"side": 3}, "one of its sides"),
        ("keep_unverified", {}, "for a sentence"),
        ("defer", {}, "refresh_on"),
    ],
)
async def test_an_incomplete_decision_is_refused_and_not_stored(desk, action, terms, cause):
    record = await finished(desk, DISPUTED)
    with pytest.raises(BadInput, match=cause):
        await decide(desk, record, action, **terms)
    assert not (await desk.desk.reports.dossier(desk.user, record.id)).decisions
