"""Open questions on short documents, with the real models."""

import pytest

from factdesk.agents.roles.planner.plan import plan
from factdesk.agents.roles.searcher.search import search
from factdesk.contracts.task import Task
from factdesk.contracts.work import PlanRequest, SearchRequest
from tests.agents.reading.library import Library
from tests.paths import EXAMPLES, ROOT

pytestmark = pytest.mark.models

FILES = ROOT / "benchmarks" / "tasks" / "short_documents" / "files"
AUDIT = [EXAMPLES / "audit-office-review.txt", EXAMPLES / "ferry-annual-report-2024.md"]


@pytest.fixture
def ask(tmp_path, models):
    async def ask(question, *files):
        async with Library.open(tmp_path / "library.db") as library:
            await library.add({path.name: path.read_bytes() for path in files})
            task = Task(question, library_ids=(library.id,))
            [need] = (await plan(PlanRequest(task), library.index)).plan.sub_questions
            found = await search(SearchRequest(task, need), library.index, library.loader, models)
        stated = " ".join(each.text for each in found.candidates if not each.reserve)
        return stated, " ".join(each.text for each in found.candidates if each.related)

    return ask


async def test_what_an_audit_found_is_its_findings_and_not_its_purpose(ask):
    question = "What problems did the audit office find with the harbour investments?"
    stated, _ = await ask(question, *AUDIT)
    assert "four months late" in stated and "Dredging of the inner channel" in stated
    assert "examined" not in stated and "recommends" not in stated


async def test_sections_under_one_heading_come_together(ask):
    stated, _ = await ask("青禾县快递进村面临哪些困难？", FILES / "调研报告.md")
    assert all(words in stated for words in ("17个站点停业", "加收1至2元", "损耗率达18%"))
    assert "建议" not in stated and "覆盖率" not in stated


async def test_a_rule_is_found_in_everyday_words(ask):
    stated, _ = await ask("去上海出差住酒店能报多少？", FILES / "差旅办法.txt")
    assert "六百元" in stated and "伙食" not in stated


async def test_what_a_body_decided_is_all_that_it_is_said_to_do(ask):
    stated, _ = await ask("What did the board decide?", FILES / "board-minutes.txt")
    assert all(words in stated for words in ("agreed to freeze", "postponed", "approved"))
    assert "Three quotes" not in stated


async def test_a_section_of_another_document_does_not_answer_for_the_one_named(ask):
    stated, _ = await ask(
        "How reliable is the heat pump study?", FILES / "heat-pump-study.md", *AUDIT
    )
    assert "sailings" not in stated


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("What does the leave policy say about remote working?", "leave-policy.md"),
        ("Who caused the payment outage to be reported to the regulator?", "outage-review.md"),
        ("What is the address of the cheapest firm?", "board-minutes.txt"),
        ("青禾县快递员的工资是多少？", "调研报告.md"),
    ],
)
async def test_what_a_document_lacks_stays_a_gap(ask, question, name):
    assert (await ask(question, FILES / name))[0] == ""


async def test_the_likeliest_section_is_offered_apart_when_none_stands_out(ask):
    stated, related = await ask("My father died. Can I take time off?", FILES / "leave-policy.md")
    assert "Five paid days" in stated + related
    assert "26 days" not in stated


async def test_an_article_is_a_section_although_its_chapter_has_a_heading(ask, tmp_path):
    rules = (FILES / "差旅办法.txt").read_text()
    for article, chapter in (
        ("第一条", "第一章 总则"),
        ("第三条", "第二章 标准"),
        ("第六条", "第三章 报销"),
    ):
        rules = rules.replace(article, f"{chapter}\n{article}")
    (tmp_path / "办法.txt").write_text(rules)
    stated, _ = await ask("去上海出差住酒店能报多少？", tmp_path / "办法.txt")
    assert "六百元" in stated and "高铁" not in stated


async def test_a_list_is_asked_for_although_the_question_speaks_of_deadlines(ask):
    question = "List all the actions from the incident review, with owners and deadlines"
    stated, _ = await ask(question, FILES / "outage-review.md")
    assert all(words in stated for words in ("range checks", "48 hours", "every night"))


@pytest.mark.parametrize(
    "question", ["Why was the dredging stopped?", "Why did the dredging take so long?"]
)
async def test_a_section_is_quoted_from_the_sentence_that_was_asked_about(ask, question):
    stated, _ = await ask(question, *AUDIT)
    assert stated.startswith("Dredging of the inner channel") and "Kittiwake" not in stated


async def test_why_a_thing_took_long_is_answered_by_its_cause_and_not_by_a_time_limit(ask):
    tenancy = FILES.parents[1] / "short_documents_2" / "files" / "tenancy.md"
    question = "Why did the outage take so long to fix?"
    stated, _ = await ask(question, FILES / "outage-review.md", tenancy)
    assert "had been muted" in stated and "working days" not in stated


async def test_what_gives_no_cause_is_only_related_to_a_why(ask):
    stated, related = await ask("Why did the Kittiwake take so long to build?", *AUDIT)
    assert stated == "" and "Kittiwake" in related


async def test_names_are_not_followed_in_search_of_a_cause(ask):
    stated, _ = await ask("Why did the rebuilding of North Quay take so long?", *AUDIT)
    assert "four months late" in stated and "batteries" not in stated
