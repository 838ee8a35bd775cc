"""How each way of reading is laid out, and that the Reviewer has nothing against it."""

import pytest
from msgspec.structs import replace

from factdesk.agents.roles.planner.outline_prose import prose_outline
from factdesk.agents.templates import template_names
from factdesk.contracts.claims import Amendment
from factdesk.contracts.context import Context
from factdesk.contracts.documents import Locator
from factdesk.contracts.frames import frame_text, labels
from factdesk.contracts.review import Verdict
from factdesk.contracts.task import PROBLEMS
from factdesk.contracts.work import OutlineRequest
from tests.agents.roles.writer.support import card, needs, page


def survey(**task):
    made = needs("Summarize the harbour's year.", {"way": "survey"}, **task)
    made.claim("Ferries ran on time.", part="1. Ferries", relevance=0.2)
    made.claim("Two boats were bought.", part="1. Ferries", relevance=0.8)
    made.claim("Cargo fell.", part="2. Freight", relevance=0.9)
    made.claim("A crane was sold.", part="2. Freight", relevance=0.1)
    return made


def changes(**task):
    made = needs("What changed?", {"way": "changes"}, **task)
    old, new = card("old", title="Bylaws", date="2019"), card("new", title="Bylaws", date="2024")
    added = made.claim("Bikes go free.", source=new, relevance=0.3)
    dropped = made.claim("Dogs pay half.", source=old, relevance=0.9, superseded_by="new")
    made.claims[:] = [
        replace(added, amendment=Amendment("added", new=added.citations)),
        replace(dropped, amendment=Amendment("dropped", old=dropped.citations)),
    ]
    return made


def grid(**task):
    cells = [{"row": row, "column": column} for row in ("North", "South") for column in ("A", "B")]
    made = needs("Compare the ports.", *cells, **task)
    made.claim("Cargo was 5 t, up 2%.", ("q1", "q2"))
    made.claim("Cargo was 7 t.", "q3", card("s2", title="South notes", date="2024"))
    return made


def briefing(template="briefing_outline"):
    about = {"way": "survey", "subject": "乌有市", "aspect": "公共自行车"}
    made = needs(
        "帮我拟个公共自行车的汇报提纲好吗？",
        about | {"mood": "result"},
        about | {"mood": "plan"},
        {"way": "survey", "aspect": PROBLEMS},
        template=template,
    )
    done = Context(years=(2024,), mood="result")
    made.claim("全年租用2100万次。", context=done)
    made.claim("帮助困难群众免押金。", context=done)
    made.claim("新建站点60个。", context=done)
    made.claim("再建站点80个。", context=Context(years=(2025,), mood="plan"))
    made.claim("计划新建站点50个。", "q2", context=Context(years=(2024,), mood="plan"))
    made.claim("更换旧车。", "q2")
    made.claim("早高峰无处还车。", "q3", context=done)
    return made


def premise(**task):
    made = needs("Why is the fare 6 crowns?", {}, **task)
    made.claim("Fares pay for fuel.")
    made.claim("The fare is 4 crowns.", corrects="6 crowns", relevance=0.1)
    return made


async def test_a_survey_is_one_document_under_its_parts_in_the_sources_order():
    assert page(await survey(mode="deep").draft()) == [
        *("# Main points", "## Ferries", "Ferries ran on time.", "Two boats were bought."),
        *("## Freight", "Cargo fell.", "A crane was sold."),
    ]


async def test_a_survey_spends_its_words_by_relevance_and_single_quotes_get_no_headings():
    assert page(await survey(max_words=7).draft()) == [
        *("# Main points", "Two boats were bought.", "Cargo fell.")
    ]


async def test_a_part_that_loses_its_quotes_goes_while_the_survey_has_others():
    made = survey()
    (section,) = (await made.outline()).sections
    doubted = tuple(Verdict(f"{section.id}-{id_}", "reject", "", "") for id_ in ("c1", "c2"))
    mended = await made.write(section, previous=await made.write(section), verdicts=doubted)
    assert [block.title for block in mended.blocks] == ["Freight", ""]
    assert [sentence.kind for sentence in mended.sentences] == ["claim", "claim"]


async def test_changes_come_weightiest_first_and_the_old_edition_is_not_called_superseded():
    draft = await changes(mode="deep").draft()
    assert page(draft) == ["# What changed", "Dogs pay half.", "Bikes go free."]
    assert draft.sections[0].sentences[0].attribution == "According to “Bylaws” (2019)"


async def test_each_cell_of_a_grid_is_a_quote_or_a_gap():
    draft = await grid().draft()
    assert page(draft) == [
        *("# Side by side", "|A|B", "North|Cargo was 5 t, up 2%.|Cargo was 5 t, up 2%."),
        "South|Cargo was 7 t.|Not found",
    ]
    assert labels(draft) == {s.id for s in draft.sentences() if s.kind == "frame"}


async def test_a_head_that_a_person_rewrote_is_checked():
    draft = await grid().draft()
    (section,) = draft.sections
    head = replace(section.sentences[0], text="Cargo doubled", author="ann")
    section = replace(section, sentences=(head, *section.sentences[1:]))
    assert head.id not in labels(replace(draft, sections=(section,)))


async def test_a_cell_says_when_it_is_disputed_cut_or_removed():
    made = grid(max_words=12)
    made.conflict("Up 1%.", "Up 3%.", "q4")
    (section,) = (await made.outline()).sections
    assert page(await made.draft())[-1] == "South|Cargo was 7 t.|Sources disagree"
    assert section.conflict_ids == ()
    assert page(await grid(max_words=6).draft())[-1] == "South|Over the word limit|Not found"
    written = await made.write(section)
    doubted = (Verdict(written.blocks[0].rows[2][1], "reject", "", ""),)
    mended = await made.write(section, previous=written, verdicts=doubted)
    assert mended.sentences[-2].text == "Removed in checking"


async def test_a_thousand_cells_are_not_cut_by_the_default_word_limit():
    columns = tuple(f"What of {letter}?" for letter in "ABCDE")
    cells = [{"row": f"Port {n}", "column": column} for n in range(200) for column in columns]
    made = needs("Ports", *cells, columns=columns)
    for n in range(1000):
        made.claim(f"It handled {n} t of cargo.", f"q{n + 1}", card(f"s{n // 5}", date="2024"))
    outline = await made.outline()
    draft = await made.draft(outline)
    assert sum(sentence.kind == "claim" for sentence in draft.sentences()) == 1000
    assert await made.review(outline, draft) == ()


@pytest.mark.parametrize("template", template_names())
async def test_a_false_premise_is_corrected_before_all_else(template):
    lines = page(await premise(template=template).draft())
    assert lines[:2] == ["# A correction first", "The fare is 4 crowns."]
    assert lines.count("The fare is 4 crowns.") == 1


@pytest.mark.parametrize("gap", ["no_document", "one_edition"])
async def test_a_known_cause_is_all_that_the_report_says(gap):
    made = needs("What changed in the bylaws?", {"way": "changes"}, {})
    made.coverage = {id_: {"gap": gap, "missing": "Bylaws"} for id_ in ("q1", "q2")}
    draft = await made.draft()
    assert [(s.attribution, s.text) for s in draft.sentences()] == [
        ("Bylaws:", frame_text(gap, "en"))
    ]
    assert await made.review() == ()


def filled(draft):
    return {s.title: [each.text for each in s.sentences] for s in draft.sections if s.sentences}


async def test_a_briefing_is_filled_by_mood_and_period_under_no_question():
    draft = await briefing().draft()
    assert draft.title == "汇报提纲：乌有市公共自行车"
    assert filled(draft) == {
        "核心结论": ["全年租用2100万次。"],
        "进展与成效": ["帮助困难群众免押金。", "新建站点60个。"],
        "主要依据": ["计划新建站点50个。"],
        "重点问题": ["早高峰无处还车。"],
        "下一步安排": ["再建站点80个。", "更换旧车。"],
    }
    assert not [
        block.title for section in draft.sections for block in section.blocks if block.title
    ]


async def test_a_speech_whose_sources_name_no_problem_leaves_that_to_its_author():
    made = briefing("speech_draft")
    made.claims.pop()
    risks = next(s for s in (await made.draft()).sections if s.id == "risks")
    assert [block.kind for block in risks.blocks] == ["placeholder"]
    assert await made.review() == ()


OWN = """
name = "memo"
title = { zh = "便函", en = "Memo" }
sections = [
  { key = "answer", title = { zh = "答复", en = "Reply" }, holds = "answer" },
  {key = "s", title = {zh = "售", en = "Sales"}, holds = "cued", cues = ["sold"], required = false},
  { key = "rest", title = { zh = "依据", en = "Grounds" }, holds = "findings", required = false },
]
"""


async def test_a_stored_template_with_cues_still_works():
    assert filled(await survey(template_source=OWN).draft()) == {
        "Reply": ["Cargo fell."],
        "Sales": ["A crane was sold."],
        "Grounds": ["Ferries ran on time.", "Two boats were bought."],
    }


@pytest.mark.parametrize("template", template_names())
@pytest.mark.parametrize("shape", [survey, changes, grid, premise, briefing])
async def test_no_shape_loses_a_claim_or_must_be_fixed_with_or_without_a_model(shape, template):
    made = shape(template=template)
    request = OutlineRequest(made.task, made.plan, made.verified, made.sources)
    for outline in (await made.outline(), (await prose_outline(request, made, None)).outline):
        draft = await made.draft(outline)
        assert {s.text for s in draft.sentences()} >= {claim.text for claim in made.claims}
        assert [f for f in await made.review(outline, draft) if f.severity == "must_fix"] == []


async def test_the_quotes_of_one_article_share_a_paragraph():
    made = needs("List the rules on dogs.", {"way": "all"})
    for text, article in [
        ("Dogs pay.", "Article 1"),
        ("Leash them.", "Article 1"),
        ("No barking.", "Article 4"),
    ]:
        made.claim(text, locator=Locator(article=article))
    (section,) = (await made.draft()).sections
    assert [(b.kind, len(b.sentence_ids)) for b in section.blocks] == [
        ("paragraph", 2),
        ("paragraph", 1),
    ]


async def test_a_cell_gives_the_year_that_its_value_hides_unless_that_was_asked_for():
    cells = ({"row": row, "column": "Cargo", "years": (2024,)} for row in ("North", "South"))
    made = needs("Cargo in 2024?", *cells)
    made.claim("Cargo was 5%.", answer="5%", context=Context(years=(2024,)))
    made.claim("In 2023 cargo was 7%.", "q2", answer="7%", context=Context(years=(2023,)))
    asked, other = (s for s in (await made.draft()).sentences() if s.kind == "claim")
    assert other.attribution == asked.attribution + ", 2023"
    assert other.text == "In 2023 cargo was 7%."


async def test_a_run_of_plans_has_one_setting_and_a_paragraph_for_each_heading():
    made = needs("明年怎么干？", {"way": "survey"})
    report = card(name="2025年报告.md", official=True)
    for text, heading in [
        ("抓消费。", "抓消费"),
        ("增长5%。", "抓消费"),
        ("2025年抓投资。", "抓投资"),
    ]:
        context = Context("全国", years=(2025,), mood="plan", headings=("任务", heading))
        made.claim(text, source=report, part="任务", context=context)
    (section,) = (await made.draft()).sections
    assert {s.attribution for s in section.sentences} == {"根据《2025年报告》，2025年计划"}
    assert [len(block.sentence_ids) for block in section.blocks] == [2, 1]


async def test_a_briefing_with_one_result_keeps_a_place_for_its_conclusions():
    made = briefing()
    del made.claims[1:4]
    conclusions = next(s for s in (await made.draft()).sections if s.title == "核心结论")
    assert [block.kind for block in conclusions.blocks] == ["placeholder"]
