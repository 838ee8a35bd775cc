"""A question, made ready to search one collection."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from factdesk.agents.models.client import Models
from factdesk.agents.roles.searcher.keywords import Keywords
from factdesk.agents.roles.searcher.scope import Scope, scope_of
from factdesk.agents.text.asking import ASKING_ZH, Kind, kind_asked
from factdesk.agents.text.normal import fold
from factdesk.agents.text.terms import search_terms
from factdesk.contracts.language import HAN, language_of
from factdesk.contracts.values import Language
from factdesk.store.search.index import Collection, Likeness, Weights

MAX_TERMS = 96
CHARACTER_WEIGHT = 0.6  # of a single Chinese character, against a pair

_CHARACTER = re.compile(f"[{HAN}]")
_NOT_CONTENT = re.compile(
    rf"什么时候|什么地方|多长时间|{ASKING_ZH}|请问"
    r"|\bhow (?:many|much|long)\b|\b(?:what|which) year\b"
)


@dataclass(frozen=True)
class Query:
    collection: Collection
    keywords: Keywords
    models: Models
    scope: Scope
    language: Language
    kind: Kind | None
    weights: dict[str, float]  # of its terms, adding up to 1
    unseen: frozenset[str]  # terms that the collection lacks
    context: Weights  # how well each passage matches the rest of the user's question, up to 1
    likeness: Likeness | None
    foreign: NDArray[np.bool_]  # the passages in another language

    @property
    def text(self) -> str:
        return self.scope.question


async def prepare(text: str, whole_question: str, collection: Collection, models: Models) -> Query:
    keywords = Keywords(collection)
    scope = await scope_of(text, collection)
    weights, unseen = await weigh(scope.question, keywords)
    around, _ = await weigh(whole_question, keywords)
    context = await keywords.scores({t: w for t, w in around.items() if t not in weights})
    likeness = None
    if await collection.has_vectors(model := models.name_of("embed")):
        likeness = await collection.likeness(
            model, (await models.embed("embed", [scope.question]))[0]
        )
    language, layout = language_of(text), collection.layout
    is_part = text.split() != whole_question.split()
    return Query(
        collection,
        keywords,
        models,
        scope,
        language,
        kind_asked(text),
        weights,
        unseen,
        context * is_part / (context.max() or 1),
        likeness,
        np.array([o.language != language for o in layout.origins])[layout.documents],
    )


async def weigh(text: str, keywords: Keywords) -> tuple[dict[str, float], frozenset[str]]:
    weights, unseen = {}, set()
    for term in dict.fromkeys(search_terms(_NOT_CONTENT.sub(" ", fold(text)))):
        seen = len(await keywords.rows_with([term]))
        if not seen:
            unseen.add(term)
        # Most pairs that occur nowhere only straddle two words.
        if seen or not (len(term) == 2 and _CHARACTER.match(term)):
            share = CHARACTER_WEIGHT if _CHARACTER.fullmatch(term) else 1
            weights[term] = keywords.rarity(seen) * share
    kept = sorted(weights, key=lambda term: -weights[term])[:MAX_TERMS]
    total = sum(weights[term] for term in kept)
    return {term: weights[term] / total for term in kept}, frozenset(unseen)
