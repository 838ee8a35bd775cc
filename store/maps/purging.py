"""Takes purged sources out of every map. A record's map goes with its record, by a foreign key."""

from collections.abc import Collection, Iterator
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.maps.model import Branch, Graph, Ground, Item, MapContent, Timeline, Tree
from factdesk.contracts.maps.naming import edge_id
from factdesk.contracts.maps.rebuilding import hand_edits, is_touched, items_of
from factdesk.store import standalone
from factdesk.store.admin_tables import purged_sources
from factdesk.store.maps import maps, tables
from factdesk.store.purge.content import marks_in
from factdesk.store.purge.words import Mask, Words, strings_in
from factdesk.store.values import new_id

T = TypeVar("T", bound=Item)
V = TypeVar("V")

_WORDED = ("label", "description", "examples", "aliases", "url", "dive")


async def erase(connection: AsyncConnection, purged: Collection[str], words: Words) -> list[str]:
    """Runs in the purge's transaction; `purged` holds source ids. Returns the changed maps' ids.

    It reads every map, since a hand edit may quote a source without naming it.
    """
    await standalone.forget(connection)
    changed = []
    for map_id in list(await connection.scalars(select(tables.maps.c.id).order_by("id"))):
        if not (stored := await maps.get(connection, map_id)):
            continue
        mask = _mask_for(stored, purged, words)
        clean = replace(
            stored,
            title=mask.text(stored.title),
            recipe=_masked(stored.recipe, mask),
            atlas=_Eraser(purged, mask, marks_in(stored.language).short).atlas(stored.atlas),
        )
        if clean != stored:
            await maps.save(connection, replace(clean, built_from=""))
            changed.append(map_id)
    return changed


async def rests_on_purged(connection: AsyncConnection, atlas: MapContent) -> bool:
    """A build that began before a purge must not write the words back after it."""
    named = {
        ground.source_id for item in items_of(atlas) for ground in item.sources if ground.quote
    }
    gone = select(purged_sources.c.id).where(purged_sources.c.id.in_(named))
    return await connection.scalar(gone.limit(1)) is not None


def _mask_for(stored: maps.StoredMap, purged: Collection[str], words: Words) -> Mask:
    def other_sources() -> Iterator[str]:
        for ground in (ground for item in items_of(stored.atlas) for ground in item.sources):
            if ground.source_id and ground.source_id not in purged:
                yield from (ground.name, ground.quote)

    edited = (
        msgspec.to_builtins(getattr(item, name))
        for item in items_of(hand_edits(stored.atlas))
        for name in item.edited
        if name in _WORDED and name != "dive"
    )
    marks, own = marks_in(stored.language), [stored.title, *strings_in(list(edited))]
    return Mask(words, marks.short, kept=[*marks, *other_sources()], own=own)


class _Eraser:
    """An id is made of its label's words, so an item that loses those gets a new one."""

    def __init__(self, purged: Collection[str], mask: Mask, mark: str) -> None:
        self._purged, self._mask, self._mark = purged, mask, mark

    def atlas(self, atlas: MapContent) -> MapContent:
        needed = hand_edits(atlas)
        ends = {node.id for node in needed.graph.nodes}
        nodes = {
            old.id: new for old in atlas.graph.nodes if (new := self._item(old, old.id in ends))
        }
        edges = []
        for old in atlas.graph.edges:
            if old.from_node in nodes and old.to_node in nodes and (edge := self._item(old, False)):
                one, other = nodes[old.from_node].id, nodes[old.to_node].id
                is_same = (one, other) == (old.from_node, old.to_node)
                id_ = edge.id if is_same else edge_id(one, edge.kind, other)
                edges.append(replace(edge, id=id_, from_node=one, to_node=other))

        def linked(item: Any) -> Any:
            return replace(item, node=nodes[item.node].id if item.node in nodes else "")

        events = filter(None, (self._item(event, False) for event in atlas.timeline.events))
        return MapContent(
            Graph(tuple(nodes.values()), tuple(edges)),
            Tree(tuple(map(linked, self._branches(atlas.tree)))),
            Timeline(tuple(map(linked, events))),
            atlas.removed,
            tuple(map(self._mask.text, atlas.notes)),
        )

    def _branches(self, tree: Tree) -> list[Branch]:
        parents: set[str | None] = set()
        kept: dict[str | None, Branch] = {}
        for old in reversed(tree.nodes):  # children first
            if new := self._item(old, old.id in parents):
                parents.add(old.parent)
                kept[old.id] = new
        return [
            replace(branch, parent=branch.parent and kept[branch.parent].id)
            for branch in reversed(kept.values())
        ]

    def _item(self, item: T, is_needed: bool) -> T | None:
        """Returns None for an item that rested on purged sources alone and bears no hand edit."""
        left = [ground for ground in item.sources if ground.source_id not in self._purged]
        is_built = item.origin != "hand" and bool(item.sources)
        # A built item is worded after its first source; a claim, after any of them.
        lost_first = is_built and item.sources[0].source_id in self._purged
        is_lost = is_built and (
            len(left) < len(item.sources) if item.origin == "claim" else not left
        )
        if is_lost and not (is_needed or is_touched(item)):
            return None
        fields: dict[str, Any] = {"sources": tuple(map(self._ground, left))}
        for name in (name for name in _WORDED if hasattr(item, name)):
            value = getattr(item, name)
            if name in item.edited or not (is_lost or lost_first):
                fields[name] = _masked(value, self._mask)
            elif name == "label":
                fields[name] = self._mark if is_lost else self._mask.text(value)
            else:
                fields[name] = value and type(value)()
        if fields.get("url", "") != getattr(item, "url", ""):
            fields["url"] = ""
        if is_lost:
            fields["origin"] = "hand"
        if is_lost or fields["label"] != item.label or self._mask.text(item.id) != item.id:
            fields["id"] = new_id("item")
        return replace(item, **fields)

    def _ground(self, ground: Ground) -> Ground:
        """Another stored source says what it says. One that is only named may be the purged one."""
        if ground.source_id:
            return ground
        url = ground.url if self._mask.text(ground.url) == ground.url else ""
        return replace(_masked(ground, self._mask), url=url)


def _masked(value: V, mask: Mask) -> V:
    return msgspec.convert(mask.json(msgspec.to_builtins(value)), type(value))
