"""A report's grid and statements as xlsx and CSV. Every cell is text, and none is a formula."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import get_args

from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import Report, ReportCitation, ReportSentence
from factdesk.contracts.values import Language
from factdesk.gateway.render.dossier import Dossier
from factdesk.gateway.render.elements import plain_text
from factdesk.gateway.render.grid import Cell, Grid, grid_of
from factdesk.gateway.render.notice import notice_of
from factdesk.gateway.render.statements import flag_of
from factdesk.gateway.render.text import unwrap

Rows = list[list[str]]

_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")
# What a spreadsheet would work out on opening a CSV file. A plain signed number is no formula.
_FORMULA = re.compile(r"\s*(?![+-][\d,.]+%?\Z)[=+\-@＝＋－＠]")
_LONGEST_CELL = 32_767  # characters, in Excel
_WIDTHS = (12, 60)  # of a column, in characters


def write_csv(dossier: Dossier) -> bytes:
    """The grid and then each cell's source; for a report without one, its statements."""
    report, say = dossier.report, dossier.layout.say
    if grid := _grid(report, say):
        places = [[say("column_source_of", text=_value(c, say)) for c in grid.rows[0][1:]]]
        places += [
            [_places(report, cell.sentence.citations, say) if cell else "" for cell in row[1:]]
            for row in grid.rows[1:]
        ]
        rows = [[*a, *b] for a, b in zip(_values(grid, say), places, strict=True)]
    else:
        rows = list(_statements(report, say))
    buffer = io.StringIO()
    texts = ((_UNWRITABLE.sub("", text) for text in row) for row in rows)
    csv.writer(buffer).writerows(["'" * bool(_FORMULA.match(t)) + t for t in row] for row in texts)
    return buffer.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads Chinese


def is_own_head(row: Sequence[str]) -> bool:
    """Whether a CSV file that begins so was written by `write_csv`."""
    questions, places = row[1 : len(row) // 2 + 1], list(row[len(row) // 2 + 1 :])
    return any(
        list(row) == _statement_heads(say)
        or (places and places == [say("column_source_of", text=each) for each in questions])
        for say in (Phrases("report", language) for language in get_args(Language))
    )


def write_xlsx(dossier: Dossier) -> bytes:
    from openpyxl import Workbook  # slow to import
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    report, say = dossier.report, dossier.layout.say
    grid = _grid(report, say)
    sheets = {
        "sheet_grid": _values(grid, say) if grid else [],
        "sheet_statements": list(_statements(report, say)),
        "sheet_about": _about(report, grid, say),
    }
    book = Workbook()
    book.remove(book.active)
    book.properties.creator = "factdesk"
    book.properties.created = datetime.fromisoformat(report.date)
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    for name, rows in ((name, rows) for name, rows in sheets.items() if rows):
        sheet = book.create_sheet(say(name))
        sheet.freeze_panes = "B2" if name == "sheet_grid" else "A2"
        for down, row in enumerate(rows, 1):
            for across, text in enumerate(row, 1):
                cell = sheet.cell(down, across, _UNWRITABLE.sub("", text)[:_LONGEST_CELL])
                cell.data_type, cell.number_format, cell.alignment = "s", "@", wrapped
                if down == 1:
                    cell.font = bold
        for across, column in enumerate(zip(*rows, strict=True), 1):
            longest = max(len(text.encode("gb18030", "replace")) for text in column)  # Han take two
            width = min(max(longest + 2, _WIDTHS[0]), _WIDTHS[1] * (2 if len(rows[0]) == 1 else 1))
            sheet.column_dimensions[get_column_letter(across)].width = width
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _grid(report: Report, say: Phrases) -> Grid | None:
    sentences = {sentence.id: sentence for sentence in report.sentences()}
    blocks = (block for section in report.sections for block in section.blocks if block.grid)
    return next((grid_of(block, sentences, say) for block in blocks), None)


def _values(grid: Grid, say: Phrases) -> Rows:
    return [[_value(cell, say) for cell in row] for row in grid.rows]


def _value(cell: Cell | None, say: Phrases) -> str:
    if cell is None:
        return ""
    # A row is copied out alone, so it keeps what the page says once under the table.
    value = say.aside(cell.value, cell.aside or cell.sentence.setting)
    return say.join("space", [value, flag_of(cell.sentence, say)])


def _places(report: Report, citations: Sequence[ReportCitation], say: Phrases) -> str:
    names = {source.id: source.url or source.path or source.name for source in report.sources}
    places = (say.join("comma", [names[c.source_id], c.place]) for c in citations)
    return "\n".join(dict.fromkeys(places))


def _statement_heads(say: Phrases) -> list[str]:
    keys = ("under", "statement", "setting", "old", "source", "check")
    return [say(f"column_{key}") for key in keys]


def _statements(report: Report, say: Phrases) -> Iterator[list[str]]:
    yield _statement_heads(say)
    for section in report.sections:
        texts = {sentence.id: sentence.text for sentence in section.sentences}
        under: dict[str, str] = {}
        heading = ""
        for block in section.blocks:
            heading = block.title or heading
            under |= dict.fromkeys(block.sentence_ids, heading)
            for row in block.rows[1:]:
                for id_, top in zip(row, block.rows[0], strict=False):
                    under[id_] = f"{texts.get(row[0], '')} › {texts.get(top, '')}"
        for each in (sentence for sentence in section.sentences if sentence.kind == "claim"):
            change = each.amendment
            yield [
                under.get(each.id) or section.title,
                each.text,
                say(f"change_{change.kind}") if change else each.setting,
                change.old if change and change.kind == "changed" else "",
                _places(report, each.citations, say),
                _check(each, say),
            ]
    for conflict in report.conflicts:
        for number, side in enumerate(conflict.sides, 1):
            places, state = _places(report, side.citations, say), f"side_{side.state}"
            yield [conflict.question, side.text, "", "", places, say(state, number=number)]


def _check(sentence: ReportSentence, say: Phrases) -> str:
    return flag_of(sentence, say) or (say(f"basis_{sentence.basis}") if sentence.basis else "")


def _about(report: Report, grid: Grid | None, say: Phrases) -> Rows:
    lines = [
        unwrap(report.title),
        plain_text(notice_of(report, say).line),
        *(item.description for item in report.open_items),
        grid.note if grid else "",
        *report.limitations,
        say.join("colon", [say("digest", version=report.version), report.digest]),
    ]
    return [[line] for line in lines if line]
