"""From aligned units to changes that can each be quoted alone."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from factdesk.agents.reading.changes.alignment import Match, align
from factdesk.agents.reading.changes.edits import Edit, edits_beyond, replacements, tokens_of
from factdesk.agents.reading.changes.units import Unit, units_of
from factdesk.agents.reading.changes.weighing import (
    Vocabulary,
    Weighed,
    in_order,
    weight_of_edits,
    weight_of_rule,
)
from factdesk.contracts.documents import Document, Span
from factdesk.contracts.language import count_words

MAX_LIST_WORDS = 100  # a longer run of new items is told in several changes
NEW_PART = 0.6  # of a part's units are new, and the part is
OPENS_PART = 3.0
OPENS_PROVISION = 0.8
LISTED = 1.0  # a list says all that a rule covers, so each item widens or narrows it
WIDENS_LIST = 2.0
GENERAL = 0.7  # the first part states the principles
DROPPED = 0.7  # what is gone counts for less than what now holds
REPLACED_TERM = 3.0

Kind = Literal["added", "dropped", "changed"]


@dataclass(frozen=True)
class Change:
    """A list's lead-in comes before its items, in a span of its own."""

    kind: Kind
    old: tuple[Span, ...]
    new: tuple[Span, ...]
    headings: tuple[str, ...]  # in the new edition, or in the old for what was dropped
    weight: float  # 0 to 1
    places: int = 1  # more for a term that was replaced throughout, which is shown once

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""


@dataclass
class _Found:
    match: Match
    weighed: Weighed
    places: int = 1


def changes_between(old: Document, new: Document) -> list[Change]:
    """Weightiest first. What was only moved, renumbered or punctuated anew is no change."""
    before, after = units_of(old), units_of(new)
    matches = align(before, after)
    went, came = Vocabulary(before, after), Vocabulary(after, before)
    found = [
        *_changed(matches, went, came),
        *_one_sided(after, {u for m in matches if not m.old for u in m.new}, came, added=True),
        *_one_sided(before, {u for m in matches if not m.new for u in m.old}, went, added=False),
    ]
    first_part = after[0].headings[:1] if after else ()
    for each in found:
        shown = (each.match.new or each.match.old)[0]
        spans = (*_spans(each.match.old), *_spans(each.match.new))
        each.weighed.words = sum(count_words(span.quote) for span in spans)
        each.weighed.part = shown.headings
        each.weighed.provision = (bool(each.match.new), shown.provision)
        each.weighed.base += GENERAL * bool(shown.number and shown.headings[:1] == first_part)
    ordered = list(in_order([each.weighed for each in found]))
    return [_change(found[at], weight / ordered[0][1]) for at, weight in ordered]


def _change(found: _Found, weight: float) -> Change:
    old, new = found.match.old, found.match.new
    kind: Kind = "changed" if old and new else "added" if new else "dropped"
    return Change(kind, _spans(old), _spans(new), (new or old)[0].headings, weight, found.places)


def _spans(units: Sequence[Unit]) -> tuple[Span, ...]:
    spans = (span for unit in units for span in (unit.lead, unit.span) if span)
    kept: list[Span] = []
    for span in sorted(set(spans), key=lambda span: (span.start, -span.end)):
        if not kept or span.start >= kept[-1].end:
            kept.append(span)
    return tuple(kept)


def _changed(matches: Sequence[Match], went: Vocabulary, came: Vocabulary) -> Iterator[_Found]:
    replaced = replacements(matches)
    pairs = [match for match in matches if match.old and match.new]
    numbers = Counter((match.old[0].number, match.new[0].number) for match in pairs)
    renumbered = {old: new for (old, new), _ in reversed(numbers.most_common())}
    unlisted = set()
    for match in pairs:
        edits = edits_beyond(match, replaced) + _redirected(match, renumbered)
        if not edits:
            unlisted.add(id(match))
            continue
        size = len(tokens_of([*match.old, *match.new]))
        gone = (edit.old for edit in edits)
        terms = {t: DROPPED * w for t, w in went.weights(match.old, gone).items()}
        terms |= came.weights(match.new, (edit.new for edit in edits))
        yield _Found(match, Weighed(weight_of_edits(edits, size), terms))
    for shown in replaced.values():
        # Best shown where nothing else changed; otherwise it is seen in the changes above.
        if plain := [match for match in shown if id(match) in unlisted]:
            match = min(plain, key=lambda m: sum(len(span.quote) for span in _spans(m.old)))
            unlisted.remove(id(match))
            yield _Found(match, Weighed(REPLACED_TERM), len(shown))


def _redirected(match: Match, renumbered: dict[str, str]) -> list[Edit]:
    """References that now point elsewhere, though what they pointed to kept its number."""
    old, new = ([r for unit in side for r in unit.references] for side in (match.old, match.new))
    if len(old) != len(new):
        return []
    moved = zip(old, new, strict=True)
    return [Edit((a,), (b,)) for a, b in moved if a != b and renumbered.get(a) == a]


def _one_sided(
    units: Sequence[Unit], alone: set[Unit], vocabulary: Vocabulary, added: bool
) -> Iterator[_Found]:
    parts, provisions = defaultdict(list), defaultdict(list)
    for unit in units:
        parts[unit.headings].append(unit)
        provisions[unit.provision].append(unit)
    new_parts = {
        members[0]
        for heading, members in parts.items()
        if heading and len(alone.intersection(members)) >= NEW_PART * len(members)
    }
    # Under a new lead-in, an item says something new, even if its words stood elsewhere before.
    leads = {unit.span.end for unit in alone}
    for run in _runs([u for u in units if u in alone or _lead_end(u) in leads]):
        first = run[0]
        base = weight_of_rule(tokens_of(run))
        base += LISTED * math.log2(1 + sum(bool(unit.lead) for unit in run))
        base += WIDENS_LIST * bool(first.lead and first.lead.end not in leads)
        base += OPENS_PART * (first in new_parts)
        base += OPENS_PROVISION * (provisions[first.provision][0] is first)
        terms = vocabulary.weights(run, (tokens_of([unit]) for unit in run))
        if added:
            yield _Found(Match([], run), Weighed(base, terms))
        else:
            less = {term: DROPPED * weight for term, weight in terms.items()}
            yield _Found(Match(run, []), Weighed(DROPPED * base, less))


def _runs(units: Sequence[Unit]) -> Iterator[list[Unit]]:
    """A sentence alone, or the items of one list together."""
    run: list[Unit] = []
    for unit in units:
        listed = run and unit.lead and unit.lead.end in (run[0].span.end, _lead_end(run[0]))
        full = run and run[-1].lead and sum(u.words for u in (*run, unit)) > MAX_LIST_WORDS
        if run and (full or not listed):
            yield run
            run = []
        run.append(unit)
    if run:
        yield run


def _lead_end(unit: Unit) -> int | None:
    return unit.lead.end if unit.lead else None
