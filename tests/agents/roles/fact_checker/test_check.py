from datetime import date
from typing import get_args

import pytest
from msgspec.structs import replace

from factdesk.agents.models.client import Models
from factdesk.agents.roles.fact_checker.check import check
from factdesk.contracts.claims import Claim
from factdesk.contracts.context import Context
from factdesk.contracts.draft import Draft, Layout, Note, Section, Sentence
from factdesk.contracts.errors import NotFound
from factdesk.contracts.frames import frame_text
from factdesk.contracts.policy import SourcePolicy
from factdesk.contracts.sources import Citation
from factdesk.contracts.work import CheckRequest
from tests.agents.evidence.support import StandIn, credulous, source

FACT = "The permit fee is 40 dollars."
GUIDE = source(f"# Permits\n\nApply in person. {FACT} Renewal takes ten days.", version=3)


class SourceLoader:
    def __init__(self, *sources):
        self.sources = {each.card.id: each for each in sources}

    async def source(self, source_id):
        if source_id not in self.sources:
            raise NotFound("no such source")
        return self.sources[source_id]


def request_for(*sentences, stored=GUIDE, span=FACT, quote=None, language="en", **policy):
    start = stored.document.text.index(span)
    cited = Citation(stored.card.id, start, start + len(span), quote or span)
    claim = Claim("c", ("q",), cited.quote, (cited,), "unverified", 1)
    draft = Draft("T", language, (Section("s", "S", sentences, ()),))
    card = replace(stored.card, policy=SourcePolicy(**policy))
    return CheckRequest(draft, (claim,), (card,), "2026-06-01")


def claim(text):
    return Sentence("s1", "claim", text, ("c",))


async def verdicts(request, models=None, stored=GUIDE):
    return (await check(request, SourceLoader(stored), models or Models(StandIn()))).verdicts


async def test_a_quote_is_supported_without_any_model():
    checked = await check(request_for(claim(FACT)), SourceLoader(GUIDE), Models(StandIn()))
    (verdict,) = checked.verdicts
    assert (verdict.verdict, verdict.span.quote, verdict.source_version) == ("supported", FACT, 3)
    assert GUIDE.document.text[verdict.span.start : verdict.span.end] == FACT
    assert checked.models == ()


async def test_the_quote_in_the_request_is_not_trusted():
    forged = "The permit fee is 90 dollars."
    (verdict,) = await verdicts(request_for(claim(forged), quote=forged), credulous())
    assert (verdict.verdict, verdict.span.quote) == ("reject", FACT)


async def test_a_cited_fragment_of_a_denial_is_no_support():
    stored = source("It is false that the bridge is closed to lorries.")
    fragment = "the bridge is closed to lorries"
    request = request_for(claim(fragment), stored=stored, span=fragment)
    (verdict,) = await verdicts(request, credulous(), stored)
    assert verdict.verdict == "reject"


async def test_an_unavailable_model_gives_unknown_and_is_tried_again():
    request = request_for(claim("You pay a fee to get a permit."))
    (first,) = await verdicts(request)
    assert first.verdict == "unknown" and "not downloaded" in first.reason
    (second,) = await verdicts(replace(request, earlier=(first,)), credulous())
    assert second.verdict == "supported"


async def test_only_what_changed_is_checked_again():
    request = request_for(claim("You pay a fee to get a permit."))
    earlier = await verdicts(request, credulous())
    assert await verdicts(replace(request, earlier=earlier)) == earlier
    expired = request_for(*request.draft.sentences(), expires=date(2026, 5, 31))
    assert (await verdicts(replace(expired, earlier=earlier)))[0].verdict == "unknown"


async def test_a_source_that_is_gone_gives_unknown():
    (verdict,) = (await check(request_for(claim(FACT)), SourceLoader(), credulous())).verdicts
    assert verdict.verdict == "unknown" and "cannot be read" in verdict.reason


@pytest.mark.parametrize(
    ("policy", "expected", "beyond_use"),
    [
        ({"allowed_use": ("fees",)}, "supported", False),
        ({"allowed_use": ("opening hours",)}, "narrow", True),
        ({"limits": ("fees",)}, "narrow", True),
        ({"expires": date(2026, 6, 1)}, "supported", False),
        ({"expires": date(2026, 5, 31)}, "unknown", False),
    ],
)
async def test_the_policy_in_the_request_binds_even_a_quote(policy, expected, beyond_use):
    (verdict,) = await verdicts(request_for(claim(FACT), **policy), Models(StandIn((0, 1, 0))))
    assert (verdict.verdict, verdict.beyond_use) == (expected, beyond_use)


async def test_reasons_are_in_the_language_of_the_draft():
    (verdict,) = await verdicts(request_for(claim(FACT), language="zh", rank="secondary"))
    assert verdict.reason == "与原文逐字一致。该来源为二手来源。"


@pytest.mark.parametrize("language", ["zh", "en"])
async def test_the_writers_own_frames_assert_nothing(language):
    frames = [Sentence(note, "frame", frame_text(note, language)) for note in get_args(Note)]
    assert [v.sentence_id for v in await verdicts(request_for(*frames, language=language))] == []


async def test_frames_and_judgements_that_assert_something_are_checked():
    request = request_for(
        Sentence("a", "frame", "As noted above, the permit fee is 70 dollars."),
        Sentence("b", "judgement", "Applicants should apply early.", ("c",)),
        Sentence("c", "judgement", "The city should keep the fee at 40 dollars.", ("c",)),
        Sentence("d", "judgement", "The city should keep the fee at 55 dollars.", ("c",)),
        Sentence("e", "judgement", "The mayor embezzled the fees.", ("c",)),
    )
    found = await verdicts(request, Models(StandIn((0, 1, 0))))
    supported = {v.sentence_id: v.verdict == "supported" for v in found}
    assert supported == {"a": False, "c": True, "d": False, "e": False}


async def test_one_provinces_figure_cannot_stand_under_anothers_name():
    said = {"浙江省": "生产总值增长5.5%。", "广东省": "出口增长8.4%。"}
    stored = {n: source(f"# {n}政府工作报告\n\n{text}", f"{n}.md") for n, text in said.items()}
    claims = tuple(
        replace(request_for(stored=stored[n], span=t).claims[0], id=n, context=Context(subject=n))
        for n, t in said.items()
    )

    async def second_verdict(first, earlier=()):
        run = (
            Sentence("s1", "claim", first, ("浙江省",)),
            Sentence("s2", "claim", said["广东省"], ("广东省",)),
        )
        section = Section("s", "S", run, (Layout("paragraph", ("s1", "s2")),), model="stand-in")
        cards = tuple(each.card for each in stored.values())
        request = CheckRequest(Draft("T", "zh", (section,)), claims, cards, "2026-06-01", earlier)
        return (await check(request, SourceLoader(*stored.values()), credulous())).verdicts[1]

    alone = await second_verdict(said["浙江省"])
    assert alone.verdict == "supported"
    misread = await second_verdict("浙江生产总值增长5.5%。", (alone,))
    assert (
        misread.verdict == "narrow" and "理解为浙江省的情况，而原文说的是广东省" in misread.reason
    )
