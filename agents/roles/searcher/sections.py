"""Reads short documents whole, for a question that a section answers and no one sentence does."""

import re

from factdesk.agents.reading import cues
from factdesk.agents.reading.library import Spot, terms_of
from factdesk.agents.reading.query import Query
from factdesk.agents.reading.quoting import block_at, leans_back
from factdesk.agents.reading.search import Hit
from factdesk.agents.reading.topic import says
from factdesk.agents.roles.searcher.answering import is_case, is_only_a_base
from factdesk.agents.roles.searcher.quotes import MOST_RELATED, Marks
from factdesk.agents.roles.searcher.reading import BACKGROUND, Reading
from factdesk.agents.roles.searcher.section_scores import (
    NAMED,
    STANDS_OUT,
    Section,
    sections_of,
    standing_out,
    words_beside_title,
)
from factdesk.agents.text.answer_types import asks_for_list, asks_for_name, holds, is_open
from factdesk.contracts.language import count_words

MOST_DOCUMENTS = 3
QUOTE_WORDS = 90
NAMING_WORDS = 2  # of a title, and the question is about that document
OTHER_DOCUMENT = 3.0  # how far behind the best section that of another document may be
ON_SUBJECT = 0.35  # the cosine with the question, where the reranker sees no answer
SAME_MEANING = 0.6  # the same, where one figure or name is asked for

_ASKS_FOR_A_THING = re.compile(r"what (?:is|was) the (.+?)(?: (?:of|for|in|on|at|to) |\W*$)")
# The whole answer is the object of the last word: "What did the board decide?"
_ASKS_WHAT_WAS_DONE = re.compile(r"what (?:did|does|do|has|have) .* (\w+)\W*$")


async def read_sections(reading: Reading, query: Query, hits: list[Hit], *, answered: bool) -> bool:
    """Whether sections were quoted. `answered`: the hits hold an answer, which they must better."""
    question = query.question
    is_specific = bool(question.kind or asks_for_name(question.text))
    is_specific &= not cues.ALL.search(question.folded)
    is_weak = answered and hits[0].logit < 0
    if answered and not is_weak and (is_specific or not _is_broad(query, hits)):
        return False
    documents = _documents(query, hits)
    read = {document: await sections_of(query, document) for document in documents}
    if answered and not read.get(hits[0].spot.document):
        return False
    found = [standing_out(sections) for sections in read.values()]
    found = [own for own in found if own and _can_answer(query, _best(own), is_specific)]
    if not found:
        return not answered and await _without_a_section(reading, query, read, is_specific)
    best = _best([each for own in found for each in own])
    chosen = [
        each
        for own in sorted(found, key=lambda own: -_best(own).score)
        if max(best.score - _best(own).score, best.logit - _best(own).logit) < OTHER_DOCUMENT
        for each in own
    ]
    reading.is_partial = best.logit < 0 and not best.named and best.meaning < SAME_MEANING
    for at, section in enumerate([best] if is_specific else chosen):
        spots = _with_its_items(section, read)
        await _quote(reading, await _to_the_point(query, section, spots), 0.9 * 0.97**at)
    return True


async def _to_the_point(query: Query, section: Section, spots: list[Spot]) -> list[Spot]:
    """A section that stands out for one sentence's words is quoted from that sentence on.

    What goes before it, and its other paragraphs, are on other matters under the same heading.
    """
    asked = words_beside_title(query, spots[0].document)
    if section.named or asks_for_list(query.question.text) or any(s.statement.lead for s in spots):
        return spots
    said = [sum(says(spot.statement.text, word) == 1 for word in asked) for spot in spots]
    if not any(said):
        return spots
    document = (await query.library.open(spots[0].document)).source.document
    blocks = [block_at(document, spot.span[0]) for spot in spots]
    paragraphs = {block for block, count in zip(blocks, said, strict=True) if count == max(said)}
    kept = [at for at, block in enumerate(blocks) if block in paragraphs]
    first = next(at for at in kept if said[at])
    while first > kept[0] and leans_back(spots[first].statement.text):
        first -= 1
    return [spots[at] for at in kept if at >= first]


async def _quote(reading: Reading, spots: list[Spot], relevance: float) -> None:
    """A short paragraph is one quote, since its first sentence alone would not answer."""
    document = (await reading.library.open(spots[0].document)).source.document
    start, end = spots[0].span[0], spots[-1].span[1]
    is_paragraph = block_at(document, start) == block_at(document, spots[-1].span[0])
    most = min(QUOTE_WORDS, reading.words / 2)
    is_whole = is_paragraph and not spots[0].statement.lead
    if is_whole and len(spots) > 1 and count_words(document.text[start:end]) <= most:
        await reading.quote_ranges(spots[0].document, [(start, end)], relevance)
    else:
        await reading.quote_lines(spots, relevance)


def _best(sections: list[Section]) -> Section:
    return max(sections, key=lambda each: each.score)


def _documents(query: Query, hits: list[Hit]) -> list[int]:
    """Those of the best statements. If much of the question is in titles, only those."""
    named = [each for name in query.scope.used for each in sorted(name.documents)]
    documents = list(dict.fromkeys(hit.spot.document for hit in hits))
    documents = documents or [each for each in named if query.scope.fit[each]]
    words = len(query.question.topic)
    shared = {each: words - len(words_beside_title(query, each)) for each in documents}
    most = max(shared.values(), default=0)
    titled = [each for each in documents if most and shared[each] == most]
    return list(dict.fromkeys(titled + documents * (most < NAMING_WORDS)))[:MOST_DOCUMENTS]


def _can_answer(query: Query, section: Section, is_specific: bool) -> bool:
    if any(is_only_a_base(query, line.spot) for line in section.lines):
        return False
    is_clear = section.lead - NAMED * section.named > 2 * STANDS_OUT  # by its text alone
    thing = _ASKS_FOR_A_THING.match(query.question.folded)
    # Its names alone can make a section stand out, so it must speak of the thing too.
    if thing and section.meaning < SAME_MEANING and not terms_of(thing[1]) & terms_of(section.text):
        return False
    if not is_specific:
        return is_clear or section.logit > 0 or section.meaning > ON_SUBJECT or bool(section.named)
    if kind := query.question.kind:
        is_sure = section.meaning > SAME_MEANING or (is_clear and section.logit > 0)
        is_clear = is_sure and holds(kind, section.text)
    return is_clear and all(query.scope.admits(line.spot, line.context) for line in section.lines)


async def _without_a_section(
    reading: Reading, query: Query, read: dict[int, list[Section]], is_specific: bool
) -> bool:
    if spots := [] if is_specific else _by_actor(query, read):
        reading.is_partial = True
        await reading.quote_lines(spots, 0.9)
        return True
    # The need stays a gap, but the reader is shown where an answer would most likely be.
    near = [each for own in read.values() for each in own if each.meaning > ON_SUBJECT - 0.05]
    if near and (best := _best(near)).lead > STANDS_OUT / 3:
        spans = [line.spot.span for line in best.lines[:MOST_RELATED]]
        await reading.quote_ranges(
            best.lines[0].spot.document, spans, BACKGROUND, Marks(related=True)
        )
    return False


def _is_broad(query: Query, hits: list[Hit]) -> bool:
    """It asks how or why, for a list, about a case, or in a heading's own words."""
    text, document = query.question.text, hits[0].spot.document
    headings = " ".join(hit.spot.heading for hit in hits if hit.spot.document == document)
    is_heading = any(says(headings, word) == 1 for word in words_beside_title(query, document))
    return is_heading or is_open(text) or asks_for_list(text) or is_case(query, hits[0])


def _with_its_items(section: Section, read: dict[int, list[Section]]) -> list[Spot]:
    """A section that only opens a list is answered by the list."""
    spots = [line.spot for line in section.lines]
    start, end = spots[-1].span
    after = (line.spot for each in read[spots[0].document] for line in each.lines)
    items = [s for s in after if s.statement.lead and start <= s.statement.lead.start < end]
    return list(dict.fromkeys([*spots, *items]))


def _by_actor(query: Query, read: dict[int, list[Section]]) -> list[Spot]:
    """Asked what somebody did, in a verb that the sources lack: all that they are said to do."""
    words = [word.text for word in query.question.topic]
    if verb := _ASKS_WHAT_WAS_DONE.match(query.question.folded):
        words = [word for word in words if word != verb[1]]
    elif query.language != "zh":
        return []
    for document, sections in read.items():
        spots = [line.spot for each in sections for line in each.lines] if words else []
        own = [s for s in spots if all(says(s.statement.text, word) == 1 for word in words)]
        is_the_document = verb and not set(words) & set(words_beside_title(query, document))
        if chosen := own if len(own) > 1 or not is_the_document else spots:
            return chosen
    return []
