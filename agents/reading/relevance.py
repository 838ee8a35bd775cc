"""How much each statement of a document bears on a topic."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from factdesk.agents.reading.figures import amounts_in
from factdesk.agents.reading.library import Spot
from factdesk.agents.reading.outline import Line
from factdesk.agents.reading.query import Query
from factdesk.agents.reading.search import Hit
from factdesk.contracts.language import count_words

REACH_WORDS = 300  # how far a mention reaches in running talk
ALIKE = 0.55  # of the way from the usual cosine to the best
LEAST = 0.35  # of the best statement's bearing


def bearing_of(query: Query, lines: Sequence[Line], hits: Sequence[Hit]) -> dict[Spot, float]:
    """From 0 to 1: by its own words, its headings or its neighbours."""
    if not lines:
        return {}
    own = _scaled(np.array([query.topic.share(line.spot.statement.in_full) ** 2 for line in lines]))
    alike = np.zeros(len(lines), np.bool_)
    if likeness := query.likeness:
        cosines = np.array([likeness.of(line.spot.row, line.spot.at) for line in lines])
        closeness = _scaled(np.maximum(cosines - np.median(cosines), 0))
        own, alike = (own + closeness) / 2, (closeness > ALIKE) & (cosines > 0.45)
    logits = {hit.spot: hit.logit for hit in hits}
    best = max(logits.values(), default=0)
    own += np.array([np.exp((logits.get(line.spot, -np.inf) - best) / 3) for line in lines]) / 2
    headed = np.array([query.topic.share(" ".join(line.context.headings)) for line in lines])
    under_its_heading = (headed / max(headed.max(), 0.6)) ** 3
    total = _scaled(_scaled(own) + _scaled(_around(lines, own)) + 1.5 * under_its_heading)
    # A figure on the topic is worth having wherever it stands: 研发经费 for 科技创新.
    has_figure = np.array(
        [
            amounts_in(line.text) > 0 if is_alike else False
            for line, is_alike in zip(lines, alike, strict=True)
        ]
    )
    total = np.maximum(total, 0.7 * has_figure)
    return {
        line.spot: float(value) for line, value in zip(lines, total, strict=True) if value >= LEAST
    }


def _scaled(values: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = values / (values.max() or 1)
    return scaled


def _around(lines: Sequence[Line], own: np.ndarray) -> np.ndarray:
    """The mean of a statement's neighbours under the same heading, the nearer counting more."""
    sections: dict[object, list[int]] = defaultdict(list)
    for at, line in enumerate(lines):
        sections[line.spot.document, line.context.headings].append(at)
    places = np.cumsum([count_words(line.text) for line in lines])
    around = np.zeros(len(lines))
    for members in sections.values():
        for start in range(0, len(members), 500):  # in slices, to bound the matrix
            some, near = members[start : start + 500], members[max(start - 100, 0) : start + 600]
            # What follows a mention is more often about it than what goes before.
            distances = places[some, None] - places[None, near]
            closeness = np.exp(-((distances / np.where(distances > 0, 1, 0.4) / REACH_WORDS) ** 2))
            around[some] = closeness @ own[near] ** 2 / (closeness.sum(axis=1) + 2)
    return around
