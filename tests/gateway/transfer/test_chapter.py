"""Each clause of the chapter contract: a planted fault, and a draft that keeps to it."""

import dataclasses

import pytest
from msgspec.structs import replace

from factdesk.agents.roles.planner.chapter import with_contract
from factdesk.contracts.chapter import ChapterContract, Neighbour, Term, subject_of
from factdesk.contracts.documents import Locator
from factdesk.contracts.policy import SourcePolicy
from factdesk.contracts.task import Plan, SubQuestion, Task
from tests.agents.roles.writer.support import card, case, page
from tests.agents.runtime.scripted import finished, stated

FARES = "The ferry fare is set by the harbour board."
WHOLE = ChapterContract(
    goals=("Explain how the ferry fare is set.",),
    scope=("ferry fares",),
    non_scope=("night ferries",),
    terms=(Term("passenger", avoid=("customer",)),),
    neighbours=(Neighbour("Chapter 4: Freight", covers=("cargo",)),),
    lowest_grade="C",
)


def chapter(*texts, question="How does the ferry work?", contract=None, **clauses):
    made = case(question, template="chapter", chapter=contract or ChapterContract(**clauses))
    for text in texts:
        made.claim(text)
    return made


async def raised(made, draft=None):
    return [(f.check, f.severity) for f in await made.review(draft=draft) if not f.closed]


async def in_authors_words(made, text):
    draft = await made.draft()

    def reword(sentence):
        return replace(sentence, text=text, author="author") if sentence.claim_ids else sentence

    sections = (replace(s, sentences=tuple(map(reword, s.sentences))) for s in draft.sections)
    return replace(draft, sections=tuple(sections))


async def test_a_draft_that_keeps_every_clause_raises_nothing():
    made = chapter(FARES, "Each passenger pays the ferry fare on board.", contract=WHOLE)
    assert await raised(made) == []


@pytest.mark.parametrize(
    ("clause", "check"), [("goals", "chapter_goal"), ("scope", "chapter_scope")]
)
async def test_each_promise_that_nothing_serves_is_named(clause, check):
    made = chapter(FARES, **{clause: ("the ferry fare", "winter timetables", "safety drills")})
    findings = await made.review()
    assert [(f.check, f.severity) for f in findings] == [(check, "should_fix")] * 2
    assert "winter timetables" in findings[0].reason and "safety drills" in findings[1].reason


async def test_a_goal_is_met_by_what_was_found_for_it_in_any_words():
    made = chapter(FARES, goals=("Describe winter timetables",))
    made.plan = with_contract(made.plan, made.task)
    assert await raised(made) == [("chapter_goal", "should_fix")]
    made.claim("From November the ferry sails twice a day.", made.plan.sub_questions[0].id)
    assert await raised(made) == []


async def test_a_sentence_with_no_link_to_the_scope_is_doubted():
    made = chapter(FARES, "The ferry is painted blue.", scope=("fares",))
    (finding,) = await made.review()
    assert finding.check == "chapter_scope" and "painted blue" in finding.reason


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The ferry fare doubles on the night ferry.", [("chapter_boundary", "should_fix")]),
        ("The night ferry leaves at ten.", [("out_of_scope", "must_fix")]),
        ("The ferry takes cargo on Mondays.", [("out_of_scope", "must_fix")]),
        ("The ferry fare for cargo is set by weight.", [("chapter_boundary", "should_fix")]),
        ("The ferry fare is the same by day and night.", []),
        ("The ferry fare includes escargots.", []),
    ],
)
async def test_non_scope_and_neighbours(text, expected):
    assert await raised(chapter(FARES, text, contract=WHOLE)) == expected


async def test_an_exclusion_is_carved_out_of_a_wider_scope():
    made = chapter(
        FARES, "Night ferries leave at ten.", scope=("ferries",), non_scope=("night ferry",)
    )
    assert await raised(made) == [("out_of_scope", "must_fix")]


async def test_a_quote_from_under_a_neighbours_heading_is_doubted_but_kept():
    made = chapter(FARES, neighbours=WHOLE.neighbours)
    made.claim("The ferry takes ten tonnes.", locator=Locator(headings=("Cargo",)))
    (finding,) = await made.review()
    assert finding.severity == "should_fix" and "Chapter 4: Freight" in finding.fix


async def test_a_wrong_term_must_be_fixed_only_where_it_is_no_quote():
    made = chapter("Customers pay the ferry fare on board.", terms=WHOLE.terms)
    assert await raised(made) == [("chapter_term", "should_fix")]
    wrong = await in_authors_words(made, "On the ferry, each customer pays.")
    assert await raised(made, wrong) == [("chapter_term", "must_fix")]
    right = await in_authors_words(made, "On the ferry, each passenger pays by custom.")
    assert await raised(made, right) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("公共自行车的押金由运营单位收取。", []),
        ("自行车的押金由运营单位收取。", [("chapter_term", "should_fix")]),
        ("公共自行车的違規停放由城管部门处理。", [("out_of_scope", "must_fix")]),
    ],
)
async def test_chinese_terms_and_boundaries(text, expected):
    made = chapter(
        "公共自行车押金为二百元。",
        text,
        question="公共自行车怎样管理？",
        goals=("了解公共自行车的押金",),
        terms=(Term("公共自行车", avoid=("自行车", "单车")),),
        neighbours=(Neighbour("第五章", covers=("违规停放",)),),
    )
    assert await raised(made) == expected


@pytest.mark.parametrize(
    ("clauses", "source", "expected"),
    [
        ({"lowest_grade": "B"}, {"grade": "C"}, [("out_of_scope", "must_fix")]),
        ({"lowest_grade": "B"}, {"grade": "B"}, []),
        ({"primary_sources_only": True}, {"rank": "secondary"}, [("out_of_scope", "must_fix")]),
        ({"primary_sources_only": True}, {}, [("chapter_source", "should_fix")]),
        ({"primary_sources_only": True}, {"rank": "primary"}, []),
        ({"primary_sources_only": True}, {"official": True}, []),
        ({}, {"grade": "D", "rank": "secondary"}, []),
    ],
)
async def test_source_policy(clauses, source, expected):
    made = chapter(**clauses)
    described = card(title="Harbour notes", official=source.get("official", False))
    policy = SourcePolicy(rank=source.get("rank"))
    made.claim(FARES, source=replace(described, grade=source.get("grade", "C"), policy=policy))
    assert await raised(made) == expected


async def test_a_run_mends_a_trespass_without_a_person(desk):
    contract = ChapterContract(neighbours=(Neighbour("Chapter 2", covers=("tiles",)),))
    record = await finished(desk, template="chapter", chapter=contract)
    assert await stated(desk, record) == ["The bridge is made of stone."]
    assert record.review_state == "ready_for_human_review"
    findings = (await desk.package(record)).content.findings
    assert [f.closed for f in findings if "Chapter 2" in f.reason] == [True]


async def test_the_authors_places_say_what_was_agreed():
    lines = "\n".join(page(await chapter(FARES, contract=WHOLE).draft()))
    assert "Agreed goals: Explain how the ferry fare is set." in lines
    assert "Not covered here: night ferries. Neighbouring chapters: Chapter 4: Freight." in lines


def test_promises_become_parts_once():
    contract = dataclasses.replace(WHOLE, scope=("ferry fares", "Ferry fare", "timetables"))
    task, plan = Task("Timetables?", chapter=contract), Plan((SubQuestion("q1", "Timetables?"),))
    wider = with_contract(plan, task)
    texts = [part.text for part in wider.sub_questions]
    assert texts == ["How the ferry fare is set", "Ferry fares", "Timetables?"]
    assert with_contract(wider, task) == wider
    assert with_contract(plan, Task("Timetables?")) is plan


@pytest.mark.parametrize(
    ("promise", "subject"),
    [
        ("The reader will be able to describe tides.", "Tides"),
        ("能够说明押金的用途。", "押金的用途"),
        ("说明书的写法", "说明书的写法"),
        ("Knowledge of tides", "Knowledge of tides"),
        ("Explain", "Explain"),
        ("Understand eTickets", "eTickets"),
    ],
)
def test_the_subject_of_a_promise(promise, subject):
    assert subject_of(promise) == subject


@pytest.mark.parametrize(
    "contract", [{"non_scope": [" "]}, {"goals": ["g"] * 31}, {"terms": [{"use": "x" * 501}]}]
)
async def test_an_unusable_contract_is_refused(office, contract):
    client = await office.client("author")
    reply = await client.post("/records", json={"task": {"question": "Why?", "chapter": contract}})
    assert reply.status_code == 400 and "chapter" in reply.json()["detail"]
