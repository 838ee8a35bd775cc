"""Every meeting and person here is fictional. The model believes all."""

import pytest

from tests.agents.evidence.support import credulous, rule_on

CHINESE = """# 停车治理会议纪要

刘芳：建议在老粮站建一座立体停车楼。

赵强：违停集中在医院周边。我建议路内车位每小时收费5元。

孙伟：今年最多只能安排1000万元。

何静：每小时5元偏高。

## 会议议定

一、同意在老粮站建一座立体停车楼。
"""
ENGLISH = """# Harbour board minutes

Ida Ardent proposed a mooring fee of £12 a night. The matter was deferred.

Tom Lark proposed that the ferry run on Sundays. The motion was carried.
"""


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        ("停车治理会议决定路内车位每小时收费5元。", CHINESE),
        ("路内车位每小时收费5元。", CHINESE),
        ("会议决定今年最多安排1000万元。", CHINESE),
        ("The board agreed on a mooring fee of £12 a night.", ENGLISH),
    ],
)
async def test_a_proposal_is_no_decision(claim, text):
    ruling = await rule_on(claim, text, models=credulous())
    assert ruling.verdict == "narrow"
    assert "决定" in ruling.reason or "not a decision" in ruling.reason


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        ("赵强建议路内车位每小时收费5元。", CHINESE),
        ("会议决定在老粮站建一座立体停车楼。", CHINESE),
        ("The board decided that the ferry is to run on Sundays.", ENGLISH),
    ],
)
async def test_a_proposal_told_as_one_or_adopted_passes(claim, text):
    ruling = await rule_on(claim, text, models=credulous())
    assert ruling.verdict == "supported", ruling.reason
