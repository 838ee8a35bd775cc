"""Which items make up the context of another."""

from typing import Any

from sqlalchemy import ColumnElement, case, exists, or_, select

from factdesk.contracts.story.graph import ContextMode, StoryItem
from factdesk.store.story.graph import NEWEST_FIRST, Condition
from factdesk.store.story.tables import items

_ITEM = items.c
_END = items.alias()
# A link holds only while both its ends do.
_LOOSE = exists().where(
    _END.c.id.in_([_ITEM.from_id, _ITEM.to_id]), ~_END.c.current | _END.c.removed
)
_HOLDS = _ITEM.current & _ITEM.type.not_in(("story_line", "entity_change")) & ~_LOOSE
_WEIGHT = case(
    (_ITEM.type == "summary", 0),
    (_ITEM.kind == "decision", 1),
    (_ITEM.type == "event", 2),
    (_ITEM.kind == "contrasts", 3),
    (_ITEM.type == "entity", 4),
    else_=5,
)


def around(item: StoryItem, mode: ContextMode) -> tuple[list[Condition], list[ColumnElement[Any]]]:
    """An entity or a relation has its own context. All else shares its story line's."""
    if item.type in ("entity", "entity_change", "relation"):
        ids = [id_ for id_ in (item.from_id, item.to_id) if id_] or [item.id]
        near = or_(_ITEM.from_id.in_(ids), _ITEM.to_id.in_(ids))
        told = _ITEM.type.in_(("entity_change", "relation"))
    else:
        own = items.alias()
        near = _ITEM.line_id == item.story_line_id
        if mode == "current":  # with the links that other story lines have to this one
            near |= _ITEM.to_id.in_(select(own.c.id).where(own.c.line_id == item.story_line_id))
        told = _ITEM.type.in_(("event", "entity_change", "summary"))
    if mode == "timeline":
        return [near, told], [_ITEM.time, _ITEM.type != "event", _ITEM.id]
    return [near, _HOLDS], [_WEIGHT, *NEWEST_FIRST]


def of_document(document_id: str, entity_id: str) -> list[Condition]:
    """Selects what was found in a document, what tells of its changing, and the links to it."""
    own = (_ITEM.document_id == document_id) & (_ITEM.type != "entity_change")
    return [or_(own, _ITEM.to_id == entity_id), ~_ITEM.gone]
