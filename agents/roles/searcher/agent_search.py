"""A search with a language model: the rules go first, and the model then chooses what answers."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from factdesk.agents.llm.failures import ModelFailed
from factdesk.agents.models.client import Models
from factdesk.agents.reading.library import terms_of
from factdesk.agents.reading.quoting import Wanted, widen
from factdesk.agents.roles.searcher.agent import Agent, Chosen, WebSearch, words_for
from factdesk.agents.roles.searcher.agent_pages import Line
from factdesk.agents.roles.searcher.agent_steps import Steps
from factdesk.agents.roles.searcher.facts import BACKGROUND, MOST_RELATED
from factdesk.agents.roles.searcher.quotes import Marks, Quotes
from factdesk.agents.roles.searcher.search import MAX_QUOTE_WORDS
from factdesk.contracts.claims import Candidate, Coverage, Shortfall
from factdesk.contracts.language import count_words
from factdesk.contracts.task import SubQuestion
from factdesk.contracts.work import Found, SearchRequest
from factdesk.store.search.index import SearchIndex

PASSAGE_WORDS = 120  # a longer run of lines is quoted in parts
MOST_RESERVES = 12
FURTHER_SEARCHES = 3
OVERRUN = 1.3  # of the words that the model was given


def further_search(request: SearchRequest, query: str) -> SearchRequest:
    """For the web alone, with a share of the budget that leaves room for another."""
    return replace(
        request,
        task=request.task.changed(papers=False, starting_papers=(), knowledge_bases=()),
        sub_question=SubQuestion(request.sub_question.id, query),
        effort=0,
        parts=request.parts * FURTHER_SEARCHES,
    )


class ModelSearch:
    def __init__(self, index: SearchIndex, models: Models, steps: Steps) -> None:
        self._index, self._chat = index, steps.chat
        self._agent = partial(Agent, index=index, models=models, steps=steps)

    async def read(
        self, request: SearchRequest, found: Found, search_web: WebSearch | None = None
    ) -> Found:
        """`found` is what the rules found, which stands if the model fails.

        With `search_web`, the task's last library is the one that the run has gathered.
        """
        need, chat = request.sub_question, self._chat
        if not _is_for_model(request, found) or await self._quotes_a_guide(request, found):
            return found
        if need.is_read_whole and not (chat.reads_whole_documents or search_web):
            return _told(found, Shortfall("passages_only", need.text))
        found = replace(found, models=(*found.models, chat.model))
        try:
            chosen = await self._choose(request, found, search_web)
        except ModelFailed as failure:
            await chat.tell(f"{failure}; reading by rules instead")
            return _told(found, Shortfall("read_by_rules", need.text))
        quotes = _quotes(request, chosen)
        candidates = tuple(_with_the_rules(quotes.candidates(), found.candidates))
        cited = {c.source_id for candidate in candidates for c in candidate.citations}
        cards = {card.id: card for card in (*quotes.sources(), *found.sources) if card.id in cited}
        ended = Coverage(need.id, "answered" if chosen.complete else "thin")
        return replace(
            found,
            candidates=candidates,
            sources=tuple(cards.values()),
            queries=tuple(dict.fromkeys((*found.queries, *chosen.queries))),
            coverage=(ended if chosen.passages else replace(ended, state="unanswered"),),
        )

    async def _quotes_a_guide(self, request: SearchRequest, found: Found) -> bool:
        """A service guide's fields are wanted whole and word for word."""
        best = {c.citations[0].source_id for c in found.candidates[:1] if not c.reserve}
        async with self._index.open(request.task.library_ids) as collection:
            held = zip(collection.layout.source_ids, collection.layout.origins, strict=True)
            return any(origin.guide and source_id in best for source_id, origin in held)

    async def _choose(
        self, request: SearchRequest, found: Found, search_web: WebSearch | None
    ) -> Chosen:
        task = request.task
        spans = [c for each in reversed(found.candidates) for c in each.citations]
        # Only a model that has seen nothing of the user's own may word a search of the web.
        # A knowledge base's passages lie among the gathered pages, so they rule it out.
        if search_web and task.web and not task.knowledge_bases:
            outside = replace(request, task=task.changed(library_ids=task.library_ids[-1:]))
            chosen = await self._agent(outside, search_web=search_web).explore(spans)
            if len(task.library_ids) == 1:
                return chosen
            spans += (line.citation for passage in chosen.passages for line in passage)
        agent = self._agent(request)
        return await agent.read_whole() or await agent.explore(spans)


def _is_for_model(request: SearchRequest, found: Found) -> bool:
    """Code does better at cells, sums and editions, and knows when a document is lacking."""
    need = request.sub_question
    worked_out = any(c.calculation or c.amendment for c in found.candidates)
    lacks = any(each.gap for each in found.coverage) and not request.task.web
    return not (need.is_cell or need.way in ("changes", "compute") or worked_out or lacks)


def _told(found: Found, shortfall: Shortfall) -> Found:
    return replace(found, shortfalls=(*found.shortfalls, shortfall))


def _quotes(request: SearchRequest, chosen: Chosen) -> Quotes:
    need, words = request.sub_question, OVERRUN * words_for(request)
    quotes = Quotes(need.id, min(MAX_QUOTE_WORDS, request.task.word_budget))
    wanted = Wanted(quotes.max_words, False, terms_of(need.text))
    runs = (run for passage in chosen.passages for run in _parts(passage))
    for rank, run in enumerate(runs):
        opened, context = run[0].opened, run[0].context
        if (words := words - sum(count_words(line.statement.text) for line in run)) < 0 and rank:
            break
        ranges = {r for line in run for r in widen(opened.source.document, line.statement, wanted)}
        part = context.headings[0] if need.is_read_whole and context.headings else ""
        quotes.add(opened.source, sorted(ranges), 0.995**rank, Marks(part=part), context)
    return quotes


def _parts(passage: list[Line]) -> Iterator[list[Line]]:
    """One quote has one context, and code stands alone."""
    run: list[Line] = []
    for line in passage:
        words = sum(count_words(each.statement.text) for each in (*run, line))
        is_code = any("\n" in each.statement.text for each in (line, *run[-1:]))
        if run and (is_code or words > PASSAGE_WORDS or line.context != run[0].context):
            yield run
            run = []
        run.append(line)
    yield run


def _with_the_rules(
    chosen: tuple[Candidate, ...], by_rules: tuple[Candidate, ...]
) -> Iterator[Candidate]:
    """What the model passed over is no answer, but may still dispute one, or correct a premise."""
    corrections = [each for each in by_rules if each.corrects]
    yield from corrections
    yield from (each for each in chosen if not any(_overlap(each, c) for c in corrections))
    rest = [c for c in by_rules if not any(_overlap(c, each) for each in (*chosen, *corrections))]
    for at, each in enumerate(rest[:MOST_RESERVES]):
        related = not chosen and at < MOST_RELATED
        yield replace(each, reserve=True, related=related, relevance=BACKGROUND)


def _overlap(one: Candidate, other: Candidate) -> bool:
    """By their last citations: two quotes may share the heading or lead-in before them."""
    return any(
        a.source_id == b.source_id and a.start < b.end and b.start < a.end
        for a, others in ((one.citations[-1], other), (other.citations[-1], one))
        for b in others.citations
    )
