"""Tables. A cell's sentence holds both its heads, so no head says more than was checked."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from factdesk.agents.llm.replies import plain
from factdesk.agents.roles.writer.prose.guards import LONGEST_CHARACTERS, subject_fault
from factdesk.agents.roles.writer.prose.sentences import SentenceBuilder
from factdesk.agents.roles.writer.prose.shapes import Cell
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.years import is_date, is_measure
from factdesk.contracts.draft import Layout, Section, Sentence
from factdesk.contracts.language import count_words
from factdesk.contracts.tables import cell_sentence, cells_of

MOST_ROWS = 14
MOST_COLUMNS = 6
MOST_CHARTS = 2
LONGEST_HEAD_WORDS = 8
FEWEST_CELLS = 2

_NOTHING = re.compile(r"\W*|n/?a|unknown|not (?:given|stated|available)|未知|不详|未提及", re.I)


def lay_out(offered: Sequence[Cell], chart: str, builder: SentenceBuilder) -> Section:
    """A table, and a chart of the row or column whose head is `chart`."""
    material = builder.material
    cells: dict[tuple[str, str], Sentence] = {}
    offered = offered[: MOST_ROWS * MOST_COLUMNS]
    passages = [
        [c for c in material.cited(cell.evidence) or [] if not c.program] for cell in offered
    ]
    pairs = list(zip(offered, passages, strict=True))
    subjects = ((_label(cell.subject), cited) for cell, cited in pairs if cited)
    vouched = {name for name, cited in subjects if not subject_fault(name, cited, material)}
    for cell, cited in pairs:
        subject, aspect, value = map(_label, (cell.subject, cell.aspect, cell.text))
        heads_fit = all(0 < count_words(head) <= LONGEST_HEAD_WORDS for head in (subject, aspect))
        if heads_fit and not _NOTHING.fullmatch(value) and (subject, aspect) not in cells:
            text = cell_sentence(subject, aspect, value, material.language)
            # A passage that names no row at all may stand in one that another passage names.
            is_free = all(subject_fault(each, cited, material) for each in vouched)
            to_find = "" if subject in vouched and is_free else subject
            if sentence := builder.fact(text, cited, to_find):
                cells[subject, aspect] = sentence

    rows, columns = (list(dict.fromkeys(place[side] for place in cells)) for side in (0, 1))
    charted = [_label(chart)] if chart else []
    if all(map(is_date, columns)):
        columns.sort(key=lambda column: [q.value for q in quantities(column)])
        if material.kind == "indicators" and not charted:
            charted = sorted(rows, key=lambda row: -sum(row == subject for subject, _ in cells))
    elif len(columns) > len(rows):  # the longer side runs down the page
        rows, columns, cells = columns, rows, {(a, s): each for (s, a), each in cells.items()}
    rows, columns = rows[:MOST_ROWS], columns[:MOST_COLUMNS]
    heads = {text: Sentence(builder.id_for(text), "frame", text) for text in (*columns, *rows)}
    ids = {(r, c): cells[r, c].id if (r, c) in cells else "" for r in rows for c in columns}
    grid = [("", *(heads[column].id for column in columns))]
    grid += [(heads[row].id, *(ids[row, column] for column in columns)) for row in rows]
    series = ([id_ for at, id_ in ids.items() if id_ and head in at] for head in charted)
    charts = [Layout("chart", tuple(each)) for each in series][:MOST_CHARTS]
    sentences = {s.id: s for s in (*heads.values(), *cells.values())}
    blocks = (Layout("table", rows=tuple(grid)), *charts)
    return tidied(Section("", "", tuple(sentences.values()), blocks))


def reworded_cell(section: Section, old: Sentence, said: str) -> str:
    """The cell's sentence with a new value under the same heads; empty if `old` is no cell."""
    texts = {sentence.id: sentence.text for sentence in section.sentences}
    for cell in (cell for block in section.blocks for cell in cells_of(block.rows, texts)):
        if cell.sentence_id == old.id and (value := _label(said)):
            heads = old.text.removesuffix(cell.value)
            return heads + value.removeprefix(heads)
    return ""


def _label(text: str) -> str:
    return plain(text[:LONGEST_CHARACTERS]).rstrip(".。:：")


def tidied(section: Section) -> Section:
    """Without the rows and columns that no cell vouches for, and charts of what is no series."""
    texts = {sentence.id: sentence.text for sentence in section.sentences}
    values: dict[str, str] = {}
    blocks: list[Layout] = []
    title = ""
    for block in section.blocks:
        title, kept_block = block.title or title, block
        if block.kind == "table":
            cells = list(cells_of(block.rows, texts))
            if len(cells) < FEWEST_CELLS:
                continue
            values |= {cell.sentence_id: cell.value for cell in cells}
            rows, columns = (
                sorted({0, *side}) for side in zip(*((c.row, c.column) for c in cells), strict=True)
            )
            kept_block = replace(
                block, rows=tuple(tuple(block.rows[r][c] for c in columns) for r in rows)
            )
        elif block.kind == "chart" and not _is_series(
            [values.get(i, "") for i in block.sentence_ids]
        ):
            continue
        blocks.append(replace(kept_block, title=title))
        title = ""
    placed = {id_ for b in blocks for ids in (b.sentence_ids, *b.rows) for id_ in ids}
    titles = {section.title, *(block.title for block in blocks)}
    kept = tuple(
        s for s in section.sentences if s.id in placed or (s.is_heading and s.text in titles)
    )
    return replace(section, sentences=kept, blocks=tuple(blocks))


def _is_series(values: Sequence[str]) -> bool:
    figures = [[q for q in quantities(value) if is_measure(q)] for value in values]
    if len(figures) < FEWEST_CELLS or any(len(each) != 1 for each in figures):
        return False
    return len({each[0].unit for each in figures}) == 1
