"""The outline step: choose what fits the word budget, then lay it out by template."""

import re
from collections.abc import Sequence

from factdesk.agents.ports import SourceLoader
from factdesk.agents.roles.planner.outline_evidence import Evidence
from factdesk.agents.roles.planner.outline_layout import lay_out
from factdesk.agents.roles.planner.selection import select
from factdesk.agents.templates import template_of
from factdesk.contracts.claims import Claim, Conflict
from factdesk.contracts.documents import GuideField, Span
from factdesk.contracts.draft import Outline
from factdesk.contracts.language import count_words
from factdesk.contracts.task import PROBLEMS, Plan, Task
from factdesk.contracts.templates import BY_MOOD, Template
from factdesk.contracts.values import one_line, shortened
from factdesk.contracts.work import Outlined, OutlineRequest

# "Draft a speech for the council about fares", 起草一篇关于票价的讲话稿. A question is no request.
_ON_WHAT = re.compile(
    r" (?:about|on) (?!behalf|[A-Z][a-z]+day|\d)([^?]+?)(?:\. [^?]*)?[.!]?$"
    r"|关于([^，。？]+)的(?:讲话|发言|汇报)"
)
LONGEST_TITLE = 200  # characters; an export prints a longer question under the title

Guide = dict[GuideField, tuple[Span, ...]]


async def outline(request: OutlineRequest, loader: SourceLoader) -> Outlined:
    task, verified = request.task, request.verified
    template = template_of(task)
    if not task.topic and any(slot.holds in BY_MOOD for slot in template.sections):
        template = template_of(task.changed(topic=_topic(request.plan, task)))
    selection = select(task, request.plan, verified)
    conflicts = [c for c in verified.conflicts if c.id in selection.conflict_ids]
    chosen = _choose(request, selection.claim_ids, conflicts)

    # A grid keeps its shape whatever its documents are, and they may be thousands.
    cited = () if task.columns else (claim.citations for claim in chosen)
    quoted = dict.fromkeys(citations[0].source_id for citations in cited if citations)
    guides = {id_: (await loader.source(id_)).document.guide or {} for id_ in quoted}
    fields = {claim.id: field for claim in chosen if (field := _guide_field(claim, guides))}
    used_guides = {claim.citations[0].source_id for claim in chosen if claim.id in fields}
    evidence = Evidence(
        plan=request.plan,
        verified=verified,
        chosen=tuple(chosen),
        conflicts=tuple(conflicts),
        fields=fields,
        guide_has=frozenset(f for id_ in used_guides for f, spans in guides[id_].items() if spans),
        official=frozenset(card.id for card in request.sources if card.about.official),
    )
    # One stray quote from a guide does not make the question one about that service.
    form = template.form(task.mode, guide=bool(fields) and 2 * len(fields) >= len(chosen))
    shown = _texts(chosen, conflicts)
    return Outlined(
        Outline(
            title=_title(template, task),
            sections=lay_out(form, evidence, task.report_language, asked=bool(task.columns)),
            left_out=tuple(claim.id for claim in verified.claims if claim.text not in shown),
        )
    )


def _topic(plan: Plan, task: Task) -> str:
    """What a briefing or a speech is on, as its request says or its needs agree."""
    if named := _ON_WHAT.search(one_line(task.question)):
        topic = named[1] or named[2]
        return topic[0].upper() + topic[1:] if topic.split()[0].islower() else topic
    needs = [need for need in plan.sub_questions if need.aspect != PROBLEMS]
    topics = {(need.subject, need.aspect) for need in needs if need.mood and need.aspect}
    if len(topics) != 1 or not all(need.is_read_whole for need in needs):
        return ""
    return ("" if task.report_language == "zh" else ": ").join(filter(None, topics.pop()))


def _title(template: Template, task: Task) -> str:
    question = shortened(" ".join(task.question.split()), LONGEST_TITLE)
    return template.title.of(task.report_language).replace("{question}", question)


def _choose(
    request: OutlineRequest, selected: Sequence[str], conflicts: Sequence[Conflict]
) -> list[Claim]:
    """The selection, and what must be added to it where the budget allows."""
    claims = {claim.id: claim for claim in request.verified.claims}
    chosen = [claims[id_] for id_ in selected]

    def fits(claim: Claim) -> bool:
        texts = _texts([*chosen, claim], conflicts)
        return sum(map(count_words, texts)) <= request.task.words_for(request.plan)

    # A text that supersedes another is the answer, as well as a side.
    settled = (conflict for conflict in request.verified.conflicts if not conflict.needs_person)
    for side in (side for conflict in settled for side in conflict.sides if not side.superseded):
        current = claims.get(side.claim_id)
        if current and current not in chosen and fits(current):
            chosen.append(current)

    # The other structural findings, a missing section and excess length, close by themselves:
    # an outline is always made afresh from the template and the budget.
    for part in (f.sub_question_id for f in request.findings if not f.closed):
        answers = [claim for claim in claims.values() if part in claim.sub_question_ids]
        if not any(claim in chosen for claim in answers):
            chosen += [claim for claim in answers if claim.standing != "disputed" and fits(claim)][
                :1
            ]
    return chosen


def _texts(claims: Sequence[Claim], conflicts: Sequence[Conflict]) -> set[str]:
    return {claim.text for claim in claims} | {side.text for c in conflicts for side in c.sides}


def _guide_field(claim: Claim, guides: dict[str, Guide]) -> GuideField | None:
    """The field of a service guide that the claim quotes most of."""
    if not claim.citations or claim.citations[0].source_id not in guides:
        return None
    source_id = claim.citations[0].source_id
    quotes = [citation for citation in claim.citations if citation.source_id == source_id]
    shared = {
        field: sum(max(0, min(s.end, q.end) - max(s.start, q.start)) for s in spans for q in quotes)
        for field, spans in guides[source_id].items()
    }
    return max(shared, key=shared.__getitem__) if any(shared.values()) else None
