"""Reads for a calculation: finds the operands, and has code do the arithmetic."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from factdesk.agents.evidence.calculation import worded
from factdesk.agents.reading import cues
from factdesk.agents.reading.figures import Figure, measures_in
from factdesk.agents.reading.formulas import Formula, formula_in
from factdesk.agents.reading.keywords import best_rows
from factdesk.agents.reading.library import terms_of
from factdesk.agents.reading.lookup import SAME, Match, look_up
from factdesk.agents.reading.query import prepare, weigh
from factdesk.agents.reading.question import Question, understand
from factdesk.agents.reading.quoting import cite
from factdesk.agents.reading.scope import scope_of
from factdesk.agents.reading.topic import topic_of
from factdesk.agents.roles.searcher.quotes import Marks
from factdesk.agents.roles.searcher.reading import Reading
from factdesk.agents.text.answer_types import ASKING
from factdesk.agents.text.currencies import is_money
from factdesk.agents.text.words import folded_in_place, words_in
from factdesk.contracts.calculations import Arithmetic, Calculation, Term
from factdesk.contracts.claims import Candidate
from factdesk.contracts.errors import BadInput
from factdesk.contracts.values import short_id

Operands = list[tuple[Figure, str]]  # each with what tells it from the others

OF_AN_ITEM = 0.6  # of its words must stand in the statement

_OVER = ("占", " of ", " to ", " over ", "与", "是")  # between a part and its whole
_BETWEEN_ITEMS = re.compile("[、和及]")
_AND = (" and ", "和", "与", "、")


async def read_sum(reading: Reading) -> bool:
    question = reading.scope.question
    if formula := formula_in(question.folded):
        return await _by_formula(reading, formula)
    if not (operation := question.operation):
        return False
    wanted = _without_cue(question, operation)
    operands = await _of_subjects(reading, wanted)
    label = wanted.topic_text
    if not operands and operation not in ("share", "ratio"):
        operands = await _of_years(reading, wanted, operation)
        label = _label(operands, wanted)
    if not operands and operation == "sum" and _BETWEEN_ITEMS.search(question.aspect):
        operands, label = await _of_items(reading, wanted), "合计"
    if not operands:
        operands = await _of_labels(reading, wanted, operation)
        label = " ".join(map(str, operands[0][0].years)) if operands else ""
    return len(operands) > 1 and await _work_out(reading, operation, label, operands)


async def _by_formula(reading: Reading, formula: Formula) -> bool:
    """For the years that are asked. Unless it is asked outright, for the year before too."""
    question, sides = reading.scope.question, []
    for labels in formula.rows:
        own = [label for label in labels if label.isascii() == formula.name.isascii()]
        found = [
            m
            for label in own
            for m in await _matches(reading, replace(question, text=label), label, in_tables=True)
        ]
        exact = [m.figure for m in found if m.figure.head and min(m.precision, m.recall) >= SAME]
        # The statement itself gives the most years, and gives amounts where others give rates.
        amounts = [
            figure for figure in exact if "%" not in figure.written and len(figure.years) == 1
        ]
        rows = Counter(figure.spot for figure in amounts)
        main = max(rows, key=lambda spot: min(rows[spot], 3), default=None)
        sides.append({f.years[0]: f for f in reversed(amounts) if f.spot == main})
    known = sorted(sides[0].keys() & sides[1].keys(), reverse=True)
    asked = [year for year in known if year in question.years]
    is_trend = not question.years or not ASKING.match(question.folded)
    years = [year for year in known if not asked or year <= asked[0]][:2] if is_trend else asked
    done = [
        await _work_out(
            reading,
            formula.operation,
            f"{formula.name.capitalize()} {year}",
            [(side[year], side[year].label) for side in sides],
        )
        for year in years * bool(asked or not question.years)
    ]
    for side in [] if any(done) else filter(None, sides):  # half of it is still worth having
        figure = next(iter(side.values()))
        await reading.quote_ranges(figure.spot.document, [figure.span], 0.5)
    return any(done)


def _without_cue(question: Question, operation: Arithmetic) -> Question:
    """What is to be worked on, without the words that say what is to be done with it."""
    spans = cues.spans_of(
        question.folded, cues.OPERATIONS[operation], cues.OPERATIONS["difference"]
    )
    return replace(question, text=cues.without(question.text, spans), way="fact")


def _label(operands: Operands, wanted: Question) -> str:
    first = operands[0][0] if operands else None
    return first.label if first and first.is_labelled else wanted.topic_text


async def _matches(
    reading: Reading, question: Question, words: str, *, in_tables: bool = False
) -> list[Match]:
    scope = await scope_of(question, reading.library) if question.names else reading.scope
    query = await prepare(replace(scope, question=question), reading.library, reading.models, words)
    if words and query.language == "zh":
        return await look_up(query, words, by_meaning=True)
    return await look_up(query, words, in_tables=in_tables) if words else []


async def _of_subjects(reading: Reading, question: Question) -> Operands:
    subjects = [name for name in question.names if name.kind != "title"]
    found = []
    for name in subjects if len(subjects) > 1 else ():
        matches = await _matches(reading, replace(question, names=(name,)), question.topic_text)
        if not (figures := _in_years(matches, question.years)):
            return []
        found.append((_amount(figures[0], question), name.text))
    return found


async def _of_years(reading: Reading, question: Question, operation: Arithmetic) -> Operands:
    """The latest first. One row gives them all, or else each year has its own statement."""
    years = sorted(question.years, reverse=True)
    matches = await _matches(reading, replace(question, dates=()), question.topic_text)
    rows: dict[object, dict[int, list[Figure]]] = defaultdict(lambda: defaultdict(list))
    for match in (m for m in matches if m.likeness >= matches[0].likeness - 0.1):
        if len(match.figure.years) == 1:
            rows[match.figure.spot][match.figure.years[0]].append(match.figure)
    for row in rows.values():
        known = sorted(row, reverse=True)
        wanted = _years_wanted(years, known, operation, question.text)
        is_plain = all(row[year] and (row[year][0].head or len(row[year]) == 1) for year in wanted)
        cue = cues.OPERATIONS[operation].search(folded_in_place(next(iter(row.values()))[0].label))
        if len(wanted) > 1 and is_plain and not (cue and len(years) < 2):
            return [(row[year][0], str(year)) for year in wanted]
    found = []
    for year in years if len(years) > 1 else ():
        dates = tuple(date for date in question.dates if date[0] == year)
        own = await _matches(reading, replace(question, dates=dates), question.topic_text)
        if not (figures := [match.figure for match in own if match.figure.years == (year,)]):
            return []
        found.append((_amount(figures[0], question), str(year)))
    return found


def _years_wanted(
    years: list[int], known: list[int], operation: Arithmetic, text: str
) -> list[int]:
    if operation in ("average", "sum"):
        is_range = len(years) == 2 and not any(word in text for word in _AND)
        between = [year for year in known if years and years[-1] <= year <= years[0]]
        return known if not years else between if is_range and len(between) > 2 else years
    if len(years) > 1:
        return [years[0], years[-1]]
    return [year for year in known if not years or year <= years[0]][:2] * (
        not years or years[0] in known
    )


async def _of_labels(reading: Reading, question: Question, operation: Arithmetic) -> Operands:
    """Two things of one period, in the order that the question names them."""
    text = reading.scope.question.text
    marks = _OVER if operation in ("share", "ratio") else _AND
    cuts = [(at, at + len(m)) for m in marks for at in range(len(text)) if text.startswith(m, at)]
    best: tuple[float, Operands] = (0, [])
    for start, end in cuts[:6]:
        found, likeness = [], 0.0
        for half in (question.text[:start], question.text[end:]):
            words = understand(half, reading.library.origins).topic_text
            matches = await _matches(reading, question, words)
            matches = [m for m in matches if terms_of(m.figure.label) & terms_of(words)]
            if figures := _in_years(matches, question.years):
                found.append((_amount(figures[0], question), figures[0].label))
                likeness += matches[0].likeness
        figures = [figure for figure, _ in found]
        is_pair = len(found) == 2 and found[0][1] != found[1][1]
        if is_pair and figures[0].years == figures[1].years and likeness > best[0]:
            best = likeness, found
    return best[1]


async def _of_items(reading: Reading, question: Question) -> Operands:
    """A sum of money for each thing of a list, from the one statement that speaks of it."""
    query, library, found = await reading.query(), reading.library, []
    for item in _BETWEEN_ITEMS.split(question.aspect):
        topic = await topic_of((word.text for word in understand(item).topic), library.keywords)
        scores = await library.keywords.scores(await weigh(item, library.keywords))
        rows = await library.spots(best_rows(scores * query.fits_best, 5))
        spots = [
            spot
            for own in rows.values()
            for spot in own
            if topic.share(spot.statement.text) >= OF_AN_ITEM
            if query.scope.admits(spot, await library.context(spot))
        ]
        sums = [(s, m) for s in spots for m in measures_in(s.statement.text) if is_money(m.unit)]
        if len(sums) != 1:
            return []
        spot, text = sums[0][0], sums[0][0].statement.text
        of = max((w for w in topic.weights if w in text), key=topic.weights.__getitem__, default="")
        written = text[slice(*sums[0][1].span)]
        found.append((Figure(spot, of, written, written, spot.span, ()), of))
    return found if len({figure.spot for figure, _ in found}) == len(found) else []


def _in_years(matches: list[Match], years: tuple[int, ...]) -> list[Figure]:
    figures = [m.figure for m in matches if m.figure.is_labelled]
    if years:
        return [figure for figure in figures if set(figure.years) & set(years)]
    own = [figure for figure in figures if figure.spot == figures[0].spot]
    return sorted(own, key=lambda figure: figure.years, reverse=True)


def _amount(figure: Figure, question: Question) -> Figure:
    """Of "grew 5.7%, to 64697亿元", the rate only if a rate is asked for."""
    wants_rate = any(word in question.text for word in ("增速", "率", "rate"))
    measures = [] if figure.head else measures_in(figure.value)
    fitting = [
        each
        for each in measures
        if (each.unit == "%") == wants_rate and "百分点" not in figure.value[slice(*each.span)]
    ]
    if not fitting:
        return figure
    # 突破9万亿元 is not 9万亿元, and a sum with it is not exact.
    start, end = fitting[0].span
    words = words_in(figure.value)
    if fitting[0].bound != "exact" or figure.value.startswith("迈上"):
        after = next((word.end for word in words if word.start == end and word.tag in "fm"), end)
        before = max((word.start for word in words if word.end == start), default=start)
        start, end = (start, after) if after > end else (before, end)
    return replace(figure, written=figure.value[start:end])


async def _work_out(
    reading: Reading, operation: Arithmetic, label: str, operands: Operands
) -> bool:
    opened = [await reading.library.open(figure.spot.document) for figure, _ in operands]
    cited = [
        cite(each.source, [figure.span])[1][0]
        for each, (figure, _) in zip(opened, operands, strict=True)
    ]
    citations = tuple(dict.fromkeys(cited))
    terms = tuple(
        Term(figure.written, of, citations.index(citation), figure.unit)
        for (figure, of), citation in zip(operands, cited, strict=True)
    )
    calculation = Calculation(operation, label or terms[0].of, terms)
    try:
        text, result = worded(calculation)
    except BadInput:
        return False
    id_ = short_id("k", text, [(c.source_id, c.start, c.end) for c in citations])
    candidate = Candidate(
        id_, reading.need.id, text, citations, 1.0, answer=result, calculation=calculation
    )
    reading.quotes.put(candidate, *(each.source for each in opened))
    for figure, _ in operands:
        await reading.quote_ranges(figure.spot.document, [figure.span], 0.9, Marks(), figure.span)
    return True
