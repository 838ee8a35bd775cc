"""Finds the figure that a question names, among the labelled figures of the documents in scope."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from factdesk.agents.reading import cues
from factdesk.agents.reading.figures import Figure, bare_label, figures_of, row_at
from factdesk.agents.reading.keywords import best_rows, held
from factdesk.agents.reading.library import terms_of
from factdesk.agents.reading.query import Query
from factdesk.agents.reading.question import years_in
from factdesk.agents.reading.topic import says
from factdesk.agents.text.terms import terms
from factdesk.agents.text.words import folded_in_place, words_in

PASSAGES = 40
PASSAGES_BY_MEANING = 8
LABELS_COMPARED = 48
SAME = 0.8  # a label that matches this well needs no model
ENOUGH = 0.55
SAME_MEANING = 0.72  # the cosine at which two labels are taken for one: 利用外资 and 实际使用外资


@dataclass(frozen=True)
class Match:
    figure: Figure
    recall: float  # the share of what is asked that its label and heads hold
    precision: float  # the share of its label that is asked
    meaning: float = 0

    @property
    def likeness(self) -> float:
        both = 2 * self.recall * self.precision / (self.recall + self.precision or 1)
        return both if self.figure.is_labelled else self.recall * ENOUGH


def label_terms(label: str) -> frozenset[str]:
    """Without its years and vague words, unless it has no others."""
    folded = folded_in_place(label)
    spans = [span for _, span in years_in(label)]
    plain = cues.without(folded, spans + cues.spans_of(folded, cues.VAGUE))
    return terms_of(plain) or terms_of(label)


async def look_up(
    query: Query, wanted: str, *, by_meaning: bool = False, in_tables: bool = False
) -> list[Match]:
    """Best first; of two that match alike, the one that the document gives first."""
    wanted = bare_label(wanted) or wanted
    library, asked = query.library, label_terms(wanted)
    known = {term: query.weights[term] for term in asked if term in query.weights}
    weights = {term: weight / sum(known.values()) for term, weight in known.items()}
    scores = await library.keywords.scores(weights) * query.fits_best
    rows = best_rows(scores * (scores >= scores.max() / 2), PASSAGES)
    said = terms_of(query.question.text) | asked
    matches = _matches(await figures_in(query, rows, in_tables=in_tables), weights, said)
    matches.sort(key=lambda match: (-round(match.likeness, 1), match.figure.span))
    if not by_meaning or (matches and matches[0].likeness >= SAME and matches[0].recall >= 0.95):
        return [match for match in matches if match.likeness >= ENOUGH]
    return await _by_meaning(query, wanted, matches, weights)


async def is_sources_term(query: Query, wanted: str) -> bool:
    """Whether any document calls an indicator so. One that has another name then means another."""
    return bool(len(await query.library.keywords.rows_with(terms(bare_label(wanted) or wanted))))


async def figures_in(query: Query, rows: Iterable[int], *, in_tables: bool = False) -> list[Figure]:
    """Those of the right subject, period and mood."""
    found = []
    for spots in (await query.library.spots(rows)).values():
        for spot in (spot for spot in spots if any(map(str.isdigit, spot.statement.text))):
            opened = await query.library.open(spot.document)
            if in_tables and not row_at(spot, opened):
                continue
            for figure in figures_of(spot, opened):
                is_cell = bool(figure.head)
                if is_cell or query.scope.admits(spot, opened.contexts.at(*figure.span)):
                    found.append(figure)
    return found


def _matches(figures: list[Figure], weights: dict[str, float], said: frozenset[str]) -> list[Match]:
    """A row's figures share their label, and a column's their head, so each is read once."""
    labels = {text: label_terms(text) for text in {t for f in figures for t in (f.label, f.head)}}
    return [_match(f, labels[f.label], labels[f.head], weights, said) for f in figures]


def _match(
    figure: Figure,
    own: frozenset[str],
    head: frozenset[str],
    weights: dict[str, float],
    said: frozenset[str],
) -> Match:
    near = held(weights, terms_of(f"{figure.around} {figure.unit}") - own - head)
    recall = held(weights, own | head) + 0.8 * near
    # Where rows are years or things, the column says what is measured.
    precision = max(len(own & said) / (len(own) or 1), 0.9 * (bool(head) and head <= said) * recall)
    return Match(figure, recall, precision)


async def _by_meaning(
    query: Query, wanted: str, matches: list[Match], weights: dict[str, float]
) -> list[Match]:
    """A report gives its main figures first, so those are compared even with no word in common."""
    rows = (
        best_rows(query.likeness.best * query.fits_best, PASSAGES_BY_MEANING)
        if query.likeness
        else []
    )
    opening: list[Figure] = []
    for row in np.flatnonzero(query.fits_best).tolist():
        if len(opening) < LABELS_COMPARED // 3:
            opening += await figures_in(query, [row])
    more = _matches([*opening, *await figures_in(query, rows)], weights, terms_of(wanted))
    pool = {m.figure.span: m for m in [*matches[: LABELS_COMPARED // 3], *more]}
    labelled = [match for match in pool.values() if match.figure.is_labelled][:LABELS_COMPARED]
    if not labelled:
        return []
    cosines = await query.models.similarity("embed", wanted, [m.figure.label for m in labelled])
    compared = [
        Match(match.figure, match.recall, match.precision, float(cosine))
        for match, cosine in zip(labelled, cosines, strict=True)
    ]
    first = {figure.span for figure in opening}
    asked = label_terms(wanted)
    words = [w.text for w in words_in(wanted) if w.is_content and label_terms(w.text) <= asked]
    kept = [match for match in compared if _is_the_same(words, match)]
    return sorted(kept, key=lambda m: -m.meaning - m.likeness / 2 - 0.15 * (m.figure.span in first))


def _is_the_same(words: list[str], match: Match) -> bool:
    """制造业投资 is close to 技改投资, and 进出口 to 利用外资, and neither is the other."""
    has_each = all(says(match.figure.label, word) for word in words)
    return has_each and (match.meaning >= SAME_MEANING or match.likeness >= ENOUGH / 2)
