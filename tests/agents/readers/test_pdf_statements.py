"""Tables of figures with no grid, laid out as accountants do."""

import random

import pytest

from factdesk.agents.readers.pdf.flow import pieces_of
from factdesk.agents.readers.pdf.geometry import Page, Rule, Run
from factdesk.agents.readers.pdf.ruled import lift_tables
from tests.agents.readers.samples import CHINESE_FONT, block_with, pdf, read, texts, write

BOLD = "Helvetica-Bold"
RIGHTS = (330, 400, 470, 540)


def row(canvas, top, label, *values, indent=0, font="Helvetica", signed=False):
    write(canvas, 60 + indent, top, label, size=9, font=font)
    for right, value in zip(RIGHTS, values, strict=False):
        canvas.drawRightString(right, 842 - top, value)
        if signed:
            canvas.drawString(right - 62, 842 - top, "$")


def centred(canvas, x, top, text, font=BOLD, size=9):
    canvas.setFont(font, size)
    canvas.drawCentredString(x, 842 - top, text)


def income(canvas):
    centred(canvas, 300, 100, "Statements of Income", size=10)
    centred(canvas, 300, 114, "(In thousands, except per share data)")
    centred(canvas, 340, 136, "Three Months")
    centred(canvas, 480, 136, "Six Months")
    row(canvas, 150, "", "2025", "2024", "2025", "2024", font=BOLD)
    row(canvas, 166, "Revenue:")
    row(canvas, 180, "Berths", "2,297,282", "1,841,791", "4,100", "3,900", indent=9, signed=True)
    row(canvas, 194, "Gain (loss) on the sale of cranes and of", indent=9)
    row(canvas, 204, "other equipment", "(231)", "—", "", "(12)", indent=15)
    row(canvas, 218, "Net income", "90", "80", "70", "60", signed=True)


def test_a_statement_keeps_heads_signs_groups_and_unit():
    document = read("a.pdf", pdf(income))
    (table,) = document.tables
    assert table.heads == (
        "",
        "Three Months 2025",
        "Three Months 2024",
        "Six Months 2025",
        "Six Months 2024",
    )
    assert (table.caption, table.unit) == (
        "Statements of Income",
        "In thousands, except per share data",
    )
    assert [(each.group, *each.cells) for each in table.rows] == [
        ("Revenue", "Berths", "$2,297,282", "$1,841,791", "$4,100", "$3,900"),
        (
            "Revenue",
            "Gain (loss) on the sale of cranes and of other equipment",
            "(231)",
            "—",
            "",
            "(12)",
        ),
        ("", "Net income", "$90", "$80", "$70", "$60"),
    ]
    assert "Three Months 2024: $1,841,791;" in texts(document, "table_row")[0]


def test_heads_and_unit_go_on_to_the_next_page():
    def rest(canvas):
        row(canvas, 150, "Dividends", "11", "12", "13", "14")
        row(canvas, 164, "Retained", "79", "68", "57", "46")

    first, second = read("a.pdf", pdf(income, rest)).tables
    assert (second.heads, second.unit, second.caption) == (first.heads, first.unit, first.caption)


def test_a_chinese_statement_and_the_one_stacked_under_it():
    def draw(canvas):
        write(canvas, 60, 100, "单位：万元", font=CHINESE_FONT)
        for top, year, amount in ((120, "2024年", "1,200"), (180, "2023年", "950")):
            row(canvas, top, "项目", f"{year}末", f"{year}初", font=CHINESE_FONT)
            row(canvas, top + 15, "货币资金", amount, "800", font=CHINESE_FONT)
            row(canvas, top + 30, "存货", "-35", "40", font=CHINESE_FONT)

    document = read("a.pdf", pdf(draw))
    assert "单位：万元 — 项目：货币资金；2023年末：950；2023年初：800" in texts(document)
    assert [table.heads[1] for table in document.tables] == ["2024年末", "2023年末"]


def test_a_head_with_no_figures_is_not_its_neighbours():
    def draw(canvas):
        row(canvas, 120, "", "Total", "Level 1", "Level 2", font=BOLD)
        row(canvas, 135, "Notes", "403", "", "403")
        row(canvas, 150, "Debt", "52", "", "52")

    assert texts(read("a.pdf", pdf(draw)))[0] == "Notes; Total: 403; Level 2: 403"


def test_an_item_with_no_figures_is_no_group():
    def draw(canvas):
        row(canvas, 120, "", "2025", "2024", font=BOLD)
        row(canvas, 135, "Increases", "17", "64")
        row(canvas, 150, "Decreases")
        row(canvas, 165, "Settlements", "(9)", "(4)")

    assert texts(read("a.pdf", pdf(draw)))[1:] == ["Decreases", "Settlements; 2025: (9); 2024: (4)"]


def test_rows_between_balances_say_which():
    def draw(canvas):
        row(canvas, 120, "", "Shares", "Amount", font=BOLD)
        for top, year in ((135, 2022), (165, 2023), (195, 2024)):
            row(canvas, top, f"Balance at June 30, {year}", "10", f"{year - 2000}.5")
            if year < 2024:
                row(canvas, top + 15, "Net income", "", f"{year - 2020}.0")

    (table,) = read("a.pdf", pdf(draw)).tables
    assert table.rows[3].group == "Balance at June 30, 2023 → Balance at June 30, 2024"


def test_a_percent_sign_is_carried_only_to_what_it_sums():
    def draw(canvas):
        row(canvas, 120, "", "2025", "2024", font=BOLD)
        values = ["24.2%", "149.0", "21.5%", "2.0", "(0.5)", "1.5%"]
        for at, label in enumerate(["Margin", "Costs", "Cost ratio", "Price", "Volume", "Growth"]):
            row(canvas, 135 + 14 * at, label, values[at], values[at])

    (table,) = read("a.pdf", pdf(draw)).tables
    shown = [each.cells[1] for each in table.rows]
    assert shown == ["24.2%", "149.0", "21.5%", "2.0%", "(0.5)%", "1.5%"]


PROSE = "The company runs four berths and two cranes on the north quay, and it leases the rest."


def test_the_unit_under_the_notes_heading_holds_for_their_amounts_only():
    def draw(canvas):
        write(canvas, 60, 130, "Notes to the Accounts", size=12, font=BOLD)
        write(canvas, 60, 146, "(Dollars in millions)")
        write(canvas, 60, 170, PROSE, PROSE)
        write(canvas, 60, 205, "Note 1. Berths", font=BOLD)
        write(canvas, 60, 450, "Item 9. Other Matters", font=BOLD)
        for top, signed in ((250, True), (350, False), (500, True)):
            write(canvas, 60, top - 20, "The position at the end of each year was as follows:")
            row(canvas, top, "", "2025", "2024", font=BOLD)
            row(canvas, top + 15, "North", "5", "6", signed=signed)
            row(canvas, top + 30, "South", "7", "8")

    tables = read("a.pdf", pdf(draw)).tables
    assert [each.unit for each in tables] == ["Dollars in millions", "", ""]
    assert tables[0].caption == "The position at the end of each year was as follows:"


def test_a_filing_is_named_after_its_filer_and_its_bullets_are_evidence():
    def cover(canvas):
        centred(canvas, 300, 100, "FORM 10-K", size=22)
        centred(canvas, 300, 140, "For the fiscal year ended June 30, 2025")
        centred(canvas, 300, 200, "TERN HARBOUR INC.", size=16)
        centred(canvas, 300, 215, "(Exact name of registrant as specified in its charter)", size=7)

    def body(canvas):
        write(canvas, 60, 130, "Item 1. Business.", font=BOLD)
        write(canvas, 60, 160, "Berths", font=BOLD)
        write(canvas, 60, 190, PROSE, PROSE, PROSE)
        write(canvas, 60, 250, "• Net sales rose in every quarter", font=BOLD)

    document = read("a.pdf", pdf(cover, body))
    assert document.about.title == "TERN HARBOUR INC. Form 10-K, fiscal year ended June 30, 2025"
    bullet = block_with(document, "Net sales")
    assert (bullet.kind, bullet.locator.headings) == ("list_item", ("Item 1. Business.", "Berths"))


def grid(*rows, top=200, skipped=()):
    def draw(canvas):
        for at, cells in enumerate(rows):
            for x, cell in zip((80, 180, 280), cells, strict=True):
                write(canvas, x, top + 15 + 20 * at, cell, font=CHINESE_FONT)
        lines = [at for at in range(len(rows) + 1) if at not in skipped]
        canvas.grid([72, 172, 272, 372], [842 - top - 20 * at for at in lines])

    return draw


def test_a_merged_cell_and_heads_that_are_alone_on_their_page_go_on():
    heads = grid(("地区", "港口", "吞吐量"), top=700)
    middle = grid(("华东", "宁波", "1350"), ("华南", "广州", "650"))
    end = grid(("", "深圳", "287"), ("华北", "天津", "560"))
    assert "地区：华南；港口：深圳；吞吐量：287" in texts(read("a.pdf", pdf(heads, middle, end)))


def test_rows_within_one_ruled_band_stay_apart():
    rows = ("线路", "车型", "票价"), ("北线", "柴油", "12元"), ("", "电动", "9元")
    assert texts(read("a.pdf", pdf(grid(*rows, skipped=[2])))) == [
        "线路：北线；车型：柴油；票价：12元",
        "线路：北线；车型：电动；票价：9元",
    ]


def test_ranges_under_a_gap_in_a_grid_are_no_new_heads():
    def draw(canvas):
        grid(("Guidance", "August", "July"), ("Sales", "$8.2B – $8.4B", "$9.1B – $9.3B"))(canvas)
        grid(("Margin", "$1.2B – $1.4B", "$2B – $3B"), ("Shares", "2,557", "2,630"), top=255)(
            canvas
        )

    assert texts(read("a.pdf", pdf(draw)))[-1] == "Guidance: Shares; August: 2,557; July: 2,630"


def test_a_sum_does_not_head_the_rows_below_it_and_a_centred_unit_is_the_tables():
    def draw(canvas):
        row(canvas, 120, "", "2025", "2024", "2023", font=BOLD)
        centred(canvas, 385, 132, "(in millions, except price per share)", font="Helvetica")
        row(canvas, 146, "Bonds", "4.5", "3.5", "2.5")
        row(canvas, 160, "Current securities", "4.5", "3.5", "2.5", indent=6, font=BOLD)
        row(canvas, 174, "Bonds", "23.0", "27.0", "29.0")

    (table,) = read("a.pdf", pdf(draw)).tables
    assert (table.heads[1:], table.unit[:11]) == (("2025", "2024", "2023"), "in millions")
    assert [each.group for each in table.rows] == ["", "", ""]


def test_a_grid_of_definitions_has_no_heads():
    meaning = "The yearly value of the berths that are let, with the cranes on them"

    def draw(canvas):
        for top, term, text in ((215, "Quay income", meaning), (235, "Port income", "All of it")):
            write(canvas, 80, top, term)
            write(canvas, 180, top, text)
        canvas.grid([72, 172, 540], [642, 622, 602])

    assert texts(read("a.pdf", pdf(draw))) == [f"Quay income: {meaning}", "Port income: All of it"]


@pytest.mark.parametrize("seed", range(4))
def test_no_layout_breaks_the_reader_or_loses_an_amount(seed):
    chance = random.Random(seed)
    words = [
        "",
        "",
        "$",
        "%",
        "—",
        "2024",
        "(2)",
        "Total",
        "Net sales:",
        "合计",
        "(In millions)",
        "a",
    ]
    for _ in range(60):
        runs, amounts, base = [], [], 150.0
        for _ in range(chance.randint(1, 12)):
            base += chance.choice([5, 11, 14, 14, 30])
            for right in (130, *RIGHTS):
                text = chance.choice(words)
                if chance.random() < 0.4:
                    amounts.append(text := f"{len(amounts) + 1},{chance.randint(100, 999)}")
                left, bold = right - 5 * len(text), chance.random() < 0.2
                runs += [Run(text, left, right, base, 9, bold)] if text else []
        rules = [
            Rule(y, chance.choice([60, 280]), 540) for y in range(153, 400, chance.choice([14, 99]))
        ]
        page = Page(1, 595, 842, runs, rules)
        lift_tables(page)
        said = " ".join(
            " ".join(
                [each.text, each.cells.group, each.cells.table.caption]
                if each.cells
                else [each.text]
            )
            for each in pieces_of([page])
        )
        assert [each for each in amounts if each not in said] == []
