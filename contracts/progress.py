"""The events that tell of a step's result."""

from collections.abc import Collection

from factdesk.contracts import work
from factdesk.contracts.draft import Draft, Section
from factdesk.contracts.events import (
    Event,
    PartProgress,
    PlanEvent,
    SectionCheckedEvent,
    SectionDeltaEvent,
    SourceEvent,
)
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.task import Plan, SubQuestion


def plan_event(plan: Plan, searched: Collection[str]) -> PlanEvent:
    """A grid is searched, and told of, row by row."""
    steps: dict[tuple[bool, str], list[SubQuestion]] = {}
    for need in plan.sub_questions:
        steps.setdefault((need.is_cell, need.row if need.is_cell else need.id), []).append(need)
    parts = tuple(
        PartProgress(
            first.id,
            first.row if first.is_cell else first.text,
            "searched" if first.id in searched else "waiting",
        )
        for first, *_ in steps.values()
    )
    return PlanEvent(sum(part.state == "searched" for part in parts), len(parts), parts)


def cards_used(found: work.Found) -> list[SourceCard]:
    used = {c.source_id for each in found.candidates if not each.reserve for c in each.citations}
    return [card for card in found.sources if card.id in used]


def source_events(sub_question_id: str, found: work.Found) -> list[Event]:
    stated = (each for each in reversed(found.candidates) if not each.reserve)
    found_for = {c.source_id: each.sub_question_id for each in stated for c in each.citations}
    return [
        *(
            SourceEvent(card.name, card.id, found_for[card.id], card.url, card.grade)
            for card in cards_used(found)
        ),
        *(
            SourceEvent.of(shortfall, sub_question_id)
            for shortfall in found.shortfalls
            if shortfall.kind in ("search_failed", "file_unread")
        ),
    ]


def section_event(section: Section, attempt: int) -> SectionDeltaEvent:
    text = "\n".join(sentence.text for sentence in section.sentences)
    return SectionDeltaEvent(section.id, attempt, text, section)


def checked_events(draft: Draft, checked: work.Checked) -> list[Event]:
    verdicts = {verdict.sentence_id: verdict.verdict for verdict in checked.verdicts}
    return [
        SectionCheckedEvent(
            section.id, {s.id: verdicts[s.id] for s in section.sentences if s.id in verdicts}
        )
        for section in draft.sections
    ]
