"""A language model reads once for all needs, and chooses lines. Code turns them into quotes.

It reads the documents in scope whole where it may and they are small enough, a page to each call
if they exceed its window. Otherwise it starts from what the rules found, and calls tools.
"""

import asyncio
import dataclasses
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, zip_longest

from pydantic import BaseModel

from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Prompt, tokens_in
from factdesk.agents.llm.replies import links_in, plain
from factdesk.agents.llm.tools import Tools, name_of
from factdesk.agents.models.client import Models
from factdesk.agents.reading.library import Library
from factdesk.agents.reading.query import prepare
from factdesk.agents.reading.question import understand
from factdesk.agents.reading.scope import scope_of
from factdesk.agents.reading.search import search
from factdesk.agents.roles.searcher import agent_tools as tool
from factdesk.agents.roles.searcher.agent_assignment import Assignment, Chosen, Passage
from factdesk.agents.roles.searcher.agent_calculation import Calculate, calculate, tables_in
from factdesk.agents.roles.searcher.agent_pages import (
    Line,
    Lines,
    outline_of,
    pages_of,
    shown,
    within,
)
from factdesk.agents.roles.searcher.agent_steps import Steps
from factdesk.contracts.claims import Candidate
from factdesk.contracts.sources import Citation
from factdesk.contracts.task import Mode
from factdesk.store.search.index import SearchIndex

STEPS: dict[Mode, int] = {"quick": 3, "deep": 5}
STEPS_FOR_A_PAGE = 2  # the second only after a calculation
WHOLE_TOKENS: dict[Mode, int] = {"quick": 70_000, "deep": 90_000}
SMALL_TOKENS = 8_000  # a fact is looked for in no more than this without a search
MOST_DOCUMENTS = 40  # that are opened to be read whole
MOST_OUTLINES = 3  # of documents too long to read whole, which it is given unasked
READ_TOKENS = 6_000  # for one call of `read`
PAGE = 0.85  # of the room for lines: their headings take the rest
TOOLS_TOKENS = 400
WIDTH = 16  # statements that the reranker reads for a search
HITS = 10
LONGEST_QUERY = 200  # characters

Done = list[dict[str, object]]  # the calls so far, with their results
WebSearch = Callable[[str], Awaitable[None]]  # adds the pages that it finds to the libraries


class Agent:
    def __init__(
        self,
        assignment: Assignment,
        index: SearchIndex,
        models: Models,
        steps: Steps,
        search_web: WebSearch | None = None,
    ) -> None:
        """`search_web` is only for an agent that sees no library of the user's."""
        self._assignment, self._task = assignment, assignment.task
        self._index, self._models = index, models
        self._steps, self._chat, self._budget = steps, steps.chat, steps.budget
        self._search_web = search_web
        self._lines = Lines()
        self._seen: dict[Line, None] = {}  # newest last
        self._outlines: dict[str, dict[str, str]] = {}
        self._has_read_on = False
        self._queries: list[str] = []

    async def read_whole(self) -> Chosen | None:
        """None if it may not, or there is too much. Raises ModelFailed."""
        if not (to_read := self._assignment.to_read):
            lines: list[Line] = []
        elif not (lines := await self._in_scope() if self._chat.reads_whole_documents else []):
            return None
        room = self._room_for_lines(lines)
        pages: list[tuple[list[Line], Mapping[str, Candidate]]]
        pages = [(page, {}) for page in pages_of(lines, room)]
        worked_out = self._assignment.worked_out_pages(room)
        if len(pages) == len(worked_out) == 1 and self._prompt(lines, worked_out[0]).tokens < room:
            pages, worked_out = [(lines, worked_out[0])], []
        pages += [([], each) for each in worked_out]
        asked = [asyncio.ensure_future(self._answer_from(*page, len(pages))) for page in pages]
        try:
            answers = await asyncio.gather(*asked)
        finally:
            for each in asked:
                each.cancel()
        passages = chain.from_iterable(zip_longest(*(each.passages for each in answers)))
        made = chain.from_iterable(zip_longest(*(each.worked_out for each in answers)))
        partly = {n.id for n in to_read if all(n.id in each.incomplete for each in answers)}
        chosen = list(filter(None, passages)), list(filter(None, made))
        return Chosen(*chosen, partly, self._lines.cards, read_whole=True)

    def _room_for_lines(self, lines: Sequence[Line]) -> float:
        a_row = [line for line in lines if line.kind == "table_row"][:1]
        return PAGE * (self._chat.room - self._prompt(a_row, {}).tokens - TOOLS_TOKENS)

    async def _in_scope(self) -> list[Line]:
        """Every line that could answer, if they are few enough to be read whole."""
        left = min(WHOLE_TOKENS[self._task.mode], await self._budget.left("tokens") / 2)
        if self._task.mode == "quick" and self._assignment.asks_facts_only:
            left = min(left, SMALL_TOKENS)
        if self._assignment.reads_editions:  # it can only pair what it sees together
            left = min(left, self._room_for_lines([]))
        lines: list[Line] = []
        async with self._index.open(self._task.library_ids) as collection:
            library = Library(collection)
            documents = await self._assignment.documents(library)
            if len(documents) > MOST_DOCUMENTS:
                return []
            for document in documents:
                own = await self._lines.of(library, document)
                lines += (own := [line for line in own if self._assignment.admits(line)])
                if (left := left - sum(line.tokens for line in own)) < 0:
                    return []
        return lines

    async def explore(self, found: Iterable[Citation]) -> Chosen:
        """From these spans of sources, and searches of its own. Raises ModelFailed."""
        await self._start_from(found)
        return await self._converse(
            self._prompt_so_far, self._seen, STEPS[self._task.mode], self._tools()
        )

    async def _converse(
        self,
        prompt_for: Callable[..., Prompt],
        visible: Collection[Line],
        steps: int,
        further: Tools,
    ) -> Chosen:
        """Until it answers. A calculation may come with the answer, and so cost no step."""
        done: Done = []
        calculated: list[Candidate] = []
        for left in range(steps, 0, -1):
            tools: dict[str, type[BaseModel]] = {"answer": tool.Answer}
            tools |= further if left > 1 and await self._budget.left("tool_calls") else {}
            tools |= {"calculate": Calculate} if self._tables(visible) else {}
            calls = await self._steps.next(partial(prompt_for, done=done), tools)
            answer = next((call for call in calls if isinstance(call, tool.Answer)), None)
            has_failed = False
            for call in calls:
                if isinstance(call, Calculate):
                    result, figures = await self._calculate(call)
                    calculated += figures
                    has_failed |= not figures
                elif answer:
                    continue
                elif await self._budget.reserve({"tool_calls": 1}):
                    result = await self._run(call)
                else:
                    result = "the budget is spent"
                done.append({name_of(call, tools): call.model_dump(), "result": result})
            if left == 1 or (answer and not has_failed):
                break
        return self._chosen(answer or tool.Answer(), visible, calculated)

    def _tables(self, lines: Iterable[Line]) -> list[dict[str, object]]:
        return tables_in((x for x in lines if x.kind == "table_row"), self._task.report_language)

    async def _calculate(self, call: Calculate) -> tuple[str, list[Candidate]]:
        need, steps = self._assignment.need(call.need), self._steps
        language = self._task.report_language
        return await calculate(call, self._lines, need.id, steps.job, steps.db, language)

    async def _start_from(self, spans: Iterable[Citation]) -> None:
        needs = self._assignment.to_read
        for need in (need for need in needs if not need.is_cell):
            await self._search(need.text)
        async with self._index.open(self._task.library_ids) as collection:
            library = Library(collection)
            for source_id, start, end in ((c.source_id, c.start, c.end) for c in spans):
                if source_id in (held := collection.layout.source_ids):
                    own = await self._lines.of(library, held.index(source_id))
                    self._see(x for x in own if start < x.statement.end and x.statement.start < end)
            if len(library) and self._chat.reads_whole_documents and not self._search_web:
                documents = await self._assignment.documents(library)
                wants_outlines = self._task.mode == "deep" or not self._assignment.asks_facts_only
                for each in documents if wants_outlines and len(documents) <= MOST_OUTLINES else ():
                    self._show_outline(await self._lines.of(library, each))

    def _show_outline(self, lines: Sequence[Line]) -> None:
        if lines:
            self._has_read_on = True
            self._outlines[lines[0].document] = outline_of(lines)

    def _tools(self) -> Tools:
        tools: dict[str, type[BaseModel]] = {"search": tool.Search}
        if self._chat.reads_whole_documents:
            tools |= {"outline": tool.Outline, "read": tool.Read}
        return tools | ({"search_web": tool.SearchWeb} if self._search_web else {})

    async def _run(self, call: BaseModel) -> str:
        before = len(self._seen)
        match call:
            case tool.Outline(document=document):
                self._show_outline(lines := self._lines.in_document(document))
                return "see outlines" if lines else "no such document"
            case tool.Read(first=first, last=last):
                self._has_read_on = True
                self._see(within(self._lines.between(first, last), READ_TOKENS))
            case tool.Search(query=query) | tool.SearchWeb(query=query):
                query = plain(query)[:LONGEST_QUERY]
                if links_in(query) or not any(map(str.isalnum, query)):
                    return "a query is made of words, and holds no address"
                if isinstance(call, tool.SearchWeb) and self._search_web:
                    await self._chat.tell(f"searching the web for “{query}”")
                    await self._search_web(query)
                self._queries.append(query)
                await self._search(query)
        return f"{len(self._seen) - before} new lines"

    async def _search(self, text: str) -> None:
        async with self._index.open(self._task.library_ids) as collection:
            if not len(library := Library(collection)):
                return
            question = dataclasses.replace(understand(text, library.origins), way="fact")
            scope = await scope_of(question, library)
            query = await prepare(scope, library, self._models, "")
            hits = await search(query, WIDTH) if scope.fit.any() else []
            for spot in (hit.spot for hit in reversed(hits[:HITS])):
                own = await self._lines.of(library, spot.document)
                self._see(line for line in own if line.statement == spot.statement)

    def _see(self, lines: Iterable[Line]) -> None:
        for line in lines:
            self._seen.pop(line, None)
            self._seen[line] = None

    def _prompt_so_far(self, room: int, done: Done) -> Prompt:
        """The outlines give way first, then what was seen longest ago."""
        lines, outlines = list(reversed(self._seen)), self._outlines
        if tokens_in(prompts.quoted(outlines)) > room / 3:
            outlines = {}
        made = next(iter(self._assignment.worked_out_pages(room / 3)), {})
        prompt_of = partial(self._prompt, extent="found", outlines=outlines, calls_so_far=done)
        while (prompt := prompt_of(lines, made)).tokens > room and lines:
            lines = lines[: len(lines) * 3 // 4]
        return dataclasses.replace(prompt, whole_documents=self._has_read_on)

    async def _answer_from(
        self, page: Sequence[Line], worked_out: Mapping[str, Candidate], pages: int
    ) -> Chosen:
        def prompt_for(_room: int, done: Done) -> Prompt:
            prompt = self._prompt(page, worked_out, share=min(1.5 / pages, 1), calls_so_far=done)
            return dataclasses.replace(prompt, whole_documents=self._chat.reads_whole_documents)

        return await self._converse(prompt_for, page, STEPS_FOR_A_PAGE, {})

    def _prompt(
        self,
        lines: Sequence[Line],
        worked_out: Mapping[str, Candidate],
        extent: str = "whole",
        share: float = 1,
        **so_far: object,
    ) -> Prompt:
        tables = self._tables(lines)
        instructions = prompts.fill(
            "search",
            ways=self._assignment.ways,
            words=max(int(share * self._assignment.words), 50),
            extent=prompts.fill(f"extent_{extent}"),
        )
        instructions += f"\n\n{prompts.fill('calculate')}" if tables else ""
        # What is private stays away from a step that can put words into a web search.
        private = {} if self._search_web else prompts.setting(self._task)
        material = prompts.material(
            question=self._task.question,
            **private,
            needs=self._assignment.listed,
            **so_far,
            read=shown(lines),
            tables=tables,
            worked_out=self._assignment.shown(worked_out),
        )
        return Prompt(instructions, material)

    def _chosen(
        self, answer: tool.Answer, visible: Iterable[Line], calculated: Sequence[Candidate]
    ) -> Chosen:
        """A number that it was never shown chooses nothing."""
        known, passages = set(visible), []
        for each in answer.passages:
            run = self._lines.between(each.first, each.last or 0)
            if lines := [line for line in run if line in known]:
                old = self._lines.between(min(each.earlier or [0]), max(each.earlier or [0]))
                need, old = self._assignment.need(each.need), [x for x in old if x in known]
                passages.append(Passage(need, lines, each.value or "", old))
        offered = self._assignment.worked_out
        made = [offered[key] for key in dict.fromkeys(answer.worked_out) if key in offered]
        incomplete, queries = set(answer.incomplete), tuple(self._queries)
        return Chosen(passages, [*calculated, *made], incomplete, self._lines.cards, queries)
