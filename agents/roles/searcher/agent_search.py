"""A search with a language model: the rules go first, and the model then chooses what answers."""

import dataclasses
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest

from msgspec.structs import replace

from factdesk.agents.llm.failures import ModelFailed
from factdesk.agents.models.client import Models
from factdesk.agents.reading.quoting import Wanted, widen
from factdesk.agents.roles.searcher.agent import Agent, WebSearch
from factdesk.agents.roles.searcher.agent_assignment import Assignment, Chosen, Passage
from factdesk.agents.roles.searcher.agent_editions import change_in
from factdesk.agents.roles.searcher.agent_pages import Line
from factdesk.agents.roles.searcher.agent_steps import Steps
from factdesk.agents.roles.searcher.amendments import AMPLE_WORDS
from factdesk.agents.roles.searcher.quotes import MOST_RELATED, Marks, Quotes
from factdesk.agents.roles.searcher.reading import BACKGROUND
from factdesk.agents.roles.searcher.search import MAX_QUOTE_WORDS
from factdesk.contracts.claims import Candidate, Coverage, Shortfall
from factdesk.contracts.language import count_words
from factdesk.contracts.task import SubQuestion
from factdesk.contracts.work import Found, SearchRequest
from factdesk.store.search.index import SearchIndex

WORDS_FOR_A_WORD = 3.5  # prose is shorter than the passages behind it
MOST_WORDS = 5_000  # of passages, unless the report itself is nearly as long
OVERRUN = 1.8  # of the words that the model was given: none can count
PASSAGE_WORDS = 120  # a longer run of lines is quoted in parts
MOST_RESERVES = 12
FURTHER_SEARCHES = 3
NEXT_BEST = 0.995  # of the relevance of the passage before


def further_search(request: SearchRequest, query: str) -> SearchRequest:
    """For the web alone, with a share of the budget that leaves room for another."""
    task = request.task.changed(papers=False, starting_papers=(), knowledge_bases=())
    need = SubQuestion(request.sub_question.id, query)
    return SearchRequest(task, need, parts=request.parts + FURTHER_SEARCHES - 1)


class ModelSearch:
    def __init__(self, index: SearchIndex, models: Models, steps: Steps) -> None:
        self._index, self._chat = index, steps.chat
        self._agent = partial(Agent, index=index, models=models, steps=steps)

    def for_rules(self, row: SearchRequest) -> SearchRequest:
        """A model that may read both editions is offered every change between them."""
        is_all = row.sub_question.way == "changes" and self._chat.reads_whole_documents
        return replace(row, words=AMPLE_WORDS) if is_all else row

    async def read(
        self, request: SearchRequest, found: Found, search_web: WebSearch | None = None
    ) -> Found:
        """`found` is what the rules found, which stands if the model fails.

        With `search_web`, the task's last library is the one that the run has gathered.
        """
        chat, left = self._chat, await self._left_to_rules(request, found)
        needs = [need for need in request.needs if need.id not in left]
        by_code = [c for c in found.candidates if c.amendment or c.calculation]
        if not (chat.reads_whole_documents or search_web):
            compared = {each.sub_question_id for each in by_code}
            unread = [need for need in needs if need.is_read_whole and need.id not in compared]
            found = _told(found, [Shortfall("passages_only", need.text) for need in unread])
            needs = [need for need in needs if need not in unread]
        if not needs:
            return found
        found = replace(found, models=(*found.models, chat.model))
        by_code = [each for each in by_code if each.sub_question_id not in left]
        assignment = Assignment(request.task, needs, _words(request, needs), by_code)
        try:
            chosen = await self._choose(assignment, found, search_web)
        except ModelFailed as failure:
            await chat.tell(f"{failure}; reading by rules instead")
            return _told(found, [Shortfall("read_by_rules", need.text) for need in needs])
        return _as_chosen(found, assignment, chosen)

    async def _left_to_rules(self, request: SearchRequest, found: Found) -> set[str]:
        """Code knows when a document is lacking, and a guide's fields are wanted word for word."""
        if request.task.columns:  # thousands of documents would each take a call
            return {need.id for need in request.needs}
        async with self._index.open(request.task.library_ids) as collection:
            held = zip(collection.layout.source_ids, collection.layout.origins, strict=True)
            guides = {source_id for source_id, origin in held if origin.guide}
        best = {c.sub_question_id: c for c in reversed(found.candidates) if not c.reserve}
        left = {need for need, each in best.items() if each.citations[0].source_id in guides}
        return left | {c.sub_question_id for c in found.coverage if c.gap and not request.task.web}

    async def _choose(
        self, assignment: Assignment, found: Found, search_web: WebSearch | None
    ) -> Chosen:
        task = assignment.task
        quoted = (each for each in reversed(found.candidates) if not each.amendment)
        spans = [citation for each in quoted for citation in each.citations]
        # Only a model that has seen nothing of the user's own may word a search of the web.
        # A knowledge base's passages lie among the gathered pages, so they rule it out.
        if search_web and task.web and not task.knowledge_bases:
            is_alone = len(task.library_ids) == 1
            outside = dataclasses.replace(
                assignment,
                task=task.changed(library_ids=task.library_ids[-1:]),
                by_code=assignment.by_code if is_alone else (),
            )
            chosen = await self._agent(outside, search_web=search_web).explore(spans)
            if is_alone:
                return chosen
            spans += (line.citation for passage in chosen.passages for line in passage.lines)
        if any(len(assignment.editions(need)) == 2 for need in assignment.needs):
            both = self._agent(dataclasses.replace(assignment, reads_editions=True))
            if read := await both.read_whole():
                return _with_changes(read, assignment)
        agent = self._agent(assignment)
        return await agent.read_whole() or await agent.explore(spans)


def _with_changes(chosen: Chosen, assignment: Assignment) -> Chosen:
    made = [
        (
            passage,
            change_in(passage, assignment.by_code) if assignment.editions(passage.need) else None,
        )
        for passage in chosen.passages
    ]
    changes = {change.id: change for _, change in made if change}
    rest = [passage for passage, change in made if change is None]
    return dataclasses.replace(
        chosen, passages=rest, worked_out=[*chosen.worked_out, *changes.values()]
    )


def _words(request: SearchRequest, needs: Sequence[SubQuestion]) -> float:
    budget = request.task.word_budget
    shares = (r.words or budget / r.parts for r in request.each for n in r.needs if n in needs)
    words = min(sum(shares), budget)
    return min(WORDS_FOR_A_WORD * words, max(MOST_WORDS, 1.5 * words))


def _told(found: Found, shortfalls: Sequence[Shortfall]) -> Found:
    return replace(found, shortfalls=(*found.shortfalls, *shortfalls))


def _as_chosen(found: Found, assignment: Assignment, chosen: Chosen) -> Found:
    quotes, asked = _quotes(assignment, chosen), {need.id for need in assignment.needs}
    candidates = [each for each in found.candidates if each.sub_question_id not in asked]
    coverage = {each.sub_question_id: each for each in found.coverage}
    for need in assignment.needs:
        made = [each for each in chosen.worked_out if each.sub_question_id == need.id]
        own = [replace(c, relevance=round(NEXT_BEST**at, 4)) for at, c in enumerate(made)]
        own += quotes[need.id].candidates()
        by_rules = [each for each in found.candidates if each.sub_question_id == need.id]
        if chosen.queries and own and _sources(own[:1]).isdisjoint(_sources(by_rules)):
            # It took a further search, so the rules' passages answer an earlier step.
            by_rules = [each for each in by_rules if each.corrects]
        candidates += _with_the_rules(_cell(own, by_rules) if need.is_cell else own, by_rules)
        ended = Coverage(need.id, "thin" if need.id in chosen.incomplete else "answered")
        ended = replace(ended, found=sum(bool(each.amendment) for each in by_rules))
        coverage[need.id] = ended if own else replace(ended, state="unanswered")
    cited = _sources(candidates)
    # Whether the index was complete matters only where a search may have missed something.
    is_moot = chosen.read_whole or all(each.state == "answered" for each in coverage.values())
    cards = (*chosen.cards, *found.sources)
    return replace(
        found,
        candidates=tuple(candidates),
        sources=tuple({card.id: card for card in cards if card.id in cited}.values()),
        queries=tuple(dict.fromkeys((*found.queries, *chosen.queries))),
        coverage=tuple(coverage.values()),
        exhausted=tuple(sorted(asked)) if chosen.read_whole else (),
        shortfalls=tuple(s for s in found.shortfalls if s.kind != "index_pending" or not is_moot),
    )


def _sources(candidates: Sequence[Candidate]) -> set[str]:
    return {citation.source_id for each in candidates for citation in each.citations}


def _quotes(assignment: Assignment, chosen: Chosen) -> dict[str, Quotes]:
    """By need. The needs take turns, so that a model that chooses too much costs each its last."""
    most, words = min(MAX_QUOTE_WORDS, assignment.task.word_budget), OVERRUN * assignment.words
    quotes = {need.id: Quotes(need.id, most) for need in assignment.needs}
    runs = (
        [part for passage in chosen.passages if passage.need == need for part in _parts(passage)]
        for need in assignment.needs
    )
    for rank, turn in enumerate(zip_longest(*runs)):
        for run in filter(None, turn):
            words -= sum(count_words(x.statement.text) for x in run.lines if x.kind != "code")
            if words >= 0 or not rank:
                _quote(quotes[run.need.id], run, NEXT_BEST**rank)
    return quotes


def _quote(quotes: Quotes, run: Passage, relevance: float) -> None:
    source, context, need = run.lines[0].opened.source, run.lines[0].context, run.need
    wanted = Wanted(quotes.max_words)
    ranges = {r for line in run.lines for r in widen(source.document, line.statement, wanted)}
    if run.lines[0].kind == "code":
        ranges = {(line.statement.start, line.statement.end) for line in run.lines}
    part = context.headings[0] if need.is_read_whole and context.headings else ""
    quotes.add(source, sorted(ranges), relevance, Marks(run.value * need.is_cell, part), context)


def _parts(passage: Passage) -> Iterator[Passage]:
    """One quote has one context, and code or a table's row stands alone."""
    run: list[Line] = []
    for line in passage.lines:
        words = sum(count_words(each.statement.text) for each in (*run, line))
        is_apart = any(each.kind in ("code", "table_row") for each in (line, *run[-1:]))
        if run and (is_apart or words > PASSAGE_WORDS or not _is_alike(line, run[0])):
            yield dataclasses.replace(passage, lines=run)
            run = []
        run.append(line)
    yield dataclasses.replace(passage, lines=run)


def _is_alike(line: Line, other: Line) -> bool:
    """A speaker passes from results to plans and back within one thought."""
    speaker = line.context.speaker
    return speaker == other.context.speaker if speaker else line.context == other.context


def _cell(chosen: Sequence[Candidate], by_rules: Sequence[Candidate]) -> list[Candidate]:
    """Where the two agree, the rules' quote is the narrower, and has its column's year."""
    best = next((each for each in chosen if each.answer), None) or next(iter(chosen), None)
    if best is None:
        return []
    same = (c for c in by_rules if not c.reserve and _overlap(c, best) and best.answer in c.answer)
    return [next(same, best)]


def _with_the_rules(
    chosen: Sequence[Candidate], by_rules: Sequence[Candidate]
) -> Iterator[Candidate]:
    """What the model passed over is no answer, but may still dispute one, or correct a premise."""
    corrections = [each for each in by_rules if each.corrects]
    yield from corrections
    yield from (each for each in chosen if not any(_overlap(each, c) for c in corrections))
    quoted = (each for each in by_rules if not (each.amendment or each.calculation))
    rest = [c for c in quoted if not any(_overlap(c, each) for each in (*chosen, *corrections))]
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
