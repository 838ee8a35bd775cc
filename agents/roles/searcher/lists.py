"""Reads for all that qualifies: every passage in scope, and how many there are."""

import re

from factdesk.agents.reading import cues
from factdesk.agents.reading.keywords import best_rows
from factdesk.agents.reading.library import Spot
from factdesk.agents.reading.query import Query
from factdesk.agents.reading.search import search
from factdesk.agents.reading.topic import says
from factdesk.agents.roles.searcher.answering import bearing_of
from factdesk.agents.roles.searcher.facts import offer_related
from factdesk.agents.roles.searcher.quotes import Marks
from factdesk.agents.roles.searcher.reading import Reading
from factdesk.agents.roles.searcher.sections import read_sections
from factdesk.agents.text.answer_types import ASKING
from factdesk.agents.text.clauses import clauses_of
from factdesk.agents.text.normal import fold
from factdesk.agents.text.terms import terms
from factdesk.agents.text.words import words_in
from factdesk.contracts.language import count_words

QUALIFIES = 0.72  # of the topic's weight that the best statement holds
NEAR = 3.0  # a statement that the ranking puts this near to the best qualifies in other words
MOST_PASSAGES = 2_000

_WHO_MAY = re.compile(r"(?P<who>[^,;:]*?)(?:可以|有权)(?P<what>[^,;:]+)")


async def read_all(reading: Reading) -> bool:
    query = await reading.query(reading.scope.question.topic_text)
    hits = await search(query, reading.width + 16)
    if (bearing := await bearing_of(query, hits)) == "none":
        return await read_sections(reading, query, hits, answered=False)
    shares = await _shares(query)
    best = max(shares.values(), default=0)
    ranks = {hit.spot: hit.score - hits[0].score for hit in hits}
    qualifying = list(shares)
    if best < 0.5 and bearing == "related":
        if await read_sections(reading, query, hits, answered=False):
            return True
        await offer_related(reading, query, hits)
        return False
    if query.topic.unseen or len(query.topic.weights) > 2:
        # The sources may have other words for some of it, which only the models can tell.
        qualifying += [s for s, rank in ranks.items() if rank > -NEAR * (1 + _lists_it(query, s))]

    qualifying = [
        s for s in qualifying if not is_anothers(query.question.text, s.statement.in_full)
    ]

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


def is_anothers(question: str, statement: str) -> bool:
    """Asked when one party may do a thing, it tells when some other party may."""
    asked = _WHO_MAY.search(fold(question))
    if not asked or not (party := _last_noun(ASKING.sub(" ", cues.ALL.sub(" ", asked["who"])))):
        return False
    deed = terms(asked["what"])[:1]
    clauses = (_WHO_MAY.search(clause) for clause in clauses_of(fold(statement)))
    doers = [each["who"] for each in clauses if each and terms(each["what"])[:1] == deed]
    return bool(doers) and all(_last_noun(who) and says(who, party) < 1 for who in doers)


def _last_noun(text: str) -> str:
    nouns = [word for word in words_in(text) if word.is_content and word.tag[0] in "ne"]
    return nouns[-1].text if nouns else ""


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
