"""The sentence and numeral rules, and those that read a question, take any text."""

import math
from itertools import pairwise, product

from hypothesis import given

from factdesk.agents.readers.dates import leading_date
from factdesk.agents.sources.papers.keywords import english_queries
from factdesk.agents.text.names import names_in
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.quantity_agreement import agree, implies
from factdesk.agents.text.sentences import sentence_spans, sentences
from factdesk.agents.text.terms import search_terms
from factdesk.agents.text.years import dated_figures
from factdesk.contracts.task import Task
from factdesk.gateway.services.planning import plan_by_rules
from tests.fuzz.inputs import FIGURES, fuzz, prose, soup


@fuzz(40)
@given(prose)
def test_sentences_are_in_order_and_lose_nothing_but_space(text):
    spans = sentence_spans(text)
    assert all(one[1] <= other[0] for one, other in pairwise(spans))
    assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())


def test_a_row_of_dots_ends_a_sentence_only_before_another():
    dots = "." * 200_000  # which a quadratic rule would take an hour over
    assert sentences(f"Fees{dots}12") == [f"Fees{dots}12"]
    assert sentences(f"Wait{dots} Go.") == [f"Wait{dots}", "Go."]


@fuzz(100)
@given(soup(FIGURES, most=12) | prose)
def test_figures_are_finite_lie_apart_and_agree_with_themselves(text):
    found = quantities(text)
    assert all(0 <= q.start < q.end <= len(text) and math.isfinite(q.value) for q in found)
    assert all(one.end <= other.start for one, other in pairwise(found))
    assert all(implies(figure, figure) for figure in found)
    assert all(agree(a, b) == agree(b, a) for a, b in product(found, repeat=2))
    assert {figure for figure, _ in dated_figures(text)} <= set(found)


@fuzz(40)
@given(soup(FIGURES, most=8))
def test_a_date_that_is_read_is_in_ascii_and_in_the_calendar(text):
    date = leading_date(text)[0]
    assert date.isascii()
    assert all(0 < int(n) <= most for n, most in zip(date.split("-"), (9999, 12, 31)) if date)  # noqa: B905


@fuzz(30)
@given(prose)
def test_search_words_hold_no_syntax(text):
    assert not any(set(term) & set('"\x00 \n') for term in search_terms(text))
    assert not any(set(query) & set("?*-:()") for query in english_queries([text], text))
    assert all(name.strip() for name in names_in(text))


@fuzz(40)
@given(prose.filter(lambda text: any(map(str.isalnum, text))))
async def test_any_question_gets_a_plan(question):
    parts = (await plan_by_rules(Task(question.strip()))).sub_questions
    assert parts and len({part.id for part in parts}) == len(parts)
    assert all(part.text.strip() for part in parts)
