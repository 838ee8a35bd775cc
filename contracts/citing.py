"""Keeps a package to the sources that its report cites.

A package leaves the desk in bundles and packs, with a snapshot of every source that it lists, and
opens those to the record's editors. Its author can only answer for the ones that the report shows.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from factdesk.contracts.claims import Candidate, Claim
from factdesk.contracts.draft import Section, claims_cited
from factdesk.contracts.package import Content, Outputs
from factdesk.contracts.review import Finding


def only_cited(content: Content) -> Content:
    """Of a claim that a person withdrew, or whose source is not cited, just the id remains."""
    draft, outline, unknowns = content.outputs.draft, content.outputs.outline, content.unknowns
    sides = [side for conflict in unknowns.conflicts for side in conflict.sides]
    shown = claims_cited(draft.sections) | {side.claim_id for side in sides}
    withdrawn = set(draft.withdrawn) - shown

    cited = _sources_of(claim for claim in content.ledger if claim.id in shown)
    cited |= {citation.source_id for side in sides for citation in side.citations}
    aside = (side for conflict in unknowns.set_aside for side in conflict.sides)
    cited |= {citation.source_id for side in aside for citation in side.citations}
    cited |= {verdict.span.source_id for verdict in content.verdicts if verdict.span}
    taken_out = _sources_of(claim for claim in content.ledger if claim.id in withdrawn) - cited
    related = tuple(
        each
        for each in unknowns.related
        if each.id not in withdrawn and taken_out.isdisjoint(_sources_of([each]))
    )
    cited |= _sources_of(related)

    ledger = tuple(c for c in content.ledger if c.id not in withdrawn and _sources_of([c]) <= cited)
    gone = {claim.id for claim in content.ledger} - {claim.id for claim in ledger}
    outlined = tuple(
        section.only(set(section.claim_ids) - gone) if gone & set(section.claim_ids) else section
        for section in outline.sections
    )
    findings = content.findings
    if draft.withdrawn:
        present = {"", *(sentence.id for sentence in draft.sentences())}
        findings = tuple(f if f.sentence_id in present else _unworded(f) for f in findings)
        draft = replace(draft, sections=tuple(map(_without_stopped_words, draft.sections)))
    sources = tuple(card for card in content.inputs.sources if card.id in cited)
    execution = tuple(
        replace(step, programs=tuple(p for p in step.programs if p.source_id in cited))
        for step in content.execution
    )
    return replace(
        content,
        inputs=replace(content.inputs, sources=sources),
        outputs=Outputs(replace(outline, sections=outlined), draft),
        ledger=ledger,
        execution=execution,
        findings=findings,
        unknowns=replace(unknowns, related=related),
    )


def _sources_of(claims: Iterable[Claim | Candidate]) -> set[str]:
    ids: set[str] = set()
    for claim in claims:
        ids.update(citation.source_id for citation in claim.citations)
        if isinstance(claim, Claim) and claim.superseded_by:
            ids.add(claim.superseded_by)
    return ids


def _unworded(finding: Finding) -> Finding:
    """It may quote the sentence that has gone. While it is open, the report shows it anyway."""
    return (
        replace(finding, reason="", fix="", closes_on="", closed_on="")
        if finding.closed
        else finding
    )


def _without_stopped_words(section: Section) -> Section:
    """A model's stopped sentence names no claim, so it may repeat one that was withdrawn."""
    present = {sentence.id for sentence in section.sentences}
    changes = tuple(
        replace(change, before="", after="", reason="", objection="")
        if section.edited and change.sentence_id not in present
        else change
        for change in section.changes
    )
    return replace(section, changes=changes)
