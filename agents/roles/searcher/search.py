"""The Searcher: reads for each need in its own way, and quotes what answers."""

from dataclasses import replace

import numpy as np

from factdesk.agents.models.client import Models
from factdesk.agents.ports import SourceLoader
from factdesk.agents.reading.formulas import formal_names
from factdesk.agents.reading.library import Library, terms_of
from factdesk.agents.reading.likeness import lacks_few_vectors
from factdesk.agents.reading.question import Question, understand
from factdesk.agents.reading.quoting import Range, Wanted, widen
from factdesk.agents.reading.scope import Scope, scope_of
from factdesk.agents.reading.talk import is_talk
from factdesk.agents.roles.searcher.amendments import read_changes
from factdesk.agents.roles.searcher.answering import without_bases
from factdesk.agents.roles.searcher.causes import as_cause, asks_only_why, keep_to_causes
from factdesk.agents.roles.searcher.cells import read_cell, read_figure
from factdesk.agents.roles.searcher.facts import read_fact
from factdesk.agents.roles.searcher.guides import (
    asks_for_all,
    field_quotes,
    fields_asked,
    guides_for,
    service_in,
)
from factdesk.agents.roles.searcher.lists import read_all
from factdesk.agents.roles.searcher.quotes import Marks, Quotes
from factdesk.agents.roles.searcher.reading import BACKGROUND, Reading
from factdesk.agents.roles.searcher.source_scope import about_itself
from factdesk.agents.roles.searcher.sums import read_sum
from factdesk.agents.roles.searcher.surveys import read_survey
from factdesk.agents.templates import template_of
from factdesk.agents.text.terms import terms
from factdesk.contracts.claims import Coverage, Shortfall
from factdesk.contracts.task import SubQuestion
from factdesk.contracts.work import Found, SearchRequest
from factdesk.store.search.index import SearchIndex

MAX_QUERIES = 8
MAX_QUOTE_WORDS = 300
FEW_MENTIONS = 5
LONG_FILING = 60  # passages
UNASKED_FIELD = 0.5
# How many statements the reranker reads.
WIDTH = {"cell": 8, "part": 16, "quick": 24, "deep": 40, "again": 80}


async def search(
    request: SearchRequest, index: SearchIndex, loader: SourceLoader, models: Models
) -> Found:
    if request.settle:
        return await _settle(request, loader)
    async with index.open(request.task.library_ids) as collection:
        library = Library(collection)
        needs = request.needs if len(library) else ()
        done = [await _read(request, need, library, models) for need in needs]
        lacking = [at for at, each in enumerate(done) if _not_used(*each)]
        if lacking and await lacks_few_vectors(collection, models):
            library = Library(collection, embeds_the_rest=True)
            for at in lacking:
                done[at] = await _read(request, needs[at], library, models)
    readings = [reading for reading, _ in done]
    source_ids = collection.layout.source_ids
    if asked_about := set[int]().union(*map(_asked_about, readings)):
        await index.embed_first([source_ids[document] for document in sorted(asked_about)])
    waiting = set[int]().union(*(_not_used(reading, answered) for reading, answered in done))
    cards = {card.id: card for reading in readings for card in reading.quotes.sources()}
    return Found(
        tuple(candidate for reading in readings for candidate in reading.quotes.candidates()),
        tuple(cards.values()),
        tuple(dict.fromkeys(query for reading in readings for query in reading.queries)),
        (Shortfall("index_pending", str(len(waiting))),) if waiting else (),
        models.used,
        tuple(_coverage(reading, answered) for reading, answered in done),
    )


def _asked_about(reading: Reading) -> set[int]:
    """The documents without vectors that it puts before others."""
    best = reading.scope.documents if reading.by_words_alone else []
    return reading.by_words_alone.intersection(best if len(best) < len(reading.scope.fit) else ())


def _not_used(reading: Reading, answered: bool) -> set[int]:
    """Once a fact is found, other words for it are no loss. A list would be the shorter."""
    is_settled = answered and not reading.is_partial and reading.scope.question.way != "all"
    return reading.unsearched if is_settled else reading.by_words_alone


async def _read(
    request: SearchRequest, need: SubQuestion, library: Library, models: Models
) -> tuple[Reading, bool]:
    task = request.task
    size = "part" if request.parts > 1 and task.mode == "quick" else task.mode
    reading = Reading(
        need,
        await _scope(need, need.text, library),
        library,
        models,
        Quotes(need.id, min(MAX_QUOTE_WORDS, task.word_budget)),
        words=request.words or task.word_budget,
        width=WIDTH["again" if request.effort else "cell" if need.is_cell else size],
        queries=[need.text],
    )
    question = reading.scope.question
    if await _read_guides(reading, whole=bool(template_of(task).guide_sections)):
        return reading, True
    if question.lacking and question.way in ("survey", "changes", "all"):
        return reading, False
    if not reading.scope.fit.any():
        return reading, False
    if need.is_cell:
        if (is_filled := await read_cell(reading)) is not None:
            return reading, is_filled
        return reading, bool(await read_figure(reading)) or await read_fact(reading, most=1)
    asks_openly = question.way == "fact" and not question.kind
    match "survey" if asks_openly and await is_talk(reading.scope, library) else question.way:
        case "changes":
            if (
                (answered := await read_changes(reading))
                or reading.missing
                or reading.gap == "unchanged"
            ):
                return reading, answered
            # "What changed in revenue?" names no document, and may be answered by one.
            answered = bool(question.topic) and (
                await read_sum(reading) or await read_fact(reading)
            )
        case "survey":
            answered = await read_survey(reading)
        case "all":
            answered = await read_all(reading)
        case _:
            is_summed = await read_sum(reading)
            answered = is_summed or bool(await read_figure(reading))
            # A filing gives one label to many rows, and explains them in its prose.
            is_long = library.sizes[reading.scope.documents[0]] > LONG_FILING
            if not answered or (is_long and question.text.isascii()):
                answered = await read_fact(reading) or answered
            if answered and not is_summed and asks_only_why(question):
                answered = keep_to_causes(reading)
            if (
                question.way == "compute"
                and question.operation in ("sum", "difference")
                and not is_summed
            ):
                reading.quotes.unmark()  # an operand in bold would pass for the result
                reading.is_partial = True
    scope = reading.scope
    for text in list(dict.fromkeys(need.queries))[: MAX_QUERIES - 1]:
        if question.way == "fact" or not answered:
            reading.queries.append(text)
            reading.scope = await _scope(replace(need, way="fact"), text, library)
            reading.scope.fit[scope.fit == 0] = 0
            answered = await read_fact(reading) or answered
    reading.scope = scope
    return reading, answered


async def _scope(need: SubQuestion, text: str, library: Library) -> Scope:
    """The plan has the last word on how a need is read, where it says more than its words do."""
    is_own, text = text == need.text, as_cause(text)
    scope = await _as_planned(need, understand(text, library.origins), is_own, library)
    if (formal := await _in_formal_words(scope, library)) == text:
        return scope
    return await _as_planned(need, understand(formal, library.origins), is_own, library)


async def _as_planned(
    need: SubQuestion, question: Question, is_own: bool, library: Library
) -> Scope:
    if need.way != "fact" or need.is_cell or not is_own:
        question = replace(question, way=need.way)
    if need.is_cell and not need.document_ids:  # a comparison's cells are figures
        question = replace(question, kind=question.kind or "number")
    if need.mood:
        question = replace(question, moods=(need.mood,))
    ids = library.collection.layout.document_ids
    only = {at for at, id_ in enumerate(ids) if id_ in need.document_ids}
    if need.is_cell and not need.document_ids:  # a company's cell comes from its own documents
        only = {each for n in question.names if n.kind == "owner" for each in n.documents}
    scope = await scope_of(question, library, only)
    if need.document_ids and not only:
        scope.fit[:] = 0
    return scope


async def _in_formal_words(scope: Scope, library: Library) -> str:
    """GDP becomes 生产总值 where that is how the documents in scope put it."""
    question, documents = scope.question, library.collection.layout.documents

    async def count(words: str) -> int:
        rows = await library.keywords.rows_with(terms(words))
        rows = rows[scope.fit[documents[rows]] > 0]
        if not words.isascii() or len(rows) > FEW_MENTIONS:
            return len(rows)
        # A report that says "turnover" may still have a target for revenue, or a share of it.
        spots = [spot for own in (await library.spots(map(int, rows))).values() for spot in own]
        return sum(
            [
                scope.admits(spot, await library.context(spot))
                for spot in spots
                if terms_of(words) <= terms_of(without_bases(spot.statement.in_full))
            ]
        )

    text = question.text
    asks_figure = question.kind == "number" or text.isascii()
    for (start, end), formal in reversed(formal_names(question.folded) * asks_figure):
        theirs, ours = await count(formal), await count(text[start:end])
        if theirs and (not ours or (not formal.isascii() and theirs > ours / 3)):
            text = text[:start] + formal + text[end:]
    return text


def _coverage(reading: Reading, answered: bool) -> Coverage:
    if answered:
        return Coverage(
            reading.need.id, "thin" if reading.is_partial else "answered", found=reading.found
        )
    question = reading.scope.question
    places = [n.text for n in question.names if n.kind == "place" and not n.documents]
    has_places = any(origin.place for origin in reading.library.origins)
    if missing := question.lacking or (places[0] if places and has_places else ""):
        return Coverage(reading.need.id, "unanswered", "no_document", missing)
    return Coverage(reading.need.id, "unanswered", reading.gap, reading.missing)


async def _read_guides(reading: Reading, *, whole: bool) -> bool:
    """True if guides have every field that is asked for, so that nothing need be added."""
    library, fit, asked = reading.library, reading.scope.fit, reading.need.text
    guides = {at: o for at, o in enumerate(library.origins) if o.guide and fit[at]}
    fields = fields_asked(asked)
    if not guides or not (fields or asks_for_all(asked, guides.values(), is_briefing=whole)):
        return False
    own, missing = guides_for(asked, guides), set(fields)
    for document in own:
        source = (await library.open(document)).source
        guide = source.document.guide or {}
        quoted: list[Range] = []
        for field in dict.fromkeys([*fields, *(guide if whole or not fields else ())]):
            spans = guide.get(field, ())
            is_asked = field in fields or (not fields and field != "other")
            marks = Marks(spans[0].quote if field in fields and len(spans) == 1 else "")
            for ranges in field_quotes(source.document, spans, reading.quotes.max_words, quoted):
                await reading.quote_ranges(
                    document, ranges, 1 if is_asked else UNASKED_FIELD, marks
                )
                quoted += ranges
            missing -= {field} if spans else set()
    # Every guide has a fee and a time limit, and another service's are no answer.
    if service := service_in(asked):
        rows = [await library.keywords.rows_with([term]) for term in (() if own else service)]
        speaking = library.collection.layout.documents[np.concatenate([*rows, []]).astype(int)]
        fit[[each for each in guides if each not in own and each not in speaking]] = 0
    return bool(own) and not missing


async def _settle(request: SearchRequest, loader: SourceLoader) -> Found:
    quotes = Quotes(request.sub_question.id, min(MAX_QUOTE_WORDS, request.task.word_budget))
    sides = [side for conflict in request.settle for side in conflict.sides]
    for source_id in dict.fromkeys(side.citations[0].source_id for side in sides if side.citations):
        source = await loader.source(source_id)
        for statement in about_itself(source.document):
            quotes.add(
                source, widen(source.document, statement, Wanted(quotes.max_words)), BACKGROUND
            )
    return Found(quotes.candidates(), quotes.sources())
