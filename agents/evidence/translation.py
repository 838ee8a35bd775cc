"""Finds the evidence for a claim in sources of the other language."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from factdesk.agents.evidence.evidence import Wanted, with_surroundings
from factdesk.agents.evidence.reading import Line
from factdesk.agents.models.client import Models
from factdesk.agents.text.quantities import Quantity
from factdesk.agents.text.quantity_agreement import implies
from factdesk.agents.text.years import is_measure

MOST_EMBEDDED = 600
READ_WHOLE = 3
SHARED_FIGURE = 0.15  # in units of cosine similarity
NEARLY_AS_CLOSE = 0.1
RELATED = 0.55  # among many lines, an unrelated one comes up to about here


async def gather_across(wanted: Wanted, lines: Sequence[Line], models: Models) -> list[Line]:
    """Figures and Latin names survive translation, so lines that have them are searched first."""
    if len(lines) <= READ_WHOLE:
        return with_surroundings(list(lines))
    anchors = {line: _anchors(wanted, line) for line in lines}
    amounts = list(filter(is_measure, wanted.figures))
    giving = [x for x in lines if any(_is_equal(s, f) for s in x.figures for f in amounts)]
    lines = sorted(giving or lines, key=lambda line: -anchors[line])[:MOST_EMBEDDED]
    likeness = await models.similarity("embed", wanted.text, [line.text for line in lines])
    scores = likeness + SHARED_FIGURE * np.array([anchors[x] for x in lines])
    best = [at for at in np.argsort(-scores, kind="stable")[:READ_WHOLE] if scores[at] >= RELATED]
    chosen = [lines[at] for at in best if scores[at] >= scores[best[0]] - NEARLY_AS_CLOSE]
    return with_surroundings(chosen)


def _is_equal(stated: Quantity, claimed: Quantity) -> bool:
    return implies(stated, replace(claimed, bound="about"))


def _anchors(wanted: Wanted, line: Line) -> float:
    """The share of the claim's figures that the line gives, and a little for shared words."""
    given = sum(map(line.gives, wanted.figures))
    return given / (len(wanted.figures) or 1) + min(len(wanted.terms & line.terms), 3) / 6
