"""Each item of the checklist: a planted fault that it finds, and a near miss that it lets be."""

import pytest
from msgspec.structs import replace

from factdesk.agents.roles.planner import outline as outline_step
from factdesk.agents.roles.planner.selection import Selection
from factdesk.contracts.documents import Locator
from factdesk.contracts.draft import Layout
from factdesk.contracts.frames import frame_text
from factdesk.contracts.review import Verdict
from tests.agents.roles.writer.support import card, case

FARE, OWNER = "What is the ferry fare?", "Who owns the ferry?"


def ferry(**task):
    made = case(FARE, OWNER, **task)
    made.claim("The ferry fare is 4 crowns.")
    made.claim("Children pay no fare.")
    made.claim("Dogs pay half the fare.")
    made.claim("The town owns the ferry.", "q2")
    return made


def raised(findings):
    return [(f.check, f.kind, f.severity) for f in findings if not f.closed]


def edited(draft, section_id, change):
    """The draft with one section's sentences changed, and laid out to match."""

    def edit(section):
        sentences = tuple(change(list(section.sentences)))
        blocks = (Layout("paragraph", tuple(s.id for s in sentences)),) if sentences else ()
        return replace(section, sentences=sentences, blocks=blocks)

    sections = tuple(edit(s) if s.id == section_id else s for s in draft.sections)
    return replace(draft, sections=sections)


async def reworked(made, outline, draft, findings=(), verdicts=()):
    sections = [
        await made.write(
            planned,
            previous=written,
            findings=tuple(f for f in findings if f.section_id == written.id),
            verdicts=verdicts,
        )
        for planned, written in zip(outline.sections, draft.sections, strict=True)
    ]
    return replace(draft, sections=tuple(sections))


@pytest.mark.parametrize("template", ["report", "briefing_outline", "speech_draft", "chapter"])
@pytest.mark.parametrize("mode", ["quick", "deep"])
async def test_a_clean_draft_raises_nothing(template, mode):
    assert await ferry(template=template, mode=mode).review() == ()


@pytest.mark.parametrize(
    ("section_id", "plant", "check"),
    [
        ("answer", lambda s: s[:1], "unanswered"),
        ("findings", lambda s: [], "missing_section"),
        ("findings", lambda s: [*s, replace(s[0], id="again")], "repetition"),
        ("findings", lambda s: [replace(s[0], attribution=""), s[1]], "unattributed"),
        (
            "findings",
            lambda s: [*s, replace(s[0], id="stray", text="Ferries float.", claim_ids=("c9",))],
            "out_of_scope",
        ),
    ],
)
async def test_the_writer_mends_a_planted_fault_and_the_reviewer_closes_it(
    section_id, plant, check
):
    made = ferry()
    outline, clean = await made.outline(), await made.draft()
    draft = edited(clean, section_id, plant)
    findings = await made.review(outline, draft)
    assert raised(findings) == [(check, "wording", "must_fix")]
    assert findings[0].section_id == section_id
    assert await made.review(outline, draft, findings) == findings

    mended = await reworked(made, outline, draft, findings)
    assert list(mended.sentences()) == list(clean.sentences())
    (closed,) = await made.review(outline, mended, findings)
    assert closed.closed_on and closed.closes_on and closed.owner == "writer"
    assert closed == replace(findings[0], closed=True, closed_on=closed.closed_on)


async def test_the_planner_answers_a_part_that_the_selection_starved(monkeypatch):
    monkeypatch.setattr(outline_step, "select", lambda *_: Selection(("c1",), ()))
    made = ferry()
    findings = await made.review()
    assert raised(findings) == [("unanswered", "structure", "must_fix")]
    assert findings[0].sub_question_id == "q2"
    assert raised(await made.review(await made.outline(findings), earlier=findings)) == []


async def test_a_gap_is_a_fault_only_when_it_is_not_told():
    made = case(FARE, OWNER)
    made.claim("The ferry fare is 4 crowns.")
    assert await made.review() == ()
    findings = await made.review(draft=edited(await made.draft(), "answer", lambda s: s[:1]))
    assert raised(findings) == [("unanswered", "evidence", "must_fix")]
    assert findings[0].sub_question_id == "q2"


async def test_a_section_that_the_template_requires_is_missed_and_restored():
    made = ferry(template="briefing_outline", language="zh")
    outline = await made.outline()
    findings = await made.review(replace(outline, sections=outline.sections[:-1]))
    assert raised(findings) == [("missing_section", "structure", "must_fix")]
    assert findings[0].reason == "缺少模板要求的“需关注事项”部分。"
    assert raised(await made.review(await made.outline(findings), earlier=findings)) == []


async def test_excess_length_counts_the_sides_of_a_conflict():
    made = ferry()
    made.conflict("The ferry is red.", "The ferry is blue.", "q2")
    outline = await made.outline()
    assert await made.with_task(max_words=28).review(outline) == ()
    tight = made.with_task(max_words=27)
    findings = await tight.review(outline)
    assert raised(findings) == [("excess_length", "structure", "must_fix")]
    assert raised(await tight.review(await tight.outline(findings), earlier=findings)) == []


async def test_a_stray_passage_is_out_of_scope_but_a_bridge_or_a_translation_is_not():
    made = case("Which river runs through the birthplace of the ferry's builder?")
    made.claim("The ferry was made by Saltworks Yard.")
    made.claim("Saltworks Yard began at Lantern Point.", source=card("s2", "a.txt"))
    made.claim("灯笼角位于河口。", source=card("s3", "b.txt"))
    assert await made.review() == ()
    made.claim("Quince jelly keeps all winter.", source=card("s4", "jam.txt"))
    assert raised(await made.review()) == [("out_of_scope", "wording", "should_fix")]


async def test_a_quote_inside_another_repeats_it_unless_the_sources_differ():
    made = ferry()
    made.claim("Children pay no fare. Nor do guide dogs.", source=card("s2"))
    assert await made.review() == ()
    made.claim("Dogs pay half the fare. Cats pay it all.")
    assert raised(await made.review()) == [("repetition", "wording", "should_fix")]


@pytest.mark.parametrize(
    ("first", "second", "clashes"),
    [
        ("The ferry took 2.4 million in 2024.", "In 2024 the ferry took 3 million.", True),
        ("The ferry took 2.4 million in 2024.", "The ferry took 2,410,000 in 2024.", False),
        ("The ferry took 2.4 million in 2024.", "The ferry took 2.1 million in 2023.", False),
        ("The red ferry seats 240.", "The blue ferry seats 90.", False),
        ("The ferry was launched in 1988.", "The ferry was launched in 1991.", True),
        ("轮渡票价为六十元。", "轮渡票价为80元。", True),
        ("轮渡票价为六十元。", "轮渡票价为60元。", False),
    ],
)
async def test_clashing_figures(first, second, clashes):
    made = case("Ferry figures?")
    made.claim(first, source=card("s1", date="2025"))
    made.claim(second, source=card("s2", date="2025"))
    assert raised(await made.review()) == [("clashing_figures", "evidence", "should_fix")] * clashes


async def test_two_provinces_do_not_clash():
    made = case("各省增长目标是多少？")
    made.claim("全省增长目标为5%。", source=card("s1", date="2025", official=True))
    made.claim("全省增长目标为6%。", source=card("s2", date="2025", official=True))
    assert await made.review() == ()


@pytest.mark.parametrize(
    ("first", "second", "clashes"),
    [
        ("The Port Authority (PA) runs a ferry.", "The Pilots Association (PA) has a ferry.", True),
        ("The Port Authority (PA) runs a ferry.", "A port authority (PA) sells tickets.", False),
        ("市交通运输局（以下简称主管部门）管轮渡。", "市港务局（以下简称主管部门）管码头。", True),
        (
            "市交通运输局（以下简称主管部门）管轮渡。",
            "由市交通运输局（以下简称主管部门）定价。",
            False,
        ),
    ],
)
async def test_clashing_terms(first, second, clashes):
    made = case("Who runs the ferry?")
    made.claim(first)
    made.claim(second)
    assert raised(await made.review()) == [("clashing_terms", "wording", "should_fix")] * clashes


@pytest.mark.parametrize(
    ("text", "fields", "undated"),
    [
        ("Ferry traffic grew by 4%.", {}, True),
        ("轮渡客运量为86万人次。", {}, True),
        ("Ferry traffic grew by 4% in 2024.", {}, False),
        ("Ferry traffic grew by 4%.", {"source": card(date="2024")}, False),
        ("The ferry sails 1,200 metres and seats 240.", {}, False),
        ("可以在六十日内提出申请。", {}, False),
        ("押金为200元。", {"locator": Locator(article="第五条")}, False),
        ("A ferry operator shall pay a fine of $500.", {}, False),
    ],
)
async def test_undated_figures(text, fields, undated):
    made = case("Ferry figures?")
    made.claim(text, **{"source": card()} | fields)
    assert raised(await made.review()) == [("undated_figure", "wording", "should_fix")] * undated


async def test_the_writer_dates_a_confirmed_figure_by_its_source_when_asked():
    made = case("Ferry figures?")
    made.claim("Ferry traffic grew by 4%.", standing="confirmed")
    outline, draft = await made.outline(), await made.draft()
    findings = await made.review(outline, draft)
    mended = await reworked(made, outline, draft, findings)
    assert [f.closed for f in await made.review(outline, mended, findings)] == [True]


def rejection(sentence_id):
    return (Verdict(sentence_id, "reject", "the source says otherwise", "test"),)


async def test_rework_removes_what_the_checker_doubted_and_touches_nothing_else():
    made = ferry()
    outline = await made.outline()
    draft = edited(await made.draft(), "findings", lambda s: [s[0], replace(s[1], text="Edited.")])
    mended = await reworked(made, outline, draft, verdicts=rejection("findings-c2"))
    assert mended.sections[0] == draft.sections[0]
    assert mended.sections[1].sentences == draft.sections[1].sentences[1:]
    assert mended.sections[1].blocks == (Layout("paragraph", ("findings-c3",)),)
    assert await reworked(made, outline, mended) == mended


async def test_a_part_that_loses_its_only_quote_says_so_and_is_not_sent_round_again():
    made = ferry()
    outline = await made.outline()
    mended = await reworked(made, outline, await made.draft(), verdicts=rejection("answer-c4"))
    answer = mended.sections[0]
    assert (answer.blocks[-1].title, answer.sentences[-1].text) == (
        OWNER,
        frame_text("withdrawn", "en"),
    )
    assert raised(await made.review(outline, mended)) == [("unanswered", "evidence", "should_fix")]
