"""Reads for changes: two editions of a document, aligned unit by unit."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from factdesk.agents.reading.changes import Change, changes_between
from factdesk.agents.reading.editions import histories
from factdesk.agents.reading.library import Opened
from factdesk.agents.reading.naming import short_title
from factdesk.agents.reading.quoting import cite
from factdesk.agents.reading.topic import says
from factdesk.agents.roles.searcher.reading import Reading
from factdesk.contracts.claims import Amendment, Candidate
from factdesk.contracts.documents import Span
from factdesk.contracts.language import count_words
from factdesk.contracts.values import short_id

MOST_OPENED = 40  # documents, in looking for two editions
CHANGES_COMPARED = 150
LIST_WORDS = 55
AMPLE_WORDS = 10_000  # with this much room, every change is given whole
SHORT_WORDS = 20  # the room that a change takes counts against it from here on
BEARS = 0.35  # of the bearing of the change that bears most on a topic


async def read_changes(reading: Reading) -> bool:
    editions = await _editions(reading)
    if len(editions) < 2:
        names = [name.text for name in reading.scope.question.names if name.kind == "title"]
        titles = [reading.library.origins[each].title for each in reading.scope.documents]
        reading.gap = "one_edition"
        reading.missing = next(
            iter(names), titles[0] if len(titles) == 1 and not reading.scope.question.topic else ""
        )
        return False
    old, new = [await reading.library.open(document) for document in editions]
    changes = await asyncio.to_thread(changes_between, old.source.document, new.source.document)
    changes = await _readable(reading, editions, changes)
    label = reading.library.origins[editions[1]].label
    if changes and (topic := [w for w in reading.scope.question.topic if not says(label, w.text)]):
        whole = len(topic) == len(reading.scope.question.topic)
        words = reading.scope.question.topic_text if whole else " ".join(w.text for w in topic)
        changes = await _on_topic(reading, changes, words)
    if reading.words < AMPLE_WORDS:
        changes = [_shortened(change) for change in changes]
    changes.sort(key=lambda c: -c.weight / math.sqrt(max(_words(c.new or c.old), SHORT_WORDS)))
    reading.found, spent = len(changes), 0.0
    if not changes:
        reading.gap = "unchanged"
    for at, change in enumerate(changes):
        reading.quotes.put(_candidate(reading, change, old, new, 0.99**at), old.source, new.source)
        spent += _words(change.new or change.old)
        if spent > 1.5 * reading.words:
            break
    return bool(changes)


def _words(spans: Sequence[Span]) -> float:
    return sum(count_words(span.quote) for span in spans)


def _shortened(change: Change) -> Change:
    """Of a long new list, the lead-in and the first items show what it is."""
    spans = list(change.new)
    while not change.old and len(spans) > 2 and _words(spans) > LIST_WORDS:
        spans.pop()
    return replace(change, new=tuple(spans))


async def _editions(reading: Reading) -> list[int]:
    """The old and the new: those of the years that are named, else the last two."""
    library, documents = reading.library, reading.scope.documents
    alike: dict[tuple[str, str], list[int]] = defaultdict(list)
    for each in documents:
        origin = library.origins[each]
        alike[short_title(origin.law or origin.title or origin.label), origin.place].append(each)
    families = [family for family in alike.values() if len(family) > 1]
    pool = documents if len(documents) <= MOST_OPENED else [d for f in families for d in f]
    sources = {each: (await library.open(each)).source for each in pool[:MOST_OPENED]}
    numbers = {source.card.id: each for each, source in sources.items()}
    found = await asyncio.to_thread(histories, sources.values())
    lines = [[numbers[edition.card.id] for edition in history.editions] for history in found]
    # Two years' reports are no editions of one text, yet whoever asks may have them compared.
    dated = [sorted(f, key=lambda each: library.origins[each].year or 0) for f in families]
    if not (lines := lines or (dated if len(alike) == 1 else [])):
        return documents if len(documents) == 2 and not reading.scope.used else []
    line = lines[0] if len(lines) == 1 else await _most_on_topic(reading, lines)
    question = reading.scope.question
    named = [d for d in line if library.origins[d].year in (*question.editions, *question.years)]
    if len(named) == 1:
        at = line.index(named[0])
        return line[at - 1 : at + 1] if at else [line[0], line[-1]]
    return (named or line)[-2:]


async def _most_on_topic(reading: Reading, lines: list[list[int]]) -> list[int]:
    query = await reading.query(reading.scope.question.topic_text)
    scores = await reading.library.keywords.scores(query.weights)
    documents = reading.library.collection.layout.documents
    return max(lines, key=lambda line: float(scores[np.isin(documents, line)].max()))


async def _readable(reading: Reading, editions: list[int], changes: list[Change]) -> list[Change]:
    """Of a document that was chosen in part, the rest is not to be quoted."""
    old, new = [[spot.span for spot in await reading.library.read(each)] for each in editions]

    def within(spans: Sequence[Span], known: list[tuple[int, int]]) -> bool:
        return all(any(start < s.end and s.start < end for start, end in known) for s in spans)

    return [change for change in changes if within(change.old, old) and within(change.new, new)]


async def _on_topic(reading: Reading, changes: list[Change], topic: str) -> list[Change]:
    query = await reading.query(topic)
    texts = [" ".join(span.quote for span in (*c.new, *c.old)) for c in changes]
    if saying := [c for c, text in zip(changes, texts, strict=True) if query.text in text]:
        return saying  # the editions have the very phrase
    own = np.array([query.topic.share(text) for text in texts])
    headed = np.array([query.topic.share(" ".join(change.headings)) for change in changes])
    bearing = own + headed
    if not bearing.any() or query.topic.unseen:  # everyday words need the model
        cosines = await reading.models.similarity("embed", query.text, texts[:CHANGES_COMPARED])
        bearing[:CHANGES_COMPARED] += np.maximum(cosines - 0.4, 0) * 2
    if bearing.max() < 0.3:
        return []
    kept = [(c, float(b / bearing.max())) for c, b in zip(changes, bearing, strict=True)]
    return [replace(c, weight=share * (0.3 + c.weight)) for c, share in kept if share >= BEARS]


def _candidate(
    reading: Reading, change: Change, old: Opened, new: Opened, relevance: float
) -> Candidate:
    (before, went), (after, came) = (
        cite(opened.source, [(span.start, span.end) for span in spans]) if spans else ("", ())
        for opened, spans in ((old, change.old), (new, change.new))
    )
    citations, last = (*came, *went), (change.new or change.old)[-1]
    return Candidate(
        short_id("k", [(c.source_id, c.start, c.end) for c in citations]),
        reading.need.id,
        after or before,
        citations,
        round(relevance, 4),
        context=(new if came else old).contexts.at(last.start, last.end),
        part=change.headings[0] if change.headings else "",
        amendment=Amendment(change.kind, went, came),
    )
