"""Whether a statement answers a question, is only on its subject, or is neither."""

import re
from dataclasses import replace
from typing import Literal

from factdesk.agents.reading.figures import bare_label, figures_of, measures_in
from factdesk.agents.reading.keywords import held
from factdesk.agents.reading.library import Opened, Spot, terms_of
from factdesk.agents.reading.links import names_asked
from factdesk.agents.reading.lookup import SAME, label_terms
from factdesk.agents.reading.query import Query
from factdesk.agents.reading.scope import INDICATOR_WORDS
from factdesk.agents.reading.search import Hit, as_read, reranker_for
from factdesk.agents.reading.topic import says
from factdesk.agents.text.answer_types import ASKING, holds
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.terms import terms
from factdesk.agents.text.words import words_in
from factdesk.agents.text.years import dated_figures

Bearing = Literal["answers", "partly", "related", "none"]

HITS_HEARD = 5
USUAL_MEANING = 0.6  # stands in for the cosine of a statement that has no vector yet
SIMPLE_QUESTION_WORDS = 8  # of content
CASE_WORDS = 5
LONG_DOCUMENT = 20  # passages

# The strength at which a statement answers. docs/figures.md says how they were chosen.
ECHOED = {"rerank_en": 7.0, "rerank_multi": 5.5}  # a short text repeats the question's own names
IN_CONTEXT = 1.0  # a long one leaves them to its title, and a law has words of its own
IN_OTHER_WORDS = 0.0  # in the one document of a grid's row, with no word in common
OF_A_CASE = -2.5  # no rule has the words of someone's own story
SURE = 3.0  # below it, a need is only partly answered

_DESCRIBES = re.compile(r"\w+ \w+,? (?:who|whose|which|that|where) \w+ \w")
_ADVICE = re.compile(r"，|怎么办|^如何")
_RATE = re.compile(r"percent|%|rate|share|margin|gr[eo]w|率|增速|增长|比[例重]")
_BASE = re.compile(r"(?:%|\bper ?cent) of (?:(?:the|our|its|total) )*\w+")
_GROWTH = re.compile(r"(?:同比|比上年)?(?:增长|下降)[\d.]+%[^\d]*$")
_GROWTH_ASKED = re.compile("[增降涨]|目标")
_WHO = re.compile(r"谁|哪位")


def is_involved(query: Query) -> bool:
    """It tells a case or describes what it could name, so no one sentence will echo it."""
    question = query.question
    links = question.text.count(" of") + question.text.count("'s ")  # the wife of the author of…
    describes = _DESCRIBES.search(question.text) or (links > 1 and names_asked(query))
    return len(question.topic) >= SIMPLE_QUESTION_WORDS or bool(describes)


def is_case(query: Query, hit: Hit) -> bool:
    """Someone's own situation, put to a law; or an analyst's judgement, asked of a filing."""
    question, spot = query.question, hit.spot
    is_told = len(question.topic) >= CASE_WORDS or _ADVICE.search(question.text)
    if spot.origin.law:
        return is_involved(query) or bool(is_told and not question.kind)
    owners = [name for name in query.scope.used if name.kind == "owner"]
    is_filing = query.library.sizes[spot.document] > LONG_DOCUMENT and bool(owners)
    return is_filing and not question.kind and not query.scope.is_given


def strength(query: Query, hit: Hit) -> float:
    """How surely it answers, in the reranker's logits."""
    unseen = sum(query.topic.weights[word] for word in query.topic.unseen)
    meaning = USUAL_MEANING if hit.meaning is None else hit.meaning
    is_telling = not (query.foreign[hit.spot.row] or query.scope.is_given)
    return hit.logit + 8 * meaning - 4 * unseen * is_telling


def without_bases(text: str) -> str:
    """“38% of revenue” does not tell the revenue."""
    return _BASE.sub("%", text)


def is_only_a_base(query: Query, spot: Spot) -> bool:
    text, topic = spot.statement.in_full, query.topic
    if query.language != "en" or _RATE.search(query.question.folded):
        return False
    is_indicator = len(query.question.topic) <= INDICATOR_WORDS
    return is_indicator and topic.is_in(text) and not topic.share(without_bases(text))


def is_only_its_growth(query: Query, answer: str) -> bool:
    """增长5.5% does not tell how large the thing is."""
    asks_amount = query.question.kind == "number" and not query.question.operation
    is_growth = _GROWTH.match(answer) and not _GROWTH_ASKED.search(query.question.folded)
    return bool(asks_amount and is_growth)


def is_on_subject(query: Query, hit: Hit) -> bool:
    """It shares the question's words or names, or its meaning."""
    if query.scope.is_given and strength(query, hit) > OF_A_CASE:
        return True
    # A capital that only opens the question makes no name.
    names = [name for name in names_asked(query) if " " in name or not query.text.startswith(name)]
    nameless = bool(names) and not hit.named and not query.foreign[hit.spot.row]
    if reranker_for(query, [hit.spot]) == "rerank_en":
        return strength(query, hit) + 10 * hit.covered + 2 * hit.titled - 4 * nameless > 3
    return strength(query, hit) + 3 * hit.covered + 2 * hit.titled - 2 * nameless > IN_CONTEXT


async def bearing_of(query: Query, hits: list[Hit]) -> Bearing:
    question, heard = query.question, hits[:HITS_HEARD]
    if heard and is_case(query, heard[0]):
        best = max(strength(query, hit) for hit in heard)
        is_close = (
            best + 4 * max(hit.covered for hit in heard) * (query.language == "en") > OF_A_CASE
        )
        return "answers" if best > SURE else "partly" if is_close else "none"
    if not (heard := [hit for hit in heard if is_on_subject(query, hit)]):
        # The document on a name that it starts from may share nothing else with it.
        return "partly" if is_involved(query) and any(hit.titled == 1 for hit in hits) else "none"
    asks_outright = question.kind or question.years or ASKING.search(question.folded)
    if is_involved(query) or not asks_outright:
        return "answers"
    able = [hit for hit in heard if await _has_what_is_asked(query, hit)]
    best = max((strength(query, hit) for hit in able), default=0)
    if query.scope.is_given and able:
        # Most of its words are there, or it is put in wholly other ones. A few make a neighbour.
        share, first = query.topic.share(able[0].spot.statement.in_full), strength(query, able[0])
        is_plain = (share >= 0.5 and first > OF_A_CASE) or (not share and first > IN_OTHER_WORDS)
        return (
            "answers"
            if best > SURE or (is_plain and (able[0].kind or not question.kind))
            else "related"
        )
    if not any(strength(query, hit) >= _needed(query, hit) for hit in able):
        # A sentence may owe its subject to the one before, so the reranker reads the two.
        again = await _with_the_one_before(query, able[:2])
        if not any(strength(query, hit) >= _needed(query, hit) + 1 for hit in again):
            return "related"
    return "answers" if best > SURE else "partly"


async def _with_the_one_before(query: Query, hits: list[Hit]) -> list[Hit]:
    later = [hit for hit in hits if hit.spot.at]
    passages = await query.library.spots(hit.spot.row for hit in later)
    pairs = [
        (
            query.text,
            f"{await as_read(query, passages[spot.row][spot.at - 1])} {spot.statement.text}",
        )
        for spot in (hit.spot for hit in later)
    ]
    logits = await query.models.rerank(reranker_for(query, [hit.spot for hit in hits]), pairs)
    return [replace(hit, logit=logit) for hit, logit in zip(later, logits, strict=True)]


def _needed(query: Query, hit: Hit) -> float:
    spot = hit.spot
    is_long = spot.origin.law or query.library.sizes[spot.document] > LONG_DOCUMENT
    is_chosen = query.scope.used or query.scope.is_named(spot.document)
    in_context = is_long or is_chosen or query.foreign[spot.row] or spot.origin.guide
    if in_context:
        return IN_CONTEXT
    # An answer to "what" has no telltale form, and the rerankers are slow to credit it.
    question = query.question
    is_formless = not (question.kind or question.years or _WHO.search(question.folded))
    if is_formless and (query.language == "zh" or hit.named):
        return SURE
    return ECHOED[reranker_for(query, [spot])]


async def _has_what_is_asked(query: Query, hit: Hit) -> bool:
    """A date for "when", a new name for 谁, and the year and the names that the question has."""
    question, spot = query.question, hit.spot
    passage = (await query.library.spots([spot.row]))[spot.row]
    if hit.logit > 2 * SURE and not question.years:
        return True
    if question.kind and not any(
        holds(question.kind, _without_years(each.statement.in_full, question.years))
        for each in passage[max(spot.at - 1, 0) : spot.at + 2]
    ):
        return False
    if query.foreign[spot.row] or spot.origin.law:
        return True
    if question.kind and not query.scope.is_given and hit.logit < SURE:
        # The figure must stand with something of what is asked, beside the name.
        own = " ".join(
            each.statement.in_full for each in passage[max(spot.at - 1, 0) : spot.at + 1]
        )
        names = terms_of(" ".join(names_asked(query)))
        asked = [word for word in query.topic.weights if not terms_of(word) <= names]
        if not hit.kind or (
            asked and not any(says(f"{spot.heading} {own}", word) for word in asked)
        ):
            return False
    if query.language != "zh":
        return True
    said = words_in(spot.statement.in_full)
    if _WHO.search(question.folded) and not any(
        (word.is_name or word.tag == "eng") and word.text not in question.folded for word in said
    ):
        return False
    years = (await query.library.context(spot)).years
    if question.years and years and not set(question.years) & set(years):
        return False
    return not any(word.is_name and word.text in query.topic.unseen for word in question.topic)


def _without_years(text: str, years: tuple[int, ...]) -> str:
    """The year that was asked about is no answer."""
    for year in years:
        text = text.replace(f"{year}年", " ").replace(str(year), " ")
    return text


def gives_the_figure(query: Query, spot: Spot, opened: Opened) -> bool:
    """It has a figure labelled just as the question asks: 生产总值, and not 单位生产总值能耗."""
    asked = label_terms(bare_label(query.question.topic_text))
    labels = (
        label_terms(f.label) for f in figures_of(spot, opened) if f.is_labelled and not f.head
    )
    return any(2 * len(asked & own) >= SAME * (len(asked) + len(own)) for own in labels)


def answer_in(query: Query, spot: Spot, opened: Opened) -> str:
    """The figure, date or duration of a statement that the question asks for."""
    kind, text = query.question.kind, spot.statement.text
    if not kind:
        return ""
    labelled = [f for f in figures_of(spot, opened) if f.is_labelled] if kind == "number" else []
    if labelled:
        years = set(query.question.years)
        best = max(
            labelled,
            key=lambda f: (
                held(query.weights, terms_of(f"{f.label} {f.head}")),
                bool(years & set(f.years)),
            ),
        )
        return best.value
    asked = {(each.value, each.unit) for each in quantities(query.question.text)}
    found = measures_in(text) or quantities(text) if kind == "number" else quantities(text)
    found = [each for each in found if kind == "duration" or each.unit != "year"]
    fitting = [
        each
        for each in found
        if (each.value, each.unit) not in asked and holds(kind, text[slice(*each.span)])
        if (each.unit == "date") == (kind == "date")
    ]

    if kind == "number":  # "rose 8% to £412 million (2023: £381 million)"
        dated = {each.span: year for each, year in dated_figures(text)}
        wanted = query.question.years
        fitting = [
            q for q in fitting if not wanted or dated.get(q.span) in (None, *wanted)
        ] or fitting
        is_rate = _RATE.search(query.question.folded)
        fitting = [each for each in fitting if (each.unit == "%") == bool(is_rate)] or fitting

    def nearness(start: int, end: int) -> float:
        return held(query.weights, set(terms(text[max(start - 30, 0) : end + 15])))

    return text[slice(*max((q.span for q in fitting), key=lambda s: nearness(*s), default=(0, 0)))]
