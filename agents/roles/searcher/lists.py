"""Reads for all that qualifies: every passage in scope, and how many there are."""

from factdesk.agents.reading.keywords import best_rows
from factdesk.agents.reading.library import Spot
from factdesk.agents.reading.query import Query
from factdesk.agents.reading.search import search
from factdesk.agents.reading.topic import says
from factdesk.agents.roles.searcher.answering import bearing_of
from factdesk.agents.roles.searcher.facts import offer_related
from factdesk.agents.roles.searcher.quotes import Marks
from factdesk.agents.roles.searcher.reading import Reading
from factdesk.contracts.language import count_words

QUALIFIES = 0.72  # of the topic's weight that the best statement holds
NEAR = 3.0  # a statement that the ranking puts this near to the best qualifies in other words
MOST_PASSAGES = 2_000


async def read_all(reading: Reading) -> bool:
    query = await reading.query(reading.scope.question.topic_text)
    hits = await search(query, reading.width + 16)
    if (bearing := await bearing_of(query, hits)) == "none":
        return False
    shares = await _shares(query)
    best = max(shares.values(), default=0)
    ranks = {hit.spot: hit.score - hits[0].score for hit in hits}
    qualifying = list(shares)
    if best < 0.5 and bearing == "related":
        await offer_related(reading, query, hits)
        return False
    if query.topic.unseen or len(query.topic.weights) > 2:
        # The sources may have other words for some of it, which only the models can tell.
        qualifying += [s for s, rank in ranks.items() if rank > -NEAR * (1 + _lists_it(query, s))]

    def weight(spot: Spot) -> float:
        return 4 * shares.get(spot, 0) + ranks.get(spot, -2 * NEAR) / 2 + 2 * _opens_list(spot)

    ordered = sorted(dict.fromkeys(qualifying), key=lambda spot: (-weight(spot), spot.span))
    reading.found = len({spot.row for spot in ordered})
    several = len({spot.document for spot in ordered}) > 1
    # Each passage has its say before any has a second.
    firsts = list({spot.row: spot for spot in reversed(ordered)}.values())[::-1]
    firsts.sort(key=ordered.index)
    spent = 0.0
    for at, spot in enumerate([*firsts, *(spot for spot in ordered if spot not in firsts)]):
        if (spent := spent + count_words(spot.statement.text)) > 1.3 * reading.words and at:
            break
        part = (spot.origin.law or spot.origin.title) if several else ""
        await reading.quote(spot, 0.99**at, Marks(part=part), lists="item")
    return True


def _opens_list(spot: Spot) -> bool:
    """The source has then done the listing itself."""
    return spot.statement.text.endswith((":", "："))


def _lists_it(query: Query, spot: Spot) -> bool:
    """It opens a list, and has all of the topic but a word."""
    lacking = [word for word in query.topic.weights if not says(spot.statement.text, word)]
    return _opens_list(spot) and len(lacking) <= 1


async def _shares(query: Query) -> dict[Spot, float]:
    """For each statement with a word of the topic: how much of the topic it has."""
    library = query.library
    rows = best_rows(await library.keywords.shares(query.weights) * (query.fit > 0), MOST_PASSAGES)
    found = {}
    for spots in (await library.spots(rows)).values():
        # An item does not qualify by its lead-in alone, or the whole list would.
        for spot in (spot for spot in spots if query.topic.share(spot.statement.text)):
            found[spot] = query.topic.share(spot.statement.in_full)
    least = QUALIFIES * max(found.values(), default=0)
    return {
        spot: share
        for spot, share in found.items()
        if share >= least and query.scope.admits(spot, await library.context(spot))
    }
