"""Whether a statement answers a question, is only on its subject, or is neither."""

import re
from typing import Literal

from factdesk.agents.reading.figures import figures_of, measures_in
from factdesk.agents.reading.keywords import held
from factdesk.agents.reading.library import Opened, Spot, terms_of
from factdesk.agents.reading.links import names_asked
from factdesk.agents.reading.query import Query
from factdesk.agents.reading.search import Hit, reranker_for
from factdesk.agents.text.asking import holds
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.terms import terms

Bearing = Literal["answers", "related", "none"]

HITS_HEARD = 3
USUAL_MEANING = 0.5  # stands in for the cosine of a statement that has no vector yet
SIMPLE_QUESTION_WORDS = 9  # of content

_DESCRIBES = re.compile(r"\w+ \w+,? (?:who|whose|which|that|where) \w+ \w")


def is_involved(query: Query) -> bool:
    """It tells a case or describes what it could name, so no one sentence will echo it."""
    question = query.question
    return len(question.topic) >= SIMPLE_QUESTION_WORDS or bool(_DESCRIBES.search(question.text))


def evidence(query: Query, hit: Hit) -> float:
    """Above 0 where the statement is more likely to be on the question's subject than not."""
    # A capital that only opens the question makes no name.
    names = [name for name in names_asked(query) if " " in name or not query.text.startswith(name)]
    is_foreign = bool(query.foreign[hit.spot.row])
    nameless = bool(names) and not hit.named and not is_foreign
    if reranker_for(query, [hit.spot]) == "rerank_en":
        unseen = sum(query.topic.weights[word] for word in query.topic.unseen)
        return 1 + hit.logit + 10 * hit.covered - 6 * unseen + 2 * hit.titled - 4 * nameless
    meaning = USUAL_MEANING if hit.meaning is None else hit.meaning
    # Another language can share no words.
    words = 0.5 if is_foreign else hit.covered
    return -5 + hit.logit / 2 + 10 * meaning + 3 * words + 2.5 * hit.titled - nameless


async def bearing_of(query: Query, hits: list[Hit]) -> Bearing:
    best = hits[:HITS_HEARD]
    if not any(evidence(query, hit) > 0 for hit in best):
        return "none"
    return "answers"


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

    def nearness(start: int, end: int) -> float:
        return held(query.weights, set(terms(text[max(start - 30, 0) : end + 15])))

    return text[slice(*max((q.span for q in fitting), key=lambda s: nearness(*s), default=(0, 0)))]
