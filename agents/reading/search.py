"""Finds the statements that match a query: keywords and vectors first, then the reranker."""

from collections.abc import Sequence
from dataclasses import dataclass

from factdesk.agents.reading.keywords import best_rows, held
from factdesk.agents.reading.library import Spot, terms_of
from factdesk.agents.reading.links import names_asked, pointed_to
from factdesk.agents.reading.query import Query
from factdesk.agents.text.answer_types import asks_for_list, holds
from factdesk.agents.text.names import names_in
from factdesk.store.search.index import Weights

MOST_NAMES = 5
PASSAGES_A_NAME = 2
PASSAGES_A_PLACE = 3  # for each place on the shortlist, since context rules many of them out
SUBJECT_CHARACTERS = 60
HEARD = 5  # the best hits, by which it is judged whether anything answers
TELLING_WORDS = 0.6  # the share of the question in one statement at which keywords are trusted
RIVALS = 0.65  # of the cosine of an answer, which its translation nearly always reaches
ALWAYS_READ = 8
REACH = 5 / 24  # how far behind the best match a statement is still read, for each place of width
UNRELATED = 0.2  # the cosine below which a statement with no word in common is not read


@dataclass
class Hit:
    spot: Spot
    passage: float  # BM25 of its passage, against the best
    words: float  # the share of the question's terms that it holds
    covered: float  # the same, of its passage
    meaning: float | None  # its own cosine, else its passage's; None while that has no vector
    kind: bool  # it holds a date, a duration or a number, or opens a list, as is asked for
    named: float  # how rare the question's rarest name in its passage is
    titled: float  # how like a name in the question its title is
    fit: float
    logit: float = 0  # the reranker's

    @property
    def match(self) -> float:
        """A log of odds: one point ahead is about e times as likely to answer."""
        lexical = 2.5 * (self.passage + self.words + self.fit) + self.named + self.titled
        return lexical + 4 * (self.meaning or 0) + 1.4 * self.kind

    @property
    def score(self) -> float:
        return self.match + 0.5 * self.logit


async def search(query: Query, width: int) -> list[Hit]:
    """The `width` most promising statements in scope, each read by the reranker. Best first."""
    keyword = await query.library.keywords.scores(query.weights) * query.fit
    keyword /= keyword.max() or 1
    about = await _about_its_names(query, keyword)
    pool = await _pool(query, keyword, about, width)
    await _embed(query, _needing_vectors(query, pool, width))
    pool.sort(key=lambda hit: -hit.match)
    pool = [hit for hit in pool if hit.covered or (hit.meaning or 0) > UNRELATED]
    # Keywords cannot speak for another language, so its statements get places of their own.
    foreign = [hit for hit in pool if query.foreign[hit.spot.row]]
    foreign.sort(key=lambda hit: -(hit.meaning or 0) - hit.words / 2)
    native = await _admitted(query, [h for h in pool if not query.foreign[h.spot.row]], width)
    if telling := [hit.meaning or 0 for hit in native if hit.words >= TELLING_WORDS]:
        # Lines that are far less close would only take places, and need the slower reranker.
        foreign = [hit for hit in foreign if (hit.meaning or 0) >= RIVALS * max(telling)]
    foreign = await _admitted(query, foreign, max(width // 3, width - len(native)))
    hits = _within_reach(native[: width - len(foreign)], width) + foreign
    # A passage about a name in the question may say nothing else of it, yet lead to the answer.
    for row in about:
        if all(hit.spot.row != row for hit in hits):
            hits += await _admitted(query, [hit for hit in pool if hit.spot.row == row], 1)
    pairs = [(query.text, await as_read(query, hit.spot)) for hit in hits]
    logits = await query.models.rerank(reranker_for(query, [hit.spot for hit in hits]), pairs)
    for hit, logit in zip(hits, logits, strict=True):
        hit.logit = logit
    hits.sort(key=lambda hit: -hit.score)
    while await _embed(query, hits[:HEARD]):
        hits.sort(key=lambda hit: -hit.score)
    return hits


def _within_reach(hits: list[Hit], width: int) -> list[Hit]:
    """The reranker does not make up for a match that is far behind."""
    near = [hit for hit in hits[ALWAYS_READ:] if hits[0].match - hit.match < REACH * width]
    return hits[:ALWAYS_READ] + near


def _needing_vectors(query: Query, pool: list[Hit], width: int) -> list[Hit]:
    """Where keywords cannot choose among a passage's statements, their own vectors must."""
    foreign = [hit for hit in pool if query.foreign[hit.spot.row]]
    native = [hit for hit in pool if not query.foreign[hit.spot.row]]
    foreign.sort(key=lambda hit: -(hit.meaning or 0) - hit.words / 2)
    native.sort(key=lambda hit: -hit.match)
    if any(hit.words >= TELLING_WORDS for hit in native):
        return foreign[: width // 3]
    if native and native[0].spot.origin.law:  # few of a rule's words are those that people use
        return foreign[:width] + native[: 2 * width]
    return foreign[:width] + ([] if any(hit.named for hit in native) else native[:width])


async def _embed(query: Query, hits: list[Hit]) -> bool:
    """Gives them their own cosines. False if they had them."""
    if not (likeness := query.likeness):
        return False
    new = [hit for hit in hits if not likeness.knows(hit.spot)]
    await likeness.embed(hit.spot for hit in new)
    for hit in new:
        hit.meaning = likeness.of(hit.spot.row, hit.spot.at)
    return bool(new)


def reranker_for(query: Query, spots: Sequence[Spot]) -> str:
    """One model for all of them, since two models' scores cannot be compared."""
    english = query.language == "en" and all(spot.origin.language == "en" for spot in spots)
    return "rerank_en" if english else "rerank_multi"


async def as_read(query: Query, spot: Spot) -> str:
    """A later sentence seldom repeats what it is about; a title or the opening words say it."""
    origin = spot.origin
    is_chosen = any(spot.document in name.documents for name in query.scope.used)
    title = origin.law or ("" if is_chosen or origin.place else origin.title)
    subject = " ".join(filter(None, [title, "" if origin.place else spot.heading]))
    if not (subject or is_chosen or origin.place):
        first = (await query.library.spots([spot.row]))[spot.row][0].statement.text
        opening = names_in(first[:SUBJECT_CHARACTERS]) if spot.at else []
        subject = origin.label or next(iter(opening), "")
    return f"{subject}: {spot.statement.in_full}" if subject else spot.statement.in_full


async def _admitted(query: Query, hits: list[Hit], most: int) -> list[Hit]:
    question, kept = query.question, list[Hit]()
    if not (question.years or question.mood):
        return hits[:most]
    for hit in hits:
        if len(kept) < most and query.scope.admits(hit.spot, await query.library.context(hit.spot)):
            kept.append(hit)
    return kept


async def _about_its_names(query: Query, keyword: Weights) -> list[int]:
    rows = []
    for name in names_asked(query)[:MOST_NAMES]:
        named, titled = await pointed_to(query, name)
        rows += best_rows((named + titled) * (1 + keyword) * query.fit, PASSAGES_A_NAME)
    return rows


async def _pool(query: Query, keyword: Weights, about: list[int], width: int) -> list[Hit]:
    covered = await query.library.keywords.shares(query.weights)
    named, titled = await pointed_to(query, *names_asked(query))
    rows = [*best_rows(keyword, PASSAGES_A_PLACE * width), *about]
    if likeness := query.likeness:
        rows += best_rows(likeness.best * query.fit, width)
        rows += best_rows(likeness.best * query.fit * query.foreign, width // 2)
    kind, wants_list = query.question.kind, asks_for_list(query.question.text)
    return [
        Hit(
            spot,
            passage=float(keyword[row]),
            words=held(query.weights, spot.terms | terms_of(spot.origin.label)),
            covered=float(covered[row]),
            meaning=likeness.of(row, spot.at)
            if likeness and (likeness.embedded[row] or likeness.knows(spot))
            else None,
            kind=holds(kind, spot.statement.in_full)
            if kind
            else wants_list and spot.statement.text.endswith((":", "：")),
            named=float(named[row]),
            titled=float(titled[row]),
            fit=float(query.fit[row]),
        )
        for row, spots in (await query.library.spots(rows)).items()
        for spot in spots
    ]
