"""What a summary takes of a transcript and of prose, from the question to the report."""

import pytest

from tests.agents.sources.support import WordEngine
from tests.paths import EXAMPLES
from tests.runtime_support import bench

SUBJECT = "Item 2 this morning is an evidence session on the harbour dredging programme."
WITNESS = "I am pleased to welcome Tom Reed, director of the harbour authority."
BUDGET = "the dredging budget for the inner channel has doubled to £4 million since the survey."
HEARING = f"""Ann Vale: Good morning, everyone. We have apologies from Bo Lind. \
{SUBJECT} {WITNESS} How will the dredging be paid for?

Tom Reed: So, again, {BUDGET} That is why they wanted it done like this, in the end, for them.

Ann Vale: Some people doubt that the channel needs dredging in every single year. Does it?

Tom Reed: The channel loses half a metre of depth each winter because the river carries silt.

Ann Vale: And where does the spoil go?

Tom Reed: Most of the spoil is taken to the licensed site beyond the northern breakwater.
"""


@pytest.fixture
def report(tmp_path):
    async def report(question, files, **task):
        async with bench(tmp_path, WordEngine()) as desk:
            return await desk.report(await desk.research(question, files, **task))

    return report


def said(report):
    claims = [each for each in report.sentences() if each.kind == "claim"]
    assert all(each.verdict_basis == "quoted" for each in claims)
    return [each.text for each in claims]


async def test_a_hearing_opens_with_its_subject_and_witness_and_goes_on_with_answers(report):
    texts = said(await report("Summarize the hearing", {"h.txt": HEARING}, max_words=72))
    assert texts[:3] == [SUBJECT, WITNESS, BUDGET]
    assert [text[:11] for text in texts[3:]] == ["The channel", "Most of the"]


async def test_an_open_question_on_a_hearing_has_no_one_sentence_for_its_answer(report):
    made = await report("How will the dredging be paid for?", {"h.txt": HEARING})
    assert [section.title for section in made.sections] == ["Main points"]
    assert BUDGET in said(made)


@pytest.mark.parametrize("words", [60, 120, 300])
async def test_a_pronoun_is_never_quoted_without_the_sentence_before_it(report, words):
    path = EXAMPLES / "ferry-annual-report-2024.md"
    texts = said(
        await report("Summarize the report", {path.name: path.read_text()}, max_words=words)
    )
    leaning = {"It works": "The electric ferry Kittiwake", "Its batteries": "The Kittiwake has"}
    found = [(at, key) for at, text in enumerate(texts) for key in leaning if text.startswith(key)]
    assert all(texts[at - 1].startswith(leaning[key]) for at, key in found)
    assert len(found) == 2 or words < 300
