"""Follows a name found in one passage to the passage that answers the rest of the question."""

from dataclasses import dataclass

import numpy as np

from factdesk.agents.reading.keywords import best_rows, held
from factdesk.agents.reading.library import Spot, terms_of
from factdesk.agents.reading.links import MAX_NAMES, names_asked, names_said, pointed_to
from factdesk.agents.reading.query import Query
from factdesk.agents.reading.search import Hit, as_read, reranker_for
from factdesk.agents.text.answer_types import holds
from factdesk.agents.text.terms import terms

STARTS = 4  # passages that chains start from
BRANCHES = 6  # passages followed from each
CONTINUED = 4  # chains that get a third passage
ENDINGS = 2  # statements tried from a chain's last passage
ENDINGS_READ = 1.5  # of those, for each chain

# Logs of odds, as a hit's score is.
RARITY = 3.5  # of the name that leads to a passage
TITLED = 2.5  # how like that name its title is
GAIN = 13.0  # its BM25 for the rest of the question
LONGER = 5.0  # what a third passage must make up for


@dataclass(frozen=True)
class Chain:
    rows: tuple[int, ...]
    steps: tuple[Spot, ...]  # in each passage but the last, the statement that leads on
    names: tuple[str, ...]  # the name that was taken from each of them
    rest: dict[str, float]  # the question's terms that no passage before the last holds
    promise: float


@dataclass(frozen=True)
class Ending:
    spot: Spot
    chain: Chain
    logit: float  # the reranker's, for the question with the found name put in
    score: float


async def follow(query: Query, direct: list[Hit], width: int) -> list[Ending]:
    """The likeliest statements from the ends of the `width` best chains, best first."""
    chains = [longer for start in _starts(query, direct) for longer in await _extend(query, start)]
    chains.sort(key=lambda chain: -chain.promise)
    for chain in chains[:CONTINUED]:
        chains += await _extend(query, chain)
    by_end: dict[int, Chain] = {}
    for chain in sorted(chains, key=lambda chain: -chain.promise):
        by_end.setdefault(chain.rows[-1], chain)
    spots = await query.library.spots(list(by_end)[:width])
    ends = [
        (by_end[row], spot)
        for row, own in spots.items()
        for spot in sorted(own, key=lambda spot: -_fitness(query, by_end[row], spot))[:ENDINGS]
    ]
    ends.sort(key=lambda end: -end[0].promise / 3 - _fitness(query, *end))
    del ends[int(ENDINGS_READ * width) :]  # the reranker seldom lifts one of the others
    pairs = [(_rewrite(query, chain), await as_read(query, spot)) for chain, spot in ends]
    logits = await query.models.rerank(reranker_for(query, [hit.spot for hit in direct]), pairs)
    endings = [
        Ending(spot, chain, logit, (logit + chain.promise) / 3 + _fitness(query, chain, spot))
        for (chain, spot), logit in zip(ends, logits, strict=True)
    ]
    return sorted(endings, key=lambda ending: -ending.score)


def _starts(query: Query, direct: list[Hit]) -> list[Chain]:
    """The best passages so far, and above all those about a rare name in the question."""
    starts: dict[int, Chain] = {}
    for hit in direct:
        promise = hit.logit / 4 + RARITY * hit.named + hit.titled + hit.covered
        starts.setdefault(hit.spot.row, Chain((hit.spot.row,), (), (), query.weights, promise))
    return sorted(starts.values(), key=lambda chain: -chain.promise)[:STARTS]


async def _extend(query: Query, chain: Chain) -> list[Chain]:
    keywords, row = query.library.keywords, chain.rows[-1]
    rest = {t: w for t, w in chain.rest.items() if row not in await keywords.rows_with([t])}
    if chain.steps and not rest:
        return []
    mentions = await _mentions(query, chain)
    # A passage about another name in the question needs no link: the question is the link.
    mentions |= {name: None for name in names_asked(query) if terms_of(name) & rest.keys()}
    strength, which = np.zeros(len(query.library)), np.zeros(len(query.library), np.int64)
    for at, name in enumerate(mentions):
        rarity, titled = await pointed_to(query, name)
        own = RARITY * rarity + TITLED * titled
        which[own > strength] = at
        strength = np.maximum(strength, own)
    promise = (strength + GAIN * await keywords.scores(rest)) * (strength > 0)
    promise[list(chain.rows)] = 0
    longer, links = [], list(mentions.items())
    for end in best_rows(promise.astype(np.float32), BRANCHES):
        name, step = links[which[end]]
        steps = (*chain.steps, step or (await query.library.spots([row]))[row][0])
        total = chain.promise + float(promise[end]) - LONGER * len(chain.steps)
        longer.append(Chain((*chain.rows, end), steps, (*chain.names, name), rest, total))
    return longer


async def _mentions(query: Query, chain: Chain) -> dict[str, Spot | None]:
    """The new names in its last passage, each with its statement that best fits the question."""
    known = terms_of(" ".join([query.text, *chain.names]))
    spots = (await query.library.spots([chain.rows[-1]]))[chain.rows[-1]]
    found: dict[str, Spot | None] = {}
    for spot in sorted(spots, key=lambda spot: -held(chain.rest, spot.terms)):
        for name in names_said(query, spot):
            if len(found) < MAX_NAMES and not terms_of(name) <= known:
                found.setdefault(name, spot)
    return found


def _fitness(query: Query, chain: Chain, spot: Spot) -> float:
    """It holds the rest of the question and the kind of answer, or says what its subject is."""
    kind = query.question.kind
    has_kind = bool(kind and holds(kind, spot.statement.in_full))
    return 4 * held(chain.rest, spot.terms) + 2 * has_kind + (spot.at == 0)


def _rewrite(query: Query, chain: Chain) -> str:
    """The question with the name that was found in the place of what led to it."""
    said = frozenset().union(*(step.terms | terms_of(step.origin.title) for step in chain.steps))
    name = chain.names[-1]
    if query.language == "zh":
        return f"{name} {query.text}"
    words, placed = [], False
    for word in query.text.split():
        own = set(terms(word))
        if not own or not own <= said:
            words.append(word)
        elif not placed and not word.islower():
            words.append(name)
            placed = True
    return " ".join(words if placed else [*words, name])
