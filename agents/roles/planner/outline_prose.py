"""The outline for a language model: the quote-mode one, with what to write and in how many words.

Each section keeps its own claims and the words to quote them, so it can always fall back to quotes.
"""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from factdesk.agents.ports import Shelf
from factdesk.agents.roles.planner.outline import outline
from factdesk.agents.templates import template_of
from factdesk.agents.text.quantities import quantities
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import TABLE_FORMS, Form, Group, Outline, OutlineSection
from factdesk.contracts.language import count_words
from factdesk.contracts.task import Plan, ResearchType
from factdesk.contracts.templates import BY_MOOD, Holds, TemplateSection, Words
from factdesk.contracts.values import Language
from factdesk.contracts.work import Outlined, OutlineRequest

# Of `max_words`, for evidence. The rest is for what prose says a second time.
EVIDENCE_SHARE = 0.85
EVIDENCE_SHARE_WITH_TABLE = 0.65
SMALLEST_TABLE_WORDS = 30

_FORMS: dict[Holds, Form] = {
    "answer": "answer",
    "findings": "findings",
    "whole": "findings",
    "parts": "findings",
    "results": "findings",
    "problems": "opinion",
    "plans": "opinion",
    "cued": "opinion",
    "cautions": "opinion",
    "nothing": "opinion",
}
_CALL_ON_SPARE_WORDS: dict[Form, float] = {
    "overview": 4,
    "indicators": 4,
    "answer": 2,
    "findings": 1,
    "opinion": 1,
}


@dataclass(frozen=True)
class _Addition:
    form: Form
    title: Words
    for_author: Words  # shown if the model does not fill it
    headings: tuple[Words, ...] = (Words("", ""),)

    def section(self, language: Language) -> OutlineSection:
        return OutlineSection(
            id=self.form,
            title=self.title.of(language),
            purpose=self.form,
            groups=tuple(Group(heading.of(language)) for heading in self.headings),
            for_author=self.for_author.of(language),
            form=self.form,
        )


_OVERVIEW = _Addition(
    "overview",
    Words("对比一览", "Overview"),
    Words("依据所引材料，列表对比各选项。", "From the evidence, set the options side by side."),
)
_INDICATORS = _Addition(
    "indicators",
    Words("主要指标", "Indicators"),
    Words(
        "依据所引材料，按时间列出主要指标。", "From the evidence, list the main figures by date."
    ),
)
_OUTLOOK = _Addition(
    "outlook",
    Words("展望", "Outlook"),
    Words("分短期、中期和长期作出展望。", "Give the short, middle and long outlook."),
    (Words("短期", "Short term"), Words("中期", "Middle term"), Words("长期", "Long term")),
)
_ADVISE = Words("分情形给出建议。", "Say what to do in each situation that a reader may be in.")
_ADDITIONS: dict[ResearchType, tuple[_Addition, ...]] = {
    "concept": (),
    "comparison": (
        _OVERVIEW,
        _Addition("advice", Words("分场景建议", "Advice by scenario"), _ADVISE),
    ),
    "trend": (_INDICATORS, _OUTLOOK),
    "technical": (_Addition("advice", Words("实践建议", "Advice for practice"), _ADVISE),),
    "market": (_INDICATORS, _OUTLOOK),
    "decision": (_Addition("advice", Words("决策建议", "Recommendation"), _ADVISE),),
}


async def prose_outline(request: OutlineRequest, shelf: Shelf) -> Outlined:
    task, template = request.task, template_of(request.task)
    if task.columns:
        return await outline(request, shelf)
    # A template with places for judgement has said what its sections are.
    fixed = any(slot.for_author for slot in template.sections)
    additions = () if fixed else _ADDITIONS[request.plan.research_type]
    if any(need.is_cell for need in request.plan.sub_questions):  # the grid is its table
        additions = tuple(a for a in additions if a.form not in TABLE_FORMS)
    base = await _leaving_room(request, shelf, any(a.form in TABLE_FORMS for a in additions))

    ledger = {claim.id: claim for claim in request.verified.claims}
    placed = [ledger[id_] for section in base.sections for id_ in section.claim_ids]
    current = [claim for claim in placed if not claim.is_outdated]
    if not current:
        return Outlined(base)
    shown = {id_ for section in base.sections for id_ in section.conflict_ids}
    sides = {s.text for c in request.verified.conflicts if c.id in shown for s in c.sides}
    spare = task.word_budget - sum(map(count_words, sides | {claim.text for claim in placed}))

    purposes = {section.purpose for section in base.sections}
    forms = (template.form(task.mode), template.form(task.mode, guide=True))
    slots = {s.key: s for s in max(forms, key=lambda f: len(purposes & {s.key for s in f}))}
    regrouped = _by_question(base.sections, slots, request.plan, placed, task.report_language)
    sections = [replace(s, form=_form_of(s, slots, request.plan)) for s in regrouped]
    added = [a.section(task.report_language) for a in additions if _suits(a, current, spare)]
    sections = _merged(sections, added)
    return Outlined(replace(base, sections=tuple(_briefed(sections, placed, max(spare, 0)))))


async def _leaving_room(request: OutlineRequest, shelf: Shelf, has_table: bool) -> Outline:
    """Room for prose never costs a sub-question its answer, or a conflict its place."""
    if any(need.is_cell for need in request.plan.sub_questions):  # a lower limit would cut it
        return (await outline(request, shelf)).outline
    share = EVIDENCE_SHARE_WITH_TABLE if has_table else EVIDENCE_SHARE
    task = dataclasses.replace(
        request.task, max_words=max(int(request.task.word_budget * share), 1)
    )
    lean = (await outline(replace(request, task=task), shelf)).outline
    shown = {id_ for section in lean.sections for id_ in section.conflict_ids}
    claims = request.verified.claims
    answerable = {part for c in claims for part in c.sub_question_ids}
    answered = {part for c in claims if c.id not in lean.left_out for part in c.sub_question_ids}
    if answered == answerable and len(shown) == len(request.verified.conflicts):
        return lean
    return (await outline(request, shelf)).outline


def _by_question(
    sections: Sequence[OutlineSection],
    slots: Mapping[str, TemplateSection],
    plan: Plan,
    claims: Sequence[Claim],
    language: Language,
) -> Iterator[OutlineSection]:
    """One place for each sub-question: quotes can be split by rank, but an argument cannot."""
    holds = {s.id: slots[s.purpose].holds if s.purpose in slots else "whole" for s in sections}
    elsewhere = (s for s in sections if holds[s.id] in ("whole", *BY_MOOD))
    housed = {group.sub_question_id for section in elsewhere for group in section.groups}
    bodies = [s for s in sections if holds[s.id] in ("findings", "parts")]
    housed -= {group.sub_question_id for section in bodies for group in section.groups}
    answered = {id_ for claim in claims for id_ in claim.sub_question_ids} - housed
    answerable = [part for part in plan.sub_questions if part.id in answered]
    per_part = next((slot for slot in slots.values() if slot.holds == "parts"), None)
    groups = [group for section in bodies for group in section.groups]
    owned = {
        part.id: tuple(c for g in groups if g.sub_question_id == part.id for c in g.claim_ids)
        for part in answerable
    }
    for section in sections:
        if section not in bodies:
            yield section
        elif not per_part:
            titled = any(group.title for group in groups)
            every = (Group(p.text if titled else "", p.id, owned[p.id]) for p in answerable)
            yield replace(section, groups=tuple(every))
        elif any(slots[body.purpose].required for body in bodies):
            yield section
        elif section is bodies[0]:
            for part in (part for part in answerable if owned[part.id]):
                yield OutlineSection(
                    id=f"{per_part.key}-{part.id}",
                    title=per_part.title.of(language).replace("{question}", part.text),
                    purpose=per_part.key,
                    claim_ids=owned[part.id],
                    groups=(Group("", part.id, owned[part.id]),),
                    numbered=section.numbered,
                )


def _form_of(section: OutlineSection, slots: Mapping[str, TemplateSection], plan: Plan) -> Form:
    """Cells, lists, changes, a guide's fields and superseded text are wanted word for word."""
    exact = {need.id for need in plan.sub_questions if need.way in ("all", "changes")}
    slot = slots.get(section.purpose)
    if not slot or (slot.holds == "whole" and section.groups[0].sub_question_id in exact):
        return ""
    return "opinion" if slot.holds == "answer" and slot.for_author else _FORMS.get(slot.holds, "")


def _suits(addition: _Addition, claims: Sequence[Claim], spare: float) -> bool:
    if addition.form not in TABLE_FORMS:
        return True
    figures = sum(q.unit not in ("date", "ordinal") for c in claims for q in quantities(c.text))
    enough = figures if addition.form == "indicators" else len(claims)
    return enough > 1 and spare >= SMALLEST_TABLE_WORDS


def _merged(sections: list[OutlineSection], added: list[OutlineSection]) -> list[OutlineSection]:
    """A table follows the short answer; advice and outlook follow the findings."""
    end = max((at + 1 for at, section in enumerate(sections) if section.form), default=1)
    tables = [section for section in added if section.form in TABLE_FORMS]
    closing = [section for section in added if section.form not in TABLE_FORMS]
    return [*sections[:1], *tables, *sections[1:end], *closing, *sections[end:]]


def _briefed(
    sections: list[OutlineSection], placed: list[Claim], spare: float
) -> Iterator[OutlineSection]:
    calls = sum(_CALL_ON_SPARE_WORDS.get(section.form, 0) for section in sections) or 1
    for section in sections:
        if not section.form:
            yield section
            continue
        parts = {group.sub_question_id for group in section.groups}
        # Findings see only their own sub-questions, so that nothing else can make them stale.
        seen = [
            claim.id
            for claim in placed
            if not claim.superseded_by
            and (section.form != "findings" or parts.intersection(claim.sub_question_ids))
        ]
        own = sum(count_words(claim.text) for claim in placed if claim.id in section.claim_ids)
        groups = section.groups
        if not groups or (section.form == "opinion" and all(g.notes for g in groups)):
            groups = (Group(), *groups)
        yield replace(
            section,
            claim_ids=tuple(dict.fromkeys((*section.claim_ids, *seen))),
            groups=groups,
            words=own + int(spare * _CALL_ON_SPARE_WORDS.get(section.form, 0) / calls),
        )
