"""A table's cell is checked as a sentence that names its row and its column."""

from factdesk.agents.evidence.reasons import reason
from factdesk.agents.text.years import is_date
from factdesk.contracts.draft import Draft
from factdesk.contracts.language import language_of
from factdesk.contracts.tables import Cell, cells_of, mid_sentence


def checked_heads(draft: Draft) -> set[str]:
    """The table heads whose every word is part of a cell's claim."""
    heads = set()
    for section in draft.sections:
        texts = {sentence.id: sentence.text for sentence in section.sentences}
        kinds = {sentence.id: sentence.kind for sentence in section.sentences}
        for rows in (block.rows for block in section.blocks):
            for cell in (c for c in cells_of(rows, texts) if kinds[c.sentence_id] == "claim"):
                above_and_beside = (rows[0][cell.column], rows[cell.row][0])
                heads |= {id_ for id_ in above_and_beside if kinds[id_] == "frame"}
    return heads


def cell_sentences(draft: Draft) -> dict[str, str]:
    """By the id of each cell."""
    found: dict[str, str] = {}
    for section in draft.sections:
        texts = {sentence.id: sentence.text for sentence in section.sentences}
        cells = (cell for block in section.blocks for cell in cells_of(block.rows, texts))
        found |= {cell.sentence_id: _spelled_out(cell) for cell in cells}
    return found


def _spelled_out(cell: Cell) -> str:
    """Entailment models misread a table's shorthand both ways."""
    language = language_of(f"{cell.subject} {cell.aspect} {cell.value}")
    key = "dated_cell" if is_date(cell.aspect) else "cell"
    subject, aspect = map(mid_sentence, (cell.subject, cell.aspect))
    return reason(key, language, subject=subject, aspect=aspect, value=cell.value)
