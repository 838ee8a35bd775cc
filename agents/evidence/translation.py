"""Finds the evidence for a claim in sources of the other language."""

from collections.abc import Sequence

import numpy as np

from factdesk.agents.evidence.evidence import Evidence, Wanted, with_surroundings
from factdesk.agents.evidence.reading import Line
from factdesk.agents.models.client import Models
from factdesk.agents.text.quantities import implies

MOST_EMBEDDED = 600
READ_WHOLE = 3
SHARED_FIGURE = 0.15  # in units of cosine similarity
NEARLY_AS_CLOSE = 0.1


async def gather_across(wanted: Wanted, lines: Sequence[Line], models: Models) -> Evidence:
    """Figures and Latin names survive translation, so lines that have them are searched first."""
    if len(lines) <= READ_WHOLE:
        return Evidence(wanted, with_surroundings(list(lines)), [])
    anchors = {line: _anchors(wanted, line) for line in lines}
    lines = sorted(lines, key=lambda line: -anchors[line])[:MOST_EMBEDDED]
    vectors = await models.embed("embed", [wanted.text, *(line.text for line in lines)])
    scores = vectors[1:] @ vectors[0] + SHARED_FIGURE * np.array([anchors[x] for x in lines])
    best = np.argsort(-scores, kind="stable")[:READ_WHOLE]
    chosen = [lines[at] for at in best if scores[at] >= scores[best[0]] - NEARLY_AS_CLOSE]
    return Evidence(wanted, with_surroundings(chosen), [])


def _anchors(wanted: Wanted, line: Line) -> float:
    """The share of the claim's figures that the line gives, and a little for shared words."""
    given = sum(any(implies(stated, f) for stated in line.figures) for f in wanted.figures)
    return given / (len(wanted.figures) or 1) + min(len(wanted.terms & line.terms), 3) / 6
