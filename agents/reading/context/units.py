"""The unit that stands above a table."""

import re

from factdesk.agents.text.clauses import SEMICOLON
from factdesk.contracts.documents import Document

PROSE_CHARACTERS = 150  # a longer block between rows is no group's label, and ends the table
_NOTE = re.compile(
    r"[单單]位[:：] ?(?P<zh>(?:人民币)?[十百千万亿]*(?:[美欧港]?元|[人个户吨%％]|[万亿])"
    r"[^\s，。；;)）—]{0,8})"
    r"|(?P<en>(?:(?:[Dd]ollars|[Aa]mounts|[A-Z]{3}|US\$|[$£€]) )?"
    r"\b[Ii]n (?:thousands|millions|billions)"
    r"(?: of (?:U\.?S\.? )?(?i:dollars|euros|pounds|yuan|[A-Z]{3}\b))?(?! of)"
    r"(?:, except [^)\n;]{1,60})?"
    r"|(?<=\()(?:Thousands|Millions|Billions)(?: of [a-z]+)?(?:, except [^)\n;]{1,60})?(?=\))"
    r"|(?:\b(?:USD|EUR|GBP|RMB) ?|US\$|[$£€])(?:['’]?000s?|m|bn| ?million)\b(?![,.]?\d))"
)
_IN_LABEL = re.compile(r"[(（]([十百千万亿]*(?:[美欧港]?元|[人户吨亩]次?))[)）]")


def units_of_rows(document: Document) -> dict[int, str]:
    """By the start of each row's block. Older snapshots have no tables, only the note's words."""
    kept = {row.start: table.unit for table in document.tables for row in table.rows if table.unit}
    units = {}
    unit, used, section = "", False, None
    for block in document.blocks:
        is_row = block.kind == "table_row"
        is_prose = not is_row and block.end - block.start > PROSE_CHARACTERS
        if (used and is_prose) or section != (block.locator.headings, block.locator.sheet):
            unit, section = "", (block.locator.headings, block.locator.sheet)
        note = _NOTE.search(document.text, block.start, block.end)
        own = _of_row(document.text[block.start : block.end]) if is_row else ""
        if note and not own:
            unit, used = note["zh"] or note["en"], False
        if is_row:
            units[block.start], used = own or kept.get(block.start, unit), True
    return units


def _of_row(row: str) -> str:
    """生产总值（亿元） and "Revenue (£ million)" give the unit of their own row alone."""
    label, *cells = SEMICOLON.split(row)
    if len(own := _IN_LABEL.findall(row)) == 1 and _IN_LABEL.search(label):
        return str(own[0])
    note = _NOTE.search(label)
    names_a_figure = note and cells and any(map(str.isalpha, label[: note.start()]))
    return note["en"] if note and names_a_figure and note["en"] else ""
