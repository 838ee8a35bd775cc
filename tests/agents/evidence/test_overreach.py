"""What code stops although a model would pass it."""

import pytest

from tests.agents.evidence.support import credulous, rule_on


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("The chain is on track to close 20 stores.", "narrow"),
        ("The chain is seeking to close 20 stores.", "narrow"),
        ("The chain was forced to close 20 stores.", "supported"),
        ("The chain is smaller, having closed 20 stores.", "supported"),
    ],
)
async def test_what_is_yet_to_be_done_is_no_result(source, verdict):
    ruling = await rule_on("The chain closed 20 stores.", source, models=credulous())
    assert ruling.verdict == verdict


@pytest.mark.parametrize(("province", "is_its_own"), [("Hunan", True), ("Hubei", False)])
async def test_a_province_is_the_same_under_its_english_name(province, is_its_own):
    report = "# 2022年湖南省政府工作报告\n\n全省城镇新增就业75万人。"
    claim = f"{province} created 750,000 new urban jobs."
    ruling = await rule_on(claim, report, models=credulous())
    assert (ruling.verdict == "supported") == is_its_own


@pytest.mark.parametrize(
    ("said", "verdict"),
    [
        ("We'll move on, and I am glad to see the harbour guests here.", "supported"),
        ("I was going to add that I see the harbour guests here.", "supported"),
        ("We move on, and I will see the harbour guests here.", "narrow"),
    ],
)
async def test_a_speakers_plan_does_not_cover_all_that_they_go_on_to_say(said, verdict):
    turns = [f"Ann Example: {said}", "Bea Sample: Thank you.", "Ann Example: Please begin."]
    hearing = "\n\n".join([*turns, "Bea Sample: Gladly.", "Ann Example: Good."])
    ruling = await rule_on("The harbour guests were here.", hearing, models=credulous())
    assert ruling.verdict == verdict
