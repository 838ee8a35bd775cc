"""Asks a language model how the document is to be built. It chooses among ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from factdesk.agents.evidence.wording import chinese_names, latin_names
from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Chat, Prompt
from factdesk.agents.llm.failures import BadReply
from factdesk.agents.llm.headings import heading_text, is_label, is_title
from factdesk.agents.llm.passages import described
from factdesk.agents.llm.replies import Ids, parse, plain, strict_schema, without_links
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import Form, OutlineSection
from factdesk.contracts.task import SubQuestion
from factdesk.contracts.templates import TemplateSection, is_owed
from factdesk.contracts.work import OutlineRequest

MOST_SECTIONS = {"quick": 8, "deep": 12}
LONGEST_POINT = 800  # characters
FEWEST_WORDS = 20  # of a section

_TABLES: dict[str, Form] = {"comparison_table": "overview", "time_table": "indicators"}


@dataclass
class Part:
    slot: TemplateSection
    title: str
    claims: list[Claim]
    point: str = ""
    words: float = 0
    table: Form = ""


@dataclass(frozen=True)
class Proposed:
    parts: list[Part]
    unanswered: Sequence[SubQuestion] = ()
    title: str = ""


@dataclass(frozen=True)
class Offer:
    """What there is to arrange."""

    request: OutlineRequest
    claims: Sequence[Claim]
    slots: Sequence[TemplateSection]
    fixed: Sequence[OutlineSection]  # written by code
    words: float

    @property
    def body_slot(self) -> TemplateSection:
        return next(slot for slot in self.slots if slot.holds in ("findings", "parts"))

    def title_of(self, slot: TemplateSection, claims: Sequence[Claim]) -> str:
        task, needs = self.request.task, self.request.plan.sub_questions
        asked = (n.text for c in claims for n in needs if n.id in c.sub_question_ids)
        return slot.title.of(task.report_language).replace("{question}", next(asked, task.question))

    def is_title_of(self, slot: TemplateSection, title: str) -> bool:
        titles = filter(None, (slot.title, slot.title_after_answer))
        return title in (each.of(self.request.task.report_language) for each in titles)


class _Section(BaseModel):
    slot: str = ""
    topic: str = ""
    point: str = ""
    kind: Literal["prose", "comparison_table", "time_table"] = "prose"
    evidence: Ids = []
    words: float = 0


class _Proposal(BaseModel):
    title: str = ""
    sections: list[_Section]
    unanswered: Ids = []


async def propose_parts(offer: Offer, chat: Chat) -> Proposed:
    """Raises ModelFailed."""
    task = offer.request.task
    shown = {f"E{number}": claim for number, claim in enumerate(offer.claims, 1)}

    def prompt_for(room: int) -> Prompt:
        while (prompt := _prompt(offer, shown)).tokens > room and len(shown) > 1:
            for key in sorted(shown, key=lambda k: shown[k].relevance)[: len(shown) // 5 + 1]:
                del shown[key]
        return prompt

    def read(reply: str, _last: bool) -> Proposed:
        proposal = parse(reply, _Proposal)
        proposed = proposal.sections[: MOST_SECTIONS[task.mode]]
        parts = [part for each in proposed if (part := _part(each, offer, shown))]
        used = {id_ for s in offer.fixed for id_ in s.claim_ids}
        used |= {claim.id for part in parts for claim in part.claims}
        answered = {need for c in offer.claims if c.id in used for need in c.sub_question_ids}
        lacking = {need for c in shown.values() for need in c.sub_question_ids} - answered
        lacking &= set(proposal.unanswered)
        if not any(part.claims for part in parts):
            if not lacking:
                raise BadReply("no section lists an id of the evidence")
            parts = []
        unanswered = [need for need in offer.request.plan.sub_questions if need.id in lacking]
        return Proposed(parts, unanswered, _title(proposal.title, offer))

    return await chat.ask(prompt_for, read, strict_schema(_Proposal))


def _prompt(offer: Offer, shown: dict[str, Claim]) -> Prompt:
    request, task = offer.request, offer.request.task
    language, cards = task.report_language, {card.id: card for card in request.sources}
    instructions = prompts.fill(
        "outline",
        genre=prompts.genre(task),
        most=MOST_SECTIONS[task.mode],
        words=int(offer.words),
        last=prompts.fill("last_version", words=task.last_words) * bool(task.last_words),
        language=prompts.LANGUAGE_NAMES[language],
    )
    slots = [
        {"key": slot.key, "title": slot.title.of(language).replace("{question}", "…")}
        | ({"for": slot.for_author.of(language)} if slot.for_author else {})
        | ({"required": "yes"} if is_owed(slot, task) else {})
        for slot in offer.slots
    ]
    evidence = [
        {"id": key, "for": " ".join(claim.sub_question_ids)}
        | described(claim, cards[claim.citations[0].source_id])
        for key, claim in shown.items()
    ]
    return Prompt(
        instructions,
        prompts.material(
            question=task.question,
            **prompts.setting(task),
            faults_of_the_last=[f"{f.reason} {f.fix}" for f in request.findings],
            needs={need.id: need.text for need in request.plan.sub_questions},
            slots=slots,
            added_by_code=[section.title for section in offer.fixed],
            evidence=evidence,
        ),
    )


def _part(proposed: _Section, offer: Offer, shown: dict[str, Claim]) -> Part | None:
    slot = next((slot for slot in offer.slots if slot.key == proposed.slot), offer.body_slot)
    claims = [shown[key] for key in dict.fromkeys(proposed.evidence) if key in shown]
    table = _TABLES.get(proposed.kind, "")
    if not claims and (table or slot.holds == "answer"):
        return None
    title, topic = offer.title_of(slot, claims), heading_text(plain(proposed.topic))
    # A user's own template has said what its sections are called.
    is_free = not offer.request.task.template_source or "{question}" in slot.title.en
    if is_free and is_label(topic, _names(offer, claims)):
        title = topic
    point = without_links(plain(proposed.point[:LONGEST_POINT]))
    words = min(proposed.words, offer.words) if proposed.words >= FEWEST_WORDS else FEWEST_WORDS
    return Part(slot, title, claims, point, words if proposed.words else 0, table)


def _title(proposed: str, offer: Offer) -> str:
    """Nobody checks a title, so it is made of the request's words and the sources' names."""
    request, title = offer.request, heading_text(plain(proposed[:LONGEST_POINT]))
    task = request.task
    known = [prompts.fill("headings"), task.question, *prompts.wishes(task).values()]
    known += (f"{card.title} | {card.about.issuer}" for card in request.sources)
    known += (n for c in offer.claims for n in (*latin_names(c.text), *chinese_names(c.text)))
    is_free = not (task.topic or task.template_source)
    return title if is_free and is_title(title, " | ".join(known)) else ""


def _names(offer: Offer, claims: Sequence[Claim]) -> str:
    request, cards = offer.request, {card.id: card for card in offer.request.sources}
    names = [prompts.fill("headings"), request.task.question]
    names += (need.text for need in request.plan.sub_questions)
    for slot in offer.slots:
        names += (
            t.of(request.task.report_language) for t in (slot.title, slot.title_after_answer) if t
        )
    names += (v for c in claims for v in described(c, cards[c.citations[0].source_id]).values())
    return " | ".join(names)
