"""The gate: a pure function from a package and people's decisions to a review state."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, get_args

from msgspec.structs import replace

from factdesk.contracts.claims import Claim
from factdesk.contracts.decisions import Decision, signature_on
from factdesk.contracts.draft import Sentence
from factdesk.contracts.item_keys import item_key
from factdesk.contracts.package import Content, Package
from factdesk.contracts.settlements import settlements
from factdesk.contracts.sources import Citation
from factdesk.contracts.values import Value

ReviewState = Literal[
    "needs_evidence",
    "stale_input",
    "needs_human_decision",
    "needs_revision",
    "needs_fact_resolution",
    "ready_for_human_review",
    "ready_for_integration",
]
ItemKind = Literal[
    "no_claims",
    "no_source",
    "source_changed",
    "cap_hit",
    "conflict",
    "for_person",
    "must_fix",
    "verdict",
    "check_missing",
]

ORDER: tuple[ReviewState, ...] = get_args(ReviewState)
STATE_OF: dict[ItemKind, ReviewState] = {
    "no_claims": "needs_evidence",
    "no_source": "needs_evidence",
    "source_changed": "stale_input",
    "cap_hit": "needs_human_decision",
    "conflict": "needs_human_decision",
    "for_person": "needs_human_decision",
    "must_fix": "needs_revision",
    "verdict": "needs_fact_resolution",
    "check_missing": "needs_fact_resolution",
}


class OpenItem(Value, frozen=True):
    key: str  # changes when the sentence or its quotes do, which voids an override
    kind: ItemKind
    text: str  # the sentence, the sides or the finding
    reason: str = ""
    sentence_id: str = ""
    conflict_id: str = ""


class Ruling(Value, frozen=True):
    state: ReviewState
    open_items: tuple[OpenItem, ...] = ()
    accepted: Decision | None = None  # it stays signed when a source changes later
    returned: Decision | None = None


def rule(
    package: Package, decisions: Sequence[Decision] = (), changed_sources: Collection[str] = ()
) -> Ruling:
    """The first state that applies. `changed_sources` holds ids of sources since replaced."""
    named = [decision for decision in decisions if decision.person]
    found = {item.key: item for item in _items(package.content, changed_sources)}
    settled = settlements(package, named)
    items = [item for item in found.values() if not _is_settled(item, named, settled)]
    items.sort(key=lambda item: ORDER.index(STATE_OF[item.kind]))
    was_whole = all(item.kind == "source_changed" for item in items)
    accepted = signature_on(package.digest, named) if was_whole else None
    own = [decision for decision in named if decision.package_digest == package.digest]
    returned = own[-1] if own and own[-1].action == "return" else None
    ready: ReviewState = "ready_for_integration" if accepted else "ready_for_human_review"
    return Ruling(STATE_OF[items[0].kind] if items else ready, tuple(items), accepted, returned)


def _is_settled(item: OpenItem, decisions: Sequence[Decision], conflicts: Collection[str]) -> bool:
    if item.kind == "conflict":
        return item.conflict_id in conflicts
    return item.kind != "no_claims" and any(
        decision.item == item.key and decision.settles(item.kind) for decision in decisions
    )


def _items(content: Content, changed: Collection[str]) -> Iterator[OpenItem]:
    draft, unknowns = content.outputs.draft, content.unknowns
    if not unknowns.conflicts and not any(s.kind == "claim" for s in draft.sentences()):
        yield _item("no_claims", "")
    if any(block.kind == "unsourced" for section in draft.sections for block in section.blocks):
        yield _item("no_claims", "")  # whatever was cited beside it
    yield from _sentence_items(content, changed)
    for conflict in unknowns.conflicts:
        cited = [citation for side in conflict.sides for citation in side.citations]
        text = "\n".join(side.text for side in conflict.sides)
        items = list(_changes(content, changed, text, cited))
        if conflict.needs_person:
            items.append(_item("conflict", text, conflict.reason, cited))
        yield from (replace(item, conflict_id=conflict.id) for item in items)
    for conflict in unknowns.set_aside:  # no model may lift a hold, so a person confirms it
        cited = [citation for side in conflict.sides for citation in side.citations]
        yield _item("for_person", conflict.reason, basis=cited)
    for finding in content.findings:
        for_person = finding.kind in ("ethics", "copyright")
        if not finding.closed and (for_person or finding.severity == "must_fix"):
            kind: ItemKind = "for_person" if for_person else "must_fix"
            yield _item(kind, finding.reason, finding.fix, finding.id, finding.sentence_id)
    if unknowns.cap_hit:
        yield _item("cap_hit", "", basis=draft)
    if "review" in unknowns.failed_checks:
        yield _item("check_missing", "", "review", basis=draft)


def _sentence_items(content: Content, changed: Collection[str]) -> Iterator[OpenItem]:
    verdicts = {verdict.sentence_id: verdict for verdict in content.verdicts}
    claims = {claim.id: claim for claim in content.ledger}
    for sentence in content.outputs.draft.sentences():
        cited = _cited(sentence, claims)
        verdict = verdicts.get(sentence.id)
        if sentence.kind == "claim" and (not cited or (verdict and verdict.beyond_use)):
            reason = verdict.reason if verdict else ""
            yield _item("no_source", sentence.text, reason, cited, sentence.id)
        yield from _changes(content, changed, sentence.text, cited, sentence.id)
        if verdict and verdict.verdict != "supported":
            yield _item("verdict", sentence.text, verdict.reason, cited, sentence.id)
        elif not verdict and sentence.kind == "claim":
            yield _item("check_missing", sentence.text, "fact_check", cited, sentence.id)


def _changes(
    content: Content,
    changed: Collection[str],
    text: str,
    cited: Sequence[Citation],
    sentence_id: str = "",
) -> Iterator[OpenItem]:
    stale = {citation.source_id for citation in cited if citation.source_id in changed}
    if stale:
        names = ", ".join(card.name for card in content.inputs.sources if card.id in stale)
        yield _item("source_changed", text, names, (cited, sorted(stale)), sentence_id)


def _item(
    kind: ItemKind, text: str, reason: str = "", basis: object = None, sentence_id: str = ""
) -> OpenItem:
    return OpenItem(item_key(kind, text, basis), kind, text, reason, sentence_id)


def citations_of(sentence: Sentence, content: Content) -> tuple[Citation, ...]:
    """Sentences name claims; only code turns those into citations."""
    return _cited(sentence, {claim.id: claim for claim in content.ledger})


def _cited(sentence: Sentence, claims: Mapping[str, Claim]) -> tuple[Citation, ...]:
    cited = (c for id_ in sentence.claim_ids if id_ in claims for c in claims[id_].citations)
    return tuple(dict.fromkeys(cited))
