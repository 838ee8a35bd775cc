import io
import struct
import zipfile

import openpyxl
import pptx
import pytest
import xlwt
from openpyxl.styles import Color, Font, PatternFill
from openpyxl.worksheet.table import Table
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.agents.readers.files import ods, ods_row, zipped
from tests.agents.readers.samples import raw_word, read, saved, texts


def xlsx_cell(value, number_format):
    book = openpyxl.Workbook()
    book.active["A1"] = value
    book.active["A1"].number_format = number_format
    return read("a.xlsx", saved(book))


def xls_cell(value, number_format):
    book = xlwt.Workbook()
    book.add_sheet("S").write(0, 0, value, xlwt.easyxf(num_format_str=number_format))
    return read("a.xls", saved(book))


@pytest.mark.parametrize("cell", [xlsx_cell, xls_cell])
@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (123456789, r'0\.00,,"亿元"', "1.23亿元"),
        (2500000, '[>=1000000]0.0,,"M";0', "2.5M"),
        (-1234, "#,##0_);[Red](#,##0)", "(1,234)"),
        (-312, "#,##0;[Red]#,##0", "-312"),
        (312, "#,##0;[Red]#,##0", "312"),
        (-312.5, '"$"0.00;[Red]"$"0.00', "-$312.50"),
        (-0.06, '0%;[Red]0%" (net)"', "-6% (net)"),
        (-312, '"$"0;-"$"0', "-$312"),
        (-312, "0;0-", "312-"),
        (-0.2, "0;[Red]0", "0"),
        (1.5625, "[h]:mm", "37:30"),
        (0.0625, "mm:ss", "30:00"),
        (45000, "yyyy", "2023"),
        (45000, "m/d/yy", "2023-03-15"),
        (45000.5, "d/m/yyyy h:mm", "2023-03-15 12:00"),
        (45000, 'yyyy"年"m"月"', "2023年3月"),
        (12, '0 "days/month"', "12 days/month"),
        (1.5, "# ?/?", "1 1/2"),
        (123, "00000", "00123"),
        (370102199001, "General", "370102199001"),
    ],
)
def test_a_number_reads_as_its_format_shows_it(cell, value, number_format, shown):
    assert cell(value, number_format).text == shown


@pytest.mark.parametrize(("shown", "text"), [("312", "-312"), ("(312)", "(312)"), ("-312", "-312")])
def test_a_negative_number_keeps_its_sign_in_ods(shown, text):
    row = ods_row([shown]).replace("<table:table-cell>", '<table:table-cell office:value="-312">')
    assert read("a.ods", ods(row)).text == text


def white_in_xlsx(colour="FFFFFF"):
    book = openpyxl.Workbook()
    for row, text in enumerate(("Fares rise.", "Fares fall."), 1):
        book.active.cell(row, 1, text).font = Font(color=colour)
    book.active["A1"].fill = PatternFill("solid", fgColor="000080")
    return read("a.xlsx", saved(book))


def white_by_theme():
    return white_in_xlsx(Color(theme=0))


def white_in_xls():
    book = xlwt.Workbook()
    sheet, white = book.add_sheet("S"), "font: colour white;"
    sheet.write(0, 0, "Fares rise.", xlwt.easyxf(white + "pattern: pattern solid, fore_colour 18"))
    sheet.write(1, 0, "Fares fall.", xlwt.easyxf(white))
    return read("a.xls", saved(book))


def white_in_ods():
    styles = rows = ""
    for name, paper, text in (("a", "#000080", "Fares rise."), ("b", "transparent", "Fares fall.")):
        styles += f'<style name="{name}"><p color="#ffffff" background-color="{paper}"/></style>'
        cell = f'<table:table-cell table:style-name="{name}">'
        rows += ods_row([text]).replace("<table:table-cell>", cell)
    return read("a.ods", ods(rows, styles))


@pytest.mark.parametrize("make", [white_in_xlsx, white_by_theme, white_in_xls, white_in_ods])
def test_white_text_is_left_out_and_told_unless_its_cell_is_filled(make):
    document = make()
    assert (document.text, document.skipped) == ("Fares rise.", ("hidden text (1 place)",))


def test_white_heads_on_the_colour_of_a_table_style_are_read():
    book = openpyxl.Workbook()
    for row in (["Route", "Fare"], ["North", 7]):
        book.active.append(row)
    book.active["D9"] = "Fares fall."
    for place in ("A1", "B1", "D9"):
        book.active[place].font = Font(color=Color(theme=0))
    book.active.add_table(Table(displayName="Fares", ref="A1:B2"))
    document = read("a.xlsx", saved(book))
    assert "Fare: 7" in document.text and document.skipped == ("hidden text (1 place)",)


def test_white_text_under_a_conditional_format_in_xls_is_read():
    book = xlwt.Workbook()
    sheet, white = book.add_sheet("S"), xlwt.easyxf("font: colour white;")
    sheet.write(0, 0, "Fares rise.", white)
    sheet.write(1, 0, "Fares fall.", white)
    # xlwt writes no conditional formats, so this record for A1 goes in with the sheet's last ones.
    on_a1 = struct.pack("<13H", 0x01B0, 22, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0)
    sheet._Worksheet__eof_rec = lambda: on_a1 + struct.pack("<HH", 0x000A, 0)
    document = read("a.xls", saved(book))
    assert (document.text, document.skipped) == ("Fares rise.", ("hidden text (1 place)",))


def test_a_date_format_that_chinese_excel_names_by_number():
    book = openpyxl.Workbook()
    book.active["A1"] = 45000
    book.active["A1"].number_format = "0.00"
    book.active["A1"]._style.numFmtId = 31
    assert read("a.xlsx", saved(book)).text == "2023年3月15日"


ROWS = [["泊位", "旧价", "月费"], ["小", "100", "120"], ["大", "150", "199"], ["大", "200", "275"]]


def hidden_in_xlsx():
    book = openpyxl.Workbook()
    book.active.title = "S"
    for row in ROWS:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["B"].hidden = True
    return read("a.xlsx", saved(book))


def hidden_in_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for top, row in enumerate(ROWS):
        for left, value in enumerate(row):
            sheet.write(top, left, value)
    sheet.row(2).hidden = sheet.col(1).hidden = True
    return read("a.xls", saved(book))


def hidden_in_ods():
    hidden = 'table:visibility="collapse"'
    columns = f"<table:table-column/><table:table-column {hidden}/>"
    rows = "".join(ods_row(row, hidden * (at == 2)) for at, row in enumerate(ROWS))
    rest = ods_row([""], 'table:number-rows-repeated="1048572"')
    return read("a.ods", ods(columns + rows + rest))


@pytest.mark.parametrize("make", [hidden_in_xlsx, hidden_in_xls, hidden_in_ods])
def test_hidden_rows_and_columns_are_left_out_and_told(make):
    document = make()
    assert texts(document) == ["泊位：小；月费：120", "泊位：大；月费：275"]
    assert [block.locator.row for block in document.blocks] == [2, 4]
    assert document.skipped == ("hidden rows in the sheet S", "hidden columns in the sheet S")


def deck_with(kind, data):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    return deck, shapes.add_chart(kind, 0, 0, 900, 900, data).chart


def revenue_deck():
    data = CategoryChartData(number_format="#,##0.0")
    data.categories = ["2023年", "2024年"]
    data.add_series("渡轮", [1655.04, None])
    data.add_series("拖轮", [210, 240])
    deck, chart = deck_with(XL_CHART_TYPE.COLUMN_CLUSTERED, data)
    chart.chart_title.text_frame.text = "营业收入"
    chart.value_axis.axis_title.text_frame.text = "万元"
    return saved(deck)


def in_word(deck):
    with zipfile.ZipFile(io.BytesIO(deck)) as slides:
        chart = slides.read(next(n for n in slides.namelist() if n.startswith("ppt/charts/chart")))
    link = '<chart xmlns:r="x/relationships" r:id="c"/>'
    with zipfile.ZipFile(io.BytesIO(raw_word(f"<w:p><w:r>{link}</w:r></w:p>"))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    listing = '<Relationships><Relationship Id="c" Type="x/chart" Target="c.xml"/></Relationships>'
    return zipped({**parts, "word/_rels/document.xml.rels": listing, "word/c.xml": chart})


@pytest.mark.parametrize(("name", "holding"), [("a.pptx", bytes), ("a.docx", in_word)])
def test_a_chart_keeps_its_title_unit_and_format(name, holding):
    document = read(name, holding(revenue_deck()))
    assert texts(document) == [
        "营业收入 单位：万元 — 2023年；渡轮：1,655.0；拖轮：210.0",
        "营业收入 单位：万元 — 2024年；拖轮：240.0",
    ]
    assert document.tables[0].unit == "万元"


def test_each_series_of_a_scatter_chart_keeps_its_own_places():
    data = XyChartData()
    data.add_series("Ebb").add_data_point(1, 5)
    data.add_series("Flood").add_data_point(2, 7)
    deck, _ = deck_with(XL_CHART_TYPE.XY_SCATTER, data)
    assert texts(read("a.pptx", saved(deck))) == ["1; Ebb: 5", "2; Flood: 7"]


def test_a_shape_that_is_hidden_or_off_the_slide_is_told():
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for left, text in ((0, "Fares rise."), (-5000, "Fares fall."), (0, "Fares stay.")):
        shapes.add_textbox(left, 0, 900, 900).text_frame.text = text
    shapes[2].element.nvSpPr.cNvPr.set("hidden", "1")
    document = read("a.pptx", saved(deck))
    assert (document.text, document.skipped) == ("Fares rise.", ("hidden text (2 places)",))
