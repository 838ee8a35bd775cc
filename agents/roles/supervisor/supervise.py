"""The Supervisor's turn: replay the run from its history, and order whatever is missing."""

from collections import Counter

from msgspec.structs import replace

from factdesk.agents.roles.supervisor.drafting import Drafting, Round
from factdesk.agents.roles.supervisor.evidence import Evidence, cited_source_ids
from factdesk.agents.roles.supervisor.replay import Replay, StepFailed, Waiting
from factdesk.contracts import work
from factdesk.contracts.calculations import Program
from factdesk.contracts.claims import Candidate
from factdesk.contracts.draft import Draft
from factdesk.contracts.orders import Directed, Order, Step, Submission, SuperviseRequest
from factdesk.contracts.package import Content, Execution, Identity, Inputs, Outputs, Unknowns
from factdesk.contracts.task import Plan
from factdesk.contracts.values import digest_of

RELATED_TO_A_NEED = 3
MOST_RELATED = 9


async def supervise(request: SuperviseRequest) -> Directed:
    replay, brief, revision = Replay(request), request.brief, request.revision
    content = None
    try:
        plan = brief.plan or replay.one(work.PlanRequest(brief.task), work.Planned).plan
        if brief.kind == "plan":
            return Directed()
        evidence = Evidence(replay, brief, plan, revision)
        drafting = Drafting(replay, brief, plan, evidence, revision)
        if brief.task.approve_outline and not revision and evidence.verified.claims:
            outline = drafting.outline()
            unwritten = Draft(outline.title, brief.task.report_language, ())
            held = _content(request, replay, plan, evidence, Round(outline, unwritten))
            return _with_package(Directed(hold=True), held, request, replay)
        for reworks, draft in enumerate(drafting.rounds()):
            at_cap = reworks >= brief.rework_rounds
            content = _content(
                request, replay, plan, evidence, draft, at_cap and draft.needs_rework
            )
            for step in draft.failed.values():
                raise StepFailed(step)
            if at_cap:
                break
        assert content is not None  # there is always a first round
        directed = _submit(content, request.steps, replay)
    except Waiting as waiting:
        directed = Directed(waiting.orders)
    except StepFailed as stopped:
        directed = Directed(error=stopped.failure)
    return _with_package(directed, content, request, replay) if content else directed


def _submit(content: Content, steps: tuple[Step, ...], replay: Replay) -> Directed:
    """A gate that rules ends the run, so one that has ended here did not."""
    for step in steps:
        if step.role == "gate" and step.status == "dead":
            raise StepFailed(step)
    submission, current = Submission(digest_of(content)), replay.current(content.inputs.sources)
    return Directed((Order(digest_of((submission, current)), submission, "", current),))


def _with_package(
    directed: Directed, content: Content, request: SuperviseRequest, replay: Replay
) -> Directed:
    """Adds the content as the next package version, unless it is the last one already."""
    key = digest_of(content)
    sealed = [
        step.result.content_key
        for step in request.steps
        if step.status == "done" and isinstance(step.result, Directed) and step.result.content_key
    ]
    if sealed[-1:] == [key]:
        return directed
    earlier = request.revision.base.execution if request.revision else ()
    execution = (*earlier, *(_execution(step, replay) for step in request.steps))
    return replace(
        directed,
        content=replace(content, execution=execution),
        content_key=key,
        source_ids=replay.current(content.inputs.sources),
    )


def _content(
    request: SuperviseRequest,
    replay: Replay,
    plan: Plan,
    evidence: Evidence,
    draft: Round,
    cap_hit: bool = False,
) -> Content:
    brief, verified = request.brief, evidence.verified
    earlier = request.revision.base.unknowns.shortfalls if request.revision else ()
    shown = {id_ for section in draft.outline.sections for id_ in section.conflict_ids}
    conflicts = tuple(conflict for conflict in verified.conflicts if conflict.id in shown)
    related = _related(verified)
    near = {citation.source_id for each in related for citation in each.citations}
    sources = evidence.cards(
        cited_source_ids(verified.claims, conflicts + verified.set_aside) | near
    )
    return Content(
        identity=Identity(brief.record_id, brief.run_id, brief.date, digest_of(brief.task)),
        inputs=Inputs(brief.task, plan, brief.libraries, sources),
        outputs=Outputs(draft.outline, draft.draft),
        ledger=verified.claims,
        execution=(),
        findings=draft.findings,
        verdicts=draft.verdicts,
        unknowns=Unknowns(
            conflicts=conflicts,
            coverage=verified.coverage,
            shortfalls=tuple(dict.fromkeys((*earlier, *brief.shortfalls, *replay.shortfalls))),
            failed_checks=tuple(draft.failed),
            cap_hit=cap_hit,
            related=related,
            set_aside=verified.set_aside,
        ),
    )


def _related(verified: work.Verified) -> tuple[Candidate, ...]:
    """Those that the report shows, and no more: a package opens its sources to its readers."""
    answered = {need for claim in verified.claims for need in claim.sub_question_ids}
    answered |= {conflict.sub_question_id for conflict in verified.conflicts}
    answered |= {each.sub_question_id for each in verified.coverage if each.gap}
    said, offered = {claim.text for claim in verified.claims}, Counter[str]()
    kept: list[Candidate] = []
    for each in sorted(verified.related, key=lambda each: -each.relevance):
        need = each.sub_question_id
        if need not in answered and each.text not in said and offered[need] < RELATED_TO_A_NEED:
            kept.append(each)
            said.add(each.text)
            offered[need] += 1
    return tuple(kept[:MOST_RELATED])


def _execution(step: Step, replay: Replay) -> Execution:
    return Execution(
        work_id=step.id,
        role=step.role,
        step=step.step,
        subject=step.subject,
        input_digest=step.input_digest,
        ending="stale_input" if replay.is_stale(step) else step.status,
        attempts=step.attempts,
        seconds=round(step.seconds, 3),
        models=getattr(step.result, "models", ()),
        queries=getattr(step.result, "queries", ()),
        error=str(step.error),
        calculations=_calculations(step),
        programs=_programs(step),
    )


def _programs(step: Step) -> tuple[Program, ...]:
    found = step.result.candidates if isinstance(step.result, work.Found) else ()
    return tuple(each.program for each in found if each.program)


def _calculations(step: Step) -> tuple[str, ...]:
    written = step.result.sections if isinstance(step.result, work.Written) else ()
    return tuple(s.text for section in written for s in section.sentences if s.derivation)
