"""CSV, with whichever separator it was saved."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from factdesk.agents.readers.cells import EMPTY, Cell
from factdesk.agents.readers.decoding import decode
from factdesk.agents.readers.limits import check_cells, check_characters
from factdesk.agents.readers.pieces import Extract, visible
from factdesk.agents.readers.tables import sheet_pieces
from factdesk.contracts.errors import Unreadable
from factdesk.contracts.failures import failure

_SEPARATORS = "\t;|,"  # in a tie the earlier wins: a comma is also a decimal mark
_NAMED_SEPARATOR = re.compile(r'"?sep=(.)"?\r?\n?', re.IGNORECASE)
_FENCE = re.compile(r"^```\w*\r?$", re.MULTILINE)  # from a table copied out of a chat


def extract(data: bytes) -> Extract:
    text = visible(decode(data))
    check_characters(len(text))
    csv.field_size_limit(2**31 - 1)
    text = _FENCE.sub("", text)
    named = _NAMED_SEPARATOR.match(text)
    body = text[named.end() :] if named else text
    separator = named[1] if named else max(_SEPARATORS, key=lambda mark: _fit(body, mark))
    return Extract(sheet_pieces(_rows(body, separator)))


def _fit(text: str, separator: str) -> int:
    """How many rows have the commonest width above one."""
    rows = csv.reader(
        io.StringIO(text[:200_000], newline=""), delimiter=separator, skipinitialspace=True
    )
    widths = Counter(len(row) for row in islice(rows, 200) if len(row) > 1)
    return max(widths.values(), default=0)


def _rows(text: str, separator: str) -> list[list[Cell]]:
    # An unclosed quote would take every later row into one cell. It takes this last line too.
    end = "\0"
    lines = io.StringIO(f"{text}\n{end}", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = []
    cells = line = 0
    for row in reader:
        if row == [end]:
            break
        if row and row[-1].endswith(end):
            raise Unreadable(
                failure("file.open_quote", line=line + 1),
                code="damaged_file",
            )
        line = reader.line_num
        cells += len(row)
        check_cells(cells)
        rows.append([Cell.of(value) if value else EMPTY for value in row])
    return rows
