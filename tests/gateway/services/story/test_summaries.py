"""A user's correction of a summary, as the summary moves on."""

import pytest

from factdesk.store.story.summaries import with_correction
from tests.agents.runtime.scripted import FILES

STEEL = "The bridge is made of steel."


@pytest.mark.parametrize(
    ("corrected", "new", "expected"),
    [
        ("a B c", "a b d", "a B d"),
        ("a b c mine", "a b d", "a b mine d"),
        ("a c", "a b d", "a d"),
        ("a B c", "x y", "B x y"),
        ("a b c", "x y", "x y"),
        ("a b c d", "a d", "a d"),
    ],
)
def test_the_users_lines_go_into_the_new_text(corrected, new, expected):
    texts = (each.replace(" ", "\n") for each in ("a b c", corrected, new))
    assert with_correction(*texts).split() == expected.split()


async def test_a_correction_outlasts_each_change_until_it_is_undone(me):
    record = await me.record()
    await me.review()
    first, mine = await me.one("stage"), "The survey was of the old bridge."
    await me.corrections.edit(me.user, first.id, None, f"{mine}\n{first.text}")
    await me.decide(record, "accept", "The surveyor confirmed it.")
    await me.review()
    await me.bench.upload(record.task.library_ids[0], {"bridge.md": STEEL})
    await me.review()
    text = await me.summary(record)
    assert text.startswith(mine) and "The surveyor" in text and "was replaced" in text
    newest, *_ = (await me.corrections.page(me.user))[0]
    await me.corrections.undo(me.user, newest.id)
    assert mine not in await me.summary(record)


async def test_the_side_that_was_set_aside_no_longer_holds(me):
    record = await me.record({**FILES, "bridge-2.md": STEEL})
    await me.review()
    report = await me.bench.report(record)
    side = [side.text for side in report.conflicts[0].sides].index(STEEL) + 1
    await me.decide(record, "choose_side", item=report.open_items[0].key, side=side)
    await me.decide(record, "accept")
    await me.review()
    found = {
        each.text: (each.current, each.basis) for each in await me.find("claim", query="bridge")
    }
    assert found == {STEEL: (True, "source_fact"), FILES["bridge.md"]: (False, "to_check")}
    assert f"Found: {STEEL}" in await me.summary(record)
