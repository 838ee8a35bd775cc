import pytest

from factdesk.agents.evidence.advice import facts_in
from factdesk.agents.evidence.assertions import asserts


def checked(text, voice):
    return [fact.text for fact in facts_in(text, voice) if asserts(fact.text)]


@pytest.mark.parametrize(
    ("text", "voice"),
    [
        ("建议由市民政局牵头，市财政局配合，于6月底前完成摸底，新建服务站50个。", "unlabelled"),
        ("我们要加快建设社区养老服务站，优先覆盖农村地区。", "unlabelled"),
        ("根据会议安排，现就2024年养老服务工作的三个方面汇报如下：", "unlabelled"),
        ("We recommend that the city raise the fee to 55 dollars by June 2026.", "unlabelled"),
        ("The council should review its fares.", "unlabelled"),
        ("If demand keeps growing, the company should order a boat and review fares.", "judgement"),
        ("In the long term, growth is likely to slow unless a new route opens.", "judgement"),
        ("如果需求继续增长，服务站可能出现人手不足。", "judgement"),
    ],
)
def test_a_proposal_asserts_nothing(text, voice):
    assert checked(text, voice) == []


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("The company is bankrupt, so passengers should stay away.", "is bankrupt"),
        ("Passengers should stay away and the company is bankrupt.", "is bankrupt"),
        ("Passengers should stay away: the boats are unsafe.", "are unsafe"),
        ("Passengers should avoid the boats, which are unsafe.", "are unsafe"),
        ("Passengers should know that the boats are unsafe.", "are unsafe"),
        ("Passengers should stay away as the boats are unsafe.", "are unsafe"),
        ("The council should look into the fraud committed by the director.", "committed by"),
        ("The council should act. The boats are unsafe.", "are unsafe"),
        ("Traffic is likely to reach 3 million passengers.", "3 million"),
        ("The city should raise the fee from 40 dollars to 55 dollars.", "40 dollars"),
        ("The bridge closed in May.", "closed in May"),
        ("服务站的供应全部中断。", "全部中断"),
        ("服务站全部亏损，建议关闭。", "全部亏损"),
        ("建议关闭服务站，负责人贪污公款。", "贪污公款"),
        ("鉴于服务站全部亏损建议关闭。", "全部亏损"),
        ("建议关闭已发生火灾的服务站。", "发生火灾"),
        ("建议在现有420个服务站的基础上再建50个。", "420个"),
    ],
)
def test_what_advice_takes_for_granted_is_checked(text, fact):
    (found,) = checked(text, "judgement")
    assert fact in found and "55" not in found and "50" not in found


@pytest.mark.parametrize(
    "text",
    [
        "行政机关应当在五日内答复。",
        "应主动公开的信息，要在20个工作日内公开。",
        "专家表示，建议关闭服务站。",
        "The report says that the council should resign.",
    ],
)
def test_a_rule_or_somebody_elses_advice_is_a_claim(text):
    assert checked(text, "unlabelled") == [text]
