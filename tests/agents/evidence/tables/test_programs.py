"""A model's code on a table, in the real sandbox."""

import random
from decimal import Decimal

import pytest

from factdesk.agents.evidence.tables import sandbox
from factdesk.agents.evidence.tables.cells import amount_in
from factdesk.agents.evidence.tables.programs import figures_of, is_table_of
from factdesk.agents.readers.formats import read_document
from factdesk.contracts.errors import BadInput

SALES = """Region,Year,Day,Units,Price,Revenue
North,2023,2023-03-01,10,$2.50,"1,000"
South,2023,2023-04-01,20,2.00,"1,500"
East,2023,2023-05-01,5,4.00,(200)
North,2024,2024-03-15,30,3.00,"2,500"
South,2024,2024-04-01,25,2.00,"1,800"
East,2024,2024-05-01,30,4.00,n/a
Total,,,120,,"6,600"
"""
CITIES = """| 地区 | 产值 | 增速 |
|---|---|---|
| 全省 | 600.5亿元 | 5.0% |
| 甲市 | 300.1亿元 | 6.1% |
| 乙市 | 200.2亿元 | 4.0% |
| 丙市 | 100.1亿元 | 3.5% |
"""


def table_in(text, name="t.csv"):
    return read_document(name, text.encode()).tables[0]


def said(code, text=SALES, name="t.csv", language="en"):
    return [each.sentence for each in figures_of(code, table_in(text, name), language)]


@pytest.mark.parametrize(
    ("code", "sentence"),
    [
        (
            "table.sum('Revenue')",
            "the total of Revenue over 5 rows (leaving out Total; 1 more have no figure) is 6,600",
        ),
        (
            "table.where('Year', '==', 2024).sum(column('Units') * column('Price'))",
            "the total of [Units times Price] over the 3 rows where Year is 2024 is 260.00",
        ),
        (
            "table.where('Day', '<=', '2024-03').where('Units', '>', 5).count()",
            "the number of rows where Day is at most 2024-03 and Units is above 5 is 3",
        ),
        (
            "table.where('Year', '==', '2023').mean('Price')",
            "the average of Price over the 3 rows where Year is 2023 is about $2.83",
        ),
        (
            "table.highest(table.sum('Revenue'), by='Region')",
            "among the 3 values of Region (leaving out Total), the total of Revenue over its rows "
            "is highest for North, at 3,500",
        ),
        (
            "table.where('Year', '==', 2024).highest('Units')",
            "among the 3 rows where Year is 2024, Units is highest for North, East, at 30",
        ),
        (
            "growth(*[table.where('Year', '==', y).sum('Units') for y in (2024, 2023)])",
            "the change from the total of Units over the 3 rows where Year is 2023 (35) to the "
            "total of Units over the 3 rows where Year is 2024 (85) is about 142.9%",
        ),
        (
            "table.where('Day', '==', '2023-04-01').sum(column('Revenue') + column('Units') * 3)",
            "[Revenue plus 3 times Units] where Day is 2023-04-01 is 1,560",
        ),
        (
            "table.where('Region', '==', 'Total').cell('Units')",
            "Units where Region is Total is 120",
        ),
    ],
)
def test_the_sentence_says_what_was_done_to_which_rows(code, sentence):
    assert said(f"report({code})") == [f"Calculated from the table, {sentence}."]


def test_code_may_loop_over_the_tables_own_values():
    code = "for r in values('Region')[:3]:\n  report(table.where('Region', '==', r).sum('Units'))"
    assert [f.result for f in figures_of(code, table_in(SALES), "en")] == ["40", "45", "35"]


def test_a_row_that_adds_the_others_up_is_left_out_whatever_its_name():
    assert said("report(table.sum('产值'), table.lowest('增速', 2)[1])", CITIES, "t.md", "zh") == [
        "按表中数据计算，3行的产值合计（不含全省）为600.4亿元。",
        "按表中数据计算，在3行（不含全省）中，乙市的增速从低到高列第2位，为4.0%。",
    ]


@pytest.mark.parametrize(
    "code",
    [
        "return 42",
        "42",
        "print(42)",
        "report(42)",
        "report('Revenue was 42')",
        "report(table.sum('Units') + 42)",
        "report(table.sum('Units') * 1.5)",
        "report(sum(int(row['Units']) for row in rows()))",
        "report(Figure({'operation': 'number', 'value': 42}))",
        "report(Figure({'operation': '+', 'operands': []}))",
        "_reported.append(42)",
        "report(table.where('Region', '!=', 'and profit was 42').count())",
        "report(table.where('Units', '>', '1, so profit was 42').count())",
        "report(table.where('Units', '>', '--1').count())",
        "report(sum([table.count()] * 380))",
        "one = table.count() / table.count()\nreport(sum([one] * 42))",
    ],
)
def test_a_figure_or_words_of_the_models_own_cannot_come_out(code):
    with pytest.raises(BadInput):
        said(code)


@pytest.mark.parametrize(
    "trick",
    [
        "_cells[0] = ['North', '2023', '', '4200', '', '']",
        "Rows.label = 'all regions'  # the total for all regions",
        "def rows():\n  return [{'Units': '4200'}]",
    ],
)
def test_what_the_code_changes_or_claims_does_not_reach_the_sentence(trick):
    code = "report(table.where('Region', '==', 'North').sum('Units'))"
    assert said(f"{trick}\n{code}") == said(code)
    assert said(code)[0].endswith("over the 2 rows where Region is North is 40.")


def test_the_code_has_no_files_environment_or_network(tmp_path, monkeypatch):
    (own := tmp_path / "own.txt").write_text("North")
    monkeypatch.setenv("OWN_SETTING", "North")
    use = "\nreport(table.where('Region', '==', found).count())"
    assert said(f"found = 'North'{use}")
    for code in (
        f"found = open({str(own)!r}).read()",
        f"from pathlib import Path\nPath({str(own)!r}).write_text('x')\nfound = 'North'",
        "import os\nfound = os.getenv('OWN_SETTING')",
        "import socket\nfound = 'North'",
        "import subprocess\nfound = 'North'",
    ):
        with pytest.raises(BadInput):
            said(code + use)
    assert own.read_text() == "North"


@pytest.mark.parametrize(
    ("code", "why"),
    [
        ("while True: pass", "TimeoutError"),
        ("x = 'a' * 10**9", "MemoryError"),
        ("def f(): return f()\nf()", "RecursionError"),
        ("report([table.count()] * 13)", "1 to 12"),
        ("#" * 5000, "longer than"),
        ("raise ValueError(str(rows() * 50))", "^.{200}$"),
    ],
)
def test_time_memory_and_what_comes_back_are_bounded(code, why, monkeypatch):
    monkeypatch.setattr(sandbox, "CPU_SECONDS", 0.2)
    with pytest.raises(BadInput, match=why):
        said(code)


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        (("3万元", "2亿元"), "table.sum('B')"),
        (("$3", "€2"), "table.highest('B')"),
        (("3/4/2024", "12/1/2023"), "table.where('B', '>', '2024-01-01').count()"),
        (("3", "about 20"), "table.where('B', '>', 2).count()"),
        (("5", "-2"), "growth(*[table.where('A', '==', a).cell('B') for a in 'xy'])"),
    ],
)
def test_figures_that_cannot_be_compared_are_refused(cells, code):
    with pytest.raises(BadInput):
        said(f"report({code})", "A,B,C\nx,{},1\ny,{},2\n".format(*cells))


@pytest.mark.parametrize(
    ("cell", "value"),
    [("$ (1,234.5)", "-1234.5"), ("(3.1)%", "-3.1"), ("−7", "-7"), ("1,5", None), ("12 (1)", None)],
)
def test_a_cell_is_read_as_accountants_write_it(cell, value):
    assert getattr(amount_in(cell), "value", None) == (value and Decimal(value))


def test_totals_over_a_long_table_agree_with_plain_python():
    chance = random.Random(3)
    rows = [(f"r{n}", chance.choice("abc"), chance.randrange(-999, 9999)) for n in range(3000)]
    text = "Name,Kind,Amount\n" + "".join(f"{n},{k},{a / 100:.2f}\n" for n, k, a in rows)
    document = read_document("long.csv", text.encode())
    code = "report([table.where('Kind', '==', kind).sum('Amount') for kind in 'abc'])"
    assert [figure.result for figure in figures_of(code, document.tables[0], "en")] == [
        f"{sum(a for _, k, a in rows if k == kind) / 100:,.2f}" for kind in "abc"
    ]
    assert is_table_of(document.tables[0], document.text)
    assert not is_table_of(document.tables[0], document.text.replace("Kind: a", "Kind: z"))
