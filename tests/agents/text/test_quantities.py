import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.agents.text.quantities import in_unit, quantities
from factdesk.agents.text.quantity_agreement import agree, implies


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
        ("1.5至2.5万元", [(15_000, "CNY"), (25_000, "CNY")]),
        ("1.5万至2.5万元", [(15_000, "CNY"), (25_000, "CNY")]),
        ("三至五万元", [(30_000, "CNY"), (50_000, "CNY")]),
        ("1000—2000万元", [(1e7, "CNY"), (2e7, "CNY")]),
        ("5000元至2万元", [(5000, "CNY"), (20_000, "CNY")]),
        ("2 to 3.5 million dollars", [(2e6, "USD"), (3.5e6, "USD")]),
        ("between 2 and 3.5 million", [(2e6, ""), (3.5e6, "")]),
        ("$2-3 million", [(2e6, "USD"), (3e6, "USD")]),
        ("800 to 1.2 million", [(800, ""), (1.2e6, "")]),
        ("2 boats and 3 million fish", [(2, ""), (3e6, "")]),
        ("rose in 2020 to 3 million", [(20200000, "date"), (3e6, "")]),
        ("1至6月", [(100, "date"), (600, "date")]),
        ("7.4 million pounds", [(7.4e6, "GBP")]),
        ("CHF 5m; 3 Swiss francs; 4瑞士法郎", [(5e6, "CHF"), (3, "CHF"), (4, "CHF")]),
        ("₹300; 20 rand; A$4; 5万韩元", [(300, "INR"), (20, "ZAR"), (4, "AUD"), (5e4, "KRW")]),
        ("try 5 and all 3 won", [(5, ""), (3, "")]),
        ("9:30 pm, 21:30, 9 a.m.", [(1290, "time"), (1290, "time"), (540, "time")]),
        ("下午3点半、9时30分、上午8:30", [(930, "time"), (570, "time"), (510, "time")]),
        ("三点意见，24小时", [(24, "hour")]),
        ("Q4 of FY23; 一季度", [(4, "ordinal"), (20230000, "date"), (1, "ordinal")]),
        ("(7.1)% and 占1/4", [(7.1, "%"), (25, "%")]),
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
        ("9:30 pm", "21:30", True),
        ("9:30 am", "21:30", False),
        ("9:30", "9:30 pm", True),
        ("5 Swiss francs", "5 francs", True),
        ("5 million pounds", "$5 million", False),
        ("110 basis points", "1.1个百分点", True),
    ],
)
def test_a_claim_may_be_rounder_than_its_source_but_not_finer(stated, claimed, follows):
    assert implies(*quantities(stated), *quantities(claimed)) is follows


@pytest.mark.parametrize(
    ("figure", "above", "expected"),
    [
        ("8,398,372", "Dollars in thousands", (8_398_372_000, "USD")),
        ("$ 762.7", "(In millions, except per share data)", (762_700_000, "USD")),
        ("12", "£'000", (12_000, "GBP")),
        ("35.5", "单位：万元", (355_000, "CNY")),
        ("35.5", "单位：千克", (35.5, "kg")),
        ("12%", "$ in millions", (12, "%")),
        ("$3 billion", "$ in millions", (3e9, "USD")),
    ],
)
def test_a_tables_figure_takes_the_unit_written_above_it(figure, above, expected):
    found = in_unit(*quantities(figure), above)
    assert (found.value, found.unit) == expected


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
