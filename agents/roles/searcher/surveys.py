"""Reads for a survey: documents by their outlines, or what they say on a topic."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from factdesk.agents.reading import cues
from factdesk.agents.reading.library import Opened, Spot, terms_of
from factdesk.agents.reading.outline import Line, Part, key_phrases, lines_of, parts_of
from factdesk.agents.reading.query import Query
from factdesk.agents.reading.quoting import Range, block_at
from factdesk.agents.reading.relevance import bearing_of as topic_bearing
from factdesk.agents.reading.search import Hit, search
from factdesk.agents.reading.summary import summary_of
from factdesk.agents.reading.summary_units import Piece
from factdesk.agents.roles.searcher.answering import LONG_DOCUMENT, is_on_subject
from factdesk.agents.roles.searcher.quotes import Marks
from factdesk.agents.roles.searcher.reading import Reading, governed, is_byline
from factdesk.agents.roles.searcher.sections import read_sections
from factdesk.agents.text.normal import fold
from factdesk.agents.text.terms import terms
from factdesk.contracts.documents import Span
from factdesk.contracts.language import count_words
from factdesk.contracts.task import PROBLEMS

WORDS_A_PART = 45  # of the summary, where parts are told by topic
WORDS_A_DOCUMENT = 60  # the least that is worth saying of one
HEADING_WORDS = (5, 30)  # a sub-heading of this length states a point, and is quoted as one
IN_ONE_PASSAGE = 0.2  # of the topic, for a document that was plainly meant
IN_ITS_TITLE = 0.55  # of the topic, and the whole document is on it
SHORTCOMINGS_A_PASSAGE = 3


async def read_survey(reading: Reading) -> bool:
    question = reading.scope.question
    hits: list[Hit] = []
    documents = reading.scope.documents
    query = (
        await reading.query(question.topic_text)
        if question.topic and not question.asks_for_problems
        else None
    )
    origins = reading.library.origins
    titled = [d for d in documents if query and query.topic.share(origins[d].label) >= IN_ITS_TITLE]
    if titled and not any(origins[each].law for each in titled):
        documents, query = titled, None
    if query:
        hits = await search(query, reading.width)
        documents = await _on_topic(query, hits)
        if not documents:
            return await read_sections(reading, query, hits, answered=False)
    most = max(int(reading.words // WORDS_A_DOCUMENT), 1)
    read: dict[int, list[Line]] = {}
    for document in documents:
        if len(read) < most and (lines := await _admitted(reading, document)):
            read[document] = lines
    reading.is_partial = len(read) == most < len(documents)
    everything = [line for lines in read.values() for line in lines]
    bearing = topic_bearing(query, everything, hits) if query else None
    # "What did Ann Lee say about…" asks for her words alone.
    named = {
        line.context.speaker
        for line in everything
        if _is_named(line.context.speaker, question.text)
    }
    if bearing and named:
        hers = [line for line in everything if line.context.speaker in named]
        bearing = topic_bearing(query, hers, hits) if query else None
    if bearing:
        bearing |= {
            n.spot: bearing[n.spot] / 2 for n in everything if n.is_appended and n.spot in bearing
        }
    if reading.need.aspect == PROBLEMS or question.asks_for_problems:
        bearing = _shortcomings(everything, bearing)
    weights = {
        document: max(bearing.get(line.spot, 0) for line in lines) if bearing is not None else 1
        for document, lines in read.items()
    }
    for document, lines in read.items():
        if weights[document]:
            words = reading.words * weights[document] / sum(weights.values())
            await _summarise(reading, document, lines, words, bearing, len(read) > 1)
    return any(weights.values())


async def _on_topic(query: Query, hits: list[Hit]) -> list[int]:
    """The documents that speak of it. A summary may name a topic in words that no sentence has."""
    passages = await query.library.spots(hit.spot.row for hit in hits)
    is_wish = bool(cues.SURVEY.search(query.question.folded))
    is_one = (
        len(query.scope.documents) == 1
        and query.library.sizes[query.scope.documents[0]] > LONG_DOCUMENT
    )

    def speaks(hit: Hit) -> bool:
        around = [
            hit.spot.origin.label,
            hit.spot.heading,
            *(s.statement.text for s in passages[hit.spot.row]),
        ]
        share = query.topic.share(" ".join(around))
        if is_wish or is_one:
            return is_on_subject(query, hit) or (is_one and share >= IN_ONE_PASSAGE)
        return is_on_subject(query, hit) and (share > 0.8 or bool(query.foreign[hit.spot.row]))

    return list(dict.fromkeys(hit.spot.document for hit in hits if speaks(hit)))


async def _admitted(reading: Reading, document: int) -> list[Line]:
    opened = await reading.library.open(document)
    return [
        line
        for line in lines_of(await reading.library.read(document), opened)
        if _fits_mood(reading, line)
        if not is_byline(line)
        if reading.scope.question.topic or not line.is_appended
    ]


def _is_named(speaker: str, question: str) -> bool:
    name = terms(speaker)[:2]
    return bool(name) and set(name) <= terms_of(question)


def _fits_mood(reading: Reading, line: Line) -> bool:
    """A survey of a year's results does not take what is merely not known to be something else."""
    question, context = reading.scope.question, line.context
    is_decided = any(cues.DECISION.search(fold(heading)) for heading in context.headings)
    if is_decided and question.mood:  # what a meeting has resolved is still to be done
        return question.mood == "plan"
    if not reading.scope.admits(line.spot, context):
        return False
    origin = line.spot.origin
    if origin.law or origin.language != "zh":
        return True
    if origin.place and question.years and not context.speaker:
        return bool(context.years)
    # What one speaker would like is nobody's plan.
    return question.mood != "plan" or (context.mood == "plan" and not context.speaker)


def _shortcomings(lines: Sequence[Line], bearing: dict[Spot, float] | None) -> dict[Spot, float]:
    """A report admits its faults together, in a passage that claims no achievements."""
    faults: Counter[int] = Counter()
    for line in lines:
        if line.context.mood != "plan":
            faults[line.spot.row] += len(set(cues.PROBLEMS.findall(fold(line.text))))
    return {
        line.spot: 1.0
        for line in lines
        if faults[line.spot.row] >= SHORTCOMINGS_A_PASSAGE and cues.PROBLEMS.search(fold(line.text))
        if bearing is None or line.spot in bearing
    }


async def _summarise(
    reading: Reading,
    document: int,
    lines: list[Line],
    words: float,
    bearing: dict[Spot, float] | None,
    one_of_several: bool,
) -> None:
    opened = await reading.library.open(document)
    # A longer summary says more on each topic, and does not only have more of them.
    topics = int(min(words / WORDS_A_PART, math.sqrt(words) / 2.4))
    parts = parts_of(lines, max(topics, 12 * (bearing is not None)))
    is_untitled = bearing is None and len(parts) > 2 and not any(part.headings for part in parts)
    headings = {at: span for at, part in enumerate(parts) if (span := _heading(part, opened))}
    pieces = summary_of(parts, words, bearing)
    text = opened.source.document.text
    ranks = {piece: at for at, piece in enumerate(pieces)}
    # Headings and lead-ins take room too, which the least weighty pieces give up.
    while True:
        groups = [(g, governed(opened, r)) for g, r in _groups(pieces, headings, opened)]
        if sum(count_words(text[slice(*r)]) for _, ranges in groups for r in ranges) <= words:
            break
        pieces.pop()
    quoted = [" ".join(p.text for p in pieces if p.part == at) for at in range(len(parts))]
    phrases = key_phrases(parts, quoted) if is_untitled else [""] * len(parts)
    for group, ranges in groups:
        first = group[0]
        phrase = "" if first.introduces else phrases[first.part]
        part = next(iter(first.line.context.headings), phrase)
        if one_of_several:
            part = opened.contexts.subject or opened.source.card.title
        relevance = 0.995 ** min(ranks[piece] for piece in group)
        await reading.quote_ranges(document, ranges, relevance, Marks(part=part), group[-1].span)


def _heading(part: Part, opened: Opened) -> Range | None:
    """A sub-heading on a line of its own, such as （二）提振和扩大消费."""
    first = part.lines[0]
    if len(part.headings) < 2 or first.spot.origin.law or first.spot.origin.language != "zh":
        return None
    document = opened.source.document
    before = document.blocks[block_at(document, first.spot.statement.start) - 1]
    words = document.text[before.start : before.end]
    fits = HEADING_WORDS[0] <= count_words(words) <= HEADING_WORDS[1]
    return (before.start, before.end) if fits and words == part.headings[-1] else None


def _lead(piece: Piece) -> Span | None:
    """An item under a heading of its own needs no 主要做了以下工作："""
    is_headed = len(piece.line.context.headings) > 1 and not piece.spot.origin.law
    return None if is_headed else piece.spot.statement.lead


def _groups(
    pieces: Sequence[Piece], headings: dict[int, Range], opened: Opened
) -> Iterator[tuple[list[Piece], list[Range]]]:
    """What one paragraph gives is one quote, and a sub-part's heading opens its first."""
    document, opened_parts = opened.source.document, set()

    def paragraph(piece: Piece) -> object:
        lead, is_chinese = _lead(piece), piece.spot.origin.language == "zh"
        block = block_at(document, lead.start if lead else piece.span[0])
        return (piece.part, block, piece.line.context.headings) if is_chinese else piece.span

    for _, own in groupby(sorted(pieces, key=lambda piece: piece.span), key=paragraph):
        group = list(own)
        leads = {(lead.start, lead.end) for piece in group if (lead := _lead(piece))}
        ranges = {*leads, *(piece.span for piece in group)}
        if group[0].part in headings and group[0].part not in opened_parts:
            ranges.add(headings[group[0].part])
        opened_parts.add(group[0].part)
        yield group, sorted(ranges)
