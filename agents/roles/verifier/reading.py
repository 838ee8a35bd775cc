"""Reads each English passage's answer to a question of fact, with an extractive model."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import product

from factdesk.agents.models.client import AnswerSpan, Models
from factdesk.agents.reading.overlap import likeness, term_set
from factdesk.agents.roles.verifier.answers import Answer
from factdesk.agents.roles.verifier.asked import Asked
from factdesk.agents.roles.verifier.passages import Passage
from factdesk.agents.text.terms import STOP_WORDS

MOSTLY_FIGURES = 0.5  # of its characters; such an answer is compared by value
NEAR_COPY = 0.7  # the likeness of two sentences
ANCHOR = 12  # characters on either side of an answer that mark its place


async def read_answers(asked: Asked, passages: list[Passage], models: Models) -> list[Answer]:
    """Those of the kind asked for, surest first. Sureness is the logit over "no answer"."""
    question = _with_capitals(asked.text, [passage.text for passage in passages])
    heads = [f"{passage.title}. " if passage.title else "" for passage in passages]
    pairs = [(question, head + p.text) for head, p in zip(heads, passages, strict=True)]
    spans = await models.answer("answer_en", pairs)
    found = (
        _answer(asked, passage, span, len(head))
        for passage, span, head in zip(passages, spans, heads, strict=True)
    )
    answers = [answer for answer in found if answer]
    answers += [twin for a, p in product(answers, passages) if (twin := _in_its_place(a, p))]
    return sorted(answers, key=lambda answer: -answer.sureness)


def _in_its_place(answer: Answer, passage: Passage) -> Answer | None:
    """In a sentence that nearly copies another, the words in the answer's place are its answer."""
    text = answer.passage.text
    before, after = text[: answer.start][-ANCHOR:], text[answer.end :][:ANCHOR]
    if answer.figures or passage.source_id == answer.passage.source_id:
        return None
    if min(len(before), len(after)) < ANCHOR or likeness(answer.rest, passage.text) < NEAR_COPY:
        return None
    slot = re.search(f"{re.escape(before)}(.{{1,40}}?){re.escape(after)}", passage.text)
    twin = slot and replace(answer, passage=passage, start=slot.start(1), end=slot.end(1))
    return twin if twin and twin.words else None


def _answer(asked: Asked, passage: Passage, span: AnswerSpan, head: int) -> Answer | None:
    start, end = span.start - head, span.end - head
    if start < 0:  # in the title: it counts only if the quote says it too
        written = passage.title[span.start : span.end]
        start = passage.text.find(written)
        end = start + len(written)
    if start < 0 or start >= end:
        return None
    figures = tuple(f for f in passage.figures if f.start < end and f.end > start)
    if asked.kind in ("date", "figure"):
        figures = tuple(filter(asked.could_be, figures))
        if not figures:
            return None
    elif sum(figure.end - figure.start for figure in figures) < MOSTLY_FIGURES * (end - start):
        figures = ()
    answer = Answer(asked, passage, start, end, figures, span.score - span.no_answer)
    if asked.kind == "person":
        # "Chief Hopper" is who was asked about, not who plays the chief.
        is_name = re.search(r"\b[A-Z]", answer.text) and not term_set(answer.text) & asked.terms
        return answer if is_name and answer.words and not figures else None
    return answer if figures or answer.words else None


def _with_capitals(question: str, texts: list[str]) -> str:
    """People type names in lower case, and the model then misses them. The sources show how."""
    if not question[1:].islower():
        return question
    forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        for word in re.findall(r"(?<=[\w,] )[^\W\d]+", text):
            forms[word.lower()][word] += 1

    def usual(word: re.Match[str]) -> str:
        known = word.group() in forms and word.group() not in STOP_WORDS
        return forms[word.group()].most_common(1)[0][0] if known else word.group()

    return re.sub(r"\b[a-z]+\b", usual, question)
