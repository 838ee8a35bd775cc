"""Every source, place and maker here is fictional, and the labels are model-labelled."""

# ruff: noqa: E501

import pytest

from factdesk.agents.evidence.conflict import Said, clashes_among, conflict_between
from factdesk.agents.readers.formats import read_document
from factdesk.agents.reading.context import contexts_of
from factdesk.agents.reading.statements import statements_in
from tests.shared_data import DATA, needs_data


def statements(name, data):
    document = read_document(name, data)
    contexts = contexts_of(name, document)
    found = statements_in(document.text, document.blocks)
    return [Said.at(document, contexts, each.start, each.end, name) for _, each in found]


def values(*texts):
    """Of each plain conflict among all the statements of the documents."""
    said = [s for n, text in enumerate(texts) for s in statements(f"{n}.md", text.encode())]
    return [(c.one.text.strip(), c.other.text.strip()) for c in clashes_among(said) if c.is_plain]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The Osprey bridge cost 7.4 million pounds.", "The Osprey bridge cost £9.1 million."),
        ("The Osprey bridge cost 7.4 million Swiss francs.", "The Osprey bridge cost CHF 9.1 million."),
        ("The Osprey bridge is 1.2 km long.", "The Osprey bridge is 1,350 metres long."),
        ("The Osprey bridge opened in 1932.", "The Osprey bridge opened in May 1934."),
        ("Ferry traffic rose 5% in 2024.", "Ferry traffic fell 5% in 2024."),
        ("青岚大桥总投资3.5亿元。", "据介绍，青岚大桥总投资达42000万元。"),
        ("2024年青岚市接待游客320万人次，增长5%。", "2024年青岚市接待游客320万人次，同比增长8%。"),
        ("全市共有站点620个、车辆1.8万辆。", "全市共有站点620个、车辆2.4万辆。"),
        ("摊主应当为摊位投保。", "摊主可以为摊位投保。"),
        ("年满十六周岁的，可以注册使用。", "年满十八周岁的，可以注册使用。"),
    ],
)  # fmt: skip
def test_one_thing_with_two_values(first, second):
    assert conflict_between(Said.alone(first), Said.alone(second))
    assert conflict_between(Said.alone(second), Said.alone(first))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The Osprey bridge opened in 1932.", "The Eagle bridge opened in 1961."),
        ("The Osprey bridge cost 7.4 million pounds.", "The Osprey bridge cost 9.1 million dollars."),
        ("The Osprey bridge is 1.2 km long.", "The Osprey bridge is 1,200 metres long."),
        ("The Osprey bridge cost $5 million to $9 million.", "The Osprey bridge cost $7 million."),
        ("The Osprey bridge will cost $5 million.", "The Osprey bridge cost $7 million."),
        ("The harbour board met on 3 May 2024.", "The harbour board met on 5 June 2024."),
        ("Ferry traffic rose 5% in 2023.", "Ferry traffic rose 7% in 2024."),
        ("Ferry fares rose 5%.", "Ferry fares rose to 7%."),
        ("Refer to Note 6.", "Refer to Note 1."),
        ("It cost $5 million.", "It cost $7 million."),
        ("城镇居民收入增长5.1%。", "农村居民收入增长6.8%。"),
        ("2024年上半年，青岚市接待游客150万人次。", "2024年青岚市接待游客320万人次。"),
        ("累计工作满一年的，年休假五天。", "累计工作满十年的，年休假十天。"),
        ("反对者认为，青岚大桥总投资9亿元。", "青岚大桥总投资3.5亿元。"),
    ],
)  # fmt: skip
def test_values_that_can_both_be_true(first, second):
    assert not conflict_between(Said.alone(first), Said.alone(second))


def report(place, year, result, target):
    return (
        f"# {year}年{place}政府工作报告\n\n## 一、{year - 1}年工作回顾\n\n地区生产总值增长{result}%。\n\n"
        f"## 二、{year}年工作安排\n\n地区生产总值增长{target}%。"
    )


def test_other_places_years_and_targets_are_no_conflict():
    assert not values(
        report("青岚市", 2024, 4, 5), report("青岚市", 2025, 6, 7), report("白沙县", 2025, 8, 9)
    )


def test_a_statement_that_spells_out_what_another_leaves_to_its_context():
    news = "2024年，青岚市地区生产总值增长6.5%。"
    assert values(report("青岚市", 2025, 6, 7), news) == [("6%", "6.5%")]
    assert not values(report("白沙县", 2025, 6, 7), news)


def test_an_issuer_speaks_of_itself_unless_it_names_something_else():
    page = "# Review\n\nIssued by: {}\n\n{} ${} million."
    for words, expected in (("Net sales were", 0), ("The new bridge cost", 1)):
        pages = (page.format("Ardent & Corvid", words, 7), page.format("Audit Office", words, 9))
        assert len(values(*pages)) == expected


def test_titles_tell_two_bridges_apart():
    page = "# The {} bridge\n\nThe bridge cost {} million pounds."
    assert not values(page.format("Osprey", 7), page.format("Eagle", 9))
    assert values(page.format("Osprey", 7), page.format("Osprey", 9))


def test_one_source_can_contradict_itself():
    text = "# Audit\n\n## Summary\n\n{0} $7.4 million.\n\n## Findings\n\n{0} $9.1 million."
    assert values(text.format("The Osprey bridge cost")) == [("$7.4 million", "$9.1 million")]
    assert not values(text.format("Net sales were"))


def test_a_table_is_read_in_its_unit():
    table = "# Larkmouth Foods, Inc.\n\n(Dollars in thousands)\n\n| Item | 2023 |\n|---|---|\n| Net sales | 8,400 |"
    prose = "# Larkmouth Foods, Inc.\n\nNet sales were ${} million in 2023."
    assert not values(table, prose.format(8.4))
    assert values(table, prose.format(9.4)) == [("8,400", "$9.4 million")]


@needs_data
def test_four_provinces_work_reports_hold_no_conflict():
    paths = sorted((DATA / "documents" / "policy").glob("2025*"))
    said = [each for path in paths for each in statements(path.name, path.read_bytes())]
    assert len(said) > 1000
    assert clashes_among(said) == []


@pytest.mark.parametrize(
    "title", ["{} Annual Report 2024", "{}: 2024 full-year results", "Annual Report 2024 - {}"]
)
def test_two_firms_own_reports_do_not_conflict(title):
    def page(firm, profit):
        return f"# {title.format(firm)}\n\nThe operating profit was £{profit} million."

    assert not values(page("Alder Freight plc", 29), page("Corvid Haulage", 3))
    assert not values(page("Alder Freight", 29), page("Corvid Haulage", 3))
    assert values(page("Corvid Haulage Ltd", 29), page("Corvid Haulage", 3))
