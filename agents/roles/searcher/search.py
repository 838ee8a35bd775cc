"""The Searcher: from one sub-question to quotes that answer it."""

import re
from dataclasses import dataclass

import numpy as np

from factdesk.agents.models.client import Models
from factdesk.agents.ports import Shelf
from factdesk.agents.readers.about import is_imprint
from factdesk.agents.roles.searcher.chains import chained_hits
from factdesk.agents.roles.searcher.choosing import Choice, choose, needs_chains
from factdesk.agents.roles.searcher.direct import direct_hits
from factdesk.agents.roles.searcher.effort import Effort, effort_for
from factdesk.agents.roles.searcher.guides import field_ranges, fields_asked
from factdesk.agents.roles.searcher.hits import Spot, terms_of
from factdesk.agents.roles.searcher.query import Query, prepare
from factdesk.agents.roles.searcher.quotes import Quotes
from factdesk.agents.roles.searcher.quoting import Wanted, widen
from factdesk.agents.roles.searcher.settling import about_itself
from factdesk.agents.roles.searcher.versions import counterparts
from factdesk.agents.templates import template_of
from factdesk.agents.text.asking import asks_for_list
from factdesk.contracts.claims import Shortfall
from factdesk.contracts.work import Found, SearchRequest
from factdesk.store.search.index import SearchIndex

MAX_QUERIES = 8
MAX_QUOTE_WORDS = 300
BACKGROUND = 0.1  # the relevance of what only helps to judge another quote
UNASKED_FIELD = 0.5
IMPRINT_CHARACTERS = 400

_ABOUT_A_TEXT = re.compile(
    r"\b(?:issu|publi|author|wr[io]t|dated?\b|version|revis|updat)"
    r"|[发公颁]布|印发|出台|制定|通过|修订|文号|作者|版本",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Result:
    """What one query found in the index."""

    text: str
    choice: Choice
    other_versions: list[Spot]
    guides: list[str]
    unembedded: int  # documents in another language that could not be searched yet


async def search(request: SearchRequest, index: SearchIndex, shelf: Shelf, models: Models) -> Found:
    part, task = request.sub_question, request.task
    max_words = min(MAX_QUOTE_WORDS, task.word_budget)
    quotes = Quotes(part.id, max_words)
    if request.settle:
        await _settle(request, shelf, quotes)
        return Found(quotes.candidates(), quotes.sources())

    texts = list(dict.fromkeys([part.text, *part.queries]))[:MAX_QUERIES]
    effort = effort_for(request)
    # The shelf is used only after the index is closed: each holds a connection from one pool.
    async with index.open(task.library_ids) as collection:
        results = [
            await _find(text, await prepare(text, task.question, collection, models), effort)
            for text in (texts if len(collection) else ())
        ]

    whole_guides = bool(template_of(task).guide_sections)  # it has a section for every field
    for result in results:
        wanted = Wanted(max_words, asks_for_list(result.text), terms_of(result.text))
        if not await _quote_guides(result, shelf, quotes, whole=whole_guides):
            for spot, relevance in result.choice.answers:
                source = await shelf.source(spot.source_id)
                if not _is_stray_imprint(spot, result.text):
                    quotes.add(source, widen(source.document, spot.statement, wanted), relevance)
    for result in results:
        wanted = Wanted(max_words, asks_for_list(result.text), terms_of(result.text))
        for spot in [*result.other_versions, *result.choice.runners_up]:
            source = await shelf.source(spot.source_id)
            ranges = widen(source.document, spot.statement, wanted)
            quotes.add(source, ranges, BACKGROUND, reserve=True)

    waiting = max((result.unembedded for result in results), default=0)
    shortfalls = (Shortfall("index_pending", str(waiting)),) if waiting else ()
    queries = [*texts, *(name for result in results for name in result.choice.followed)]
    return Found(
        quotes.candidates(),
        quotes.sources(),
        tuple(dict.fromkeys(queries)),
        shortfalls,
        models.used,
    )


def _is_stray_imprint(spot: Spot, question: str) -> bool:
    """A date line looks like an answer to every "when", but is one only about its document."""
    opens_document = spot.statement.start < IMPRINT_CHARACTERS
    return opens_document and is_imprint(spot.statement.text) and not _ABOUT_A_TEXT.search(question)


async def _find(text: str, query: Query, effort: Effort) -> _Result:
    direct = await direct_hits(query, effort.width)
    chained = (
        await chained_hits(query, direct, effort.chains) if needs_chains(query, direct) else []
    )
    choice = choose(query, direct, chained, effort)
    layout = query.collection.layout
    unembedded = ~query.likeness.embedded if query.likeness else True
    waiting = np.unique(layout.documents[query.foreign & (query.scope.fit > 0) & unembedded])
    return _Result(
        text,
        choice,
        await counterparts(query, [spot for spot, _ in choice.answers]),
        [layout.source_ids[each] for each in query.scope.guides],
        len(waiting),
    )


async def _quote_guides(result: _Result, shelf: Shelf, quotes: Quotes, *, whole: bool) -> bool:
    """True if the guides have every field that was asked for, so that nothing need be added."""
    missing = set(fields := fields_asked(result.text))
    for source_id in result.guides:
        source = await shelf.source(source_id)
        guide = source.document.guide or {}
        for field in dict.fromkeys([*fields, *(guide if whole and fields else ())]):
            if spans := guide.get(field):
                ranges = field_ranges(source.document, spans, quotes.max_words)
                quotes.add(source, ranges, 1.0 if field in fields else UNASKED_FIELD)
                missing.discard(field)
    return bool(result.guides) and not missing


async def _settle(request: SearchRequest, shelf: Shelf, quotes: Quotes) -> None:
    sides = [side for conflict in request.settle for side in conflict.sides]
    for source_id in dict.fromkeys(side.citations[0].source_id for side in sides if side.citations):
        source = await shelf.source(source_id)
        for statement in about_itself(source.document):
            ranges = widen(source.document, statement, Wanted(quotes.max_words))
            quotes.add(source, ranges, BACKGROUND)
