"""How much a change matters, and the order that tells a reader most in the fewest changes."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from factdesk.agents.reading.changes.edits import DUTIES, Edit, Tokens, net, tokens_of
from factdesk.agents.reading.changes.units import FIGURE, Unit
from factdesk.agents.text.terms import STOP_WORDS

RARER = 2  # times as often as the other edition, from which a term is this one's own
MOST_USES = 9
LATER_USE = 0.6
CLAUSE_TOKENS = 4
TELLING_TERMS = 3  # a change is weighed by its strongest new terms, not by its length
USUAL_WORDS = 40  # a longer change must say more to earn its room
SAME_PART = 0.85  # what is left of a change's weight for each one before it under its heading
SAME_PROVISION = 0.7

_UNTELLING = STOP_WORDS.union(DUTIES)


@dataclass
class Weighed:
    """`terms` are those that it brings in or takes away. Each counts for one change only."""

    base: float
    terms: dict[str, float] = field(default_factory=dict)
    words: float = 0
    part: object = None
    provision: object = None


class Vocabulary:
    """The terms of one edition that the other hardly has. One that recurs is an institution."""

    def __init__(self, own: Sequence[Unit], other: Sequence[Unit]) -> None:
        known = Counter(term for unit in other for term in set(_terms(tokens_of([unit]))))
        self._users = defaultdict(list)
        for unit in own:
            for term in set(_terms(tokens_of([unit]))):
                self._users[term].append(unit)
        growth = max(len(own) / (len(other) or 1), 1)
        self._weights = {
            term: math.log(min((1 + len(users)) / (1 + known[term] * growth), MOST_USES))
            * (0.5 if " " in term else 1)
            for term, users in self._users.items()
            if len(users) > RARER * known[term] * growth
        }

    def weights(self, units: Sequence[Unit], runs: Iterable[Tokens]) -> dict[str, float]:
        """A term counts in full where it is brought in: at its first use in its part."""
        weights = {}
        for term in (term for run in runs for term in _terms(run) if term in self._weights):
            first = next((u for u in self._users[term] if u.headings == units[0].headings), None)
            weights[term] = self._weights[term] * (1 if first in units else LATER_USE)
        return weights


def weight_of_edits(edits: Sequence[Edit], size: int) -> float:
    """A figure or a duty that took the place of another is what a reader must not miss."""
    change = net(edits)
    before, after = ({t for t in side if t.startswith(FIGURE)} for side in change)
    swapped = before and after
    dated = all(token.endswith("date") for token in before | after)
    figures = (3.5 if dated else 7) if swapped else 2 if before or after else 0
    forces = [Counter(DUTIES[token] for token in side if token in DUTIES) for side in change]
    # In a sentence that was written anew, the small words differ by chance.
    pointed = len(change.tokens) <= max(4, size / 10) or any(
        edit.old and edit.new and all(token in DUTIES for token in edit.tokens) for edit in edits
    )
    duty = 0 if forces[0] == forces[1] else 6 if pointed else 1.5
    # Words put in or taken out add or drop a condition; words exchanged may be only wording.
    clause = 1.5 * any(abs(len(edit.old) - len(edit.new)) >= CLAUSE_TOKENS for edit in edits)
    return max(figures, duty) + clause + min(len(change.tokens), 10) / 10


def weight_of_rule(tokens: Tokens) -> float:
    """Of a unit that was added or dropped whole."""
    return 1 + 0.7 * any(token in DUTIES for token in tokens) + 0.7 * _has_figure(tokens)


def in_order(changes: Sequence[Weighed]) -> Iterator[tuple[int, float]]:
    """Each one's index and what it adds to those before it."""
    told: set[str] = set()
    parts, provisions = Counter[object](), Counter[object]()

    def gain(change: Weighed) -> float:
        fresh = heapq.nlargest(TELLING_TERMS, (w for t, w in change.terms.items() if t not in told))
        weight = change.base + sum(w / rank for rank, w in enumerate(fresh, 1))
        repeats = SAME_PART ** min(parts[change.part], 5)
        repeats *= SAME_PROVISION ** min(provisions[change.provision], 3)
        return float(weight * repeats / max(change.words / USUAL_WORDS, 1) ** 0.4)

    # Gains only fall, so one that is still the best when worked out again is the best.
    heap = [(-gain(change), at) for at, change in enumerate(changes)]
    heapq.heapify(heap)
    while heap:
        _, at = heapq.heappop(heap)
        change, weight = changes[at], gain(changes[at])
        if heap and weight < -heap[0][0]:
            heapq.heappush(heap, (-weight, at))
            continue
        yield at, weight
        told.update(change.terms)
        parts[change.part] += 1
        provisions[change.provision] += 1


def _has_figure(tokens: Tokens) -> bool:
    return any(token.startswith(FIGURE) for token in tokens)


def _terms(tokens: Tokens) -> Iterator[str]:
    def telling(token: str) -> bool:
        return len(token) > 1 and token[0] != FIGURE and token not in _UNTELLING

    yield from filter(telling, tokens)
    yield from (f"{a} {b}" for a, b in pairwise(tokens) if telling(a) and telling(b))
