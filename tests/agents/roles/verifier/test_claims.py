"""Claims, standing and coverage. Every source here is fictional."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from factdesk.contracts.claims import Amendment
from tests.agents.roles.verifier.support import FILLER, quote, source, verified

FACT = "The Larkmouth ferry carries 240 passengers."
TOPIC = "Larkmouth ferry"


def two_sources(first=None, second=None):
    return [
        source("a", f"{FACT}\n{FILLER[0]}", **first or {}),
        source("b", f"{FACT}\n{FILLER[1]}", **second or {}),
    ]


async def test_one_text_found_twice_is_one_claim():
    a = source("a", f"{FACT}\nIt runs hourly.")
    found = [
        quote(a, relevance=0.4),
        quote(a, "It runs hourly.", relevance=0.7),
        quote(a, part="q2", relevance=0.8),
    ]
    first, second = (await verified([TOPIC, "Capacity"], [a], found)).claims
    assert (first.text, first.sub_question_ids, first.relevance) == (FACT, ("q1", "q2"), 0.8)
    assert (first.standing, len(first.citations)) == ("unverified", 1)
    assert second.text == "It runs hourly."


async def test_a_quote_that_the_snapshot_lacks_is_no_evidence():
    a = source("a", FACT)
    honest = quote(a)
    forged = replace(honest, citations=(replace(honest.citations[0], quote=FACT[:-1] + "!"),))
    result = await verified(TOPIC, [a], [forged, replace(honest, citations=())])
    assert not result.claims
    assert result.coverage[0].state == "unanswered"


async def test_an_independent_reserve_confirms_but_is_no_claim():
    a, b = two_sources()
    (claim,) = (await verified(TOPIC, [a, b], [quote(a), quote(b, reserve=True)])).claims
    assert claim.standing == "confirmed"
    assert [c.source_id for c in claim.citations] == ["a", "b"]


async def test_one_issuer_does_not_confirm_itself():
    issuer = {"issuer": "Larkmouth Harbour Board"}
    (claim,) = (await verified(TOPIC, two_sources(issuer, issuer))).claims
    assert claim.standing == "unverified"


async def test_reserves_alone_raise_nothing():
    sources = [source("a", FACT), source("b", FACT.replace("240", "310"))]
    result = await verified(TOPIC, sources, [quote(each, reserve=True) for each in sources])
    assert (result.claims, result.conflicts) == ((), ())


async def test_the_same_words_from_two_provinces_are_two_facts():
    words = "全年新增城镇就业五十万人。"
    sources = [
        source(place, f"{words}\n{FILLER[at]}", title=f"{place}政府工作报告", official=True)
        for at, place in enumerate(("甘肃省", "青海省"))
    ]
    claims = (await verified("就业情况", sources)).claims
    assert [claim.standing for claim in claims] == ["unverified", "unverified"]
    assert len({claim.id for claim in claims}) == 2


@pytest.mark.models
@pytest.mark.parametrize(
    ("claim", "other", "standing"),
    [
        (FACT, "Each crossing, 240 passengers are carried by the Larkmouth ferry.", "confirmed"),
        ("青岚大桥全长1280米。", "青岚大桥于去年通车，全长一千二百八十米。", "confirmed"),
        ("Ardent Mills bought Corvid Foods.", "Corvid Foods bought Ardent Mills.", "unverified"),
        (
            "Ardent Mills bought Corvid Foods.",
            "Ardent Mills never bought Corvid Foods.",
            "disputed",
        ),
        ("青岚大桥全长1280米，造价3亿元。", "青岚大桥全长1280米。", "unverified"),
    ],
)
async def test_other_words_confirm_only_what_they_bear_out(models, claim, other, standing):
    a, b = source("a", f"{claim}\n{FILLER[0]}"), source("b", f"{other}\n{FILLER[1]}")
    result = await verified(claim[:12], [a, b], [quote(a), quote(b, reserve=True)], models)
    assert result.claims[0].standing == standing


async def test_a_figure_written_another_way_confirms_with_no_model():
    a = source("a", f"青岚大桥总投资3.5亿元。\n{FILLER[0]}")
    b = source("b", f"青岚大桥总投资为35000万元。\n{FILLER[1]}")
    result = await verified("青岚大桥", [a, b], [quote(a), quote(b, reserve=True)])
    assert result.claims[0].standing == "confirmed"


async def test_a_source_that_relays_the_other_does_not_confirm_it():
    a = source("a", f"青岚大桥全长1280米。\n{FILLER[0]}", issuer="青岚日报")
    b = source("b", f"据青岚日报报道，青岚大桥全长1280米。\n{FILLER[1]}")
    result = await verified("青岚大桥", [a, b], [quote(a), quote(b, reserve=True)])
    assert result.claims[0].standing == "unverified"


@pytest.mark.parametrize(
    ("question", "text", "state"),
    [
        ("How many passengers does the Larkmouth ferry carry?", FACT, "answered"),
        ("When was the Larkmouth ferry built?", FACT, "thin"),
        ("青岚大桥全长多少米？", "青岚大桥全长1280米。", "answered"),
        ("青岚大桥全长多少米？", "青岚大桥是一座斜拉桥。", "thin"),
    ],
)
async def test_coverage(question, text, state):
    result = await verified([question, "Tides"], [source("a", text)])
    assert [each.state for each in result.coverage] == [state, "unanswered"]


async def test_a_guides_field_is_a_whole_answer():
    guide, question = source("a", "收费标准：不收费"), "青岚市犬只登记要多少钱？"
    assert (await verified(question, [guide])).coverage[0].state == "thin"
    field = replace(quote(guide), answer="不收费")
    assert (await verified(question, [guide], [field])).coverage[0].state == "answered"


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text("ab A1年一不，。.,()（）《》%\n-", min_size=1, max_size=40), st.text(max_size=20))
async def test_any_text_is_quoted_unchanged_and_its_copy_confirms_nothing(text, title):
    sources = [source(id_, text, title=title, official=True) for id_ in "ab"]
    result = await verified(text, sources, [quote(each, text) for each in sources])
    assert {(claim.text, claim.standing) for claim in result.claims} == {(text, "unverified")}
    assert not result.conflicts


async def test_a_change_keeps_its_old_wording_when_another_need_quotes_the_new():
    old, new = source("old", "Appeals go to the mayor."), source("new", "Appeals go to a court.")
    before, after = quote(old).citations, quote(new).citations
    change = replace(
        quote(new), id="k", citations=after + before, amendment=Amendment("changed", before, after)
    )
    questions = ["What has changed?", "Where do appeals go?"]
    (claim,) = (await verified(questions, [old, new], [change, quote(new, part="q2")])).claims
    assert (claim.amendment.old, claim.sub_question_ids) == (before, ("q1", "q2"))
