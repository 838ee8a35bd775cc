"""A model's table, a grid of needs, and old wording beside new."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from factdesk.contracts.report import ReportBlock, ReportSentence
from factdesk.contracts.tables import cells_of
from factdesk.gateway.render.changes import Edition, heads_of, row_of
from factdesk.gateway.render.elements import Element, Line, Paragraph, Statement, Style, Table, Text
from factdesk.gateway.render.grid import Cell, grid_of
from factdesk.gateway.render.statements import Statements
from factdesk.gateway.render.text import unwrap

_NONE: Line = (Text("—"),)


def table_of(rows: Sequence[Sequence[str]], setter: Statements) -> Iterator[Element]:
    """A cell is a whole sentence, of which the table shows the value."""
    sentences, say = setter.sentences, setter.say
    texts = {id_: sentences[id_].text for row in rows for id_ in row if id_}
    values = {cell.sentence_id: cell.value for cell in cells_of(rows, texts)}
    width = max(map(len, rows))
    padded = [(*row, *[""] * (width - len(row))) for row in rows]
    single = {id_ for id_ in texts if sentences[id_].basis == "single_source"}
    if values and single >= set(values):  # a mark on every cell would set none apart
        single = set()

    def cell(id_: str, is_head: bool) -> Line:
        if not id_:
            return _NONE if values and not is_head else ()
        sentence = sentences[id_]
        if id_ in values:
            shown = setter.excerpt(sentence, Text(unwrap(values[id_])))
        elif sentence.quoted and sentence.basis != "superseded":
            shown = setter.sentence(sentence)
        else:
            return (setter.sentence(sentence, unwrap(sentence.attribution)),)
        return (replace(shown, aside="†" * (id_ in single)),)

    cells = [[cell(id_, not at) for id_ in row] for at, row in enumerate(padded)]
    columns = map(_marked_once, zip(*cells, strict=True))
    yield Table(tuple(zip(*columns, strict=True)))
    empty = bool(values) and not all(map(all, padded[1:]))
    if notes := ["table_single"] * bool(single) + ["table_empty"] * empty:
        yield Paragraph((Text(say.join("space", map(say, notes))),), "note")


def _marked_once(column: Sequence[Line]) -> Sequence[Line]:
    """Where all its cells cite the same places, the column's head carries the mark."""
    head, *body = column
    marks = [part.mark for line in body for part in line if isinstance(part, Statement)]
    is_cited = any(isinstance(part, Statement) and part.mark for part in head)
    if is_cited or len(marks) < 2 or len(set(marks)) > 1 or marks[0] is None:
        return column
    bare = (
        tuple(replace(part, mark=None) if isinstance(part, Statement) else part for part in line)
        for line in body
    )
    return [(*head, marks[0]), *bare]


def grid_table_of(block: ReportBlock, setter: Statements) -> Iterator[Element]:
    def cell(given: Cell | None) -> Line:
        if given is None:
            return ()
        shown = setter.excerpt(given.sentence, Text(given.value))
        if shown.mark and given.is_excerpt:
            first, *others = shown.mark.notes
            notes = (replace(first, quote=given.sentence.text), *others)
            shown = replace(shown, mark=replace(shown.mark, notes=notes))
        return (replace(shown, aside=setter.say.aside("", given.aside)),)

    grid = grid_of(block, setter.sentences, setter.say)
    yield Table(tuple(tuple(map(cell, row)) for row in grid.rows), "grid")
    if grid.note:
        yield Paragraph((Text(grid.note),), "note")


def changes_table_of(
    sentences: Sequence[ReportSentence], topics: Mapping[str, str], setter: Statements
) -> Table:
    say = setter.say

    def side(edition: Edition | None, style: Style, stated: ReportSentence | None) -> Line:
        if edition is None:
            return _NONE
        place = Text(edition.place and edition.place + say("colon"), "label")
        words = [Text(text, style if marked else "quoted") for text, marked in edition.pieces]
        mark = setter.mark(edition.citations)
        if stated is None:
            return (place, *words, mark)
        return (place, replace(setter.excerpt(stated, *words), mark=mark))

    heads = heads_of(list(setter.sentences.values()), setter.sources, say)
    rows: list[tuple[Line, ...]] = [tuple((Text(head),) for head in heads)]
    for row in (row_of(sentence, say) for sentence in sentences):
        topic = topics.get(row.sentence.id)
        kind = (Text(say(f"change_{row.kind}")), *([Text(f"\n{topic}", "label")] if topic else []))
        # The claim is the new wording, or the old one if there is no new.
        old = side(row.old, "old", None if row.new else row.sentence)
        rows.append((kind, old, side(row.new, "new", row.sentence)))
    return Table(tuple(rows), "changes")
