"""Gives a later question what it leaves unsaid, if it goes on from the one before."""

import re

import numpy as np

from factdesk.agents.reading import cues
from factdesk.agents.reading.library import Library
from factdesk.agents.reading.naming import Name
from factdesk.agents.reading.query import weigh
from factdesk.agents.reading.question import Question, understand, years_in
from factdesk.agents.roles.planner import chinese, english
from factdesk.agents.text.answer_types import ASKING
from factdesk.agents.text.names import names_in
from factdesk.contracts.language import language_of

AT_HOME = 0.75  # how well the earlier question's documents must hold a later one, against any

_SAME_AGAIN = re.compile(
    r"那?么?(?P<zh>[^，？]{1,30})呢？?"
    r"|(?i:(?:and )?(?:what|how) about|and) (?:in |for )?(?P<en>[^?]{1,40})\??"
)


async def carried(text: str, earlier: list[str], library: Library | None) -> str:
    """A year goes only where its subject goes."""
    origins = library.origins if library else []
    own, before = understand(text, origins), understand(earlier[-1], origins)
    again = _SAME_AGAIN.fullmatch(text)
    if again and not ASKING.search(case := again["zh"] or again["en"]):
        return _same_again(understand(case, origins), before)
    if language_of(text) == "en":
        points_back = english.PRONOUN.search(text)
        stays = points_back or not library or await _is_at_home(own, before, library) is not False
        return english.carry(text, earlier[0]) if stays else text
    at_home = await _is_at_home(own, before, library) if library else None
    leans = chinese.PRONOUN.match(text) or (chinese.LEANS.match(text) and at_home is not False)
    if own.names or not (leans or at_home):
        return text
    first = understand(earlier[0], origins)
    subject = chinese.subject_in(first.text[opening_of(first) :]) if leans else ""
    if first.way != "fact" or (first.names and chinese.PRONOUN.match(text)):
        subject = ""
    named, replaced = chinese.PRONOUN.subn(lambda _: subject, text)
    if subject not in text or replaced:
        text = named if replaced else f"{subject}：{text}"
    dated = "" if years_in(text) else "、".join(f"{year}年" for year in before.years)
    return "、".join(_as_written(name, before) for name in before.names) + dated + text


def _as_written(name: Name, question: Question) -> str:
    """乌有市, where the name is 乌有. A short form stays spelled out."""
    written = question.text[name.start : name.end]
    return written if name.kind == "place" and written.startswith(name.text) else name.text


def opening_of(question: Question) -> int:
    """How many of its first characters only name a place, a document or a year."""
    spans = [(n.start, n.end) for n in question.names] + [s for _, s in years_in(question.text)]
    spans += cues.spans_of(question.folded, cues.REQUEST, cues.COMPARE)
    rest = cues.without(question.text, spans)
    return len(rest) - len(rest.lstrip(" 、和的《》，"))


async def _is_at_home(own: Question, before: Question, library: Library) -> bool | None:
    """Whether the documents that were named speak of it as well as any do. None: no telling."""
    documents = list(frozenset().union(*(name.documents for name in before.names)))
    if not documents:
        return None
    if not own.topic:  # 2025年有什么打算
        return True
    weights = await weigh(own.topic_text, library.keywords)
    shares = await library.keywords.shares(weights)
    there = shares[np.isin(library.collection.layout.documents, documents)].max()
    return bool(there >= max(AT_HOME * shares.max(), 0.4))


def _same_again(case: Question, before: Question) -> str:
    """浙江呢 asks the last question again, of another place, year or thing."""
    text, swaps = before.text, []
    places = [(n.start, n.end) for n in before.names if n.kind in {c.kind for c in case.names}]
    if case.names and places:
        swaps.append((places, "、".join(name.text for name in case.names)))
    if case.dates and before.dates:
        swaps.append(([span for _, span in before.dates], case.text[slice(*case.dates[0][1])]))
    for spans, new in sorted(swaps, reverse=True):
        text = text[: spans[0][0]] + new + text[spans[-1][1] :]
    if swaps and not case.topic:
        return text
    if language_of(case.text) == "zh":
        if case.names or case.dates:
            return text if swaps else case.text + text
        old = chinese.subject_in(text[opening_of(before) :])
        return text.replace(old, case.text, 1) if old else f"{case.text}，{text}"
    if case.dates and not case.topic:
        return f"{text.rstrip('?')} in {case.text}?"
    names = [name for name in names_in(text) if not text.startswith(name)]
    topic = [word for word in before.topic if word.text not in " ".join(names).lower()]
    is_name = bool(names) and any(word[0].isupper() for word in case.text.split())
    old = names[0] if is_name else text[topic[0].start : topic[-1].end] if topic else ""
    return text.replace(old, case.text.removeprefix("the "), 1) if old else f"{case.text}: {text}"
