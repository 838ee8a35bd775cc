import pytest

from factdesk.agents.readers.table_units import unit_in
from tests.agents.readers.files import grid
from tests.agents.readers.samples import read, texts, word

SHEETS = ["csv", "xlsx", "xls", "ods"]
GRIDS = [*SHEETS, "html", "docx"]


def rows_of(suffix, rows):
    return texts(read(f"a.{suffix}", grid(suffix, rows)), "table_row")


@pytest.mark.parametrize("suffix", GRIDS)
def test_a_statement_with_signs_in_cells_of_their_own(suffix):
    rows = [
        ["", "", "", "", "Year Ended June 30,"],
        ["", "2024", "", "", "2023"],
        ["", "(In thousands)"],
        ["Revenues:"],
        ["Ferries", "$", "2,297", "", "$", "1,841"],
        ["Refunds", "", "(31", ")", "", "—"],
        ["Total revenues", "$", "2,266", "", "$", "1,841"],
        ["Margin", "", "4.5", "%", "", "(3.2", ")%"],
    ]
    document = read(f"a.{suffix}", grid(suffix, rows))
    (table,) = document.tables
    assert table.heads == ("", "Year Ended June 30, 2024", "Year Ended June 30, 2023")
    assert table.unit == "In thousands"
    assert [(row.group, *row.cells) for row in table.rows] == [
        ("Revenues", "Ferries", "$2,297", "$1,841"),
        ("Revenues", "Refunds", "(31)", "—"),
        ("Revenues", "Total revenues", "$2,266", "$1,841"),
        ("", "Margin", "4.5%", "(3.2)%"),
    ]
    assert document.text[table.rows[1].start : table.rows[1].end] == (
        "(In thousands) — Revenues — Refunds;"
        " Year Ended June 30, 2024: (31); Year Ended June 30, 2023: —"
    )


@pytest.mark.parametrize(
    ("upper", "lower", "heads"),
    [
        (["", "Quarter", "", "Year"], ["2024", "2023"] * 2, ["Quarter", "Quarter", "Year", "Year"]),
        (["", "", "Quarter", "", "Year"], ["2024", "2023"] * 2, ["Quarter"] * 2 + ["Year"] * 2),
        (["", "", "", "Change"], ["2024", "2023", "Amount", "Share"], ["", "", "Change", "Change"]),
        (["", "", "June 30,"], ["2024", "2023", "2022", "Note"], ["June 30,"] * 3 + [""]),
    ],
)
def test_a_wide_head_that_stands_in_one_of_its_cells(upper, lower, heads):
    rows = [upper, ["", *lower], ["Sales", "1.5", "2.5", "3.5", "4.5"]]
    (table,) = read("a.html", grid("html", rows)).tables
    assert table.heads[1:] == tuple(f"{a} {b}".strip() for a, b in zip(heads, lower, strict=True))


def test_a_sign_that_strayed_to_the_figure_before_goes_back():
    rows = [["", "2024", "2023"], ["Sales", "$ 2,297 $", "1,841"], ["Ventes", "12 $", "15 $"]]
    assert rows_of("csv", rows) == [
        "Sales; 2024: $ 2,297; 2023: $1,841",
        "Ventes; 2024: 12 $; 2023: 15 $",
    ]


@pytest.mark.parametrize("suffix", GRIDS)
def test_a_later_period_under_the_same_heads(suffix):
    heads = ["港口", "吞吐量", "收入"]
    rows = [["2024年"], heads, ["北港", "91", "70"], [], ["2023年"], heads, ["北港", "88", "72"]]
    assert rows_of(suffix, rows) == [
        "2024年 — 港口：北港；吞吐量：91；收入：70",
        "2023年 — 港口：北港；吞吐量：88；收入：72",
    ]


@pytest.mark.parametrize("suffix", GRIDS)
def test_new_periods_in_the_middle_of_a_table(suffix):
    rows = [
        ["", "2024", "2023"],
        ["Sales", "9.1", "8.8"],
        ["", "2022", "2021"],
        ["Sales", "7", "6"],
    ]
    assert rows_of(suffix, rows)[1] == "Sales; 2022: 7; 2021: 6"


@pytest.mark.parametrize("suffix", SHEETS)
def test_stacked_tables_of_words(suffix):
    rows = [["船名", "船厂"], ["海燕", "东湾"], [], [], ["项目", "状态"], ["疏浚", "取消"]]
    assert rows_of(suffix, rows) == ["船名：海燕；船厂：东湾", "项目：疏浚；状态：取消"]


@pytest.mark.parametrize("suffix", SHEETS)
def test_tables_side_by_side(suffix):
    rows = [["港口", "吨位", "", "班组", "人数"], ["北港", "42", "", "引航", "14"]]
    assert rows_of(suffix, rows) == ["港口：北港；吨位：42", "班组：引航；人数：14"]


def test_an_empty_column_within_a_table_parts_nothing():
    rows = [["Port", "In", "", "Out", "Net"], ["North", "4", "", "3", "1"]]
    assert rows_of("csv", rows) == ["Port: North; In: 4; Out: 3; Net: 1"]


@pytest.mark.parametrize("suffix", GRIDS)
def test_the_halves_of_a_balance_sheet(suffix):
    rows = [["资产", "期末余额", "负债", "期末余额"], ["货币资金", "120", "短期借款", "45"]]
    assert rows_of(suffix, rows) == [
        "资产：货币资金；期末余额：120",
        "负债：短期借款；期末余额：45",
    ]


@pytest.mark.parametrize("suffix", GRIDS)
def test_a_group_reaches_its_rows(suffix):
    rows = [["票种", "票价"], ["本地"], ["成人", "90"], ["外地"], ["成人", "140"]]
    assert rows_of(suffix, rows) == ["本地 — 票种：成人；票价：90", "外地 — 票种：成人；票价：140"]


def test_an_item_with_no_value_is_no_group():
    rows = [["Port", "Tonnes"], ["North", "4"], ["Old Dock"], ["South", "5"]]
    assert rows_of("csv", rows) == ["Port: North; Tonnes: 4", "Port: South; Tonnes: 5"]


def test_a_label_that_comes_again_belongs_to_the_row_above():
    rows = [["", "2024"], ["Goods", "30"], ["Share", "75%"], ["Services", "10"], ["Share", "25%"]]
    assert rows_of("html", rows)[3] == "Services — Share; 2024: 25%"


@pytest.mark.parametrize("suffix", GRIDS)
def test_labels_and_values_have_no_column_heads(suffix):
    rows = [["船名", "海燕号"], ["船厂", "东湾船厂"], ["造价", "1520万元"], ["船东", "港务局"]]
    assert rows_of(suffix, rows) == [f"{label}：{value}" for label, value in rows]


def test_the_unit_and_period_above_a_table_reach_it_and_not_the_next():
    table = [["项目", "本期金额"], ["营业收入", "8,640"]]
    note = "编制单位：远山建设公司 2024年度 单位：万元"
    first, second = read("a.docx", word("利润表", note, table, "人员如下。", table)).tables
    assert (first.caption, first.unit, second.caption, second.unit) == ("2024年度", "万元", "", "")


def test_a_lead_in_gives_its_unit_across_a_note():
    table = grid("html", [["", "2024"], ["Sales", "910"]])
    page = f"<p>Sales were as follows (dollars in millions):<p>(1) Restated.{table}"
    assert texts(read("a.html", page))[-1] == "(dollars in millions) — Sales; 2024: 910"


@pytest.mark.parametrize(
    ("line", "unit"),
    [
        ("金额单位：人民币千元", "人民币千元"),
        ("（单位：万吨）", "万吨"),
        ("编制单位：市财政局", ""),
        ("单位：人力资源局", ""),
        ("(Millions, except per share amounts)", "Millions, except per share amounts"),
        ("$ in millions (unaudited)", "$ in millions"),
        ("US$’000", "US$’000"),
        ("The fund (up to 5 million) paid:", ""),
        ("It drew crowds (hundreds of thousands of people):", ""),
    ],
)
def test_what_states_a_unit(line, unit):
    assert unit_in(line) == unit


@pytest.mark.parametrize(
    ("content", "last"),
    [
        ("Item,2023,2024\nSales,1950,2010\nCosts,700,800", "Item: Costs; 2023: 700; 2024: 800"),
        ("Item,In,Out\nA,4,5\nB,2019,2020\nC,7,8", "Item: C; In: 7; Out: 8"),
        (
            "Year,Quarter,Sales\n2023,Q1,5\n,Q2,6\n2024,Q1,7\n,Q2,8",
            "Year: 2024; Quarter: Q2; Sales: 8",
        ),
        ("Name,Town,Age\nAnn,A,5\nBob,B,6\nCy,C,7\n,D,8", "Town: D; Age: 8"),
        ("Age,0-14,15-64\nNorth,10,60\nSouth,12,61", "Age: South; 0-14: 12; 15-64: 61"),
        (",1,2\nA,5,6\nB,7,8", "B; 1: 7; 2: 8"),
        ("Port,In,Out\nN,4,5\nTeam,Men,Women\nPilots,9,8", "Team: Pilots; Men: 9; Women: 8"),
        ("Port,Tonnes\nNorth,4\n\nSouth,closed\nEast,5", "Port: East; Tonnes: 5"),
        (
            "Ship,Master\nA,I. Voss\nB,T. Reade\n\nWork,State\nPier,Done\nWall,Open",
            "Work: Wall; State: Open",
        ),
        ("Ship,Master\nA,Voss\nB,Reade\n\nC,Holm\nD,Berg\nE,Lund", "Ship: E; Master: Lund"),
        ("Ticket,Price\nAdult,90\nVisitors,\nAdult,140", "Visitors — Ticket: Adult; Price: 140"),
        ("Name,Petrel\nBuilder,Brandt\nLength,42 m\nYear,2020\nCrew,12", "Crew: 12"),
        ("船名,海燕,船厂,东湾\n船长,42米,船东,港务局\n船籍,青川,造价,1520万元", "造价：1520万元"),
    ],
)
def test_heads_are_told_from_data_that_looks_like_them(content, last):
    assert texts(read("a.csv", content))[-1] == last


@pytest.mark.parametrize("gap", ["\t", "    "])
def test_a_table_in_plain_text(gap):
    table = "Port|Tonnes\nNorth|4200\nSouth|960".replace("|", gap)
    document = read("a.txt", f"Cargo rose.\n{table}\nIt fell later.")
    assert texts(document)[2:] == ["Port: South; Tonnes: 960", "It fell later."]


def test_bullets_that_are_laid_out_as_a_table_are_a_list():
    page = grid("html", [["•", "We sell ferries."], ["•", "We lease tugs."]])
    assert texts(read("a.html", page), "list_item") == ["We sell ferries.", "We lease tugs."]
