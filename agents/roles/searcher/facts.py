"""Reads for a fact: the statements that answer, in the right context."""

import math
from collections import Counter

from factdesk.agents.readers.about import is_imprint
from factdesk.agents.reading import cues
from factdesk.agents.reading.chains import Ending, follow
from factdesk.agents.reading.library import Spot, terms_of
from factdesk.agents.reading.links import names_asked
from factdesk.agents.reading.lookup import is_sources_term
from factdesk.agents.reading.query import Query, rest_of
from factdesk.agents.reading.search import Hit, search
from factdesk.agents.reading.versions import counterparts
from factdesk.agents.roles.searcher.answering import (
    LONG_DOCUMENT,
    SURE,
    answer_in,
    bearing_of,
    gives_the_figure,
    is_case,
    is_involved,
    is_on_subject,
    is_only_a_base,
    is_only_its_growth,
    strength,
)
from factdesk.agents.roles.searcher.premises import false_premise, without_premises
from factdesk.agents.roles.searcher.quotes import MOST_RELATED, Marks
from factdesk.agents.roles.searcher.reading import BACKGROUND, Reading
from factdesk.agents.roles.searcher.sections import read_sections
from factdesk.agents.text.answer_types import is_open
from factdesk.agents.text.quantities import quantities
from factdesk.contracts.language import count_words

MOST_FOR_A_FACT = 4
MOST_OTHERS = 8  # readings of a name, ends of chains, or runners-up
IMPRINT_CHARACTERS = 400

# How far behind the best score a statement may be.
MARGIN = 2.5
WIDE_MARGIN = 5.0  # where a question has many answers, or a name has several readings
COVERED = 0.97  # a passage with this share of the question leaves nothing to follow up
REPEATED = 0.8  # a statement with this share of its terms in one already chosen adds nothing
BESIDE_A_NAME = 3  # the most words that a question about a name has beside it

_ABOUT_A_TEXT = frozenset(terms_of("issue publish author wrote written date version revise update"))
_ABOUT_A_TEXT |= {
    "发布",
    "公布",
    "颁布",
    "印发",
    "出台",
    "制定",
    "通过",
    "修订",
    "文号",
    "作者",
    "版本",
}


async def read_fact(reading: Reading, *, most: int | None = None) -> bool:
    """Whether anything answers."""
    query = await reading.query(rest_of(reading.scope, without_premises(reading.scope.question)))
    hits = await search(query, reading.width)
    if hits and is_case(query, hits[0]) and not reading.need.is_cell:
        is_of_law = bool(hits[0].spot.origin.law)
        hits = await search(query, 2 * reading.width)  # its words point to no one rule
        hits = [hit for hit in hits if bool(hit.spot.origin.law) == is_of_law]
    hits = [hit for hit in hits if _can_answer(query, hit.spot)]
    if is_indicator := reading.need.is_cell and not query.scope.is_given and query.question.kind:
        hits = await _of_that_indicator(query, hits)
    bearing = await bearing_of(query, hits)
    if bearing == "partly" and reading.need.is_cell:  # a cell has no room to say "partly"
        bearing = "related"
    wrong = false_premise(query, [hit.spot for hit in hits])
    chained = await _chained(reading, query, hits) if bearing != "none" else []
    answers = bearing in ("answers", "partly") or bool(chained and chained[0].logit > SURE)
    is_plain = not (wrong or reading.need.is_cell or (answers and chained))
    if is_plain and await read_sections(reading, query, hits, answered=answers):
        await _keep_in_reserve(reading, query, hits, [])
        return True
    if not (answers or wrong):
        await offer_related(reading, query, hits if bearing == "related" else [])
        return False
    exact = await _with_that_figure(query, hits) if answers else []
    spots = (exact or (_chosen(reading, query, hits, chained) if answers else []))[:most]
    if wrong and wrong.spot.origin.law and not answers:
        # The rule that corrects the premise is the one asked about, and so are its like.
        spots = [hit.spot for hit in hits[:MOST_FOR_A_FACT] if hit.covered >= hits[0].covered]
    reading.is_partial = not exact and (bearing == "partly" or not answers)
    sure = 0.3 + 0.7 / (1 + math.exp(-max(hit.logit for hit in hits) / 3))
    for at, spot in enumerate(dict.fromkeys([*([wrong.spot] if wrong else []), *spots])):
        if at and reading.quotes.words >= reading.words:
            break
        opened = await reading.library.open(spot.document)
        marks = Marks(answer_in(query, spot, opened) if not at or query.question.kind else "")
        if (
            is_indicator == "number"
            and query.language == "zh"
            and not query.topic.is_in(marks.answer)
        ):
            marks = Marks(_clause_with(spot.statement.text, marks.answer))
        if not at and is_only_its_growth(query, marks.answer):
            marks, reading.is_partial = Marks(), True
        if wrong and spot == wrong.spot:
            marks = Marks(wrong.right, corrects=wrong.wrong)
        await reading.quote(spot, sure * 0.93**at, marks)
    await _keep_in_reserve(reading, query, hits, spots)
    return True


async def _keep_in_reserve(
    reading: Reading, query: Query, hits: list[Hit], spots: list[Spot]
) -> None:
    """Other editions and documents, in which the Verifier may find agreement or dispute."""
    others = {h.spot.document: h.spot for h in hits[::-1] if hits[0].score - h.score < 7}
    runners_up = [spot for spot in reversed(others.values()) if spot not in spots][:MOST_OTHERS]
    for spot in [*await counterparts(query, spots), *runners_up]:
        await reading.quote(spot, BACKGROUND, Marks(reserve=True))


async def _with_that_figure(query: Query, hits: list[Hit]) -> list[Spot]:
    if not (
        query.question.kind == "number"
        and query.language == "zh"
        and hits
        and hits[0].spot.origin.place
    ):
        return []
    heard = [(hit.spot, await query.library.open(hit.spot.document)) for hit in hits[:MOST_OTHERS]]
    return [spot for spot, opened in heard if gives_the_figure(query, spot, opened)]


async def _of_that_indicator(query: Query, hits: list[Hit]) -> list[Hit]:
    """Under an indicator's name, a neighbour would be read as that indicator."""
    is_their_word = await is_sources_term(query, query.question.topic_text)
    return [
        hit
        for hit in hits
        if hit.kind
        if query.topic.is_in(hit.spot.statement.in_full)
        or (not is_their_word and strength(query, hit) > SURE)
    ]


def _clause_with(text: str, words: str) -> str:
    """So that a cell says what its figure is of."""
    at = text.find(words) if words else -1
    start = max(text.rfind(mark, 0, at) for mark in "，；：") + 1
    return text[start : at + len(words)] if at >= 0 else ""


async def offer_related(reading: Reading, query: Query, hits: list[Hit]) -> None:
    for hit in [hit for hit in hits if is_on_subject(query, hit)][:MOST_RELATED]:
        await reading.quote(hit.spot, BACKGROUND, Marks(related=True))


def _can_answer(query: Query, spot: Spot) -> bool:
    """A date line looks like an answer to every "when", but is one only about its document."""
    text = spot.statement.in_full
    if spot.statement.start < IMPRINT_CHARACTERS and is_imprint(text):
        return bool(_ABOUT_A_TEXT & terms_of(query.question.text))
    if is_only_a_base(query, spot):
        return False
    return count_words(text) >= 3 or any(mark in text.rstrip(":：") for mark in ":：。")


async def _chained(reading: Reading, query: Query, hits: list[Hit]) -> list[Ending]:
    """Only where no one passage holds the question, and its names can lead to others."""
    best = hits[0]
    if not names_asked(query) or _is_long(query, best) or query.foreign[best.spot.row]:
        return []
    if cues.WHY.search(query.question.folded):  # a cause is told with its effect
        return []
    is_long = len(query.question.topic) > BESIDE_A_NAME + 2 or is_involved(query)
    is_covered = best.covered >= (COVERED if is_long and query.language == "en" else 0.65)
    if (is_covered and (best.kind or not query.question.kind)) or _readings(query, hits):
        return []
    endings = await follow(query, hits, reading.width // 2)
    return [
        end for end in endings if endings[0].score - end.score < 1.5 * MARGIN and end.logit > -9
    ]


def _is_long(query: Query, hit: Hit) -> bool:
    return bool(hit.spot.origin.law) or query.library.sizes[hit.spot.document] > LONG_DOCUMENT


def _chosen(reading: Reading, query: Query, hits: list[Hit], chained: list[Ending]) -> list[Spot]:
    best, question = hits[0], query.question
    if readings := _readings(query, hits):
        return _distinct(readings)[:MOST_OTHERS]
    if is_case(query, best) or (_is_long(query, best) and best.logit < SURE and not question.kind):
        likely = _varied(hits, 2 * WIDE_MARGIN, crowding=MARGIN)
    elif (
        is_open(question.text)
        or is_involved(query)
        or (_is_long(query, best) and not question.kind)
    ):
        likely = _varied(
            hits, WIDE_MARGIN - (not is_open(question.text)) * min(max(best.logit, 0), 7) / 3
        )
    else:
        # The surer the best is, the less room for other passages. Its neighbours complete it.
        margin = MARGIN - min(max(best.logit, 0), 7) / 4
        near = [
            h for h in hits if best.score - h.score < margin + 2 * (h.spot.row == best.spot.row)
        ]
        likely = _distinct([hit.spot for hit in near])[:MOST_FOR_A_FACT]
    if not chained:
        return likely
    first, ends = chained[0], [ending.spot for ending in chained[1:MOST_FOR_A_FACT]]
    reading.queries += first.chain.names
    # The best direct statement either answers or names what the question starts from.
    steps = [best.spot, *first.chain.steps, first.spot]
    return _distinct([*steps, *ends[:1], *likely[1:2], *ends[1:], *likely[2:4]])


def _readings(query: Query, hits: list[Hit]) -> list[Spot]:
    """Where a question is little but a name that several documents have, each may be another."""
    name = terms_of(" ".join(names_asked(query)))
    beside = [word for word in query.question.topic if not terms_of(word.text) <= name]
    if not name or len(beside) > BESIDE_A_NAME:
        return []
    rarest = max(hit.named for hit in hits)
    about = [h for h in hits if h.named > rarest / 2 and hits[0].score - h.score < 2 * WIDE_MARGIN]
    about = [hit for hit in about if hit.kind] or about
    # One document about it, and others that only mention it, leave no doubt what is meant.
    rivals = [hit for hit in about if hit.titled == 1]
    rivals = rivals or [
        h for h in about if not h.spot.origin.title and hits[0].score - h.score < WIDE_MARGIN
    ]
    if len({hit.spot.origin.title or hit.spot.document for hit in rivals}) < 2:
        return []
    return _varied(about, 3 * WIDE_MARGIN, crowding=MARGIN)


def _varied(hits: list[Hit], margin: float, crowding: float = 1.0) -> list[Spot]:
    """Best first, but a passage gives way to others once it has been quoted."""
    taken: Counter[int] = Counter()
    scores = {}
    for hit in hits:
        length = math.log(max(count_words(hit.spot.statement.text) / 25, 1))
        scores[hit.spot] = hit.score - crowding * taken[hit.spot.row] - length
        taken[hit.spot.row] += 1
    kept = [hit.spot for hit in hits[1:] if hits[0].score - scores[hit.spot] < margin]
    return _distinct([hits[0].spot, *sorted(kept, key=lambda spot: -scores[spot])])


def _distinct(spots: list[Spot]) -> list[Spot]:
    chosen: list[Spot] = []
    for spot in spots:
        if not any(_repeats(spot, earlier) for earlier in chosen):
            chosen.append(spot)
    return chosen


def _repeats(spot: Spot, earlier: Spot) -> bool:
    """Two places or years that report in the same words are two facts, and so are two answers."""
    text, said = spot.statement.text, earlier.statement.text
    own, known = terms_of(text), terms_of(said)
    if spot.origin.place != earlier.origin.place or len(own & known) < REPEATED * len(own):
        return False
    figures = [{(each.value, each.unit) for each in quantities(one)} for one in (text, said)]
    is_rival = spot.document != earlier.document and own - known and known - own
    return figures[0] <= figures[1] and not is_rival
