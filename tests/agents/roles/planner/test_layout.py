import asyncio
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.agents.templates import template_names
from factdesk.contracts.draft import Note
from factdesk.contracts.frames import frame_text
from factdesk.contracts.language import count_words
from tests.agents.roles.writer.support import card, case, page

FARE, OWNER = "What is the ferry fare?", "Who owns the ferry?"


def say(note, language="en"):
    return frame_text(note, language)


def long_text(subject, words):
    return f"The ferry {subject} " + " ".join(f"w{n}" for n in range(words - 3)) + "."


def test_every_note_has_a_frame():
    assert all(frame_text(note, "en") for note in get_args(Note))


async def test_one_claim_is_the_whole_report():
    ferry = case(FARE)
    ferry.claim("The fare is 4 crowns.")
    assert page(await ferry.draft()) == ["# Short answer", "The fare is 4 crowns."]


async def test_two_long_answers_are_printed_once_and_numbered():
    ferry = case(FARE, OWNER)
    fare = ferry.claim(long_text("fare", 200)).text
    owner = ferry.claim(long_text("owner", 200), "q2").text
    assert page(await ferry.draft()) == [
        *("# Short answer", f"## {FARE}", f"1. {fare}", f"## {OWNER}", f"1. {owner}")
    ]


async def test_leads_open_the_report_and_the_rest_is_grouped_under_the_parts():
    ferry = case(FARE, OWNER)
    for text, part in [("Fare A.", "q1"), ("Fare B.", "q1"), ("Own A.", "q2"), ("Own B.", "q2")]:
        ferry.claim(text, part)
    assert page(await ferry.draft()) == [
        *("# Short answer", f"## {FARE}", "1. Fare A.", f"## {OWNER}", "1. Own A."),
        *("# Other key findings", f"## {FARE}", "1. Fare B.", f"## {OWNER}", "1. Own B."),
    ]


async def test_a_very_long_answer_still_comes_first():
    ferry = case(FARE)
    fare = ferry.claim(long_text("fare", 200)).text
    ferry.claim("Children go free.")
    assert page(await ferry.draft())[:2] == ["# Short answer", f"1. {fare}"]


async def test_a_claim_that_answers_two_parts_is_printed_once():
    ferry = case(FARE, OWNER)
    ferry.claim("The town's own ferry costs 4 crowns.", ("q1", "q2"))
    assert page(await ferry.draft())[-2:] == [f"## {OWNER}", say("answered_above")]


@pytest.mark.parametrize("relevance", [0.5, 1.0])
async def test_a_claim_shared_with_another_part_does_not_displace_a_parts_own_answer(relevance):
    ferry = case(FARE, OWNER)
    ferry.claim("The fare is 4 crowns.")
    ferry.claim("The ferry fare rose last year.", ("q1", "q2"), relevance=relevance)
    ferry.claim("The town owns the ferry.", "q2")
    assert page(await ferry.draft())[3:5] == [f"## {OWNER}", "1. The town owns the ferry."]


async def test_the_items_of_a_guide_field_lead_together_in_the_guides_order():
    dogs = case("需要哪些材料？")
    dogs.claim("身份证；", guide_field="materials", relevance=0.5)
    dogs.claim("免疫证明。", guide_field="materials", relevance=0.9)
    dogs.claim("先交材料再缴费。", guide_field="procedure", relevance=0.7)
    assert page(await dogs.draft())[:4] == [
        "# 简要回答",
        "1. 身份证；",
        "1. 免疫证明。",
        "# 其他主要发现",
    ]


async def test_deep_mode_adds_detail_earlier_versions_and_strength():
    ferry = case(FARE, OWNER, mode="deep")
    for number in range(6):
        ferry.claim(f"Fare {number}.")
    ferry.claim("Old fare.", superseded_by="s9")
    ferry.claim("The town owns it.", "q2", standing="confirmed")
    assert page(await ferry.draft())[5:] == [
        *("# Other key findings", f"## {FARE}", "1. Fare 1.", "1. Fare 2.", "1. Fare 3."),
        *(f"# In detail: {FARE}", "1. Fare 4.", "1. Fare 5."),
        *("# Earlier versions", f"## {FARE}", "Old fare."),
        "# Strength of the evidence",
        *(f"## {FARE}", say("single_source"), f"## {OWNER}", say("confirmed")),
    ]


@pytest.mark.parametrize("template", template_names())
async def test_with_no_evidence_one_frame_says_so(template):
    nothing = case("申请期限是多久？", "谁来受理？", template=template)
    assert page(await nothing.draft()) == ["# 简要回答", say("no_evidence", "zh")]


async def test_a_part_with_no_answer_is_a_gap_and_one_that_does_not_fit_is_not():
    ferry = case(FARE, OWNER, "When does it sail?", max_words=20)
    ferry.claim("The fare is 4 crowns.")
    left_out = ferry.claim(long_text("timetable", 50), "q3")
    lines = page(await ferry.draft())
    assert (lines[4], lines[6]) == (say("gap"), say("too_long"))
    assert (await ferry.outline()).left_out == (left_out.id,)


async def test_a_disputed_answer_takes_no_side():
    ferry = case(FARE)
    ferry.conflict("The fare is 4 crowns.", "The fare is 6 crowns.")
    ferry.claim("Fares are paid on board.")
    assert page(await ferry.draft()) == [
        *("# Short answer", say("disputed"), "# Key findings", "Fares are paid on board.")
    ]
    assert (await ferry.outline()).sections[0].conflict_ids == ("x1",)


async def test_a_dispute_on_a_lesser_point_does_not_freeze_the_answer():
    ferry = case(FARE)
    ferry.claim("The fare is 4 crowns.")
    ferry.conflict("Dogs go free.", "Dogs pay half.")
    assert page(await ferry.draft())[1:] == ["The fare is 4 crowns.", say("partly_disputed")]


async def test_a_dispute_that_does_not_fit_is_not_pointed_to():
    ferry = case(FARE, max_words=6)
    ferry.conflict("The fare is 4 crowns.", "The fare is 6 crowns.")
    assert page(await ferry.draft()) == ["# Short answer", say("dispute_too_long")]


@pytest.mark.parametrize(("max_words", "conflict_ids"), [(50, ("x1",)), (6, ())])
async def test_the_current_text_leads_whether_or_not_the_old_one_fits(max_words, conflict_ids):
    ferry = case(FARE, max_words=max_words)
    ferry.conflict("The fare is 4 crowns.", "The fare is 3 crowns.", superseded=True)
    assert page(await ferry.draft()) == ["# Short answer", "The fare is 4 crowns."]
    assert (await ferry.outline()).sections[0].conflict_ids == conflict_ids


async def test_a_superseded_claim_never_leads_even_when_it_is_alone():
    ferry = case(FARE)
    ferry.claim("The fare is 3 crowns.", superseded_by="s9")
    assert page(await ferry.draft()) == [
        *("# Short answer", say("superseded_only"), "# Key findings", "The fare is 3 crowns.")
    ]


async def test_the_title_names_the_kind_of_document_and_stays_short():
    assert (
        await case("票价多少？", template="speech_draft").outline()
    ).title == "讲话稿：票价多少？"
    assert len((await case("Why? " * 500).outline()).title) <= 200


def dog_licence(**task):
    dogs = case("犬只登记怎么办？", **task)
    guide = card("guide", title="犬只登记办事指南")
    dogs.claim("本市去年登记犬只较多。")
    dogs.claim("收费标准：每只200元", source=guide, guide_field="fees")
    dogs.claim("申请材料：身份证", source=guide, guide_field="materials")
    return dogs


async def test_a_report_leads_with_the_fields_of_a_service_guide():
    assert page(await dog_licence().draft())[1] == "1. 收费标准：每只200元"


async def test_a_briefing_on_a_service_guide_takes_the_guide_form():
    dogs = dog_licence(template="briefing_outline")
    dogs.claim("办理时限：3个工作日", source=dogs.cards["guide"], guide_field="time_limit")
    dogs.claims.pop()  # in the guide, but not found
    lines = page(await dogs.draft())
    assert lines[:8] == [
        *("# 办理条件", say("not_in_guide", "zh"), "# 办理材料", "申请材料：身份证"),
        *("# 办理时限", say("not_quoted", "zh"), "# 办理费用", "收费标准：每只200元"),
    ]
    assert "1. 本市去年登记犬只较多。" in lines


@st.composite
def cases(draw):
    parts = draw(st.integers(1, 4))
    made = case(
        *(f"What of ferry {letter}?" for letter in "ABCD"[:parts]),
        template=draw(st.sampled_from(template_names())),
        mode=draw(st.sampled_from(["quick", "deep"])),
        max_words=draw(st.sampled_from([5, 40, 150, 600])),
    )
    part = st.sampled_from([part.id for part in made.plan.sub_questions])
    size = st.sampled_from([4, 12, 60, 200])
    kinds = st.sampled_from(["plain", "shared", "old", "confirmed", "fees", "open", "settled"])
    for number, kind in enumerate(draw(st.lists(kinds, max_size=12))):
        text = long_text(f"{draw(st.sampled_from(['boat', 'delay']))}{number}", draw(size))
        if kind in ("open", "settled"):
            made.conflict(text, f"Not: {text}", draw(part), superseded=kind == "settled")
            continue
        made.claim(
            text,
            tuple(sorted({draw(part), draw(part)})) if kind == "shared" else draw(part),
            guide_field="fees" if kind == "fees" else None,
            superseded_by="s9" if kind == "old" else "",
            standing="confirmed" if kind == "confirmed" else "unverified",
        )
    return made


@settings(derandomize=True, deadline=None, max_examples=200)
@given(cases())
def test_any_evidence_gives_a_sound_draft_with_nothing_that_must_be_fixed(made):
    outline = asyncio.run(made.outline())
    draft = asyncio.run(made.draft(outline))
    claims = {claim.id: claim for claim in made.claims}
    quotes = [sentence for sentence in draft.sentences() if sentence.kind == "claim"]
    texts = [quote.text for quote in quotes]
    shown = {id_ for section in outline.sections for id_ in section.conflict_ids}
    sides = {side.text for c in made.conflicts if c.id in shown for side in c.sides}

    assert texts == [claims[quote.claim_ids[0]].text for quote in quotes]
    assert len(texts) == len(set(texts))
    assert all(claims[quote.claim_ids[0]].standing != "disputed" for quote in quotes)
    assert sum(map(count_words, sides.union(texts))) <= made.task.word_budget
    assert {claim.id for claim in made.claims if claim.text not in sides.union(texts)} == set(
        outline.left_out
    )
    ids = [sentence.id for sentence in draft.sentences()]
    laid_out = [id_ for s in draft.sections for block in s.blocks for id_ in block.sentence_ids]
    assert laid_out == ids
    assert len(ids) == len(set(ids))
    assert not [f for f in asyncio.run(made.review(outline, draft)) if f.severity == "must_fix"]


@pytest.mark.parametrize(
    ("request_", "title"),
    [
        ("Please draft a speech for the council about ferry fares.", "Speech draft: Ferry fares"),
        ("Write remarks on behalf of the mayor on fares. Be brief.", "Speech draft: Fares"),
        ("What was said about fares?", "Speech draft: What was said about fares?"),
        ("请起草一篇关于轮渡票价的讲话稿，下周用", "讲话稿：轮渡票价"),
    ],
)
async def test_a_speech_is_titled_by_its_subject_and_not_by_the_request(request_, title):
    assert (await case(request_, template="speech_draft").outline()).title == title
