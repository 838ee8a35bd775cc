"""Chooses what stands for some parts of a document, within a number of words."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from factdesk.agents.reading.library import Spot, terms_of
from factdesk.agents.reading.outline import Part
from factdesk.agents.reading.quoting import leans_back
from factdesk.agents.reading.summary_units import Piece, opening_parts, pieces_of
from factdesk.contracts.language import count_words

EASY_WORDS = 28  # a longer sentence must say more to earn its place
WORTH = 0.04  # of the best piece's score; below it, the room is better left empty
MOST_PIECES = 4_000  # that are weighed against each other


def summary_of(
    parts: Sequence[Part], words: float, bearing: Mapping[Spot, float] | None = None
) -> list[Piece]:
    """Weightiest first. With `bearing`, only what bears on a topic, from 0 to 1, is taken."""
    opening = opening_parts(parts)
    every = pieces_of(parts, opening)
    leans_on = {piece: before for before, piece in pairwise(every) if _leans(piece, before)}
    pieces = [piece for piece in every if bearing is None or bearing.get(piece.spot)]
    pieces = sorted(pieces, key=lambda piece: -piece.prior)[:MOST_PIECES]
    weights = _term_weights(pieces, len(parts))
    novelty: dict[str, float] = {}
    costs = {piece: _cost(piece) for piece in pieces}
    sizes = dict.fromkeys((piece.part for piece in pieces), 0.0)
    for piece in pieces:
        sizes[piece.part] += (costs[piece] + 1) * (bearing[piece.spot] ** 4 if bearing else 1)
    roots = {at: size**0.45 for at, size in sizes.items()}
    for at in opening.intersection(roots) if bearing is None else ():
        roots[at] *= 1 + 3 / (1 + sum(other < at for other in opening)) ** 0.7
    shares = {at: words * root / sum(roots.values()) for at, root in roots.items()}
    own_terms = {piece: terms_of(piece.text) for piece in pieces}

    def density(piece: Piece) -> float:
        own = (weights[piece.part, term] * novelty.get(term, 1) for term in own_terms[piece])
        return math.fsum(own) / max(costs[piece], 0.7 * EASY_WORDS)

    # Each part is measured by its own best, so that a quiet one is heard too.
    usual = dict.fromkeys(shares, 0.0)
    for piece in pieces:
        usual[piece.part] = max(usual[piece.part], density(piece))

    reach = sum(len(piece.text) for piece in pieces) * EASY_WORDS / max(words, 1) / 2

    def score(piece: Piece) -> float:
        content = (
            1.0 if piece.speaks_for_itself else 0.2 + density(piece) / (usual[piece.part] or 1)
        )
        crowding = 1 + math.pow(spent[piece.part] / shares[piece.part], 2)
        length = math.pow(max(costs[piece] / EASY_WORDS, 1), 0.7)
        on_topic = math.pow(bearing[piece.spot], 2) if bearing else 1
        if bearing is None and piece.line.context.speaker:  # talk has no outline to be spread over
            crowding *= 1 + _nearness(piece, chosen, reach)
        return piece.prior * content * on_topic / crowding / length

    chosen: list[Piece] = []
    spent = dict.fromkeys(shares, 0.0)
    said: set[str] = set()
    left = words
    waiting = {piece: score(piece) for piece in pieces}
    least = (WORTH if bearing else 2 * WORTH) * max(waiting.values(), default=0)
    while waiting:
        # Scores only fall, so a piece that still leads after it is weighed again is the best.
        piece = max(waiting, key=waiting.__getitem__)
        if (now := score(piece)) < waiting[piece] - 1e-9:
            waiting[piece] = now
            continue
        if waiting.pop(piece) < least:
            break
        together = [piece]
        while (before := leans_on.get(together[0])) and before.text not in said:
            together.insert(0, before)
        if sum(map(_cost, together)) <= left and piece.text not in said:
            for each in together:
                chosen.append(each)
                said.add(each.text)
                spent[piece.part] += 0 if each.introduces else _cost(each)
                left -= _cost(each)
                for term in terms_of(each.text):
                    novelty[term] = novelty.get(term, 1) * 0.3
            waiting = {each: value for each, value in waiting.items() if costs[each] <= left}
    return chosen


def _leans(piece: Piece, before: Piece) -> bool:
    """In written English. A Chinese paragraph is one quote, and in talk most sentences lean."""
    is_prose = piece.spot.origin.language == "en" and not piece.line.context.speaker
    return is_prose and piece.spot.row == before.spot.row and leans_back(piece.text)


def _nearness(piece: Piece, chosen: Sequence[Piece], reach: float) -> float:
    """To what has been quoted. `reach` is half the characters between evenly spread quotes."""
    distances = (abs(piece.span[0] - each.span[0]) for each in chosen if not each.introduces)
    return sum(math.exp(-((distance / reach) ** 2)) for distance in distances)


def _cost(piece: Piece) -> float:
    lead = piece.spot.statement.lead
    return count_words(piece.text) + (
        count_words(lead.quote) if lead and piece.spot.origin.law else 0
    )


def _term_weights(pieces: Sequence[Piece], parts: int) -> dict[tuple[int, str], float]:
    """A word counts in a part for being said often there, and more where few other parts say it."""
    counts = Counter((piece.part, term) for piece in pieces for term in terms_of(piece.text))
    spread = Counter(term for _, term in counts)

    def weight(count: int, term: str) -> float:
        # Short words are mostly those that any text has: "think", "going", 们.
        substance = min(max(len(term) - 3, 0) / 3, 1) if term.isascii() else float(len(term) > 1)
        return substance * math.log1p(count - 0.7) * math.log(1.5 + parts / spread[term])

    return {(part, term): weight(count, term) for (part, term), count in counts.items()}
