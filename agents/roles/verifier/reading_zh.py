"""Reads Chinese passages' answers to a question of fact.

There is no extractive model for Chinese, but a Chinese question keeps its word order when it is
answered. So rules propose answers, and entailment tries each in the question word's place.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from factdesk.agents.evidence.conflict_facts import content_words, without_hearsay
from factdesk.agents.evidence.conflict_force import without_force
from factdesk.agents.evidence.conflict_scope import qualified_apart
from factdesk.agents.models.client import Models
from factdesk.agents.reading.overlap import share
from factdesk.agents.roles.verifier.answers import Answer
from factdesk.agents.roles.verifier.asked import Asked
from factdesk.agents.roles.verifier.passages import Passage
from factdesk.agents.text import jieba
from factdesk.agents.text.answer_types import kind_asked
from factdesk.agents.text.normal import fold
from factdesk.agents.text.sentences import sentence_spans

ON_THE_POINT = 0.5  # the share of the question's characters that a passage and its setting have
REACH = 20  # characters over which a word of the question loses most of its pull on an answer
SENTENCE_GAP = 20  # characters that the end of a sentence counts for
BESIDE_SLOT = 0.4  # for standing by the word that the question word stands by
REPEATED = 0.1  # for each other source that has it, up to three
OF_ANOTHER_KIND = 0.6  # what is left to a common noun, or to a place where a person is asked for
MOST_PROPOSED = 3  # from one passage
ENTAILED = 0.9
ENTAILED_AMOUNT = 0.6  # the model is less sure of figures, and rules have checked what they measure

_PROPER = ("nr", "ns", "nt", "nz", "eng")
_TAG_ASKED = {"person": "nr", "place": "ns"}
_QUOTED = re.compile(r"《[^《》]{1,30}》|[“「][^“”「」，。]{2,12}[”」]")
_YEAR = re.compile(r"在?\d{4} ?年度?的?(?! ?\d|[以之]?[前后来])")
_SHORT_WORD = re.compile(r"[\w·•.\-]+| (?=[A-Za-z\d])")


def proposed_answers(asked: Asked, passages: list[Passage]) -> list[Answer]:
    """The likeliest first. Their sureness is no more than a rank."""
    wanted = content_words(_YEAR.sub("", " ".join(asked.around_slot)))
    found = []
    for passage in passages:
        if share(wanted, content_words(f"{passage.setting}\n{passage.text}")) < ON_THE_POINT:
            continue
        own: dict[str, Answer] = {}
        for answer in (_scored(each, passages) for each in _possible(asked, passage)):
            if answer.text not in own or answer.sureness > own[answer.text].sureness:
                own[answer.text] = answer
        found += sorted(own.values(), key=lambda answer: -answer.sureness)[:MOST_PROPOSED]
    return sorted(found, key=lambda answer: -answer.sureness)


async def is_its_answer(answer: Answer, models: Models) -> bool:
    passage = answer.passage
    wanted = content_words(without_force(_YEAR.sub("", " ".join(answer.asked.around_slot))))
    facts = (fact for fact in passage.said.facts if fact.figure and fact.start == answer.start)
    if any(fact.aspect == wanted for fact in facts):
        return True  # in the question's own words
    spans = sentence_spans(passage.text)
    at = next((n for n, (_, end) in enumerate(spans) if end >= answer.end), len(spans) - 1)
    sentence = without_hearsay(passage.text[slice(*spans[at])])
    before = passage.text[spans[at - 1][0] : spans[at][0]] if at else passage.said.preceding
    setting = passage.said.context.subject or passage.title
    premise = "\n".join(filter(None, (setting, before + sentence)))
    # Years are settled by rule, and the model doubts one that the passage leaves unsaid.
    claim = answer.text.join(_YEAR.sub("", words) for words in answer.asked.around_slot)
    (said,) = await models.entail("entail_multi", [(premise, f"{claim}。")])
    is_amount = answer.figures and not answer.is_date
    return said.entails >= (ENTAILED_AMOUNT if is_amount else ENTAILED)


def _possible(asked: Asked, passage: Passage) -> Iterator[Answer]:
    """Each with the weight that its kind gives it."""
    if asked.kind in ("date", "figure", "thing"):
        weight = OF_ANOTHER_KIND if asked.kind == "thing" else 1.0
        for figure in filter(asked.could_be, passage.figures):
            answer = Answer(asked, passage, *figure.span, (figure,), weight)
            if answer.is_date:
                if asked.kind == "date":
                    yield answer
            elif kind_asked(asked.text) == "duration" or _measures_what_is_asked(answer):
                yield answer
    if asked.kind in ("date", "figure"):
        return
    text, question = passage.text, fold(asked.text)
    for quoted in _QUOTED.finditer(text):
        if fold(quoted[0][1:-1]) not in question:
            weight = 1.0 if asked.kind == "thing" else OF_ANOTHER_KIND
            yield Answer(asked, passage, quoted.start() + 1, quoted.end() - 1, (), weight, "title")
    for start, end, tags in _names(passage, question):
        if "、" in (text[start - 1 : start], text[end : end + 1]):
            continue  # one of several is no rival to another
        is_name = any(tag.startswith(_PROPER) for tag in tags)
        fits = any(tag.startswith(_TAG_ASKED.get(asked.kind, _PROPER)) for tag in tags)
        weight = 1.0 if fits else OF_ANOTHER_KIND ** (1 if is_name else 2)
        sort = "latin" if text[start:end].isascii() else "name" if is_name else "noun"
        answer = Answer(asked, passage, start, end, (), weight, sort)
        # The model finds it true that a fair was held "in a country".
        repeats_question = 2 * sum(c in question for c in fold(answer.text)) > end - start
        may_be_noun = asked.kind == "thing" and not repeats_question
        if end - start > 1 and answer.words and (is_name or may_be_noun):
            yield answer


def _measures_what_is_asked(answer: Answer) -> bool:
    """The model takes 主跨420米 for a bridge's 全长, so some of the asked word must be there."""
    before, after = answer.asked.around_slot
    asked: set[str] = set()
    for word in reversed(jieba.cut(before)):
        if len(asked) < 2:
            asked |= content_words(word)
    asked |= content_words(after)
    text = answer.passage.text
    return any(
        asked & (fact.aspect | fact.frame)
        and not qualified_apart(before, text[slice(*fact.clause)])
        for fact in answer.passage.said.facts
        if fact.start == answer.start
    )


def _names(passage: Passage, question: str) -> Iterator[tuple[int, int, list[str]]]:
    """Runs of nouns that the question lacks. A name starts a run: 法国作家 ends before 安妮."""
    text = passage.text
    taken = [figure.span for figure in passage.figures if figure.unit]
    taken += [quoted.span() for quoted in _QUOTED.finditer(text)]
    words = []
    at = run = 0
    before = ""
    for word, tag in jieba.tag(text):
        start, at = at, at + len(word)
        is_piece = (word.isascii() or len(word) == 1) and _SHORT_WORD.fullmatch(f"{word}a")
        joins = before and is_piece and tag in ("x", "m", "ng", "j")
        is_noun = tag.startswith(("n", "eng", "j")) or (tag == "x" and word.isalpha())
        known = len(word) > 1 and fold(word) in question
        if not (is_noun or joins) or known or any(a < at and start < b for a, b in taken):
            run, before = run + 1, ""
            continue
        run += tag.startswith(_PROPER) and before == "n"
        words.append((run, start, at, tag))
        before = tag if len(word) > 1 else "part"
    for _, members in groupby(words, key=lambda word: word[0]):
        parts = list(members)
        start, end = parts[0][1], parts[-1][2]
        yield start, start + len(text[start:end].rstrip(" .-·")), [part[3] for part in parts]


def _scored(answer: Answer, passages: list[Passage]) -> Answer:
    """By how near the question's words stand, those next to its question word above all."""
    text = fold(answer.passage.text)
    if len(text) != len(answer.passage.text):
        text = answer.passage.text.lower()
    pull = 0.0
    for term, weight in answer.asked.focus.items():
        gaps = (_gap(text, found.span(), answer) for found in re.finditer(re.escape(term), text))
        pull += weight * max((math.exp(-gap / REACH) for gap in gaps), default=0)
    pull /= sum(answer.asked.focus.values()) or 1
    before, after = (words.strip("是为的了在于由") for words in answer.asked.around_slot)
    left, right = text[max(answer.start - 6, 0) : answer.start], text[answer.end : answer.end + 6]
    beside = (before and before[-2:] in left) or (after and after[:2] in right)
    others = {p.source_id for p in passages if answer.text in p.text} - {answer.passage.source_id}
    score = pull + BESIDE_SLOT * bool(beside) + REPEATED * min(len(others), 3)
    return replace(answer, sureness=answer.sureness * score)


def _gap(text: str, term: tuple[int, int], answer: Answer) -> float:
    between = text[min(term[1], answer.end) : max(term[0], answer.start)]
    stops = sum(map(between.count, "。！？；"))
    return len(between) + SENTENCE_GAP * (stops + between.count("，") / 4)
