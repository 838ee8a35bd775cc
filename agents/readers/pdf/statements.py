"""Tables of figures with no grid, such as financial statements, found by how the figures align."""

import re
from collections.abc import Iterator, Sequence

from factdesk.agents.readers import markers
from factdesk.agents.readers.pdf.columns import regions
from factdesk.agents.readers.pdf.figures import Column, Entry, TableLine, merged, overlap
from factdesk.agents.readers.pdf.geometry import Page, Run, Statement, rows_of
from factdesk.agents.readers.pdf.statement_heads import headed_columns, heads_of
from factdesk.agents.readers.pdf.statement_rows import rows_in
from factdesk.agents.readers.table_units import is_unit

_MOST_LINES_BETWEEN = 6  # labels with no figures, between two rows that have some
_MOST_HEAD_LINES = 10
_WIDEST_STEP = 5.0  # ems from one line of a table to the next
_WIDEST_HEAD_STEP = 2.6


def lift_statements(page: Page) -> None:
    """Moves the text of each such table from `page.runs` to `page.tables`."""
    taken: set[Run] = set()
    for region in list(regions(page, full_lines=6)):
        lines = [
            TableLine(row) for row in rows_of(each for each in region if isinstance(each, Run))
        ]
        for statement, used in _statements([line for line in lines if line.entries], page):
            page.tables.append(statement)
            taken.update(run for line in used for run in line.runs)
    page.runs = [run for run in page.runs if run not in taken]


def _statements(lines: list[TableLine], page: Page) -> Iterator[tuple[Statement, list[TableLine]]]:
    free = at = 0  # the first line that no table has taken, and the next to look at
    while at < len(lines):
        if lines[at].has_figures and _is_numbered_heads(lines[at : at + 4]):
            lines[at].has_figures = False
        if not lines[at].has_figures:
            at += 1
            continue
        end = _body_end(lines, at)
        columns = _columns([line for line in lines[at:end] if line.has_figures])
        top, first = _start(lines, free, at, columns) if columns else (at, at)
        head, body = lines[top:first], lines[first:end]
        if columns and _is_table(head, body):
            if end < len(lines) and _ends_label(lines[end - 1 : end + 2], columns):
                body.append(lines[end])
                end += 1
            columns = headed_columns(head, columns)
            runs = [run for line in head + body for run in line.runs]
            statement = Statement(
                heads_of(head, columns, page.across),
                rows_in(body, columns, page.across),
                columns,
                min(run.left for run in runs),
                max(run.right for run in runs),
                runs[0].top,
                runs[-1].bottom,
            )
            yield statement, head + body
            free = end
        at = end


def _is_numbered_heads(lines: list[TableLine]) -> bool:
    """Models and sizes head columns too: whole numbers with no label, above rows that have one."""
    first, *below = lines
    labels = [line.entries[0] for line in below if line.has_figures]
    return (
        all(re.fullmatch(r"\d+\*?", each.text) for each in first.entries if each.is_figure)
        and bool(labels)
        and not labels[0].is_figure
        and first.left > labels[0].right
    )


def _figures(lines: Sequence[TableLine]) -> list[Column]:
    return merged([each.place for line in lines for each in line.values if each.is_figure])


def _body_end(lines: list[TableLine], start: int) -> int:
    """The body runs on over labels, and stops at prose or at the heads of another table."""
    end = start + 1
    figures = _figures([lines[start]])
    for at in range(end, len(lines)):
        line = lines[at]
        if line.step_from(lines[at - 1]) > _WIDEST_STEP or at - end > _MOST_LINES_BETWEEN:
            break
        if line.has_figures or _has_doubtful_figures(line, lines[at - 1]):
            own = _figures([line])
            aligned = sum(any(overlap(one, each) > 0 for each in figures) for one in own)
            if (at > end and not aligned) or _joins_columns(own, figures):
                break
            line.has_figures = True
            end, figures = at + 1, merged(figures + own)
        elif _is_prose(line, figures) or any(
            entry.left > figures[0][0] - 8 * line.size
            and entry.left > lines[start].left + 6 * line.size
            and entry.right > figures[0][0] - line.size
            and entry.left < figures[-1][1]
            and (entry.is_figure or _is_over(entry, figures) or len(line.entries) == 1)
            and not _is_under_words(entry, lines[start:at])
            for entry in line.entries
        ):
            break
    return end


def _is_over(entry: Entry, figures: list[Column]) -> bool:
    return any(overlap(entry.place, each) > -3 for each in figures)


def _is_under_words(entry: Entry, lines: list[TableLine]) -> bool:
    """Whether it belongs to a column of words, whose cells may take several lines."""
    above = [
        each for line in lines[-4:] for each in line.values if overlap(entry.place, each.place) > 0
    ]
    return bool(above) and not any(each.is_figure for each in above)


def _has_doubtful_figures(line: TableLine, above: TableLine) -> bool:
    """In a run of like rows, a count of 2010 is no year, and a lone 3 is no part of a head."""
    figures = [[each.is_figure for each in one.entries] for one in (line, above)]
    is_alike = above.has_figures and figures[0] == figures[1] and line.bold == above.bold
    return is_alike and sum(figures[0][1:]) == 1 and line.step_from(above) < 2.1


def _joins_columns(own: list[Column], figures: list[Column]) -> bool:
    return any(sum(overlap(one, each) > 1 for each in figures) > 1 for one in own)


def _is_prose(line: TableLine, figures: list[Column]) -> bool:
    first = line.entries[0]
    reaches = first.left < figures[0][0] - 8 * line.size and first.right > figures[0][1]
    is_sentence = first.text.endswith((".", "。")) and len(first.text) > 40
    return is_sentence or (reaches and not line.bold and first.right > figures[-1][0])


def _columns(rows: list[TableLine]) -> list[Column]:
    """Those to the right of the labels. Words that stand across columns of figures make none."""
    edge = min(each.left for line in rows for each in line.values)
    if labels := [line.entries[0].right for line in rows if not line.entries[0].is_figure]:
        # A figure to the right of every label is a value, even if it is the first of its line.
        firsts = (line.entries[0] for line in rows)
        edge = min(
            [edge, *(each.left for each in firsts if each.is_figure and each.left > max(labels))]
        )
    if all(
        line.entries[0].is_amount and re.search("[$€£¥%,]", line.entries[0].text) for line in rows
    ):
        edge = 0  # the rows have no labels
    values = [each for line in rows for each in line.entries if not each.is_label(edge)]
    figures = merged([each.place for each in values if each.is_figure])
    words = [each.place for each in values if not each.is_figure]
    return merged(figures + [w for w in words if not any(overlap(w, f) > 0 for f in figures)])


def _start(lines: list[TableLine], free: int, at: int, columns: list[Column]) -> tuple[int, int]:
    """Where the heads begin, and where the body does: labels may stand above its first figures."""
    edge = columns[0][0]
    first = at
    while first > max(free, at - _MOST_LINES_BETWEEN) and not _has_heads(lines[first - 1], columns):
        line = lines[first - 1]
        if _is_prose(line, columns) or lines[first].step_from(line) > _WIDEST_STEP:
            break
        first -= 1
    if (
        first == free
        or not _has_heads(lines[first - 1], columns)
        or _is_title(lines[first - 1], lines[first : at + 1], columns)
        or lines[first].step_from(lines[first - 1]) > _WIDEST_STEP
    ):
        is_wrapped = at > free and lines[at].entries[0].text[0].islower()
        first = at - 1 if is_wrapped and lines[at - 1].entries[-1].right < edge else at
        return first, first
    top = first - 1
    for above in range(top - 1, max(free, first - _MOST_HEAD_LINES) - 1, -1):
        line = lines[above]
        widest = _WIDEST_HEAD_STEP if line.size < 1.1 * lines[top].size else 1.8
        if lines[above + 1].step_from(line) > widest or line.has_figures:
            break
        if _is_title(line, lines[above + 1 : at + 1], columns):
            break
        if _has_heads(line, columns):
            top = above
        elif line.entries[-1].right > edge or top - above > 1 or markers.ends_sentence(line.text):
            break
    return top, first


def _has_heads(line: TableLine, columns: list[Column]) -> bool:
    last, edge = line.entries[-1], columns[0][0]
    if line.has_figures or last.text.endswith(("。", "：")):
        return False
    if len(line.entries) > 1:
        return last.right > edge and last.left > edge - 8 * line.size
    return (
        last.right > edge
        and last.left > edge - 11 * line.size
        and not markers.ends_sentence(last.text)
    )


def _is_title(line: TableLine, below: list[TableLine], columns: list[Column]) -> bool:
    """Centred on the whole table, labels and all, and not the top line of the heads."""
    only, middle = line.entries[0], (min(each.left for each in below) + columns[-1][1]) / 2
    is_apart = only.left < columns[0][0] or line.size > 1.1 * below[0].size or is_unit(only.text)
    return len(line.entries) == 1 and is_apart and abs(only.middle - middle) < 1.5 * line.size


def _is_table(head: list[TableLine], body: list[TableLine]) -> bool:
    rows = [line for line in body if line.has_figures]
    figures = [each for line in rows for each in line.values if each.is_figure]
    if len(_figures(rows)) == 1 and all(re.fullmatch(r"\d{1,3}", each.text) for each in figures):
        numbers = [int(each.text) for each in figures]
        if not head or (len(numbers) > 4 and numbers == sorted(numbers)):
            return False  # a table of contents
    if not any(each.text.strip("-–—") for each in figures):
        return False
    words = sum(len(each.text) for line in body for each in line.values if not each.is_figure)
    if words > 40 * len(figures) and not any(len(line.entries) > 2 for line in head):
        return False  # prose with a number beside it
    if all(line.entries[0].is_amount and line.text.replace(" ", "").isdigit() for line in rows):
        return len(rows) > 2 and bool(head)  # else the scale of a chart
    if len(rows) == 1:
        return len(figures) > 1 and any(len(line.entries) > 1 for line in head)
    return len(figures) >= 1.3 * len(_figures(rows)) and (bool(head) or len(figures) > 2)


def _ends_label(lines: list[TableLine], columns: list[Column]) -> bool:
    """Whether the line under the last row is the rest of that row's label."""
    last, line, *_ = lines
    label = last.entries[0]
    return (
        len(line.entries) == 1
        and not label.is_figure
        and line.entries[0].right < columns[0][0]
        and line.step_from(last) < 1.3
        and (line.size, line.bold) == (last.size, last.bold)
        and not markers.opens_block(line.text)
        and (line.text[0].islower() or last.is_full(line, columns[0][0]))
    )
