import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.gateway.services.changes import compare
from factdesk.gateway.services.changes_text import markdown_of_changes
from factdesk.store import records
from tests.agents.runtime.scripted import finished, planned
from tests.gateway.transfer.reports import card, report, says
from tests.gateway.transfer.support import factdesk, problem

FARE = "The ferry fare for an adult is 4 crowns."
DEPOSIT = "公共自行车的押金为二百元，由运营单位收取。"
NEWER = card(id="newer", digest="another text", version=2)


def kinds(before, after):
    return [change.kinds for change in compare(before, after).changes]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (says(FARE), says(FARE, card(id="a new id")), []),
        (says(FARE), says("Dogs must be kept on deck."), [("added",), ("dropped",)]),
        (says(FARE), says("For an adult, the ferry fare is 4 crowns."), [("reworded",)]),
        (says(FARE), says("成人票价四克朗。", quote=FARE), [("reworded",)]),
        (says(FARE), says(FARE, standing="confirmed"), [("standing_changed",)]),
        (says(FARE), says(FARE, NEWER), [("source_changed",)]),
        (says(FARE), says(FARE, verdict="reject"), [("verdict_changed",)]),
        (says(DEPOSIT), says("运营单位收取公共自行车的押金二百元。"), [("reworded",)]),
        (says(DEPOSIT), says("公共自行车应当停放在指定区域。"), [("added",), ("dropped",)]),
        (
            says(FARE),
            says("The bus fare for an adult is 2 crowns.", card("buses.md")),
            [("added",), ("dropped",)],
        ),
    ],
)
def test_each_kind_of_change(before, after, expected):
    assert kinds(report(before), report(after)) == expected


@pytest.mark.parametrize(
    ("before", "after", "differ"),
    [
        (FARE, FARE.replace("4", "5"), True),
        (DEPOSIT, DEPOSIT.replace("二百", "三百"), True),
        (DEPOSIT, DEPOSIT.replace("二百", "200"), False),
    ],
)
def test_a_new_figure_is_more_than_a_new_wording(before, after, differ):
    (change,) = compare(report(says(before)), report(says(after, NEWER))).changes
    assert (change.kinds, change.figures_differ) == (("reworded", "source_changed"), differ)


def test_a_claim_that_becomes_a_side_is_not_dropped():
    sides = says(FARE), says(FARE.replace("4", "6"), card("gazette.md"))
    assert kinds(report(says(FARE)), report(sides=sides)) == [("standing_changed",), ("added",)]


def test_like_sentences_pair_with_their_own_earlier_wording():
    adult, child = FARE, "The ferry fare for a child is 2 crowns."
    after = report(says(child.replace("2", "3"), NEWER), says(adult.replace("4", "5"), NEWER))
    changes = compare(report(says(adult), says(child)), after).changes
    assert [change.before.text for change in changes] == [child, adult]


_TEXTS = st.lists(
    st.lists(st.sampled_from(["ferry", "fare", "dog", "4", "5", "押金", "单位"]), min_size=1).map(
        " ".join
    ),
    max_size=6,
    unique=True,
)


@settings(derandomize=True, deadline=None)
@given(_TEXTS, _TEXTS)
def test_every_claim_is_accounted_for_once_in_either_direction(old, new):
    before, after = report(*map(says, old)), report(*map(says, new))
    forward, back = compare(before, after), compare(after, before)
    assert forward.unchanged == len(set(old) & set(new))
    assert sorted(c.before.text for c in forward.changes if c.before) == sorted({*old} - {*new})
    assert sorted(c.after.text for c in forward.changes if c.after) == sorted({*new} - {*old})
    assert forward.counts["added"] == back.counts["dropped"]
    assert compare(before, report(*map(says, reversed(old)))).changes == ()


def test_it_is_told_in_the_reports_language_and_text_stays_text():
    before = report(says(DEPOSIT), language="zh")
    after = report(says(DEPOSIT.replace("二百", "三百"), NEWER), says("<b>*x*"), language="zh")
    text = markdown_of_changes(compare(before, after))
    assert "- **措辞变化 · 来源变化 · 数字不同** 公共自行车的押金为三百元" in text
    assert f"  - 原文：{DEPOSIT}" in text and "<b>" not in text
    doubted = report(says(FARE, standing="confirmed", verdict="narrow"))
    text = markdown_of_changes(compare(report(says(FARE)), doubted))
    assert "single source → confirmed" in text and "Supported → Only partly supported" in text


async def rerun_on_a_changed_source(desk, record):
    await desk.upload(record.task.library_ids[0], {"bridge.md": "The bridge is made of steel."})
    await desk.desk.runs.start(desk.user, record.id)
    await desk.drain()


async def test_two_package_versions(desk, office):
    client, stranger = await office.owner(), await office.client("stranger")
    record = await finished(desk)
    path = f"/records/{record.id}/compare"
    assert problem(await client.get(path)) == (409, "no_earlier_version")
    await rerun_on_a_changed_source(desk, record)
    compared = (await client.get(path)).json()
    assert (compared["before"]["version"], compared["after"]["version"]) == (1, 2)
    assert [c["kinds"] for c in compared["changes"]] == [["reworded", "source_changed"]]
    back = await client.get(path, params={"version": 1, "against_version": 2, "format": "md"})
    assert "  - Before: The bridge is made of stone." in back.text  # from older to newer
    assert problem(await client.get(path, params={"against_version": 9}))[0] == 404
    assert problem(await stranger.get(path)) == (404, "not_found")


async def test_two_records_of_one_root(desk, office):
    foreign = await finished(desk)
    client = await office.owner()
    first, unrelated = await finished(desk), await finished(desk)
    second = await planned(desk, {"bridge.md": "The bridge is made of stone."})
    async with desk.db.write() as connection:
        await records.change(
            connection, second.id, parent_record_id=first.id, root_record_id=first.id
        )
    path = f"/records/{second.id}/compare"
    assert problem(await client.get(path)) == (409, "no_report")
    await desk.desk.runs.start(desk.user, second.id)
    await desk.drain()
    compared = (await client.get(path)).json()
    assert (compared["unchanged"], [c["kinds"] for c in compared["changes"]]) == (1, [["dropped"]])
    assert problem(await client.get(f"{path}?against={unrelated.id}")) == (400, "unrelated_records")
    assert problem(await client.get(f"{path}?against={foreign.id}")) == (404, "not_found")


async def test_the_command(desk):
    record = await finished(desk)
    await rerun_on_a_changed_source(desk, record)
    assert "Reworded: 1 · Source changed: 1 · Unchanged: 1" in await factdesk(
        desk, "compare", record.id
    )
    assert json.loads(await factdesk(desk, "compare", record.id, "--json"))["unchanged"] == 1
