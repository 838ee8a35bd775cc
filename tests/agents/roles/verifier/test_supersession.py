"""Apart from the policy folder, every source here is fictional."""

import pytest

from factdesk.agents.readers.formats import read_document
from factdesk.agents.reading.editions import Edition, successors
from factdesk.contracts.failures import worded
from factdesk.contracts.sources import Source, SourceCard
from tests.agents.roles.verifier.support import edition, quote, source, verified
from tests.shared_data import DATA, needs_data

RULE = {"title": "青岚市供水管理办法", "issuer": "青岚市人民政府", "official": True}
NOTICE = "供水单位计划停水的，应当提前{}通知用户。"
METERS = "第{}条 用户应当保护水表，不得擅自拆卸或者改装。"


def versions():
    old = source(
        "old", f"{NOTICE.format('二十四小时')}\n{METERS.format('八')}", date="2015", **RULE
    )
    new = source(
        "new", f"{NOTICE.format('四十八小时')}\n{METERS.format('十一')}", date="2024", **RULE
    )
    return old, new


async def test_a_changed_provision_leads_with_the_current_text_and_needs_nobody():
    result = await verified("计划停水应提前多久通知？", versions())
    (conflict,) = result.conflicts
    old, new = result.claims
    assert [(s.claim_id, s.superseded) for s in conflict.sides] == [(new.id, False), (old.id, True)]
    assert not conflict.needs_person
    assert (old.superseded_by, new.superseded_by) == ("new", "")
    assert old.standing == new.standing == "unverified"
    assert old.conflict_id == new.conflict_id == conflict.id
    assert "“二十四小时”（青岚市供水管理办法，2015，已被取代）" in conflict.reason


async def test_may_becoming_must_is_a_change():
    old = source("old", "供水单位可以公布水质检测结果。", date="2015", **RULE)
    new = source("new", "供水单位应当公布水质检测结果。", date="2024", **RULE)
    (conflict,) = (await verified("是否必须公布水质检测结果？", [old, new])).conflicts
    assert [side.superseded for side in conflict.sides] == [False, True]


@pytest.mark.parametrize(("force", "conflicts"), [("应当", 1), ("可以", 0)])
async def test_a_changed_exception_counts_and_a_rule_is_not_held_against_it(force, conflicts):
    rule = "欠费期间{}不停止供水；但是逾期半年的，{}停止供水。"
    old = source("old", rule.format("对用户", "可以"), date="2015", **RULE)
    new = source("new", rule.format("", force), date="2024", **RULE)
    assert len((await verified("欠费期间是否停止供水？", [old, new])).conflicts) == conflicts


async def test_an_unchanged_provision_is_quoted_once_from_the_current_text():
    old, new = versions()
    found = [quote(old, METERS.format("八")), quote(new, METERS.format("十一"), reserve=True)]
    result = await verified("能否改装水表？", [old, new], found)
    (claim,) = result.claims
    assert (claim.text, claim.standing) == (METERS.format("十一"), "unverified")
    assert [c.source_id for c in claim.citations] == ["new"]
    assert not result.conflicts
    assert [(s.subject, worded(s.detail, "zh")) for s in result.shortfalls] == [
        ("old.md", "已被new.md取代")
    ]


async def test_the_old_wording_stays_when_it_is_asked_for():
    old, new = versions()
    found = [quote(old, METERS.format("八")), quote(new, METERS.format("十一"), reserve=True)]
    (claim,) = (await verified("2015年的办法能否改装水表？", [old, new], found)).claims
    assert (claim.text, claim.superseded_by) == (METERS.format("八"), "new")


async def test_an_answer_from_a_replaced_text_alone_is_thin():
    old, new = versions()
    result = await verified("计划停水应提前多久通知？", [old, new], [quote(old)])
    assert result.coverage[0].state == "thin"


def test_the_newest_replaces_every_earlier_version():
    line = [edition(year, "条文。", date=year, **RULE) for year in ("2015", "2024", "2009")]
    assert successors(line) == {"2009": "2024", "2015": "2024"}


@pytest.mark.parametrize(
    ("text", "details"),
    [
        ("条文。", {"title": "青岚市供水管理办法（征求意见稿）"}),
        ("本办法自2030年1月1日起施行。", {}),
        ("条文。", {"issuer": "白沙县人民政府"}),
        ("条文。", {"date": "2015"}),
    ],
)
def test_a_draft_a_future_text_and_another_issuers_replace_nothing(text, details):
    old = edition("old", "条文。", date="2015-03", **RULE)
    assert not successors([old, edition("new", text, **RULE | {"date": "2024"} | details)])


@pytest.mark.parametrize(
    ("clause", "replaced"),
    [
        ("本条例自2024年1月1日起施行，《青岚市供水管理办法》同时废止。", True),
        ("原青政发〔2015〕3号文件同时废止。", True),
        ("《青岚市供水管理办法》（青政发〔2009〕7号）同时废止。", False),
        ("《青岚市供水管理办法》第八条同时废止。", False),
        ("根据《青岚市供水管理办法》制定本条例，《青岚市水表规定》同时废止。", False),
        ("有代表建议废止《青岚市供水管理办法》。", False),
    ],
)
def test_a_repeal_must_name_the_whole_text(clause, replaced):
    old = edition("old", "条文。", date="2015", number="青政发〔2015〕3号", **RULE)
    new = edition("new", clause, title="青岚市城乡供水条例", date="2023", official=True)
    assert successors([old, new]) == ({"old": "new"} if replaced else {})


@pytest.mark.parametrize(
    ("clause", "replaced"),
    [
        ("This policy supersedes the Harbour Mooring Rules.", True),
        ("The Harbour Mooring Rules are repealed.", True),
        ("Nothing in this policy supersedes the Harbour Mooring Rules.", False),
        ("This policy is superseded by the Harbour Mooring Rules.", False),
        ("Section 4 of the Harbour Mooring Rules is repealed.", False),
    ],
)
def test_a_repeal_in_english(clause, replaced):
    old = edition("old", "Boats moor at the quay.", title="Harbour Mooring Rules")
    new = edition("new", clause, title="Berthing Policy")
    assert successors([old, new]) == ({"old": "new"} if replaced else {})


@needs_data
def test_in_the_policy_folder_only_the_2017_law_is_replaced():
    editions = []
    for path in (DATA / "documents" / "policy").iterdir():
        document = read_document(path.name, path.read_bytes())
        card = SourceCard(path.stem, path.name, path.stem, "2026-01-01", about=document.about)
        editions.append(Edition(Source(card, document)))
    assert successors(editions) == {"行政复议法_2017": "行政复议法_2023"}
