"""How each need of the plan stands in the text, worked out afresh for every version."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from factdesk.contracts.claims import Coverage
from factdesk.contracts.draft import Section
from factdesk.contracts.package import Content
from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import NeedState, Report, ReportConflict, ReportNeed
from factdesk.contracts.task import PROBLEMS
from factdesk.gateway.render.text import unwrap


def needs_of(content: Content, conflicts: Sequence[ReportConflict]) -> Iterator[ReportNeed]:
    stated = [s for s in content.outputs.draft.sentences() if s.kind == "claim"]
    cited = {id_ for sentence in stated for id_ in sentence.claim_ids}
    texts = {sentence.text for sentence in stated}
    shown: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for claim in content.ledger:
        found.update(claim.sub_question_ids)
        if (claim.id in cited or claim.text in texts) and not claim.is_outdated:
            shown.update(claim.sub_question_ids)
    outcomes = {conflict.id: conflict.outcome for conflict in conflicts}
    contested = defaultdict(set)
    for conflict in content.unknowns.conflicts:
        contested[conflict.sub_question_id].add(outcomes[conflict.id])
    coverage = {each.sub_question_id: each for each in content.unknowns.coverage}
    for need in content.inputs.plan.sub_questions:
        if need.aspect == PROBLEMS and not shown[need.id]:  # nobody asked for any
            continue
        ended = coverage.get(need.id, Coverage(need.id, "answered"))
        state: NeedState = "gap"
        if contested[need.id] & {"open", "kept"}:
            state = "disputed"
        elif shown[need.id] or contested[need.id] or ended.gap == "unchanged":
            state = "partly_answered" if ended.state == "thin" else "answered"
        yield ReportNeed(
            *(need.id, need.text, need.way, need.row, need.column, state, ended.gap, ended.missing),
            found=max(ended.found, found[need.id]),
            shown=shown[need.id],
        )


def note_on(section: Section, content: Content, needs: Sequence[ReportNeed], say: Phrases) -> str:
    """How many passages or changes there were, where the section does not have them all."""
    if section.model and not section.setback:  # a model spreads a need over its sections
        return ""
    counted = {n.id: n for n in needs if n.way in ("all", "changes") and 0 < n.shown < n.found}
    cited = {id_ for sentence in section.sentences for id_ in sentence.claim_ids}
    own = {n for claim in content.ledger if claim.id in cited for n in claim.sub_question_ids}
    partial = [need for need in counted.values() if need.id in own and not need.row]
    notes = (
        say.join(
            "colon",
            [
                unwrap(need.text).rstrip("?？") if len(partial) > 1 else "",
                say(f"some_of_{need.way}", found=need.found, shown=need.shown),
            ],
        )
        for need in partial
    )
    return say.join("space", notes)


def gaps_told(report: Report, say: Phrases) -> str:
    """For the banner and at signing. Empty for a manuscript, which asks nothing."""
    states = Counter(need.state for need in report.needs)
    needs, gaps = len(report.needs), states["gap"]
    if not needs:
        return ""
    if needs == 1:
        told = say("sole_gap" if gaps else "sole_answered")
    else:
        told = say("gaps" if gaps else "no_gaps", count=needs, gaps=gaps)
    thin = states["partly_answered"]
    return say.join("space", [told, say("thin", count=thin) if thin else ""])
