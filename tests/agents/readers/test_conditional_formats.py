import struct

import openpyxl
import pytest
import xlwt
from openpyxl.formatting.rule import CellIsRule, FormulaRule
from openpyxl.styles import Font

from factdesk.agents.readers.conditions import Unknown, is_true, parsed
from tests.agents.readers.files import ods, ods_row
from tests.agents.readers.samples import read, saved, texts

ROWS = [["Berth", "Fee", "State"], ["North", 120, "Void"], ["South", 199, "current"]]
NORTH, SOUTH = "Berth: North; Fee: 120; State: Void", "Berth: South; Fee: 199; State: current"
IN_DOUBT = "a conditional format that strikes cells out, so struck text may be quoted"
STRUCK = Font(strike=True)


def xlsx(*rules, area="A2:C9"):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    for rule in rules:
        book.active.conditional_formatting.add(area, rule)
    return read("a.xlsx", saved(book))


def in_ods(condition):
    style = (
        '<style:style style:name="Struck_20_out" style:display-name="Struck out">'
        '<style:text-properties style:text-line-through-style="solid"/></style:style>'
    )
    formats = (
        "<conditional-formats><conditional-format target-range-address=\"'S 1'.A2:'S 1'.C9\">"
        f"<condition apply-style-name='Struck out' value='{condition}' base-cell-address='S.A2'/>"
        "</conditional-format></conditional-formats>"
    )
    return read("a.ods", ods("".join(map(ods_row, ROWS)) + formats, style))


def test_a_row_that_a_rule_strikes_out_is_left_out_and_told():
    in_xlsx = xlsx(FormulaRule(['$C2="void"'], font=STRUCK))
    for document in (in_xlsx, in_ods('formula-is(OR([.$C2]="void";[.$C2]="a;b"))')):
        assert (texts(document), document.skipped) == ([SOUTH], ("struck-out text (3 places)",))


@pytest.mark.parametrize(
    ("test", "bounds", "left"),
    [
        ("lessThan", ["150"], "199"),
        ("between", ["200", "$B$3"], "120"),
        ("notBetween", ["100", "150"], "120"),
    ],
)
def test_a_rule_on_a_cells_own_value(test, bounds, left):
    document = xlsx(CellIsRule(test, bounds, font=STRUCK), area="B2:B9")
    assert [fee for fee in ("120", "199") if fee in document.text] == [left]


def test_a_rule_on_a_cells_own_value_in_ods():
    assert texts(in_ods('="void"')) == ["Berth: North; Fee: 120", SOUTH]


def test_a_rule_that_only_colours_or_that_an_earlier_one_stops_strikes_nothing():
    colours = FormulaRule(["$B2>100"], font=Font(color="FF0000"), stopIfTrue=True)
    document = xlsx(colours, FormulaRule(['$C2="void"'], font=STRUCK))
    assert (texts(document), document.skipped) == ([NORTH, SOUTH], ())


def test_a_rule_that_cannot_be_worked_out_is_told():
    document = xlsx(FormulaRule(["$B2<TODAY()"], font=STRUCK))
    assert (texts(document), document.skipped) == ([NORTH, SOUTH], (f"{IN_DOUBT} (6 places)",))


@pytest.mark.parametrize(("unchanged", "told"), [(0x1A, (f"{IN_DOUBT} (1 place)",)), (0x9A, ())])
def test_a_rule_that_strikes_in_xls_is_told(unchanged, told):
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    sheet.write(0, 0, "Fares rise.")
    font = struct.pack("<68xI16xI26x", 0x80, unchanged)
    rule = struct.pack("<BBHHIH", 2, 0, 0, 0, 1 << 26, 0) + font
    records = struct.pack("<HH", 0x01B1, len(rule)) + rule + struct.pack("<HH", 0x000A, 0)
    sheet._Worksheet__eof_rec = lambda: records
    assert read("a.xls", saved(book)).skipped == told


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ('NOT(ISERROR(SEARCH("废",A1)))', True),
        ('ISNUMBER(FIND("x",A1))', False),
        ('AND(B1>=2*(1+1),C1="",C1=0)', True),
        ('A1&"!"="作废!"', True),
        ("A1>B1", True),  # text comes after every number
        ("B1/C1>1", False),  # an error
        ("-B1+5=1", True),
        ("$D$1", True),
        ("LEN(TRIM(C1))>0", False),
        ('IF(RIGHT(A1,1)="废",FALSE,TRUE)', False),
    ],
)
def test_a_formula_is_worked_out_as_a_spreadsheet_does(formula, holds):
    assert is_true(parsed(formula)({(0, 0): "作废", (0, 1): 4, (0, 3): True}, (0, 0))) == holds


@pytest.mark.parametrize(
    "formula", ["", "Other!A1=1", "COUNTIF(A:A,A1)>1", "Due=1", "(1", "2^2", "1)"]
)
def test_a_formula_that_needs_more_is_unknown(formula):
    with pytest.raises(Unknown):
        parsed(formula)
