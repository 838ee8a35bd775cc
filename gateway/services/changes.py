"""What changed between two reports, claim by claim. No I/O, and no model."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.terms import search_terms
from factdesk.contracts.claims import Standing
from factdesk.contracts.report import Basis, Report, ReportCitation, ReportSource
from factdesk.contracts.review import VerdictKind
from factdesk.contracts.values import Language, Value

ChangeKind = Literal[
    "added", "dropped", "reworded", "standing_changed", "source_changed", "verdict_changed"
]
# The share of terms that two wordings of one claim have in common. Two offices report like
# matters in like words, so more is asked of sentences from different documents.
ALIKE_IN_ONE_DOCUMENT = 0.55
ALIKE_ACROSS_DOCUMENTS = 0.8


class Stated(Value, frozen=True):
    """A claim, a judgement or a side of a disagreement, as one version has it."""

    id: str  # of the sentence, or of the conflict
    section: str  # its title; empty for a side
    text: str
    standing: Standing
    basis: Basis | None
    verdict: VerdictKind | None
    citations: tuple[ReportCitation, ...]
    sources: tuple[ReportSource, ...]
    kind: Literal["claim", "judgement", "side"] = "claim"


class Change(Value, frozen=True):
    kinds: tuple[ChangeKind, ...]
    before: Stated | None
    after: Stated | None
    figures_differ: bool = False  # of a rewording: it says something else, not just otherwise


class Edition(Value, frozen=True):
    record_id: str
    version: int
    digest: str


class Comparison(Value, frozen=True):
    title: str
    language: Language
    before: Edition
    after: Edition
    unchanged: int
    counts: dict[ChangeKind, int]
    changes: tuple[Change, ...]  # in the later report's order, then what was dropped


def compare(before: Report, after: Report) -> Comparison:
    """A claim that only moved, or whose source only has a new id, is unchanged."""
    old, new = _claims(before), _claims(after)
    partner = {key: key for key in new if key in old}
    partner |= _reworded(
        {key: _Wording(claim) for key, claim in old.items() if key not in new},
        {key: _Wording(claim) for key, claim in new.items() if key not in old},
    )
    kept = set(partner.values())
    changes = [
        _change(old[partner[key]], claim) if key in partner else Change(("added",), None, claim)
        for key, claim in new.items()
    ]
    changes += [Change(("dropped",), claim, None) for key, claim in old.items() if key not in kept]
    return Comparison(
        title=after.title,
        language=after.language,
        before=Edition(before.record_id, before.version, before.digest),
        after=Edition(after.record_id, after.version, after.digest),
        unchanged=sum(not change.kinds for change in changes),
        counts={kind: sum(kind in c.kinds for c in changes) for kind in get_args(ChangeKind)},
        changes=tuple(change for change in changes if change.kinds),
    )


def _claims(report: Report) -> dict[str, Stated]:
    found: dict[str, Stated] = {}
    for claim in _stated(report):
        found.setdefault(_key(claim.text), claim)
    return found


def _key(text: str) -> str:
    # Not NFKC, which would make 10² the same as 102.
    return " ".join(unicodedata.normalize("NFC", text).split())


def _stated(report: Report) -> Iterator[Stated]:
    by_id = {source.id: source for source in report.sources}

    def sources(citations: Sequence[ReportCitation]) -> tuple[ReportSource, ...]:
        return tuple(dict.fromkeys(by_id[citation.source_id] for citation in citations))

    for section in report.sections:
        for s in section.sentences:
            if s.kind != "frame":
                standing, cited = s.standing or "unverified", s.citations
                yield Stated(
                    s.id,
                    section.title,
                    s.text,
                    standing,
                    s.basis,
                    s.verdict,
                    cited,
                    sources(cited),
                    s.kind,
                )
    for conflict in report.conflicts:
        for side in conflict.sides:
            basis: Basis = "superseded" if side.superseded else "disputed"
            cited = side.citations
            yield Stated(
                conflict.id, "", side.text, "disputed", basis, None, cited, sources(cited), "side"
            )


@dataclass(frozen=True)
class _Wording:
    claim: Stated

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(search_terms(self.claim.text))

    @cached_property
    def documents(self) -> frozenset[str]:
        """A document keeps its place or its title from one version to the next."""
        return frozenset(
            n for s in self.claim.sources for n in (s.url or s.path or s.name, s.title)
        )

    @cached_property
    def passages(self) -> frozenset[tuple[str, int, int]]:
        digests = {source.id: source.digest for source in self.claim.sources}
        return frozenset((digests[c.source_id], c.start, c.end) for c in self.claim.citations)

    def likeness(self, other: "_Wording") -> float:
        """0 unless they may be one claim. A paraphrase or a translation keeps its passages."""
        shared = 2 * len(self.terms & other.terms) / (len(self.terms) + len(other.terms) or 1)
        if (self.claim.kind == "judgement") != (other.claim.kind == "judgement"):
            return 0  # advice cites the passages of the claims that it rests on
        if self.passages and self.passages == other.passages:
            return 1 + shared
        enough = (
            ALIKE_IN_ONE_DOCUMENT if self.documents & other.documents else ALIKE_ACROSS_DOCUMENTS
        )
        return shared if shared >= enough else 0


def _reworded(old: Mapping[str, _Wording], new: Mapping[str, _Wording]) -> dict[str, str]:
    """Maps each new wording to the old one. The likeliest pairs are made first."""
    pairs = [
        (-likeness, sorted((new_key, old_key)), new_key, old_key)
        for new_key, after in new.items()
        for old_key, before in old.items()
        if (likeness := after.likeness(before))
    ]
    partner: dict[str, str] = {}
    taken: set[str] = set()
    for *_, new_key, old_key in sorted(pairs):
        if new_key not in partner and old_key not in taken:
            partner[new_key] = old_key
            taken.add(old_key)
    return partner


def _change(before: Stated, after: Stated) -> Change:
    reworded = _key(before.text) != _key(after.text)
    differs: dict[ChangeKind, bool] = {
        "reworded": reworded,
        "standing_changed": (before.standing, before.basis) != (after.standing, after.basis),
        "source_changed": {s.digest for s in before.sources} != {s.digest for s in after.sources},
        "verdict_changed": bool(before.verdict and after.verdict)
        and before.verdict != after.verdict,
    }
    kinds = tuple(kind for kind, holds in differs.items() if holds)
    return Change(kinds, before, after, reworded and _figures(before) != _figures(after))


def _figures(claim: Stated) -> set[object]:
    return {(quantity.value, quantity.unit) for quantity in quantities(claim.text)}
