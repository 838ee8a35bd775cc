"""Editing the timeline."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from factdesk.contracts.maps.items import (
    Grounds,
    Items,
    by_hand,
    checked_label,
    common_fields,
    outcomes,
    shown,
)
from factdesk.contracts.maps.model import MAX_NODES, MapContent, Moment, Timeline
from factdesk.contracts.maps.naming import checked_time, slug
from factdesk.contracts.maps.operations import Outcome, TimelineOperation


def edit_timeline(
    atlas: MapContent, operations: Sequence[TimelineOperation], grounds: Grounds
) -> tuple[MapContent, tuple[Outcome, ...]]:
    events = Items("event", atlas.timeline.events, atlas.removed.events, MAX_NODES)

    def apply(operation: TimelineOperation) -> Outcome:
        fields = common_fields(operation, grounds)
        if operation.op == "add":
            label = checked_label(operation.label or operation.event)
            time = checked_time(operation.time)
            if event := next((each for each in events.labelled(label) if each.time == time), None):
                return Outcome(operation.op, events.fill(event, fields), event.id, _said(event))
            events.require_room()
            event = Moment(id=events.new_id(moment_id(time, label)), time=time)
            event = events.put(by_hand(event, fields | {"label": label, "time": time}))
            return Outcome(operation.op, "added", event.id, _said(event))
        event = events.find(operation.event or operation.label)
        if operation.op == "delete":
            events.delete(event)
            return Outcome(operation.op, "deleted", event.id, _said(event))
        if not operation.event:
            del fields["label"]
        if operation.time is not None:
            fields["time"] = checked_time(operation.time)
        result = events.update(event, fields)
        return Outcome(operation.op, result, event.id, _said(events.by_id[event.id]))

    results = outcomes(operations, apply)
    removed = replace(atlas.removed, events=tuple(events.removed))
    return replace(atlas, timeline=in_order(events.by_id.values()), removed=removed), results


def in_order(events: Iterable[Moment]) -> Timeline:
    return Timeline(tuple(sorted(events, key=lambda event: event.time)))


def moment_id(time: str, label: str) -> str:
    return f"{time}-{slug(label)}"


def _said(event: Moment) -> str:
    return f"{event.time} {shown(event.label)}"
