"""Which of a report's statements its summary leads with."""

import pytest
from msgspec.structs import replace

from factdesk.contracts.draft import Sentence
from factdesk.contracts.summary import answers_of
from factdesk.contracts.task import Plan, SubQuestion
from tests.contracts.packages import CLAIM, SOUND, with_sentences


def answers(needs, claims, unstated=()):
    """`claims` are (text, need, relevance), in the report's order."""
    ledger = [
        replace(CLAIM, id=text, text=text, sub_question_ids=(need,), relevance=relevance)
        for text, need, relevance in claims
    ]
    sentences = [Sentence(f"s-{c.id}", "claim", c.text, (c.id,)) for c in ledger]
    content = replace(
        with_sentences(SOUND, *sentences),
        inputs=replace(SOUND.inputs, plan=Plan(tuple(needs))),
        ledger=(*ledger, *unstated),
    )
    return list(answers_of(content, [s.text for s in sentences]).values())


@pytest.mark.parametrize(
    ("way", "expected"), [("fact", ["Main."]), ("survey", ["Main.", "Next.", "Opening."])]
)
def test_a_fact_gives_its_answer_and_an_overview_its_weightiest_points(way, expected):
    claims = [("Opening.", "q1", 0.5), ("Next.", "q1", 0.8), ("Main.", "q1", 0.9)]
    assert answers([SubQuestion("q1", "What?", way=way)], claims) == expected


def test_each_part_of_the_question_is_heard_before_any_is_heard_twice():
    needs = [SubQuestion("q1", "Results", way="survey"), SubQuestion("q2", "When?")]
    claims = [("One.", "q1", 0.9), ("Two.", "q1", 0.8), ("In May.", "q2", 0.4)]
    assert answers(needs, claims) == ["One.", "In May.", "Two."]


def test_a_lesser_finding_does_not_stand_in_for_a_disputed_answer():
    side = replace(CLAIM, standing="disputed")
    assert answers([SubQuestion("q1", "How long?")], [("It is red.", "q1", 0.4)], [side]) == []


def test_a_cell_says_whose_figure_it_is():
    need = SubQuestion("q1", "Alder's revenue", row="Alder", column="Revenue")
    assert answers([need], [("It was £4m.", "q1", 1)]) == ["Alder, Revenue: It was £4m."]
