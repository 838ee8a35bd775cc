# ruff: noqa: E501

import pytest
from msgspec.structs import replace

from factdesk.agents.reading.editions import histories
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
