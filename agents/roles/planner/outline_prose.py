"""The outline of a document that a language model writes.

The model groups the evidence and says what each section is to show. Code keeps what must be told
in any case: corrections, grids, gaps and disputes. Each section keeps claims of its own and the
words to quote them, so it can always fall back to quotes.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from factdesk.agents.llm.client import Chat
from factdesk.agents.llm.failures import ModelFailed
from factdesk.agents.ports import SourceLoader
from factdesk.agents.roles.planner.outline import outline
from factdesk.agents.roles.planner.outline_proposal import Offer, Part, Proposed, propose_parts
from factdesk.agents.templates import template_of
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import (
    CORRECTION,
    GRID,
    Form,
    Group,
    Note,
    Outline,
    OutlineSection,
)
from factdesk.contracts.language import count_words
from factdesk.contracts.phrases import phrase
from factdesk.contracts.task import SubQuestion
from factdesk.contracts.templates import Holds, Words, is_owed
from factdesk.contracts.values import short_id
from factdesk.contracts.work import Outlined, OutlineRequest

OFFERED_FOR_A_WORD = 7  # prose is shorter than its sources, so it is offered more than it can quote
FEWEST_TO_ARRANGE = 3
LEEWAY = 2.5  # times the length that the model gives a section, before code cuts it
OPEN_POINTS = "open-points"

_QUOTED: tuple[Holds, ...] = ("guide", "earlier")  # these are wanted word for word
# In prose, footnotes tell the reader what an answer rests on and where it is.
_NOT_TOLD: tuple[Note, ...] = (
    *("answered_above", "answered_below", "too_long"),
    *("official", "confirmed", "single_source", "several_sources"),
)


async def prose_outline(
    request: OutlineRequest, loader: SourceLoader, chat: Chat | None
) -> Outlined:
    task, template = request.task, template_of(request.task)
    base = (await outline(request, loader)).outline
    slots = {slot.key: slot for slot in template.form(task.mode)}
    purposes = {section.purpose for section in base.sections} - {CORRECTION, GRID}
    offered = _offered(request, base)
    if task.columns or not offered or not slots.keys() >= purposes:  # as for a service guide
        return Outlined(base)
    fixed = [
        s for s in base.sections if s.purpose not in slots or slots[s.purpose].holds in _QUOTED
    ]
    shown = {id_ for section in base.sections for id_ in section.conflict_ids}
    quoted = {side.text for c in request.verified.conflicts if c.id in shown for side in c.sides}
    quoted |= {c.text for c in request.verified.claims if any(c.id in s.claim_ids for s in fixed)}
    words = min(task.words_for(request.plan) - sum(map(count_words, quoted)), task.word_budget)
    open_slots = [slot for slot in slots.values() if slot.holds not in (*_QUOTED, "strength")]
    offer = Offer(request, offered, open_slots, fixed, max(words, 0))

    if (proposed := await _proposed(offer, chat)) is None:
        return Outlined(_as_laid_out(base, offer))
    written = list(_sections(offer, _with_what_is_owed(proposed.parts, offer, proposed.unanswered)))
    sections = _in_order(written, fixed, _open_points(base, offer, proposed.unanswered))
    used = {claim.id for claim in offered}
    left_out = tuple(id_ for id_ in base.left_out if id_ not in used)
    return Outlined(Outline(proposed.title or base.title, sections, left_out))


async def _proposed(offer: Offer, chat: Chat | None) -> Proposed | None:
    """A short answer needs no outline. None keeps the template's."""
    task, needs = offer.request.task, offer.request.plan.sub_questions
    is_plain = task.template == "report" and not task.template_source
    is_short = chat is None and not any(need.is_read_whole for need in needs)
    if is_plain and (is_short or len(offer.claims) < FEWEST_TO_ARRANGE):
        slot = next(slot for slot in offer.slots if slot.holds == "answer")
        return Proposed([Part(slot, offer.title_of(slot, []), list(offer.claims))])
    if chat is None:
        return None
    try:
        return await propose_parts(offer, chat)
    except ModelFailed as failure:
        await chat.tell(f"{failure}; keeping the template's outline")
        return None


def _offered(request: OutlineRequest, base: Outline) -> list[Claim]:
    """In the sources' order. Disputed and superseded text is only ever quoted."""
    placed = {id_ for section in base.sections for id_ in section.claim_ids}
    usable = [
        claim
        for claim in request.verified.claims
        if not claim.is_outdated and (claim.id in placed or not claim.conflict_id)
    ]
    left, chosen = OFFERED_FOR_A_WORD * float(request.task.word_budget), []
    for claim in sorted(usable, key=lambda c: (c.id not in placed, -c.relevance)):
        if (left := left - count_words(claim.text)) >= 0 or claim.id in placed:
            chosen.append(claim)
    sources = list(dict.fromkeys(claim.citations[0].source_id for claim in chosen))
    return sorted(
        chosen, key=lambda c: (sources.index(c.citations[0].source_id), c.citations[0].start)
    )


def _as_laid_out(base: Outline, offer: Offer) -> Outline:
    """The sections of quote mode, each to be written in its share of the words."""
    slots, claims = {s.key: s for s in offer.slots}, {claim.id: claim for claim in offer.claims}
    own = {
        s.id: [claims[id_] for id_ in s.claim_ids if id_ in claims]
        for s in base.sections
        if s.purpose in slots
    }
    words = {id_: sum(count_words(claim.text) for claim in held) for id_, held in own.items()}
    stretch = max(offer.words / (sum(words.values()) or 1), 1)

    def for_model(section: OutlineSection) -> OutlineSection:
        return replace(
            section,
            form=_form_of(Part(slots[section.purpose], "", own[section.id])),
            words=stretch * words[section.id],
            beside=tuple(other.title for other in base.sections if other is not section),
        )

    return replace(
        base, sections=tuple(for_model(s) if own.get(s.id) else s for s in base.sections)
    )


def _with_what_is_owed(
    parts: list[Part], offer: Offer, unanswered: Sequence[SubQuestion]
) -> list[Part]:
    """Each need that has an answer, and each section that the template requires."""
    request, order = offer.request, [slot.key for slot in offer.slots]
    used = {id_ for s in offer.fixed for id_ in s.claim_ids}
    used |= {claim.id for part in parts for claim in part.claims}
    for need in (need for need in request.plan.sub_questions if need not in unanswered):
        own = [claim for claim in offer.claims if need.id in claim.sub_question_ids]
        if own and used.isdisjoint(claim.id for claim in own):
            best = max(own, key=lambda claim: claim.relevance)
            used.add(best.id)
            if prose := [part for part in parts if part.claims and not part.table]:
                prose[-1].claims.append(best)
            else:
                parts.append(Part(offer.body_slot, offer.title_of(offer.body_slot, [best]), [best]))
    for slot in (slot for slot in offer.slots if is_owed(slot, request.task)):
        if all(part.slot != slot for part in parts):
            later = (order.index(part.slot.key) > order.index(slot.key) for part in parts)
            at = next((at for at, is_later in enumerate(later) if is_later), len(parts))
            parts.insert(at, Part(slot, offer.title_of(slot, []), []))
    return parts


def _sections(offer: Offer, parts: Sequence[Part]) -> Iterator[OutlineSection]:
    task, language = offer.request.task, offer.request.task.report_language
    used = list({claim.id: claim for part in parts for claim in part.claims}.values())
    wanted = [part.words or sum(count_words(c.text) for c in part.claims) for part in parts]
    # After feedback, which may have been "shorter", the model's own lengths are the limit.
    asked = min(sum(wanted) * (1 if task.guidance else LEEWAY), offer.words)
    asked = asked if any(part.words for part in parts) else offer.words
    is_one_source = len({claim.citations[0].source_id for claim in used}) == 1
    first_with_facts = next((part for part in parts if part.claims and not part.table), None)
    ids: set[str] = set()
    quotable = {claim.text for claim in used}
    by_code = [c for c in offer.claims if any(c.id in s.claim_ids for s in offer.fixed)]
    for part, share in zip(parts, wanted, strict=True):
        slot, words = part.slot, asked * share / (sum(wanted) or 1)
        id_ = part.table or (slot.key if offer.is_title_of(slot, part.title) else "")
        if not id_ or id_ in ids:
            id_ = short_id(f"{slot.key}-", part.title, len(ids))
        ids.add(id_)
        beside = (
            c for other in parts if other is not part and not other.table for c in other.claims
        )
        groups = list(_groups(part, [*beside, *by_code], words, quotable))
        title, for_author = (
            part.title,
            Words.from_catalogue("planner.table") if part.table else slot.for_author,
        )
        if not (for_author or any(group.claim_ids for group in groups)):
            groups.append(Group(notes=("see_other_sections",)))
        if task.template == "speech_draft" and slot.holds == "nothing":  # nobody reads these out
            title, is_opening = "", slot == offer.slots[0]
            said = Group(notes=("greeting" if is_opening else "thanks",))
            groups = [said, *groups] if is_opening else [*groups, said]
        yield OutlineSection(
            id_,
            title,
            slot.key,
            # A section of advice, or a summary, rests on what the others state.
            claim_ids=tuple(claim.id for claim in part.claims or used),
            groups=tuple(groups) or (Group(),),
            for_author=for_author.of(language) if for_author else "",
            form=_form_of(part),
            words=words,
            point=part.point,
            beside=tuple(other.point or other.title for other in parts if other is not part),
            aim=part.words,
            names_sources=part is first_with_facts or not is_one_source,
        )


def _form_of(part: Part) -> Form:
    if part.table:
        return part.table
    if part.slot.holds == "answer":
        return "answer"
    return "opinion" if part.slot.for_author or not part.claims else "findings"


def _groups(
    part: Part, others: Sequence[Claim], words: float, quotable: set[str]
) -> Iterator[Group]:
    """What the section quotes if the model fails. A group names a need that only it can answer."""
    own: dict[str, list[str]] = {}
    for claim in () if part.table else sorted(part.claims, key=lambda claim: -claim.relevance):
        need = claim.sub_question_ids[0]
        held = own.setdefault("" if any(need in c.sub_question_ids for c in others) else need, [])
        if claim.text in quotable and count_words(claim.text) <= words:
            words -= count_words(claim.text)
            quotable.remove(claim.text)
            held.append(claim.id)
    in_order = [claim.id for claim in part.claims]
    return (Group("", n, tuple(sorted(ids, key=in_order.index))) for n, ids in own.items())


def _open_points(base: Outline, offer: Offer, unanswered: Sequence[SubQuestion]) -> OutlineSection:
    needs = {need.id: need.text for need in offer.request.plan.sub_questions}
    told = {
        (group.sub_question_id, note): group.about
        for section in base.sections
        if section not in offer.fixed
        for group in section.groups
        for note in group.notes
        if note not in _NOT_TOLD
    }
    told |= {(need.id, "no_answer"): "" for need in unanswered}
    groups = (
        Group("", need, notes=(note,), about=about or (needs.get(need, "") * (len(needs) > 1)))
        for (need, note), about in told.items()
    )
    title = phrase("planner.open_points", offer.request.task.report_language)
    conflict_ids = (id_ for s in base.sections if s not in offer.fixed for id_ in s.conflict_ids)
    return OutlineSection(OPEN_POINTS, title, OPEN_POINTS, (), tuple(conflict_ids), tuple(groups))


def _in_order(
    written: list[OutlineSection],
    fixed: Sequence[OutlineSection],
    open_points: OutlineSection,
) -> tuple[OutlineSection, ...]:
    """A correction, then the answer, then the grid that it sums up."""
    lead = next((at + 1 for at, s in enumerate(written) if s.form == "answer"), 0)
    sections = [
        *(s for s in fixed if s.purpose == CORRECTION),
        *written[:lead],
        *(s for s in fixed if s.purpose == GRID),
        *written[lead:],
        *(s for s in fixed if s.purpose not in (CORRECTION, GRID)),
    ]
    if open_points.groups or not sections:
        return (*sections, open_points)
    first = replace(sections[0], conflict_ids=sections[0].conflict_ids + open_points.conflict_ids)
    return (first, *sections[1:])
