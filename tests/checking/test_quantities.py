import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.agents.text.quantities import agree, implies, quantities


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3.5万", [(35_000, "")]),
        ("35,000 people", [(35_000, "")]),
        ("百分之五", [(5, "%")]),
        ("百分之三点五", [(3.5, "%")]),
        ("六十日内", [(60, "day")]),
        ("十五个工作日", [(15, "working day")]),
        ("１２６万亿元", [(126e12, "CNY")]),
        ("1200多万人", [(12e6, "")]),
        ("一万五", [(15_000, "")]),
        ("人口約180萬", [(1.8e6, "")]),
        ("提高0.5个百分点", [(0.5, "point")]),
        ("3万千瓦", [(30_000, "kW")]),
        ("5千米", [(5, "km")]),
        ("三成", [(30, "%")]),
        ("two million", [(2e6, "")]),
        ("two hundred and forty-one days", [(241, "day")]),
        ("$3.2bn and £5m", [(3.2e9, "USD"), (5e6, "GBP")]),
        ("5 to 10 per cent", [(5, "%"), (10, "%")]),
        ("3至5万元", [(30_000, "CNY"), (50_000, "CNY")]),
        ("a 30-day limit", [(30, "day")]),
        ("fell to -0.3%", [(-0.3, "%")]),
        ("二〇二三年九月一日", [(20230901, "date")]),
        ("2023-09-01", [(20230901, "date")]),
        ("1 September 2023 or Sept. 1, 2023", [(20230901, "date"), (20230901, "date")]),
        ("in May 2020", [(20200500, "date")]),
        ("1864–1870", [(18640000, "date"), (18700000, "date")]),
        ("the 2018–19 season", [(20180000, "date"), (20190000, "date")]),
        ("from .5 to 11·9", [(0.5, ""), (11.9, "")]),
        ("第二十条, the 3rd", [(20, "ordinal"), (3, "ordinal")]),
        ("进一步统一四川的一个十分重要的“十四五”规划", []),
        ("one of the COVID-19 and H2O papers, v1.2.3, may be", []),
    ],
)
def test_reads(text, expected):
    assert [(q.value, q.unit) for q in quantities(text)] == expected


@pytest.mark.parametrize(
    ("stated", "claimed", "follows"),
    [
        ("35,210", "3.5万", True),
        ("35,210", "35,000", True),
        ("3.5万", "35,210", False),
        ("5.2%", "5%", True),
        ("5.2%", "5.3%", False),
        ("5%", "5个百分点", False),
        ("56日", "六十日", False),
        ("56 days", "about 60 days", True),
        ("2.4 million", "2 million", False),
        ("15个工作日", "15日", False),
        ("two years", "24个月", True),
        ("$5 million", "500万元", False),
        ("150", "more than 100", True),
        ("90", "more than 100", False),
        ("十万元以上", "五万元以上", False),
        ("不得超过三十日", "至少30日", False),
        ("2023年9月1日", "September 2023", True),
        ("2023年", "September 2023", False),
        ("1994", "the 1990s", True),
        ("1894", "20世纪", False),
        ("1,500", "1500", True),
    ],
)
def test_a_claim_may_be_rounder_than_its_source_but_not_finer(stated, claimed, follows):
    assert implies(*quantities(stated), *quantities(claimed)) is follows


def test_agreement_goes_both_ways():
    rough, exact, other = quantities("3.5万; 35,210; 36,210")
    assert agree(rough, exact) and agree(exact, rough)
    assert not agree(rough, other)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("0139.,-% 零一二十百万亿点年月日第分之成多世纪$ka٣²İ", max_size=30))
def test_spans_are_ordered_and_each_quantity_agrees_with_itself(text):
    at = 0
    for quantity in quantities(text):
        assert at <= quantity.start < quantity.end <= len(text)
        assert agree(quantity, quantity)
        at = quantity.end


@pytest.mark.parametrize("piece", ["9", "一", "九亿", "1,", "one "])
def test_endless_numerals_do_no_harm(piece):
    assert all(quantity.value < 1e120 for quantity in quantities(piece * 5000))
