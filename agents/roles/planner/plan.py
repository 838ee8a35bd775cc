"""The Planner's first step: from a question to the needs of its answer. Rules only."""

from dataclasses import replace

import numpy as np

from factdesk.agents.reading.library import Library
from factdesk.agents.reading.query import weigh
from factdesk.agents.reading.question import Question, understand
from factdesk.agents.reading.scope import scope_of
from factdesk.agents.reading.talk import is_talk
from factdesk.agents.roles.planner import chinese, english, grids
from factdesk.agents.roles.planner.follow_ups import carried, opening_of
from factdesk.agents.roles.planner.table_grids import of_table
from factdesk.contracts.context import Mood
from factdesk.contracts.language import language_of
from factdesk.contracts.phrases import phrase
from factdesk.contracts.reliance import goes_outside
from factdesk.contracts.task import PROBLEMS, Plan, SubQuestion, Task
from factdesk.contracts.work import Planned, PlanRequest
from factdesk.store.search.index import SearchIndex

ADDRESSED = (
    "briefing_outline",
    "speech_draft",
)  # they tell what was done, what is amiss, what next


async def plan(request: PlanRequest, index: SearchIndex | None = None) -> Planned:
    """Without the index it cannot tell what a name means, nor which indicators are shared."""
    if index is None:
        return await _plan(request.task, None)
    async with index.open(request.task.library_ids) as collection:
        return await _plan(request.task, Library(collection) if len(collection) else None)


async def _plan(task: Task, library: Library | None) -> Planned:
    if task.columns and library:
        needs = grids.of_documents(task, library)
    else:
        asked = await _asked(task, library)
        needs = [need for text in asked for need in await _needs(text, task, library)]
    numbered = (replace(need, id=f"q{at}") for at, need in enumerate(dict.fromkeys(needs), 1))
    return Planned(Plan(tuple(numbered)))


def need_of(question: Question, id_: str = "") -> SubQuestion:
    return SubQuestion(
        id_,
        question.text,
        way=question.way,
        subject="".join(name.text for name in question.names[:1]),
        aspect=question.topic_text,
        years=question.years,
        mood=question.mood,
    )


async def _asked(task: Task, library: Library | None) -> list[str]:
    """Each thing that it asks, in words that stand alone."""
    whole, origins = " ".join(task.subject_matter.split()), library.origins if library else []
    rules = chinese if language_of(whole) == "zh" else english
    parts: list[str] = []
    for part in (" ".join(each.split()) for each in rules.split(task.subject_matter.strip())):
        question = understand(part, origins)
        is_same_again = question.names or question.dates or part.endswith("呢？")
        asks = (question.topic or question.kind) and part.endswith(("？", "?"))
        # 帮我列全 and "What should I do?" say how the question before is meant.
        if parts and not (is_same_again or asks):
            parts[-1] += part if rules is chinese else f" {part}"
        elif any(map(str.isalnum, part)):
            parts.append(part)
    earlier = [task.after] if task.after else []
    for part in parts if len(parts) > 1 else parts[:1] if rules is english and parts else [whole]:
        earlier.append(await carried(part, earlier, library) if earlier else part)
    return earlier[bool(task.after) :]


async def _needs(text: str, task: Task, library: Library | None) -> list[SubQuestion]:
    origins = library.origins if library else []
    question = understand(grids.with_its_subjects(text, origins), origins)
    if library and not goes_outside(task) and (cells := await of_table(question, library)):
        return cells
    if cells := await grids.of_question(question, library):
        return cells
    is_addressed = task.template in ADDRESSED and question.way in ("survey", "fact")
    is_review = (question.way == "survey" and len(question.moods) > 1) or (
        is_addressed and not question.kind and not await _is_on_rules(question, library)
    )
    if is_review:
        return _review(replace(question, way="survey"), with_problems=is_addressed)
    if question.way in ("compute", "changes"):
        return [need_of(question)]
    asks_openly = question.way == "fact" and not question.kind and not goes_outside(task)
    if library and asks_openly and await is_talk(await scope_of(question, library), library):
        return [need_of(replace(question, way="survey"))]
    is_chinese = language_of(text) == "zh"
    things = chinese.by_thing(text, opening_of(question)) if is_chinese else english.by_thing(text)
    needs = [need_of(understand(thing, origins)) for thing in things]
    heads = [need.aspect for need in needs]
    if question.names and question.kind == "number" and len(set(heads)) == len(heads) > 2:
        column = "".join([needs[0].subject, *(f"{year}年" for year in question.years)])
        return [replace(need, way="fact", row=need.aspect, column=column) for need in needs]
    return needs


async def _is_on_rules(question: Question, library: Library | None) -> bool:
    """A law or a service guide has no results and no plans."""
    if not library or not question.topic:
        named = [each for name in question.names for each in name.documents]
        return bool(library and named and library.origins[named[0]].law)
    weights = await weigh(question.text, library.keywords)
    best = library.collection.origin(int(np.argmax(await library.keywords.scores(weights))))
    return bool(best.guide or best.law) and not any(n.kind == "place" for n in question.names)


def _review(question: Question, *, with_problems: bool) -> list[SubQuestion]:
    language = language_of(question.text)
    names = [name.text for name in question.names if name.kind != "title"]
    about = ("" if language == "zh" else " ").join(filter(None, [*names, question.topic_text]))
    need = replace(need_of(question), subject="".join(names[:1]), years=())
    # A year in the question is the plan's if it stands just before the word for one.
    planned = [
        year
        for year, (_, end) in question.dates
        if understand(question.text[end:][:6]).mood == "plan"
    ]
    # Of several, the earliest is looked back on; a later one may only date the occasion.
    past = sorted(set(question.years) - set(planned))[:1] or [y - 1 for y in planned]
    years: dict[Mood, list[int]] = {"result": past, "plan": planned or [y + 1 for y in past]}

    def one(key: str, mood: Mood, aspect: str = need.aspect) -> SubQuestion:
        dated = "".join(f"{year}年" if language == "zh" else f"{year} " for year in years[mood][:1])
        text = phrase(f"planner.{key}", language, dated + about).lstrip("的: ")
        return replace(need, text=text, aspect=aspect, mood=mood, years=tuple(years[mood][:1]))

    amiss = [replace(one("problems", "result", PROBLEMS), mood="")] * with_problems
    return [one("results", "result"), *amiss, one("plans", "plan")]
