"""Follows a name found in one passage to the passage that answers the rest of the question."""

from dataclasses import dataclass, replace

import numpy as np

from factdesk.agents.roles.searcher import weights
from factdesk.agents.roles.searcher.hits import Hit, Spot, reranker_for, spots_in, terms_of
from factdesk.agents.roles.searcher.keywords import best_rows, held
from factdesk.agents.roles.searcher.links import (
    Mention,
    mentions_in,
    names_asked,
    pointed_to,
    subject_of,
)
from factdesk.agents.roles.searcher.query import Query
from factdesk.agents.text.asking import holds
from factdesk.agents.text.terms import terms
from factdesk.store.search.index import Numbers, Weights

STARTS = 5  # passages that chains start from
BRANCHES = 8  # passages followed from each
CONTINUED = 4  # chains that get a third passage
ENDINGS = 3  # statements tried from a chain's last passage

_KEPT = ("rarity", "titled", "gain")  # of a middle passage


@dataclass(frozen=True)
class Chain:
    rows: tuple[int, ...]
    links: tuple[Mention, ...]  # to each passage after the first
    rest: dict[str, float]  # the question's terms that no passage of the chain holds
    before: dict[str, float]  # the same, without its last passage
    signals: dict[str, float]

    @property
    def promise(self) -> float:
        return sum(weight * self.signals.get(name, 0) for name, weight in weights.CHAIN.items())


async def chains_from(query: Query, starts: list[Chain]) -> list[Chain]:
    """The most promising first, and one for each last passage."""
    chains = [longer for start in starts for longer in await _extend(query, start)]
    chains.sort(key=lambda chain: -chain.promise)
    for chain in [chain for chain in chains if chain.rest][:CONTINUED]:
        chains += await _extend(query, chain)
    by_end: dict[int, Chain] = {}
    for chain in sorted(chains, key=lambda chain: -chain.promise):
        by_end.setdefault(chain.rows[-1], chain)
    return list(by_end.values())


async def chained_hits(query: Query, direct: list[Hit], width: int) -> list[Hit]:
    """Statements from the ends of the `width` best chains, each with the reranker's opinion."""
    starts = await _starts(query, direct)
    chains = (await chains_from(query, starts))[:width]
    spots = await spots_in(query, [chain.rows[-1] for chain in chains])
    ends = [
        (chain, hit) for chain in chains for hit in _endings(query, chain, spots[chain.rows[-1]])
    ]
    use = reranker_for(query, [hit.spot for hit in direct])
    pairs = [(_rewrite(query, chain), hit.spot.with_title) for chain, hit in ends]
    for (chain, hit), logit in zip(ends, await query.models.rerank(use, pairs), strict=True):
        hit.signals["chain_logit"] = logit
        hit.signals["chain_promise"] = chain.promise
        hit.signals["chain_back"] = hit.spot.row == starts[0].rows[0]
        if hit.signals["chain_back"] and chain.signals["start_titled"] < 1:
            hit.through = hit.followed = ()  # it only led back to where the question starts
    return [hit for _, hit in ends]


async def _starts(query: Query, direct: list[Hit]) -> list[Chain]:
    """The best passages so far, and above all those about a rare name in the question."""
    best = max(hit.signals["logit"] for hit in direct)
    rarest = max(hit.signals["named"] for hit in direct) or 1
    starts: dict[int, Chain] = {}
    for hit in sorted(direct, key=lambda hit: -hit.signals["logit"]):
        if (row := hit.spot.row) not in starts:
            signals = {
                "start_logit": hit.signals["logit"] - best,
                "start_titled": hit.signals["titled"],
                "start_named": hit.signals["named"],
                "start_rarest": hit.signals["named"] == rarest,
                "start_covered": hit.signals["covered"],
            }
            rest = await _rest(query, query.weights, row)
            starts[row] = Chain((row,), (), rest, query.weights, signals)
    return sorted(starts.values(), key=lambda chain: -chain.promise)[:STARTS]


async def _rest(query: Query, wanted: dict[str, float], row: int) -> dict[str, float]:
    return {t: w for t, w in wanted.items() if row not in await query.keywords.rows_with([t])}


async def _extend(query: Query, chain: Chain) -> list[Chain]:
    known = terms_of(" ".join([query.text, *(link.name for link in chain.links)]))
    mentions = await mentions_in(query, chain.rows[-1], chain.before, known)
    if not mentions:
        return []
    step, which = await _links(query, mentions)
    step["gain"] = await query.keywords.scores(chain.rest)
    step["meaning"] = query.likeness.best if query.likeness else 0 * step["gain"]
    open_names = [name for name in names_asked(query) if terms_of(name) & chain.rest.keys()]
    step["asked_named"], step["asked_titled"] = await pointed_to(query, *open_names)
    promise = _weighed(step)
    # A passage about another name in the question needs no link: the question is the link.
    reached = (step["rarity"] > 0) | (step["asked_named"] > 0)
    reached[list(chain.rows)] = False
    longer = []
    for row in best_rows(promise * reached * query.scope.fit, BRANCHES):
        signals = chain.signals | {name: float(values[row]) for name, values in step.items()}
        if chain.links:
            signals |= {f"middle_{name}": chain.signals[name] for name in _KEPT} | {"third": 1}
        link = mentions[which[row]]
        links = (*chain.links, link if step["rarity"][row] else replace(mentions[0], name=""))
        rest = await _rest(query, chain.rest, row)
        longer.append(Chain((*chain.rows, row), links, rest, chain.rest, signals))
    return longer


async def _links(query: Query, mentions: list[Mention]) -> tuple[dict[str, Weights], Numbers]:
    """For each passage, the signals of the strongest link to it, and which mention that is."""
    size = len(query.collection)
    step = {name: np.zeros(size, np.float32) for name in ("rarity", "titled", "bearing", "back")}
    strength, which = np.zeros(size, np.float32), np.zeros(size, np.int64)
    for at, mention in enumerate(mentions):
        rarity, titled = await pointed_to(query, mention.name)
        is_title = mention.name == subject_of(mention.said_in.origin.title)
        own: dict[str, Weights] = {
            "rarity": rarity,
            "titled": titled * (not is_title),
            "bearing": (np.sign(rarity) * mention.bearing).astype(np.float32),
            "back": np.sign(rarity) * is_title,
        }
        total = _weighed(own)
        better = total > strength
        strength, which[better] = np.maximum(strength, total), at
        for name, values in own.items():
            step[name][better] = values[better]
    return step, which


def _weighed(signals: dict[str, Weights]) -> Weights:
    total: Weights = np.sum([weights.CHAIN[name] * each for name, each in signals.items()], axis=0)
    return total


def _endings(query: Query, chain: Chain, spots: list[Spot]) -> list[Hit]:
    name = terms_of(chain.links[-1].name)
    steps = tuple(link.said_in for link in chain.links)
    hits = []
    for at, spot in enumerate(spots):
        text = spot.statement.in_full
        signals = {
            "chain": 1.0,
            "chain_words": held(chain.before, terms_of(text)),
            "chain_name": len(name & terms_of(text)) / (len(name) or 1),
            "chain_opening": at == 0,
            "chain_meaning": query.likeness.of(spot.row, at) if query.likeness else 0,
            "kind": bool(query.kind and holds(query.kind, text)),
        }
        hits.append(Hit(spot, signals, steps, tuple(link.name for link in chain.links)))
    return sorted(hits, key=lambda hit: -hit.score(weights.ENDING))[:ENDINGS]


def _rewrite(query: Query, chain: Chain) -> str:
    """The question with the name that was found in the place of what led to it."""
    said = terms_of(" ".join(link.said_in.with_title for link in chain.links))
    name = chain.links[-1].name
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
