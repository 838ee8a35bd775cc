"""Tables. A cell's sentence holds both its heads, so no head says more than was checked."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from factdesk.agents.llm.replies import plain
from factdesk.agents.roles.writer.prose.guards import LONGEST_CHARACTERS
from factdesk.agents.roles.writer.prose.sentences import SentenceBuilder
from factdesk.agents.roles.writer.prose.shapes import Table
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.years import is_date, is_measure
from factdesk.contracts.draft import Layout, Section, Sentence
from factdesk.contracts.language import count_words
from factdesk.contracts.tables import cell_sentence, cells_of

MOST_ROWS = 10
MOST_COLUMNS = 6
MOST_CHARTS = 2
LONGEST_HEAD_WORDS = 8
FEWEST_CELLS = 2

_NOTHING = re.compile(r"\W*|n/?a|unknown|not (?:given|stated|available)|未知|不详|未提及", re.I)


def lay_out(table: Table, builder: SentenceBuilder) -> Section:
    material = builder.material
    outlined = material.request.section
    over_time = outlined.form == "indicators"
    cells: dict[tuple[str, str], Sentence] = {}
    for cell in table.cells[: MOST_ROWS * MOST_COLUMNS]:
        subject, aspect, value = map(_label, (cell.subject, cell.aspect, cell.text))
        heads_fit = all(0 < count_words(head) <= LONGEST_HEAD_WORDS for head in (subject, aspect))
        # Few options and many aspects read best with the options across the top.
        place = (subject, aspect) if over_time else (aspect, subject)
        if heads_fit and not _NOTHING.fullmatch(value) and place not in cells:
            text = cell_sentence(subject, aspect, value, material.language)
            if sentence := builder.fact(text, material.cited(cell.evidence) or [], subject):
                cells[place] = sentence

    rows = list(dict.fromkeys(row for row, _ in cells))[:MOST_ROWS]
    columns = list(dict.fromkeys(column for _, column in cells))[:MOST_COLUMNS]
    if over_time:
        columns.sort(key=lambda column: [q.value for q in quantities(column)])
    heads = {text: Sentence(builder.id_for(text), "frame", text) for text in (*columns, *rows)}
    grid = [("", *(heads[column].id for column in columns))]
    for row in rows:
        ids = (cells[row, column].id if (row, column) in cells else "" for column in columns)
        grid.append((heads[row].id, *ids))
    sentences = {s.id: s for s in (*heads.values(), *cells.values())}
    block = Layout("table", rows=tuple(grid))
    return tidied(Section(outlined.id, outlined.title, tuple(sentences.values()), (block,)))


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
    """Without the rows and columns that no cell vouches for, and with charts of what is left."""
    sentences = {sentence.id: sentence for sentence in section.sentences}
    blocks: list[Layout] = []
    for block in section.blocks:
        if block.kind == "table":
            blocks += _table_and_charts(block, sentences)
        elif block.kind != "chart":
            blocks.append(block)
    placed = {id_ for b in blocks for ids in (b.sentence_ids, *b.rows) for id_ in ids}
    titles = {section.title, *(block.title for block in blocks)}
    kept = tuple(
        s for s in section.sentences if s.id in placed or (s.is_heading and s.text in titles)
    )
    return replace(section, sentences=kept, blocks=tuple(blocks))


def _table_and_charts(block: Layout, sentences: Mapping[str, Sentence]) -> Iterator[Layout]:
    cells = list(cells_of(block.rows, {id_: s.text for id_, s in sentences.items()}))
    if len(cells) < FEWEST_CELLS:
        return
    rows, columns = sorted({0, *(c.row for c in cells)}), sorted({0, *(c.column for c in cells)})
    yield replace(block, rows=tuple(tuple(block.rows[r][c] for c in columns) for r in rows))
    series = ([cell for cell in cells if cell.row == row and is_date(cell.aspect)] for row in rows)
    charted = [each for each in series if _is_series([cell.value for cell in each])]
    for each in sorted(charted, key=len, reverse=True)[:MOST_CHARTS]:
        yield Layout("chart", tuple(cell.sentence_id for cell in each))


def _is_series(values: Sequence[str]) -> bool:
    figures = [[q for q in quantities(value) if is_measure(q)] for value in values]
    if len(figures) < FEWEST_CELLS or any(len(each) != 1 for each in figures):
        return False
    return len({each[0].unit for each in figures}) == 1
