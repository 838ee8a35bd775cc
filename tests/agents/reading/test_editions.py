from itertools import permutations

# ruff: noqa: E501
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from factdesk.agents.reading import editions
from factdesk.agents.reading.editions import histories
from factdesk.contracts.sources import Source
from tests.agents.roles.verifier.support import FILLER, source

TERMS = " ".join(FILLER)


def named(name, text=TERMS, **about):
    found = source(name, f"{text} {name}", **about)
    return replace(found, card=replace(found.card, name=name))


def lines(*sources):
    return [
        (
            [edition.card.name for edition in each.editions],
            each.in_force and each.in_force.card.name,
        )
        for each in histories(sources)
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["lease_v1.docx", "lease_v2.docx", "lease_v10.docx"],
        ["lease old.docx", "lease.docx", "lease final.docx"],
        ["采购合同（初稿）.docx", "采购合同（修订版）.docx"],
    ],
)
def test_files_of_any_kind_are_put_in_order_by_their_names(names):
    assert lines(*map(named, reversed(names))) == [(names, names[-1])]


def test_a_rule_whose_day_has_not_come_is_the_last_edition_but_not_in_force():
    rule = {"title": "青岚市供水管理办法", "issuer": "青岚市人民政府"}
    new = named("b.md", "本办法自2030年1月1日起施行。", date="2025", **rule)
    assert lines(new, named("a.md", "条文。", date="2015", **rule)) == [(["a.md", "b.md"], "a.md")]


@pytest.mark.parametrize(
    "pair",
    [
        [named(f"{who}.docx", title="Lease", date=day) for who, day in [("ida", "2023"), ("tom", "2024")]],
        [named(f"minutes {day}.docx", title="Minutes", date=day) for day in ("2024-01-05", "2024-02-05")],
        [named(f"report_v{n}.pdf", title="Annual report", date=f"202{n}") for n in (3, 4)],
        [named(f"notes_v{n}.md", text) for n, text in enumerate(FILLER, 1)],
    ],
)  # fmt: skip
def test_two_uses_of_one_form_and_two_years_reports_are_no_editions(pair):
    assert lines(*pair) == []


NAMES = ("notes.md", "notes_v2.md", "notes_old.md", "other.md")
TITLES = ("", "港口管理条例", "港口管理条例（草案）", "Notes")
DATES = ("", "2020", "2024")
TEXTS = ("船舶应当在指定的泊位停靠，并且按照规定缴纳费用。", "《港口管理条例》同时废止。")


@given(st.lists(st.tuples(*map(st.sampled_from, (NAMES, TITLES, DATES, TEXTS))), max_size=6))
@settings(derandomize=True, deadline=None, max_examples=60)
def test_only_pairs_that_cannot_replace_each_other_go_uncompared(drawn):
    found = []
    for at, (name, title, date, text) in enumerate(drawn):
        made = source(f"s{at}", text, title=title, date=date)
        found.append(editions.Edition(Source(replace(made.card, name=name), made.document)))
    replacing = {(a, b) for a, b in permutations(found, 2) if editions._replaces(b, a)}
    assert replacing <= set(editions._related(found))
