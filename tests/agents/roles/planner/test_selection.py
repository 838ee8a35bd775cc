from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.agents.roles.planner.selection import select
from factdesk.contracts.claims import Claim, Conflict, Side
from factdesk.contracts.language import count_words
from factdesk.contracts.task import Plan, SubQuestion, Task
from factdesk.contracts.work import Verified

PLAN = Plan((SubQuestion("q1", "One?"), SubQuestion("q2", "Two?")))


def claim(id_, words, relevance=0.5, parts=("q1",), superseded_by=""):
    return Claim(id_, parts, " ".join([id_] * words), (), "unverified", relevance, superseded_by)


def conflict(*claims):
    return Conflict("x", "q1", tuple(Side(each.text, (), each.id) for each in claims))


def chosen(budget, claims, conflicts=()):
    return select(Task("?", max_words=budget), PLAN, Verified(tuple(claims), tuple(conflicts), ()))


def test_each_part_gets_a_claim_before_any_gets_a_second():
    claims = [claim("a", 10, 0.9), claim("b", 10, 0.8), claim("c", 10, 0.1, ("q2",))]
    selection = chosen(20, claims)
    assert (selection.claim_ids, selection.left_out) == (("a", "c"), 1)


def test_a_claim_that_does_not_fit_gives_way_to_one_that_does():
    assert chosen(12, [claim("a", 30, 0.9), claim("b", 10)]).claim_ids == ("b",)


def test_a_claim_for_two_parts_is_paid_for_once():
    claims = [claim("a", 10, 0.9, ("q1", "q2")), claim("b", 10, parts=("q2",))]
    assert chosen(20, claims).claim_ids == ("a", "b")


def test_superseded_claims_come_last_and_go_first():
    claims = [claim("old", 10, 0.9, superseded_by="s"), claim("new", 10, 0.2)]
    assert chosen(20, claims).claim_ids == ("new", "old")
    assert chosen(10, claims).claim_ids == ("new",)


def test_a_conflict_shows_its_claims_and_is_paid_for_once():
    a, b = claim("a", 10), claim("b", 10)
    selection = chosen(20, [a, b], [conflict(a, b)])
    assert (selection.claim_ids, selection.conflict_ids, selection.left_out) == ((), ("x",), 0)


def test_one_side_of_an_open_conflict_is_never_shown_alone():
    a, b = claim("a", 10), claim("b", 10)
    selection = chosen(15, [a, b], [conflict(a, b)])
    assert (selection.claim_ids, selection.conflict_ids) == ((), ())


def test_a_conflict_too_long_to_show_still_gives_the_sides_that_fit():
    sides = [claim("a", 10, 0.9), claim("b", 30, 0.8), claim("c", 10, 0.7)]
    selection = chosen(25, sides, [conflict(*sides)])
    assert (selection.claim_ids, selection.conflict_ids, selection.left_out) == (("a", "c"), (), 1)


@settings(derandomize=True, deadline=None)
@given(
    st.integers(1, 80),
    st.lists(st.tuples(st.integers(1, 30), st.floats(0, 1), st.booleans()), min_size=2, max_size=9),
    st.booleans(),
)
def test_the_budget_is_never_exceeded(budget, shapes, disputed):
    claims = [
        claim(f"c{at}", words, relevance, ("q2",) if second else ("q1",))
        for at, (words, relevance, second) in enumerate(shapes)
    ]
    selection = chosen(budget, claims, [conflict(*claims[:2])] if disputed else [])
    shown = {each.text for each in claims if each.id in selection.claim_ids}
    shown |= {each.text for each in claims[:2] if selection.conflict_ids}
    assert sum(map(count_words, shown)) <= budget
