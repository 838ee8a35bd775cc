"""A question on several subjects, indicators or years becomes a grid of needs."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product

from factdesk.agents.reading import cues
from factdesk.agents.reading.formulas import formal_names
from factdesk.agents.reading.library import Library
from factdesk.agents.reading.naming import Name, names_of
from factdesk.agents.reading.question import Question, understand
from factdesk.agents.roles.planner.indicators import shared_indicators
from factdesk.agents.text.clauses import CLAUSE
from factdesk.agents.text.places import NATION
from factdesk.agents.text.words import folded_in_place
from factdesk.contracts.language import language_of
from factdesk.contracts.passages import Origin
from factdesk.contracts.task import SubQuestion, Task

_JOINED = re.compile(r"[\s、，,]*(?:以及|[和与及跟]|and|with|vs\.?|versus)?\s*")
_BETWEEN_ASPECTS = re.compile(r"、|以及|(?<![共总缓饱温调中柔])和(?![平谐解睦])|[与及]|,| and ")
MOST_SUBJECTS = 40

_WHICH_IS_MOST = re.compile(
    r"哪[个一]个?(?:省份?|城?市|县|区|地方)的?([^，？]+?)最[高低多少大小快慢]"
)
_DIFFER = re.compile(r"不同|区别|差[异别]|异同|\bdiffer\w*")
_MEASURE_OF = re.compile(rf"^(?:{cues.MEASURING.pattern})?的")
_ASKED_OF_EACH = ("分别", "各", "respectively")
_ENDINGS = {"number": "是多少？", "duration": "是多久？", "date": "是什么时候？"}


def of_documents(task: Task, library: Library) -> list[SubQuestion]:
    """Asked for outright: each column's question, of each document."""
    layout = library.collection.layout
    titles = [origin.title or origin.label for origin in library.origins]
    seen, rows = Counter[str](), []
    for title, name, id_ in zip(titles, layout.names, layout.document_ids, strict=True):
        head = title if title and titles.count(title) == 1 else name
        seen[head] += 1
        rows.append((name, head if seen[head] == 1 else f"{head} ({seen[head]})", id_))
    return [
        SubQuestion("", column, aspect=column, document_ids=(id_,), row=head, column=column)
        for _, head, id_ in sorted(rows)
        for column in (" ".join(column.split()) for column in task.columns)
    ]


def with_its_subjects(text: str, origins: Sequence[Origin]) -> str:
    """哪个县…最高 is answered by each county's figure, side by side."""
    places = list(dict.fromkeys(o.place for o in origins if o.place not in ("", NATION)))
    found = _WHICH_IS_MOST.search(text)
    if not found or not 1 < len(places) <= MOST_SUBJECTS or names_of(text, origins):
        return text
    return f"{'、'.join(places)}{found[1]}分别是多少？"


def subjects_of(question: Question) -> list[Name]:
    """The names that stand in one list."""
    runs = [[name] for name in question.names[:1]]
    for before, name in pairwise(question.names):
        is_joined = _JOINED.fullmatch(question.text, before.end, name.start)
        is_pair = {before.kind, name.kind} == {"place", "title"}  # 浙江政府工作报告
        if is_joined and not is_pair:
            runs[-1].append(name)
        else:
            runs.append([name])
    return max(runs, key=len, default=[])


def is_comparison(question: Question) -> bool:
    return bool(cues.COMPARE.search(question.folded) or _DIFFER.search(question.folded))


async def of_question(question: Question, library: Library | None) -> list[SubQuestion]:
    """None, where it asks of one subject and one year, or asks for a sum."""
    subjects, years = subjects_of(question), question.years
    if len(subjects) == 1 and len(years) > 1 and subjects[0].kind == "title":
        subjects = []  # each year has its own document of that title
    compares = is_comparison(question)
    of_each = any(word in question.folded for word in _ASKED_OF_EACH)
    is_sum = question.way == "compute" and not of_each and len(subjects) < 3
    is_plain = question.kind == "number" or question.text.lower().startswith("what w")
    has_places = all(name.kind == "place" for name in subjects)
    is_several = (len(subjects) > 1 and (compares or (is_plain and has_places))) or (
        len(years) > 1 and (compares or is_plain) and not _is_span(question)
    )
    if not is_several or is_sum or question.way == "changes":
        return []
    question = without_differing(question)
    aspects = _aspects(question)
    of_laws = bool(library and any(library.origins[d].law for n in subjects for d in n.documents))
    if of_laws and not question.kind:  # what each says at length does not fit a cell
        return [_survey(question, name) for name in subjects]
    told = [found.group() for found in cues.SURVEY.finditer(question.folded)]
    is_survey = question.way == "survey" and any(not cue.startswith("情况") for cue in told)
    if not aspects and library and not (is_survey and not compares):
        aspects = await shared_indicators(question, subjects, library)
    elif is_survey:
        aspects = []
    if not aspects:
        return [_survey(question, name) for name in subjects] if len(subjects) > 1 else []
    return _cells(question, subjects, aspects)


def without_differing(question: Question) -> Question:
    """That things differ is how they are asked about, and no aspect of them."""
    return replace(question, text=_DIFFER.sub(lambda found: " " * len(found[0]), question.text))


def _is_span(question: Question) -> bool:
    """2020至2024年 and "between 1914 and 1918" are one period."""
    (_, first), (_, second) = question.dates[:2]
    is_joined = _JOINED.fullmatch(question.text, first[1], second[0])
    return not is_joined or "between" in question.folded or "之间" in question.folded


def _aspects(question: Question) -> list[str]:
    """A word such as 增速 or 规模 that stands alone belongs to the aspect before it."""
    clauses = [question.aspect[slice(*span)] for span in cues.spans_of(question.text, CLAUSE)]
    found = []
    for piece in _BETWEEN_ASPECTS.split(max(clauses, key=lambda c: len(c.strip()), default="")):
        named = [span for span, _ in formal_names(folded_in_place(piece))]
        if named and not understand(cues.without(piece, named)).topic:
            found.append(piece[slice(*named[0])])  # 经济增长 is vague only word by word
            continue
        if language_of(piece) == "zh":  # the thing asked for comes last: 安排了多大规模的专项债
            chunks = [chunk for chunk in piece.split() if understand(chunk).topic]
            piece = _MEASURE_OF.sub("", chunks[-1]) if chunks else ""
        part = replace(understand(piece), way="fact")
        plain = cues.without(part.folded, cues.spans_of(part.folded, cues.MEASURING))
        if any(plain[word.start : word.end].strip() for word in part.topic):
            found.append(part.topic_text)
    return list(dict.fromkeys(found))


def _survey(question: Question, name: Name) -> SubQuestion:
    chinese = language_of(question.text) == "zh"
    years = [f"{year}年" if chinese else str(year) for year in question.years]
    subject = f"{name.text}：" if chinese and name.kind == "title" else name.text
    text = (
        ("" if chinese else " ")
        .join(filter(None, [subject, *years, question.topic_text]))
        .rstrip("：")
    )
    return SubQuestion(
        "", text, (), "survey", name.text, question.topic_text, question.years, question.mood
    )


def _cells(question: Question, subjects: list[Name], aspects: list[str]) -> list[SubQuestion]:
    chinese = language_of(question.text) == "zh"
    kind = question.kind or "number"
    target = "目标" if question.mood == "plan" else ""
    cells = []
    for subject, year, aspect in product(
        [name.text for name in subjects] or [""], question.years or [0], aspects
    ):
        dated = f"{year}年" if chinese else str(year)
        if chinese:
            text = f"{subject}{dated * bool(year)}{aspect}{target}{_ENDINGS[kind]}"
        else:
            whose, when = f" of {subject}" * bool(subject), f" in {year}" * bool(year)
            text = f"What was the {aspect}{whose}{when}?"
        heads = [subject] * (len(subjects) > 1) + [dated] * (len(question.years) > 1)
        column = " ".join(heads)
        years = (year,) if year else ()
        cells.append(
            SubQuestion(
                "", text, (), "fact", subject, aspect, years, question.mood, (), column, aspect
            )
        )
    if len(aspects) <= len({cell.row for cell in cells}):
        return cells
    # The longer side runs down the page.
    turned = [replace(cell, row=cell.column, column=cell.row) for cell in cells]
    return sorted(turned, key=lambda cell: aspects.index(cell.row))
