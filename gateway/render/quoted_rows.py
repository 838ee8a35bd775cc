"""Quoted rows of one table are set as a table again."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from factdesk.contracts.report import ReportBlock, ReportSentence
from factdesk.gateway.render.elements import Element, Line, Paragraph, Table, Text
from factdesk.gateway.render.flow import Flow, Piece
from factdesk.gateway.render.statements import WARNINGS, Statements

MOST_COLUMNS = 8

# As the readers write a row: "caption — group — head: value; head: value".
_CELL_END, _HEAD_END, _ABOVE = re.compile("; |；"), re.compile(": |："), " — "


class _Row(NamedTuple):
    above: str
    heads: tuple[str, ...]
    values: tuple[str, ...]


@dataclass(frozen=True)
class QuotedRows:
    sentences: tuple[ReportSentence, ...]


def with_rows_joined(
    flow: Flow, sentences: Mapping[str, ReportSentence]
) -> Iterator[Piece | QuotedRows]:
    def table(piece: Piece) -> object:
        """The same for neighbours that differ only in their values."""
        if not isinstance(piece, ReportBlock) or piece.kind not in ("paragraph", "list"):
            return None
        own = {_table_of(sentences[id_], flow) for id_ in piece.sentence_ids}
        return own.pop() if len(own) == 1 else None

    for key, run in groupby(flow.pieces, table):
        pieces = list(run)
        blocks = [each for each in pieces if key and isinstance(each, ReportBlock)]
        rows = tuple(sentences[id_] for block in blocks for id_ in block.sentence_ids)
        if len(rows) > 1 and not any(block.numbered for block in blocks):
            yield QuotedRows(rows)
        else:
            yield from pieces


def rows_table_of(quoted: QuotedRows, flow: Flow, setter: Statements) -> Iterator[Element]:
    rows = [(each, row) for each in quoted.sentences if (row := _row_of(each))]
    first, row = rows[0]
    above = row.above if row.above not in first.attributed_to else ""
    told = [flow.topics.get(first.id, ""), flow.in_run[first.id].setting, above]
    if opening := setter.say.join("comma", told):
        yield Paragraph((Text(opening + setter.say("colon").rstrip()),), "opening")
    body = (
        ((setter.excerpt(each, Text(row.values[0])),), *_lines(row.values[1:]))
        for each, row in rows
    )
    yield Table((_lines(row.heads), *body), "grid")


def _lines(texts: Iterable[str]) -> tuple[Line, ...]:
    return tuple((Text(text),) for text in texts)


def _table_of(sentence: ReportSentence, flow: Flow) -> Sequence[object] | None:
    """None for a row that needs its own attribution or label, for which a table has no room."""
    in_run, row = flow.in_run.get(sentence.id), _row_of(sentence)
    if not row or not in_run or (in_run.labelled and sentence.basis in WARNINGS):
        return None
    return sentence.citations[0].source_id, sentence.setting, sentence.part, row.above, row.heads


def _row_of(sentence: ReportSentence) -> _Row | None:
    first = next(iter(sentence.citations), None)
    if not first or first.locator.row is None or first.quote != sentence.text or sentence.answer:
        return None
    opening, *rest = _CELL_END.split(sentence.text)
    above, _, label = opening.rpartition(_ABOVE)
    corner, *cells = (_HEAD_END.split(cell) for cell in (label, *rest))
    cells.insert(0, ["", *corner] if len(corner) == 1 else corner)
    # A value that holds these marks itself cannot be told from a cell.
    if not 1 < len(cells) <= MOST_COLUMNS or any(len(cell) != 2 for cell in cells):
        return None
    heads, values = zip(*cells, strict=True)
    return _Row(above, heads, values)
