"""A question, made ready to search one library."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from factdesk.agents.models.client import Models
from factdesk.agents.reading import cues
from factdesk.agents.reading.keywords import Keywords
from factdesk.agents.reading.library import Library
from factdesk.agents.reading.likeness import Likeness, likeness_to
from factdesk.agents.reading.question import Question, years_in
from factdesk.agents.reading.scope import Scope
from factdesk.agents.reading.topic import Topic, topic_of
from factdesk.agents.text.answer_types import ASKING
from factdesk.agents.text.normal import fold
from factdesk.agents.text.terms import search_terms, terms
from factdesk.agents.text.words import words_in
from factdesk.contracts.language import HAN, HAN_CHARACTER, language_of
from factdesk.contracts.values import Language
from factdesk.store.search.index import Weights

MAX_TERMS = 96
CHARACTER_WEIGHT = 0.6  # of a single Chinese character, against a pair

_BEFORE_A_YEAR = re.compile(r"\b(?:(?:as of|for|from|in|during|based on) )?(?:fy ?|fiscal )(?=\d)")
_LINK = re.compile(r" (?:of|in|for|at|during) ")
_GAP = re.compile(rf"^[\s，,：:的中里对给在]+|(?<=[{HAN}，]) +| +(?=[{HAN}，？?])| (?= )")


@dataclass(frozen=True)
class Query:
    library: Library
    models: Models
    scope: Scope
    text: str  # what the models read
    language: Language
    weights: dict[str, float]  # of its terms, adding up to 1
    topic: Topic  # its words, where `weights` has pairs of characters
    likeness: Likeness | None
    fit: Weights  # for each passage, its document's
    foreign: NDArray[np.bool_]  # the passages in another language

    @property
    def question(self) -> Question:
        return self.scope.question

    @property
    def fits_best(self) -> NDArray[np.bool_]:
        """For each passage, whether no other fits better."""
        return np.asarray(self.fit == self.fit.max())

    def waiting(self, *, foreign: bool) -> set[int]:
        """The documents that have no vectors yet. In another language, they cannot be searched."""
        unembedded = ~self.likeness.embedded if self.likeness else True
        wanted = (self.fit > 0) & unembedded & (self.foreign if foreign else True)
        return set(np.unique(self.library.collection.layout.documents[wanted]).tolist())


async def prepare(scope: Scope, library: Library, models: Models, text: str = "") -> Query:
    """Searches for `text`, or else for what the scope has not used up of its question."""
    text, collection = text or rest_of(scope, scope.question.text), library.collection
    weights = await weigh(text, library.keywords)
    said = fold(text)
    words = [word.text for word in scope.question.topic if word.text in said]
    topic = await topic_of(
        words or [w.text for w in words_in(text) if w.is_content], library.keywords
    )
    if text not in library.likenesses:  # each way of reading prepares the question anew
        library.likenesses[text] = await likeness_to(
            text, collection, models, complete=library.embeds_the_rest
        )
    likeness = library.likenesses[text]
    language, documents = language_of(scope.question.text), collection.layout.documents
    foreign = np.array([origin.language != language for origin in library.origins])[documents]
    fit = scope.fit[documents]
    if owners := scope.owners:
        # Another's document answers only where it speaks of them. Its own revenue is not theirs.
        speaks = fit == 1
        for name in owners:
            speaks[await library.keywords.rows_with(terms(name.text))] = True
        fit = fit * speaks
    return Query(library, models, scope, text, language, weights, topic, likeness, fit, foreign)


def rest_of(scope: Scope, text: str) -> str:
    """Left in, 广东 and 2024年 would favour whichever sentence happens to repeat them."""
    question = scope.question
    spans = [(name.start, name.end) for name in scope.used]
    if question.editions or scope.used:
        spans += [span for _, span in years_in(question.text)]
        spans += cues.spans_of(question.folded, _BEFORE_A_YEAR)
    if question.editions or scope.other_editions or cues.OLDER.search(question.folded):
        spans += cues.spans_of(question.folded, cues.EDITIONS)
    # "the revenue of Alder in 2024" must not leave "of in" behind.
    starts = {start for start, _ in spans}
    spans += [found.span() for found in _LINK.finditer(question.folded) if found.end() in starts]
    spans += cues.spans_of(question.folded, cues.REQUEST)
    rest = _GAP.sub("", cues.without(text, spans)) if spans else text
    return rest if sum(map(str.isalnum, rest)) >= 2 else question.text


async def weigh(text: str, keywords: Keywords) -> dict[str, float]:
    weights = {}
    for term in dict.fromkeys(search_terms(ASKING.sub(" ", fold(text)))):
        seen = len(await keywords.rows_with([term]))
        # Most pairs that occur nowhere only straddle two words.
        if seen or not (len(term) == 2 and HAN_CHARACTER.match(term)):
            share = CHARACTER_WEIGHT if HAN_CHARACTER.fullmatch(term) else 1
            weights[term] = keywords.rarity(seen) * share
    kept = sorted(weights, key=lambda term: -weights[term])[:MAX_TERMS]
    total = sum(weights[term] for term in kept)
    return {term: weights[term] / total for term in kept}
