"""A source's table is a table in the report, from the question to the Markdown."""

import pytest

from factdesk.gateway.exports.markdown import markdown_of
from tests.agents.sources.support import WordEngine
from tests.runtime_support import bench

ROUTES = """# Senn ferry routes 2025

| Route | Departs from | Departure time | Crossing time (minutes) | Fare (dollars) |
|---|---|---|---|---|
| Gull Island | North Quay | 08:00 | 25 | 4.50 |
| Gull Island Light | North Quay | 09:30 | 31 | |
| Far Skerry | Market Steps | 07:15 | 55 | 9.00 |
"""
ACCOUNTS = """# Senn accounts

| | 2019 | 2018 | 2017 |
|---|---|---|---|
| Sales | 7,400 | 6,900 | 6,100 |
| Wages | 3,000 | 2,800 | 2,700 |
| Fuel | 400 | 350 | 390 |
"""
COUNTIES = """# 各县产量

| 县 | 粮食（万吨） | 茶叶（吨） |
|---|---|---|
| 青禾县 | 41 | 900 |
| 白石县 | 27 | 1500 |
"""
FILES = {"routes.md": ROUTES, "accounts.md": ACCOUNTS, "产量.md": COUNTIES}


@pytest.fixture
def table(tmp_path):
    async def table(question, files=FILES):
        async with bench(tmp_path, WordEngine()) as desk:
            report = await desk.report(await desk.research(question, files))
        assert all(s.verdict == "supported" for s in report.sentences() if s.kind == "claim")
        lines = [each for each in markdown_of(report).splitlines() if each.startswith("|")]
        rows = [line[1:-1].split("|") for line in lines if "---" not in line]
        return [[cell.partition("[")[0].strip() for cell in row] for row in rows]

    return table


async def test_to_compare_the_rows_is_to_show_each_with_every_column(table):
    assert await table("Compare the ferry routes in a table") == [
        ["", "Departs from", "Departure time", "Crossing time (minutes)", "Fare (dollars)"],
        ["Gull Island", "North Quay", "08:00", "25", "4.50"],
        ["Gull Island Light", "North Quay", "09:30", "31", "Not found"],
        ["Far Skerry", "Market Steps", "07:15", "55", "9.00"],
    ]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (
            "How do Gull Island Light and Far Skerry differ in crossing time?",
            [["", "Crossing time (minutes)"], ["Gull Island Light", "31"], ["Far Skerry", "55"]],
        ),
        (
            "Compare sales and fuel in 2018 and 2019",
            [["", "2019", "2018"], ["Sales", "7,400", "6,900"], ["Fuel", "400", "350"]],
        ),
        (
            "对比青禾县和白石县的茶叶产量",
            [["", "茶叶（吨）"], ["青禾县", "900"], ["白石县", "1500"]],
        ),
    ],
)
async def test_only_the_rows_and_columns_that_are_named_are_compared(table, question, expected):
    assert await table(question) == expected


async def test_a_table_does_not_answer_for_what_it_lacks(table):
    shown = await table("Compare the history of Gull Island and Far Skerry")
    assert not any("Fare (dollars)" in row for row in shown)


async def test_of_two_like_tables_neither_is_taken_for_the_one_meant(table):
    files = {"a.md": ROUTES, "b.md": ROUTES.replace("Senn", "Tarn").replace("9.00", "7.00")}
    assert await table("Compare the routes by fare", files) == []
    assert (await table("Compare the Tarn routes by fare", files))[-1] == ["Far Skerry", "7.00"]


async def test_an_overview_sets_the_rows_that_it_quotes_as_a_table(table):
    assert await table("Summarize the Senn accounts") == [
        ["", "2019", "2018", "2017"],
        ["Sales", "7,400", "6,900", "6,100"],
        ["Wages", "3,000", "2,800", "2,700"],
        ["Fuel", "400", "350", "390"],
    ]
