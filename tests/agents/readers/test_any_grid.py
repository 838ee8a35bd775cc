"""Whatever a grid holds, it is read, no figure is lost, and tables agree with the text."""

import random
import re

import pytest

from factdesk.agents.readers.assembly import assemble
from factdesk.agents.readers.cells import Cell, spread
from factdesk.agents.readers.pieces import Extract, Piece
from factdesk.agents.readers.tables import sheet_pieces, table_pieces

TEXTS = (
    "||||||$|)|%|—|Port|Total|Fees:|2023|2024|(in millions)|单位：万元|申请材料|•|#|#|#|#|(#|# $"
)
FIGURE = re.compile(r"7\d{3}")


def random_grid(seed):
    chance, figures = random.Random(seed), iter(range(7001, 8000))

    def cell():
        text = chance.choice(TEXTS.split("|")).replace("#", str(next(figures)))
        across, down = chance.choice([1, 1, 1, 1, 2, 3]), chance.choice([1] * 9 + [2])
        return Cell.of(text, is_bold=chance.random() < 0.2), across, down

    return spread(
        [[cell() for _ in range(chance.randint(0, 6))] for _ in range(chance.randint(0, 8))]
    )


def check(grid, pieces_of):
    given = {found for row in grid for cell in row for found in FIGURE.findall(cell.text)}
    document = assemble(Extract([Piece("Fares rose."), *pieces_of(grid)]))
    assert set(FIGURE.findall(document.text)) == given, [[c.text for c in row] for row in grid]
    for table in document.tables:
        for row in table.rows:
            assert len(row.cells) == len(table.heads)
            assert all(cell in document.text[row.start : row.end] for cell in row.cells)


@pytest.mark.parametrize("pieces_of", [sheet_pieces, table_pieces])
def test_no_figure_is_lost(pieces_of):
    for seed in range(1000):
        check(random_grid(seed), pieces_of)
