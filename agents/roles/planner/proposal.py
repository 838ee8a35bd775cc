"""A language model's plan. Its sub-questions become headings, so they may not assert."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial

from pydantic import BaseModel

from factdesk.agents.evidence.wording import chinese_names, content_terms, latin_names
from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Chat, Prompt
from factdesk.agents.llm.failures import BadReply, ModelFailed
from factdesk.agents.llm.replies import links_in, parse, plain, strict_schema, without_links
from factdesk.agents.roles.planner.angles import research_type, with_angles
from factdesk.agents.roles.planner.contents import contents_of
from factdesk.agents.roles.planner.plan import plan
from factdesk.agents.text.normal import fold
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.quantity_agreement import agree
from factdesk.agents.text.sentences import sentences
from factdesk.agents.text.terms import terms
from factdesk.contracts.claims import Shortfall
from factdesk.contracts.language import count_words, language_of
from factdesk.contracts.reliance import goes_outside
from factdesk.contracts.task import Mode, Plan, ResearchType, SubQuestion, Task, Turn, Way
from factdesk.contracts.work import Planned, PlanRequest
from factdesk.store.search.index import SearchIndex

PARTS: dict[Mode, tuple[int, int]] = {"quick": (1, 3), "deep": (3, 6)}
BREADTH: dict[Mode, str] = {
    "quick": "Add nothing that was not asked: a simple question stays one question.",
    "deep": "Then add the angles that an expert would expect, such as costs, limits and risks.",
}
MOST_QUERIES = 3
LONGEST_QUERY = 200  # characters
LONGEST_PART_WORDS = 35
LEAST_COVERED = 0.3  # of the words of each thing that was asked

# Each takes something for granted.
_ASSUMES = re.compile(
    r"\b(?:given that|now that|because|despite|why)\b|既然|鉴于|由于|因为|尽管|为什么|为何"
)


class _Part(BaseModel):
    text: str
    way: Way = "fact"
    queries: list[str] = []


class _Proposal(BaseModel):
    research_type: ResearchType
    time_sensitive: bool = False
    sub_questions: list[_Part]
    opposing_query: str = ""


async def plan_by_rules(
    request: PlanRequest, today: date, index: SearchIndex | None = None
) -> Planned:
    task, planned = request.task, await plan(request, index)
    typed = replace(planned.plan, research_type=research_type(task.question))
    return Planned(with_angles(typed, task, today.year), planned.shortfalls, planned.models)


async def propose(
    request: PlanRequest, chat: Chat, today: date, seconds: float, index: SearchIndex | None = None
) -> Planned:
    """Gives way to the rules if the model fails or takes longer than `seconds`."""
    task, asked = request.task, (await plan(request, index)).plan.sub_questions
    if any(_comes_from_documents(need, task) for need in asked) and not task.conversation:
        return await plan_by_rules(request, today, index)
    fewest, most = PARTS[task.mode]
    most = max(most, sum(not need.is_cell for need in asked))
    instructions = prompts.fill(
        "plan",
        today=today.isoformat(),
        fewest=fewest,
        most=most,
        breadth=BREADTH[task.mode],
        language=prompts.LANGUAGE_NAMES[task.report_language],
    )
    contents = await contents_of(task, index)

    def prompt_for(room: int) -> Prompt:
        shown = partial(prompts.material, question=task.question, **_setting(task))
        prompt = Prompt(instructions, shown(documents=contents))
        return prompt if prompt.tokens <= room else Prompt(instructions, shown())

    def read(reply: str, _last: bool) -> Plan:
        proposal = parse(reply, _Proposal)
        parts = _parts(proposal, task, asked, prompts.quoted(contents), fewest, most)
        return with_angles(
            Plan(parts, research_type=proposal.research_type),
            task,
            today.year,
            opposing=_query(proposal.opposing_query),
            time_sensitive=proposal.time_sensitive,
        )

    try:
        async with asyncio.timeout(seconds):
            proposed = await chat.ask(prompt_for, read, strict_schema(_Proposal))
        return Planned(proposed, models=(chat.model,))
    except TimeoutError:
        failure = ModelFailed("slow", f"no plan in {seconds:g} s")
    except ModelFailed as error:
        failure = error
    await chat.tell(f"{failure}; planning by rules instead")
    shortfall = Shortfall("plan_by_rules", chat.model, failure.setback)
    return Planned((await plan_by_rules(request, today, index)).plan, (shortfall,), (chat.model,))


def _setting(task: Task) -> dict[str, object]:
    """Earlier answers may quote a library, and a plan's words are sent to outside services."""
    asked = tuple(Turn(turn.asked) for turn in task.conversation)
    return prompts.setting(task.changed(conversation=asked) if goes_outside(task) else task)


def _comes_from_documents(need: SubQuestion, task: Task) -> bool:
    """Code can plan a grid that is spelled out, a comparison of editions, a sum or a summary."""
    if need.is_cell:
        return bool(need.document_ids) or need.aspect.casefold() in task.question.casefold()
    is_whole = need.way == "survey" and (not need.aspect or bool(need.mood))
    return is_whole or need.way in ("changes", "compute")


def _parts(
    proposal: _Proposal,
    task: Task,
    asked: tuple[SubQuestion, ...],
    seen: str,
    fewest: int,
    most: int,
) -> tuple[SubQuestion, ...]:
    offered = {plain(part.text): part.queries for part in proposal.sub_questions[: 2 * most]}
    ways = {plain(part.text): part.way for part in proposal.sub_questions}
    faults = {text: fault for text in offered if (fault := next(_faults(text, task, seen), ""))}
    kept = [text for text in offered if text not in faults][:most]
    if len(kept) < fewest:
        told = [f"sub-question {at} {faults[t]}" for at, t in enumerate(offered, 1) if t in faults]
        raise BadReply("; ".join(told) or f"it needs at least {fewest} sub-questions")
    queries = {text: list(filter(None, map(_query, offered[text])))[:MOST_QUERIES] for text in kept}
    # What the user asked is searched for in the user's words too, whatever the model made of it.
    # The rules' reading of a follow-up, or their choice of cells, is not the user's words.
    for own in () if task.conversation else (need for need in asked if not need.is_cell):
        wanted = content_terms(own.text)
        nearest = max(kept, key=lambda text: len(wanted & content_terms(text)))
        held = wanted & content_terms(" ".join(kept))
        is_lost = len(held) < LEAST_COVERED * len(wanted) and _same_language(own.text, task)
        # A wish for an overview is mostly words of asking, which no sub-question repeats.
        if is_lost and (own.way != "survey" or len(asked) > 1):
            raise BadReply(f"its sub-questions leave out a part of the question: {own.text}")
        queries[nearest].append(own.text)
    return tuple(
        SubQuestion(
            f"q{at}", text, tuple(q for q in dict.fromkeys(queries[text]) if q != text), ways[text]
        )
        for at, text in enumerate(kept, 1)
    )


def _faults(text: str, task: Task, seen: str) -> Iterator[str]:
    """`seen` are the documents' titles and headings, whose names it may use."""
    said = (words for turn in task.conversation for words in (turn.asked, turn.answered))
    given = " ".join((task.question, task.after, *said, *prompts.wishes(task).values()))
    known, figures = set(terms(f"{given} {seen}")), quantities(given)
    if count_words(text) > max(LONGEST_PART_WORDS, count_words(task.question)):
        yield "is too long"
    if not text.endswith(("?", "？")) or len(sentences(text)) > 1:
        yield "is not one question"
    if any(link not in given for link in links_in(text)):
        yield "holds a link"
    if _ASSUMES.search(fold(text)) and not _ASSUMES.search(fold(given)):
        yield "takes something for granted"
    for figure in quantities(text):
        counts = figure.unit in ("", "ordinal") and figure.value <= 3  # "two ways", "a first try"
        if not counts and not any(agree(figure, other) for other in figures):
            yield "brings a figure or a year that the question lacks"
    if _same_language(task.question, task):
        if any(not known.issuperset(terms(n)) for n in (*latin_names(text), *chinese_names(text))):
            yield "brings a name that the question lacks"
        if not content_terms(text) & known:
            yield "does not name its subject in the question's words"


def _same_language(text: str, task: Task) -> bool:
    return language_of(text) == task.report_language


def _query(text: str) -> str:
    return without_links(plain(text[:LONGEST_QUERY])).strip(" …")
