import pytest

from factdesk.agents.evidence.calculation import is_borne_out, worded
from factdesk.contracts.calculations import Calculation, Term
from factdesk.contracts.context import Context
from factdesk.contracts.errors import BadInput


def of(operation, *figures, unit="", label="Sales"):
    terms = (Term(figure, str(2020 - at), 0, unit) for at, figure in enumerate(figures))
    return Calculation(operation, label, tuple(terms))


@pytest.mark.parametrize(
    ("calculation", "result"),
    [
        (of("difference", "$1,250", "980"), "$270"),
        (of("difference", "(40)", "25"), "−65"),
        (of("difference", "2,019", "1987"), "32"),
        (of("difference", "1.35万亿元", "8374.2亿元", label="收入"), "5125.8亿元"),
        (of("difference", "5.7%", "5.2%"), "0.5 pp"),
        (of("difference", "5.7%", "5.2%", label="增速"), "0.5个百分点"),
        (of("sum", "$1.2 billion", "$300 million"), "$1,500 million"),
        (of("sum", "12", "30", unit="in thousands"), "42 (in thousands)"),
        (of("average", "1", "2", "4"), "2.33"),
        (of("growth", "110", "100"), "10.0%"),
        (of("growth", "(50)", "(100)"), "50.0%"),
        (of("share", "500亿元", "1万亿元", label="比重"), "5.0%"),
        (of("ratio", "3", "4"), "0.75"),
    ],
)
def test_the_arithmetic_holds_across_units(calculation, result):
    assert worded(calculation)[1] == result


def test_tables_in_thousands_and_in_millions_are_brought_to_one():
    terms = (Term("500", "A", 0, "in thousands"), Term("2", "B", 1, "in millions"))
    assert worded(Calculation("share", "Sales", terms))[1] == "25.0%"


@pytest.mark.parametrize(
    "calculation",
    [of("sum", "3万元", "5%"), of("growth", "5", "0"), of("sum", "5"), of("sum", "n/a", "1")],
)
def test_what_cannot_be_worked_out_is_refused(calculation):
    with pytest.raises(BadInput):
        worded(calculation)


ROW = [("Sales; 2020: 9,196; 2019: 8,000", Context())]


def test_a_calculation_is_borne_out_only_by_its_own_operands():
    right = of("difference", "9,196", "8,000")
    assert is_borne_out("Sales: 9,196 (2020) − 8,000 (2019) = 1,196", right, ROW)
    assert not is_borne_out("Sales: 9,196 (2020) − 8,000 (2019) = 1,296", right, ROW)
    for wrong in (of("difference", "8,000", "9,196"), of("difference", "196", "8,000")):
        assert not is_borne_out(worded(wrong)[0], wrong, ROW)
