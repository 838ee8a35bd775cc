"""What a Searcher's model is to read for, and what it chooses."""

import dataclasses
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import tokens_in
from factdesk.agents.reading.library import Library
from factdesk.agents.reading.question import understand
from factdesk.agents.reading.scope import scope_of
from factdesk.agents.roles.searcher.agent_pages import Line
from factdesk.contracts.claims import Candidate
from factdesk.contracts.sources import Citation, SourceCard
from factdesk.contracts.task import PROBLEMS, SubQuestion, Task, Way


@dataclass(frozen=True)
class Passage:
    need: SubQuestion
    lines: list[Line]
    value: str = ""  # the words of it that a grid's cell shows
    earlier: Sequence[Line] = ()  # what it replaces, in another edition


@dataclass(frozen=True)
class Chosen:
    passages: list[Passage]  # best first
    worked_out: list[Candidate]
    incomplete: set[str]  # ids of needs
    cards: list[SourceCard]  # of the documents that it opened
    queries: tuple[str, ...] = ()
    read_whole: bool = False


@dataclass(frozen=True)
class Assignment:
    task: Task
    needs: Sequence[SubQuestion]
    words: float  # that the passages may total
    by_code: Sequence[Candidate] = ()  # the sums, and the changes between editions, best first
    reads_editions: bool = False  # themselves, rather than code's list of their changes

    @cached_property
    def worked_out(self) -> dict[str, Candidate]:
        offered = (each for each in self.by_code if not (each.amendment and self.reads_editions))
        return {f"W{number}": each for number, each in enumerate(offered, 1)}

    def editions(self, need: SubQuestion) -> set[str]:
        """The ids of the sources that code has compared for it."""
        own = (each for each in self.by_code if each.amendment and each.sub_question_id == need.id)
        return {citation.source_id for each in own for citation in each.citations}

    @cached_property
    def to_read(self) -> list[SubQuestion]:
        return [need for need in self.needs if self.reads_editions or not self.editions(need)]

    @property
    def asks_facts_only(self) -> bool:
        return not any(need.is_read_whole for need in self.to_read)

    @property
    def listed(self) -> dict[str, dict[str, str]]:
        return {need.id: {"text": need.text, "way": _way(need)} for need in self.needs}

    @property
    def ways(self) -> str:
        used = dict.fromkeys(map(_way, self.needs))
        names = {way: way for way in used} | (
            {"changes": "editions"} if self.reads_editions else {}
        )
        return "\n".join(f'- "{way}": {prompts.fill(f"way_{name}")}' for way, name in names.items())

    def need(self, id_: str | None) -> SubQuestion:
        return next((need for need in self.needs if need.id == id_), self.needs[0])

    def admits(self, line: Line) -> bool:
        """Not a target where results are asked for or the reverse, nor one for a later year."""
        context = line.context
        planned_from = min(context.years, default=0) if context.mood == "plan" else 0
        return any(
            {mood, context.mood} != {"result", "plan"} and planned_from <= year
            for mood, year in self._periods
        )

    @cached_property
    def _periods(self) -> set[tuple[str, float]]:
        """Each need's mood, and the last year that it asks about."""
        return {
            (
                "result" if need.aspect == PROBLEMS else need.mood,
                max(need.years or understand(need.text).years, default=math.inf),
            )
            for need in self.to_read
        }

    async def documents(self, library: Library) -> list[int]:
        """A need that names no document is about those that the question names."""
        found: set[int] = set()
        for need in self.to_read:
            if editions := self.editions(need):
                held = enumerate(library.collection.layout.source_ids)
                found |= {document for document, id_ in held if id_ in editions}
                continue
            asked = await _in_scope(self.task.subject_matter, need.way, library)
            own = await _in_scope(need.text, need.way, library)
            found |= own & asked if len(own) == len(library.origins) and asked else own
        return sorted(found)

    def worked_out_pages(self, tokens: float) -> list[dict[str, Candidate]]:
        pages: list[dict[str, Candidate]] = []
        left = 0.0
        for key, each in self.worked_out.items():
            cost = tokens_in(prompts.quoted(self.shown({key: each})))
            if (left := left - cost) < 0:
                pages.append({})
                left = tokens - cost
            pages[-1][key] = each
        return pages

    @staticmethod
    def shown(worked_out: Mapping[str, Candidate]) -> dict[str, object]:
        """In the documents' order."""
        in_order = sorted(worked_out.items(), key=lambda pair: _place(pair[1]))
        return {key: _described(each) for key, each in in_order}


def _way(need: SubQuestion) -> str:
    return "cell" if need.is_cell else need.way


async def _in_scope(text: str, way: Way, library: Library) -> set[int]:
    scope = await scope_of(dataclasses.replace(understand(text, library.origins), way=way), library)
    return set(map(int, scope.fit.nonzero()[0] if way == "fact" else scope.documents))


def _place(candidate: Candidate) -> tuple[bool, int]:
    return bool(candidate.amendment and not candidate.amendment.new), candidate.citations[0].start


def _described(candidate: Candidate) -> object:
    if not (change := candidate.amendment):
        return candidate.text
    sides = {"old": _worded(change.old), "new": _worded(change.new)}
    return {name: words for name, words in sides.items() if words}


def _worded(citations: Iterable[Citation]) -> str:
    return " ".join(each.quote for each in citations)
