import datetime

import openpyxl
import pptx
import pytest

from factdesk.contracts.errors import Unreadable
from tests.agents.readers.samples import block_with, read, saved, texts

ROWS = ["Port: North; Tonnes: 4,2", "Port: South; Tonnes: 1,5"]


@pytest.mark.parametrize(
    "content",
    [
        'Port,Tonnes\nNorth,"4,2"\nSouth,"1,5"',
        'Port, Tonnes\r\n\r\nNorth, "4,2"\r\n,\r\nSouth, "1,5"\r\n',
        "Port;Tonnes\nNorth;4,2\nSouth;1,5\n",
        "Port\tTonnes\rNorth\t4,2\rSouth\t1,5",
        "sep=|\nPort|Tonnes\nNorth|4,2\nSouth|1,5",
        "# Exported: 2024-01-01\nPort;Tonnes\nNorth;4,2\nPort;Tonnes\nSouth;1,5",
        "```csv\nPort;Tonnes\nNorth;4,2\nSouth;1,5\n```",
    ],
)
def test_csv_saved_another_way_reads_the_same(content):
    assert texts(read("a.csv", content), "table_row") == ROWS


@pytest.mark.parametrize(
    ("content", "row"),
    [
        (
            "港口统计,,\n单位：万吨,,\n港口,2022,2023\n北港,4,5",
            "港口统计 单位：万吨 — 港口：北港；2022：4；2023：5",
        ),
        (
            "Place,,Cargo,\nPort,Town,In,Out\nN,A,4,5",
            "Place Port: N; Place Town: A; Cargo In: 4; Cargo Out: 5",
        ),
        ("Port,Depth,Cargo\n,m,t\nN,9,5", "Port: N; Depth m: 9; Cargo t: 5"),
        ("North,9,5\nSouth,8,4", "South; 8; 4"),
        ("Port,Cargo\nN,5\n\nShip,Crew\nTern,12", "Ship: Tern; Crew: 12"),
    ],
)
def test_each_value_gets_its_own_head(content, row):
    assert texts(read("a.csv", content), "table_row")[-1] == row


def test_an_unclosed_quote_is_refused_by_line():
    with pytest.raises(Unreadable, match="line 2"):
        read("a.csv", 'Port,Note\nNorth,"deep\nSouth,shallow\n')


def test_excel_values_read_as_the_sheet_shows_them():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Ports"
    sheet.append(["Port", "Cargo", None, "Opened"])
    sheet.append([None, "Growth", "Value", None])
    sheet.append(["North", 0.0525, 1234567.891, datetime.date(2020, 5, 1)])
    sheet.append([None, 0.1 + 0.2, "=C3*2"])
    for cells in ("A1:A2", "B1:C1", "D1:D2", "A3:A4"):
        sheet.merge_cells(cells)
    sheet["B3"].number_format, sheet["C3"].number_format = "0.0%", '"$"#,##0.00'
    book.create_sheet("Old").sheet_state = "hidden"
    document = read("a.xlsx", saved(book))
    assert texts(document) == [
        "Port: North; Cargo Growth: 5.3%; Cargo Value: $1,234,567.89; Opened: 2020-05-01",
        "Port: North; Cargo Growth: 0.3",
    ]
    assert (document.blocks[1].locator.sheet, document.blocks[1].locator.row) == ("Ports", 4)
    assert ["formulas" in document.skipped[0], "Old" in document.skipped[1]] == [True, True]


def test_slides_keep_their_numbers_titles_tables_and_notes():
    deck = pptx.Presentation()
    for title in ("Port review", "Cargo", "Cargo rose by 6%"):
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = title
    table = deck.slides[1].shapes.add_table(2, 2, 0, 0, 1000, 1000).table
    for cell, text in zip(table.iter_cells(), ("Port", "Tonnes", "North", "4"), strict=True):
        cell.text = text
    deck.slides[1].notes_slide.notes_text_frame.text = "Figures are provisional."
    document = read("a.pptx", saved(deck))
    row = block_with(document, "Port: North; Tonnes: 4")
    assert (document.about.title, row.locator.page, row.locator.headings) == (
        "Port review",
        2,
        ("Cargo",),
    )
    assert texts(document, "footnote") == ["Figures are provisional."]
    claim = block_with(document, "6%")
    assert (claim.is_evidence, claim.locator.headings) == (True, ())
