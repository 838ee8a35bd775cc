"""A language model reads for one need, and chooses lines. Code turns them into quotes.

It reads the documents in scope whole where it may and they are small enough, a page to each call
if they exceed its window. Otherwise it starts from what the rules found, and calls tools.
"""

import asyncio
import dataclasses
from collections.abc import Awaitable, Callable, Iterable, Sequence
from itertools import chain, zip_longest

from pydantic import BaseModel

from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Prompt
from factdesk.agents.llm.replies import links_in, plain
from factdesk.agents.llm.tools import Tools, name_of
from factdesk.agents.models.client import Models
from factdesk.agents.reading.library import Library
from factdesk.agents.reading.query import prepare
from factdesk.agents.reading.question import understand
from factdesk.agents.reading.scope import scope_of
from factdesk.agents.reading.search import search
from factdesk.agents.roles.searcher import agent_tools as tool
from factdesk.agents.roles.searcher.agent_pages import (
    Line,
    Lines,
    outline_of,
    pages_of,
    shown,
    within,
)
from factdesk.agents.roles.searcher.agent_steps import Steps
from factdesk.contracts.sources import Citation
from factdesk.contracts.task import PROBLEMS, Mode
from factdesk.contracts.work import SearchRequest
from factdesk.store.search.index import SearchIndex

STEPS: dict[Mode, int] = {"quick": 3, "deep": 5}
# Tokens of whole documents that a run's needs share.
WHOLE_TOKENS: dict[Mode, int] = {"quick": 70_000, "deep": 90_000}
SMALL_TOKENS = 8_000  # a fact is looked for in no more than this without a search
MOST_DOCUMENTS = 40  # that are opened to be read whole
READ_TOKENS = 4_000  # for one call of `read`
WIDTH = 16  # statements that the reranker reads for a search
HITS = 10
WORDS_FOR_A_WORD = 2.5  # prose is shorter than the passages behind it
LONGEST_QUERY = 200  # characters

WebSearch = Callable[[str], Awaitable[None]]  # adds the pages that it finds to the libraries


@dataclasses.dataclass(frozen=True)
class Chosen:
    passages: list[list[Line]]  # best first
    complete: bool
    queries: tuple[str, ...] = ()


def words_for(request: SearchRequest) -> float:
    return WORDS_FOR_A_WORD * (request.words or request.task.word_budget / request.parts)


class Agent:
    def __init__(
        self,
        request: SearchRequest,
        index: SearchIndex,
        models: Models,
        steps: Steps,
        search_web: WebSearch | None = None,
    ) -> None:
        """`search_web` is only for an agent that sees no library of the user's."""
        self._request, self._need, self._task = request, request.sub_question, request.task
        self._index, self._models = index, models
        self._steps, self._chat, self._budget = steps, steps.chat, steps.budget
        self._search_web = search_web
        self._lines = Lines()
        self._seen: dict[Line, None] = {}  # newest last
        self._done: list[dict[str, object]] = []
        self._has_read_on = False
        self._queries: list[str] = []
        self._words = words_for(request)

    async def read_whole(self) -> Chosen | None:
        """None if it may not, or there is too much. Raises ModelFailed."""
        lines = await self._in_scope() if self._chat.reads_whole_documents else []
        if not lines:
            return None
        pages = pages_of(lines, self._chat.room * 0.7)
        asked = [asyncio.ensure_future(self._answer_from(page, len(lines))) for page in pages]
        try:
            answers = await asyncio.gather(*asked)
        finally:
            for each in asked:
                each.cancel()
        in_turn = chain.from_iterable(zip_longest(*(each.passages for each in answers)))
        return Chosen(list(filter(None, in_turn)), any(each.complete for each in answers))

    async def _in_scope(self) -> list[Line]:
        """Every line that could answer, if they are few enough to be read whole."""
        left = min(WHOLE_TOKENS[self._task.mode], await self._budget.left("tokens") / 2)
        left /= self._request.parts
        if self._need.way == "fact":
            left = min(left, SMALL_TOKENS)
        lines: list[Line] = []
        async with self._index.open(self._task.library_ids) as collection:
            library = Library(collection)
            question = understand(self._need.text, library.origins)
            question = dataclasses.replace(question, way=self._need.way)
            scope = await scope_of(question, library)
            documents = scope.documents if self._need.way != "fact" else scope.fit.nonzero()[0]
            if len(documents) > MOST_DOCUMENTS:
                return []
            for document in documents:
                own = await self._lines.of(library, int(document))
                lines += (own := [line for line in own if self._fits_mood(line)])
                if (left := left - sum(line.tokens for line in own)) < 0:
                    return []
        return lines

    async def explore(self, found: Iterable[Citation]) -> Chosen:
        """From these spans of sources, and a search of its own. Raises ModelFailed."""
        await self._search(self._need.text, found)
        for left in range(STEPS[self._task.mode], 0, -1):
            can_go_on = left > 1 and await self._budget.left("tool_calls")
            tools = self._tools() if can_go_on else {"answer": tool.Answer}
            calls = await self._steps.next(self._prompt_so_far, tools)
            if answer := next((call for call in calls if isinstance(call, tool.Answer)), None):
                return self._chosen(answer, self._seen)
            for call in calls:
                paid = await self._budget.reserve({"tool_calls": 1})
                result = await self._run(call) if paid else "the budget is spent"
                self._done.append({name_of(call, tools): call.model_dump(), "result": result})
        raise AssertionError("the last step can only answer")

    def _fits_mood(self, line: Line) -> bool:
        mood = "result" if self._need.aspect == PROBLEMS else self._need.mood
        return {mood, line.context.mood} != {"result", "plan"}

    def _tools(self) -> Tools:
        tools: dict[str, type[BaseModel]] = {"answer": tool.Answer, "search": tool.Search}
        if self._chat.reads_whole_documents:
            tools |= {"outline": tool.Outline, "read": tool.Read}
        return tools | ({"search_web": tool.SearchWeb} if self._search_web else {})

    async def _run(self, call: BaseModel) -> object:
        before = len(self._seen)
        match call:
            case tool.Outline(document=document):
                self._has_read_on = True
                return outline_of(self._lines.in_document(document)) or "no such document"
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

    async def _search(self, text: str, spans: Iterable[Citation] = ()) -> None:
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
            for source_id, start, end in ((c.source_id, c.start, c.end) for c in spans):
                if source_id in (held := collection.layout.source_ids):
                    own = await self._lines.of(library, held.index(source_id))
                    self._see(x for x in own if start < x.statement.end and x.statement.start < end)

    def _see(self, lines: Iterable[Line]) -> None:
        for line in lines:
            self._seen.pop(line, None)
            self._seen[line] = None

    def _prompt_so_far(self, room: int) -> Prompt:
        """What was seen longest ago gives way."""
        lines = list(reversed(self._seen))
        while (prompt := self._prompt(lines, "found", self._words)).tokens > room and lines:
            lines = lines[: len(lines) * 3 // 4]
        return dataclasses.replace(prompt, whole_documents=self._has_read_on)

    async def _answer_from(self, page: Sequence[Line], of: int) -> Chosen:
        prompt = self._prompt(page, "whole", self._words * min(1.5 * len(page) / of, 1))
        prompt = dataclasses.replace(prompt, whole_documents=True)
        answer, *_ = await self._steps.next(lambda _: prompt, {"answer": tool.Answer})
        assert isinstance(answer, tool.Answer)
        return self._chosen(answer, page)

    def _prompt(self, lines: Iterable[Line], extent: str, words: float) -> Prompt:
        instructions = prompts.fill(
            "search",
            way=prompts.fill(f"way_{self._need.way}"),
            words=max(int(words), 50),
            extent=prompts.fill(f"extent_{extent}"),
        )
        # Wishes are private, so they stay away from a step that can put words into a web search.
        material = prompts.material(
            question=self._task.question,
            wishes={} if self._search_web else prompts.wishes(self._task),
            need=self._need.text,
            calls_so_far=self._done,
            read=shown(lines),
        )
        return Prompt(instructions, material)

    def _chosen(self, answer: tool.Answer, visible: Iterable[Line]) -> Chosen:
        """A number that it was never shown chooses nothing."""
        known = set(visible)
        runs = (self._lines.between(each.first, each.last or 0) for each in answer.passages)
        passages = ([line for line in run if line in known] for run in runs)
        return Chosen(list(filter(None, passages)), answer.complete, tuple(self._queries))
