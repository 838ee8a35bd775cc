"""The events that tell of a step's result."""

from collections import Counter
from collections.abc import Collection
from typing import Literal

from factdesk.contracts import work
from factdesk.contracts.draft import Draft, Section
from factdesk.contracts.events import (
    Event,
    MapEvent,
    PartProgress,
    PlanEvent,
    SectionCheckedEvent,
    SectionDeltaEvent,
    SketchedEdge,
    SketchedNode,
    SourceEvent,
)
from factdesk.contracts.maps.model import Atlas
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.task import Plan

SKETCHED_NODES, SKETCHED_EDGES = 40, 80  # every snapshot stays in the event log


def plan_event(plan: Plan, searched: Collection[str]) -> PlanEvent:
    parts = tuple(
        PartProgress(part.id, part.text, "searched" if part.id in searched else "waiting")
        for part in plan.sub_questions
    )
    return PlanEvent(sum(part.state == "searched" for part in parts), len(parts), parts)


def cards_used(found: work.Found) -> list[SourceCard]:
    used = {c.source_id for each in found.candidates if not each.reserve for c in each.citations}
    return [card for card in found.sources if card.id in used]


def source_events(sub_question_id: str, found: work.Found) -> list[Event]:
    return [
        *(
            SourceEvent(card.name, card.id, sub_question_id, card.url, card.grade)
            for card in cards_used(found)
        ),
        *(
            SourceEvent(shortfall.subject, None, sub_question_id, error=shortfall.detail)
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


def map_event(atlas: Atlas, stage: Literal["sources", "checked"]) -> MapEvent:
    graph = atlas.graph
    degree = Counter(end for edge in graph.edges for end in (edge.from_node, edge.to_node))
    best = {node.id for node in sorted(graph.nodes, key=lambda n: -degree[n.id])[:SKETCHED_NODES]}
    edges = [edge for edge in graph.edges if {edge.from_node, edge.to_node} <= best]
    return MapEvent(
        stage,
        tuple(SketchedNode(n.id, n.label, n.kind) for n in graph.nodes if n.id in best),
        tuple(SketchedEdge(e.from_node, e.to_node, e.kind) for e in edges[:SKETCHED_EDGES]),
        total_nodes=len(graph.nodes),
        total_edges=len(graph.edges),
        total_events=len(atlas.timeline.events),
    )
