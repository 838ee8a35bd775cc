"""What an entailment model overlooks. The model here believes everything."""

import pytest

from factdesk.agents.models.client import Models
from factdesk.agents.roles.fact_checker.check import check
from factdesk.contracts.claims import Amendment, Claim
from factdesk.contracts.draft import Draft, Section, Sentence
from factdesk.contracts.sources import Citation
from factdesk.contracts.work import CheckRequest
from factdesk.gateway.audit.draft import audit_draft
from tests.agents.evidence.support import StandIn, credulous, rule_on, source
from tests.agents.roles.verifier.support import SourceLoader

FARES = "# Fares\n\nThe ferry ticket costs $3. The tram ticket costs $5."
VISITS = "# 年报\n\n2024年，全市接待游客420万人次，2023年为350万人次。"
DUTY = "# 办法\n\n第三条 税务机关应当在十日内向纳税人出具书面凭证。"
NOTICE = "# Rules\n\nThe landlord must give the tenant written notice of any inspection."


@pytest.mark.parametrize(
    ("passage", "false", "true"),
    [
        (FARES, "The tram ticket costs less than the ferry ticket.", "The tram ticket costs more."),
        (VISITS, "2023年全市接待的游客多于2024年。", "2023年全市接待的游客比2024年少。"),
        (
            DUTY,
            "纳税人应当在十日内把书面凭证交给税务机关。",
            "书面凭证应当由税务机关在十日内出具给纳税人。",
        ),
        (
            NOTICE,
            "Tenants must notify landlords in writing about an inspection.",
            "Tenants must be notified in writing by landlords about an inspection.",
        ),
    ],
)
async def test_who_must_act_and_which_is_more(passage, false, true):
    assert (await rule_on(false, passage, models=credulous())).verdict == "narrow"
    assert (await rule_on(true, passage, models=credulous())).verdict == "supported"


async def test_a_figure_among_new_words_needs_a_model_that_is_sure():
    wages, unsure = (
        "# Survey\n\nA carer's monthly wage was $3,600.",
        Models(StandIn((0.6, 0.1, 0.3))),
    )
    bonus = "The monthly bonus of a carer was $3,600."
    assert (await rule_on(bonus, wages, models=unsure)).verdict != "supported"
    assert (
        await rule_on(bonus.replace("bonus", "wage"), wages, models=unsure)
    ).verdict == "supported"


def editions(title, label, old, new):
    rest = f"{label.format(2)} Fees are set each year by the council of the town."
    return [
        source(
            f"---\ndate: {year}\n---\n# {title}\n\n{label.format(1)} {rule}\n\n{rest}", f"{year}.md"
        )
        for year, rule in ((2015, old), (2024, new))
    ]


MOORING = (
    "A vessel may be moored at the north quay.",
    "A fishing vessel may be moored at the north quay.",
)
PRINCIPLES = (
    "办理审批应当遵循公开、及时、便民的原则。",
    "办理审批应当遵循公开、高效、便民的原则。",
)


@pytest.mark.parametrize(
    ("sources", "repealed", "current"),
    [
        (
            editions("Harbour Regulations", "Article {}", *MOORING),
            "At the north quay, vessels are allowed to moor.",
            "At the north quay, fishing vessels are allowed to moor.",
        ),
        (
            editions("示例条例", "第{}条", *PRINCIPLES),
            "公开、及时、便民是办理审批时须遵循的几项原则。",
            "公开、便民是办理审批时须遵循的几项原则。",
        ),
    ],
)
async def test_a_reworded_repealed_rule_does_not_pass_on_the_rule_in_force(
    sources, repealed, current
):
    draft = f"{repealed}\n\n{current}".encode()
    old, new = (await audit_draft("draft.md", draft, sources, credulous(), None)).sentences
    assert (old.verdict, old.superseded) == ("narrow", (("2015.md", "2024.md"),))
    assert new.verdict == "supported"


@pytest.mark.parametrize(
    ("kind", "text", "verdict"),
    [
        ("changed", "办理审批时须遵循公开、及时、便民这几项原则。", "narrow"),
        ("changed", "办理审批时须遵循公开、高效、便民这几项原则。", "supported"),
        ("changed", "办理审批的原则中，及时改为高效。", "supported"),
        ("changed", "与2015年版相比，2024年版的审批原则中，及时改为高效。", "supported"),
        ("changed", "与2015年版相比，2021年版的审批原则中，及时改为高效。", "narrow"),
        ("dropped", "办理审批时须遵循公开、便民这几项原则。", "narrow"),
        ("dropped", "修订前，办理审批时须遵循公开、便民这几项原则。", "supported"),
    ],
)
async def test_a_model_that_cites_a_change_may_not_state_its_old_wording_as_the_rule(
    kind, text, verdict
):
    sources = editions("示例条例", "第{}条", *PRINCIPLES)
    old, new = (
        (Citation(s.card.id, at := s.document.text.index(rule), at + len(rule), rule),)
        for s, rule in zip(sources, PRINCIPLES, strict=True)
    )
    new = new if kind == "changed" else ()
    change = Amendment(kind, old, new)
    claim = Claim("k", (), (new or old)[0].quote, new + old, "unverified", 1, amendment=change)
    draft = Draft("T", "zh", (Section("s", "S", (Sentence("c", "claim", text, ("k",)),), ()),))
    request = CheckRequest(draft, (claim,), tuple(s.card for s in sources), "2026-01-01")
    checked = await check(request, SourceLoader({s.card.id: s for s in sources}), credulous())
    assert checked.verdicts[0].verdict == verdict
