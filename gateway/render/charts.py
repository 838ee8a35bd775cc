"""Charts are drawn from a table's cells, and only from those that passed the fact check."""

from collections.abc import Sequence

from msgspec.structs import replace

from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.years import is_measure
from factdesk.contracts.report import ReportBlock, ReportPoint, ReportSection
from factdesk.contracts.tables import Cell, cells_of

FEWEST_POINTS = 2
LONGEST_BAR = 32  # characters


def charted(section: ReportSection) -> ReportSection:
    """With each chart's points, and without a chart that has too few."""
    texts = {sentence.id: sentence.text for sentence in section.sentences}
    sound = {sentence.id for sentence in section.sentences if sentence.verdict == "supported"}
    cells = [c for b in section.blocks for c in cells_of(b.rows, texts) if c.sentence_id in sound]
    blocks = (_chart(b, cells) if b.kind == "chart" else b for b in section.blocks)
    return replace(section, blocks=tuple(block for block in blocks if block))


def _chart(block: ReportBlock, cells: Sequence[Cell]) -> ReportBlock | None:
    points, measured = [], ""
    drawn = [cell for cell in cells if cell.sentence_id in block.sentence_ids]
    of_one_subject = len({cell.subject for cell in drawn}) == 1
    for cell in drawn:
        figures = [figure for figure in quantities(cell.value) if is_measure(figure)]
        if len(figures) == 1:
            measured, label = (cell.subject, cell.aspect)[:: 1 if of_one_subject else -1]
            point = ReportPoint(cell.sentence_id, label, figures[0].value, cell.value)
            points.append(point)
    if len(points) < FEWEST_POINTS:
        return None
    ids = tuple(point.sentence_id for point in points)
    return replace(block, sentence_ids=ids, text=measured, points=tuple(points))


def bars(points: Sequence[ReportPoint]) -> str:
    """In plain text, from zero. A bar below zero is hollow."""
    largest = max(abs(point.value) for point in points) or 1
    width = max(len(point.label) for point in points)
    return "\n".join(
        f"{point.label:<{width}} "
        + ("█" if point.value >= 0 else "░") * round(LONGEST_BAR * abs(point.value) / largest)
        + f" {point.written}"
        for point in points
    )
