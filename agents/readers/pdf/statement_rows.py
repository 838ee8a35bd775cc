"""A statement's lines become rows: labels that wrap are joined, and groups follow the indents."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from factdesk.agents.readers.pdf.figures import Column, TableLine, nearest
from factdesk.agents.readers.pdf.geometry import Rule, StatementRow
from factdesk.agents.readers.wrapping import join_lines
from factdesk.agents.text.dates import years_in

_INDENT = 2.0  # points
_WORD = re.compile(r"[a-z]+|[^\W\d]")
_BARE = re.compile(r"[-−(]?\d{1,3}(?:\.\d+)?\)?")


@dataclass(slots=True, eq=False)
class _Row:
    lines: list[TableLine]
    cells: list[str]
    group: str = ""

    @property
    def label(self) -> str:
        return self.cells[0]

    @property
    def has_values(self) -> bool:
        return any(self.cells[1:])


def rows_in(
    lines: list[TableLine], columns: list[Column], rules: Sequence[Rule]
) -> list[StatementRow]:
    across = sorted(rule.at for rule in rules if rule.start < columns[0][1] < rule.end + 12)
    rows = [_row(group, columns) for group in _wrapped(lines, columns, across)]
    _name_merged(rows, across)
    _group(rows, across)
    rows = [row for row in rows if row.has_values or not _heads_a_group(row, rows)]
    _tell_apart([row for row in rows if row.has_values])
    _carry_percent([row.cells for row in rows])
    margin = min(line.left for line in lines) + _INDENT
    return [
        StatementRow(row.cells, row.group, row.lines[0].left, row.lines[0].left > margin)
        for row in rows
    ]


def _heads_a_group(row: _Row, rows: list[_Row]) -> bool:
    return any(row.label.rstrip(":：—– ") in each.group for each in rows if each.has_values)


def _row(lines: list[TableLine], columns: list[Column]) -> _Row:
    texts: list[list[str]] = [[] for _ in range(len(columns) + 1)]
    for entry in (entry for line in lines for entry in line.entries):
        texts[0 if entry.is_label(columns[0][0]) else nearest(entry.place, columns) + 1].append(
            entry.text
        )
    return _Row(lines, [join_lines(each) for each in texts])


def _is_ruled(above: TableLine, below: TableLine, across: list[float]) -> bool:
    return any(above.base < at < below.base - below.size / 2 for at in across)


def _wrapped(
    lines: list[TableLine], columns: list[Column], across: list[float]
) -> Iterator[list[TableLine]]:
    """The lines of each row. No row has two lines of figures."""
    edge = columns[0][0]
    steps = [below.step_from(above) for above, below in pairwise(lines)]
    between = [b.step_from(a) for a, b in pairwise(lines) if a.has_figures and b.has_figures]
    pitch = median(between or steps or [0])
    row = [lines[0]]
    for at, (above, line) in enumerate(pairwise(lines)):
        step, after = steps[at], steps[at + 1] if at + 1 < len(steps) else 9.0
        has_figures = any(each.has_figures for each in row)
        is_labelled = line.entries[0].is_label(edge)
        if step < 0.5:
            goes_on = True
        elif (has_figures and line.has_figures) or step > 1.7 or above.text.endswith((":", "：")):
            goes_on = False
        elif step < 0.85 or not (is_labelled or line.has_figures):
            goes_on = not has_figures or step <= after + 0.1  # figures halfway down their label
        elif not is_labelled:
            goes_on = step < pitch + 0.05 and not _is_ruled(above, line, across)
        elif line.text[0].islower() and not row[0].text[0].islower():
            goes_on = True
        elif (
            line.bold != above.bold
            or line.left < row[0].left - _INDENT
            or above.entries[0].right > columns[0][1]
        ):
            goes_on = False
        elif has_figures:
            is_closer = step < after - 0.15 and step < 1.3 and not line.text.endswith(":")
            goes_on = is_closer and above.is_full(line, edge)
        else:
            is_cut = re.search(r"(?:[,&–-]| [a-z]{2,4})$", above.text) and above.is_full(
                line, edge - 6 * line.size
            )
            is_tight = step < pitch - 0.12 and above.is_full(line, edge - 6 * line.size)
            goes_on = (
                bool(is_cut) or is_tight or (step < pitch + 0.05 and above.is_full(line, edge))
            )
        if not goes_on:
            yield row
            row = []
        row.append(line)
    yield row


def _name_merged(rows: list[_Row], across: list[float]) -> None:
    """One label between two rules stands for all the rows there, if those have names beside it."""
    bands: list[list[_Row]] = []
    for row in rows:
        if not bands or _is_ruled(bands[-1][-1].lines[-1], row.lines[0], across):
            bands.append([])
        bands[-1].append(row)
    for band in bands:
        label = ""
        labels = [row.label for row in band if row.label]
        for row in band:
            label = labels[0] if len(labels) == 1 else row.label or label
            if re.search(r"[^\W\d]{2}", row.cells[1]):
                row.cells[0] = label


@dataclass(slots=True)
class _Group:
    label: str
    line: TableLine
    is_indented: bool | None = None  # whether its rows are; unknown before the first
    has_rows: bool = False


def _group(rows: list[_Row], across: list[float]) -> None:
    """A label with no figures stands over the rows that are indented under it. Where they are
    not indented, it stands until the next such label, a sum or a gap."""
    steps = [b.lines[0].step_from(a.lines[-1]) for a, b in pairwise(rows)]
    pitch = median(steps or [0])
    is_all_ruled = len(across) > 3 and all(
        _is_ruled(a.lines[-1], b.lines[0], across) for a, b in pairwise(rows)
    )
    if _is_titled(rows):
        for row in rows[1:]:
            row.group = rows[0].label
        return
    groups: list[_Group] = []
    for at, row in enumerate(rows):
        line = row.lines[0]
        is_apart = at > 0 and steps[at - 1] > 1.45 * pitch
        while groups and row.label and _ends(groups[-1], row, is_apart):
            groups.pop()
        if (
            groups
            and groups[-1].line is rows[at - 1].lines[0]
            and not row.has_values
            and _is_empty_item(rows, at)
        ):
            groups.pop()
        for group in groups:
            if group.is_indented is None:
                group.is_indented = line.left > group.line.left + _INDENT
        is_sum = at > 0 and not is_all_ruled and _is_ruled(rows[at - 1].lines[-1], line, across)
        if is_sum and row.has_values and len(groups) > 1:  # it sums the group that it names
            shared = [_share(group.label, row.label) for group in groups]
            if max(shared) > 0.4:
                del groups[shared.index(max(shared)) + 1 :]
        row.group = " / ".join(group.label for group in groups)
        if not row.has_values:
            if is_apart or not _is_like_its_neighbours(rows[max(at - 1, 0) : at + 2]):
                groups.append(_Group(row.label.rstrip(":：—– "), line))
            continue
        is_last = groups and (
            not groups[-1].is_indented or _share(groups[-1].label, row.label) == 1
        )
        if is_last and is_sum and groups[-1].has_rows:
            groups.pop()
        for group in groups:
            group.has_rows = True


def _is_like_its_neighbours(rows: list[_Row]) -> bool:
    """The middle one of three rows is then an item that has no figures this time."""
    lines = [row.lines[0] for row in rows]
    return (
        len(rows) == 3
        and rows[0].has_values
        and rows[2].has_values
        and not rows[1].label.endswith((":", "："))
        and len({(round(line.left), line.bold, line.runs[0].italic) for line in lines}) == 1
        and not years_in(rows[1].label)
    )


def _is_titled(rows: list[_Row]) -> bool:
    """The only label with no figures stands first and in bold, and no row is its sum."""
    first, *rest = rows
    return (
        first.lines[0].bold
        and not first.has_values
        and not first.label.endswith((":", "："))
        and all(row.has_values and _share(first.label, row.label) < 0.4 for row in rest)
        and all(row.lines[0].left < first.lines[0].left + _INDENT for row in rest[:1])
    )


def _is_empty_item(rows: list[_Row], at: int) -> bool:
    """Whether the label above this one heads nothing, as "Commitments and contingencies"."""
    above, line = rows[at - 1], rows[at].lines[0]
    first = above.lines[0]
    is_outer = first.left < line.left - _INDENT or (first.bold and not line.bold)
    is_summed = any(
        above.label.lower() in row.label[1:].lower() for row in rows[at:] if row.has_values
    )
    return not (above.has_values or at == 1 or is_outer or is_summed or above.label[-1:] in ":：")


def _share(group: str, label: str) -> float:
    """How much of the group's name the label repeats; its last words count most."""
    words, said = _WORD.findall(group.lower())[-2:], set(_WORD.findall(label.lower()))
    return sum(word in said for word in words) / 2


def _ends(group: _Group, row: _Row, is_apart: bool) -> bool:
    line = row.lines[0]
    if group.is_indented or line.left < group.line.left - _INDENT:
        return line.left < group.line.left + _INDENT
    if row.has_values:
        return is_apart and (
            group.has_rows or not (group.line.bold or group.line.text[-1] in ":：")
        )
    is_inner = line.left > group.line.left + _INDENT or (group.line.bold and not line.bold)
    return group.has_rows and not is_inner


def _tell_apart(rows: list[_Row]) -> None:
    """Rows of one name belong to the row of figures that stands out above each: U.S. to Sales.
    Where such rows are dated balances, what lies between two leads from the one to the other."""
    counts = Counter((row.group, row.label) for row in rows)
    repeated = [row for row in rows if row.label and counts[row.group, row.label] > 1]
    if not repeated:
        return
    single = [row for row in rows if row.label and row not in repeated]
    dated = [row for row in rows if years_in(row.label)]
    stems = [row.label[:6] for row in dated]
    stem = max(stems, key=stems.count, default="")
    balances = [row for row in dated if row.label[:6] == stem]
    if len(balances) > 1:
        for opening, closing in pairwise(balances):
            for row in rows[rows.index(opening) + 1 : rows.index(closing)]:
                period = " → ".join(each.label.rstrip(":") for each in (opening, closing))
                row.group = " / ".join(filter(None, (period, row.group)))
        return
    for row in repeated:
        line = row.lines[0]
        margin = min(
            each.lines[0].left for each in rows if each.label and each.group in (row.group, "")
        )
        for above in reversed(rows[: rows.index(row)]):
            first = above.lines[0]
            if above.group != row.group and above not in repeated:
                break
            is_outer = first.left < min(line.left - _INDENT, margin + _INDENT)
            if first.bold and first.left > line.left + _INDENT:
                break  # the sum of the rows above it
            is_outer = is_outer or (first.bold and not line.bold)
            is_next = above is rows[rows.index(row) - 1] and row.label.startswith("%")
            if above in single and (is_outer or is_next):
                row.group = " / ".join(filter(None, (row.group, above.label)))
                break


def _carry_percent(rows: list[list[str]]) -> None:
    """Percentages show their sign only in a table's first row, or only where they are summed."""
    signed = [row for row in rows if any(cell.endswith("%") for cell in row[1:])]
    if not signed:
        return
    values = [cell for cell in signed[0][1:] if cell]
    is_all = len(signed) == 1 and len(values) > 2 and all(cell[-1] == "%" for cell in values)
    is_most = signed[0] is rows[0] and signed[-1] is rows[-1] and len(signed) > len(rows) / 3
    cells = "".join(cell for row in rows for cell in row[1:])
    is_most = is_most and len(signed) > 4 and not re.search("[$€£¥￥,]", cells)
    for at in range(1, len(rows[0])):
        column = [row for row in rows if re.search(r"\d", row[at])]
        bare: list[list[str]] = []
        first = ""  # the percentage above them, which may be the first of what is summed
        for row in column:
            if _BARE.fullmatch(row[at]):
                bare.append(row)
                continue
            is_framed = column[0][at][-1] == "%" and len(bare) == len(column) - 2 > 1
            parts = [each[at] for each in bare]
            is_summed = _sums(parts, row[at]) or (first and _sums([first, *parts], row[at]))
            if row[at][-1] == "%" and (is_framed or is_summed or is_most):
                _sign(bare, at, row[at])
            bare, first = [], row[at][:-1] if row[at][-1] == "%" else ""
        if is_all and len(bare) == len(column) - 1 and column[0] is signed[0]:
            _sign(bare, at, column[0][at])


def _sign(rows: list[list[str]], at: int, model: str) -> None:
    places = {len(cell.strip("()%").partition(".")[2]) for cell in (model, *(r[at] for r in rows))}
    for row in rows if len(places) == 1 else ():
        row[at] += "%"


def _sums(parts: list[str], total: str) -> bool:
    cells = [*parts, total.replace("%", "")]
    if len(parts) < 2 or not all(map(_BARE.fullmatch, cells)):
        return False
    *values, whole = (float(cell.strip("-−()")) * (-1 if cell[0] in "-−(" else 1) for cell in cells)
    return abs(sum(values) - whole) < 0.15
