"""The acceptance checks of the role contracts. Each yields what is wrong with a result."""

from collections.abc import Iterable, Iterator, Sequence

from factdesk.contracts import work
from factdesk.contracts.draft import Section
from factdesk.contracts.orders import Directed, GateRequest, Ruled, SuperviseRequest
from factdesk.contracts.package import Content
from factdesk.contracts.sources import Citation

Faults = Iterator[str]


def _outside(what: str, used: Iterable[str], allowed: Iterable[str]) -> Faults:
    if strangers := sorted(set(used) - set(allowed)):
        yield f"{what}: {', '.join(strangers)}"


def _repeated(what: str, ids: list[str]) -> Faults:
    if len(set(ids)) < len(ids):
        yield f"two {what} share an id"


def plan_has_parts(request: work.PlanRequest, result: work.Planned) -> Faults:
    if not result.plan.sub_questions:
        yield "the plan has no sub-question"
    yield from _repeated("sub-questions", [part.id for part in result.plan.sub_questions])


def outline_adds_nothing(request: work.OutlineRequest, result: work.Outlined) -> Faults:
    sections = result.outline.sections
    claims = (id_ for section in sections for id_ in section.claim_ids)
    conflicts = (id_ for section in sections for id_ in section.conflict_ids)
    yield from _outside("unverified claims", claims, (c.id for c in request.verified.claims))
    yield from _outside("unknown conflicts", conflicts, (c.id for c in request.verified.conflicts))
    yield from _repeated("sections", [section.id for section in sections])


def candidates_are_quoted(request: work.SearchRequest, result: work.Found) -> Faults:
    parts = (candidate.sub_question_id for candidate in result.candidates)
    yield from _outside("another sub-question", parts, (need.id for need in request.needs))
    if not all(candidate.citations for candidate in result.candidates):
        yield "a candidate has no quote"
    cited = (c.source_id for candidate in result.candidates for c in candidate.citations)
    yield from _outside("sources with no card", cited, (card.id for card in result.sources))


def claims_rest_on_candidates(request: work.VerifyRequest, result: work.Verified) -> Faults:
    offered = [c for candidate in request.candidates for c in candidate.citations]

    def was_offered(cited: Citation) -> bool:
        return any(
            cited.source_id == c.source_id and c.start <= cited.start and cited.end <= c.end
            for c in offered
        )

    sides = [side for conflict in result.conflicts for side in conflict.sides]
    for citations in [*(c.citations for c in result.claims), *(s.citations for s in sides)]:
        if not citations or not all(map(was_offered, citations)):
            yield "a claim rests on a passage that no search found"
    documents = {card.id: card.document_id or card.id for card in request.sources}
    for claim in result.claims:
        behind = {documents.get(citation.source_id) for citation in claim.citations}
        if claim.standing == "confirmed" and len(behind) < 2:
            yield f"claim {claim.id} is confirmed by one document"
    yield from _repeated("claims", [claim.id for claim in result.claims])


def section_cites_its_claims(request: work.WriteRequest, result: work.Written) -> Faults:
    if len(request.each) != len(result.sections):
        yield "a section is missing, or was not asked for"
    for own, section in zip(request.each, result.sections, strict=False):
        yield from _section_faults(own, section)


def _section_faults(request: work.WriteRequest, section: Section) -> Faults:
    yield from _outside("another section", [section.id], [request.section.id])
    cited = (id_ for sentence in section.sentences for id_ in sentence.claim_ids)
    yield from _outside("claims it was not given", cited, (c.id for c in request.claims))
    if any(s.kind == "claim" and not s.claim_ids for s in section.sentences):
        yield "a claim cites nothing"
    ids = [sentence.id for sentence in section.sentences]
    laid_out = [id_ for b in section.blocks for row in (b.sentence_ids, *b.rows) for id_ in row]
    yield from _outside("blocks name unknown sentences", filter(None, laid_out), ids)
    yield from _repeated("sentences", ids)


def no_finding_is_erased(request: work.ReviewRequest, result: work.Reviewed) -> Faults:
    still_open = (finding.id for finding in request.earlier if not finding.closed)
    yield from _outside("findings dropped unclosed", still_open, (f.id for f in result.findings))


def verdicts_fit_the_draft(request: work.CheckRequest, result: work.Checked) -> Faults:
    judged = [verdict.sentence_id for verdict in result.verdicts]
    yield from _outside("unknown sentences", judged, (s.id for s in request.draft.sentences()))
    yield from _repeated("verdicts", judged)


def package_holds_only_roles_work(request: SuperviseRequest, result: Directed) -> Faults:
    if result.content is None:
        return
    made: set[object] = set()
    if request.revision:
        made.update(
            value for values in _authored(request.revision.base).values() for value in values
        )
    for step in request.steps:
        match step.result if step.status == "done" else None:
            case work.Verified(claims=claims, conflicts=conflicts):
                made.update(claims, conflicts)
            case work.Written(sections=sections):
                made.update(sections)
            case work.Reviewed(findings=findings):
                made.update(findings)
            case work.Checked(verdicts=verdicts):
                made.update(verdicts)
    if request.revision and any(s.settles for s in request.revision.base.outputs.draft.sentences()):
        # Carrying an editor's choice over rearranges a section, and adds no sentence.
        said = {s for each in made if isinstance(each, Section) for s in each.sentences}
        made.update(s for s in result.content.outputs.draft.sections if said >= {*s.sentences})
    for name, values in _authored(result.content).items():
        if not made.issuperset(values):
            yield f"the package has {name} that no role made"


def _authored(content: Content) -> dict[str, Sequence[object]]:
    return {
        "claims": content.ledger,
        "conflicts": content.unknowns.conflicts,
        "sections": content.outputs.draft.sections,
        "findings": content.findings,
        "verdicts": content.verdicts,
    }


def only_a_person_accepts(request: GateRequest, result: Ruled) -> Faults:
    accepted = result.ruling.accepted
    if result.ruling.state == "ready_for_integration" and accepted not in request.decisions:
        yield "ready for integration with nobody's acceptance"
