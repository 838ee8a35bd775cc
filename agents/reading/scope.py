"""Where a question's answer may come from: which documents, and which of their statements."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from factdesk.agents.reading import cues
from factdesk.agents.reading.library import Library, Spot
from factdesk.agents.reading.naming import Name
from factdesk.agents.reading.question import Question
from factdesk.agents.text.places import NATION
from factdesk.agents.text.terms import terms
from factdesk.contracts.context import Context
from factdesk.store.search.index import Weights

UNNAMED = 0.6  # what is left of the score of a document that is neither asked for nor ruled out
INDICATOR_WORDS = 2  # "What was its operating profit?" asks for a figure without saying so
OWN_DOCUMENT = 3  # passages. A report seldom repeats its owner's name, as a short note does


@dataclass(frozen=True)
class Scope:
    question: Question
    fit: Weights  # for each document: 1 if asked for, 0 if ruled out
    used: tuple[Name, ...]  # the names that have chosen the documents, and need no searching for
    other_editions: dict[int, list[int]]  # by document, unless the question chose an edition
    is_given: bool = False  # its documents were given with the question, as a grid's row is

    @property
    def documents(self) -> list[int]:
        """Those that fit best."""
        best = np.flatnonzero((self.fit == self.fit.max(initial=0)) & (self.fit > 0))
        return [int(each) for each in best]

    @property
    def owners(self) -> list[Name]:
        """The companies or people whose own documents it has put first."""
        names = [name for name in self.question.names if name.kind != "place"]
        is_narrowed = bool((self.fit < 1).any())
        return [
            n for n in names if is_narrowed and any(self.fit[each] == 1 for each in n.documents)
        ]

    def is_named(self, document: int) -> bool:
        return self.is_given or any(document in n.documents for n in (*self.used, *self.owners))

    def admits(self, spot: Spot, context: Context) -> bool:
        """A target is no result, and another year's figure no answer, however well they match."""
        question = self.question
        if spot.origin.law or not self._is_strict(spot):
            return True
        if {question.mood, context.mood} == {"result", "plan"}:
            return False
        if not question.years or not context.years:
            return True
        is_span = len(context.years) > 2 and spot.origin.language == "zh"  # five years' total
        if set(question.years) & set(context.years) and not is_span:
            return True
        return any(str(year) in spot.terms for year in question.years)

    def _is_strict(self, spot: Spot) -> bool:
        """A year may only describe a thing ("the 1920 games"), or be a company's own fiscal one."""
        is_chosen = self.is_named(spot.document)
        if spot.origin.language == "zh":
            return is_chosen or bool(spot.origin.place) or self.question.way == "survey"
        is_indicator = not self.question.kind and len(self.question.topic) <= INDICATOR_WORDS
        return is_chosen and (self.question.kind == "number" or is_indicator)


async def scope_of(question: Question, library: Library, only: Collection[int] = ()) -> Scope:
    fit = np.ones(len(library.origins), np.float32)
    if only:
        fit[[each not in only for each in range(len(fit))]] = 0
        own = tuple(name for name in question.names if name.documents & set(only))
        return Scope(question, fit, own, {}, is_given=True)
    used = _by_place(question, library, fit)
    for kind in ("title", "owner"):
        names = [name for name in question.names if name.kind == kind]
        used += await _by_name(names, question, library, fit)
    return Scope(question, fit, tuple(used), _by_edition(question, library, fit))


def _by_place(question: Question, library: Library, fit: Weights) -> list[Name]:
    places = [name for name in question.names if name.kind == "place"]
    own = frozenset().union(*(name.documents for name in places))
    titled = frozenset().union(*(name.documents for name in question.names))
    # The nation's laws hold in every province, but do not tell what one has done or plans.
    asks_doings = bool(question.moods or question.years or question.way == "survey")
    asks_doings = asks_doings and not cues.RULE.search(question.folded)
    for document, origin in enumerate(library.origins if places else ()):
        is_national_law = origin.law and origin.place in ("", NATION)
        if document in own or (is_national_law and document in titled):
            continue
        if asks_doings if is_national_law else origin.place:
            fit[document] = 0
        elif own:
            fit[document] *= UNNAMED
    return [name for name in places if name.documents]


async def _by_name(
    names: list[Name], question: Question, library: Library, fit: Weights
) -> list[Name]:
    """Another document may still answer a question of fact, if it speaks of what is named."""
    reads_whole = question.way in ("survey", "all", "changes")

    def steers(document: int) -> bool:
        is_long = library.sizes[document] >= OWN_DOCUMENT or bool(library.origins[document].law)
        return fit[document] > 0 and (reads_whole or is_long)

    names = [name for name in names if any(map(steers, name.documents))]
    if not names:
        return []
    others = np.ones(len(fit), np.bool_)
    others[list(frozenset().union(*(name.documents for name in names)))] = False
    speaking = np.zeros(len(fit), np.bool_)
    for name in names:
        if not reads_whole or (name.kind == "owner" and question.way != "changes"):
            rows = await library.keywords.rows_with(terms(name.text))
            speaking[library.collection.layout.documents[rows]] = True
    fit[others] *= UNNAMED * speaking[others]
    is_alone = not fit[others].any()
    # Of two names in English, what one did to the other is the question, so both stay in it.
    is_spent = reads_whole or len({name.documents for name in names}) == 1
    return [
        name
        for name in names
        if not name.text.isascii() or (is_spent and (is_alone or _heads(name, library)))
    ]


def _heads(name: Name, library: Library) -> bool:
    """A firm's report opens with its name. "A crossing to Gull Island" only mentions one."""
    return all(library.origins[each].label.startswith(name.text) for each in name.documents)


def _by_edition(question: Question, library: Library, fit: Weights) -> dict[int, list[int]]:
    """Of a law's editions the newest answers, unless the question chooses another."""
    families: dict[tuple[str, str], list[int]] = defaultdict(list)
    for document, origin in enumerate(library.origins):
        if origin.law and origin.year and question.way != "changes":
            families[origin.law, origin.place].append(document)
    others: dict[int, list[int]] = {}
    for family in families.values():
        years = sorted({library.origins[each].year or 0 for each in family})
        named = [year for year in (*question.editions, *question.years) if year in years]
        wanted = named[0] if named else years[-1]
        if wants_older := cues.OLDER.search(question.folded):
            wanted = max((year for year in years if year < wanted), default=years[0])
        rest = [each for each in family if library.origins[each].year != wanted]
        fit[rest] = 0
        if rest and not (named or wants_older):
            others |= dict.fromkeys(family, rest)
    return others
