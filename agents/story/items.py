"""Makes the items that one source gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from factdesk.agents.story.wording import Wording, short
from factdesk.agents.text.normal import fold
from factdesk.contracts.language import language_of
from factdesk.contracts.story.findings import NewItem, Snapshot, story_id
from factdesk.contracts.story.graph import (
    ChangeKind,
    ItemKind,
    ItemType,
    Passage,
    Reference,
    RelationKind,
)


@dataclass(frozen=True)
class ItemBuilder:
    user_id: str
    source: Snapshot

    def id(self, prefix: str, *parts: object) -> str:
        """Within the source's story line; in a library's, within the document."""
        held = self.source.holders
        within = self.source.line_id if held.record_id else held.document_id or held.library_id
        return story_id(prefix, self.user_id, within, *parts)

    def item(
        self,
        id_: str,
        type_: ItemType,
        kind: ItemKind,
        title: str,
        text: str = "",
        at: Reference | None = None,
        **more: Any,
    ) -> NewItem:
        source = self.source
        at = at or source.saying()
        given = {"holders": source.holders, "time": source.time, "references": (at,)}
        if source.kind == "document":
            document_id = source.holders.document_id or ""
            place = Passage(source.origin, document_id, source.title, at.start, at.end, at.quote)
            given["passages"] = (place,)
        fields: dict[str, Any] = given | more
        return NewItem(id_, type_, kind, source.line_id, title=short(title), text=text, **fields)

    def change(self, entity: NewItem, kind: ChangeKind, title: str) -> list[NewItem]:
        """The entity as it now stands, and the entry in its history."""
        entity = replace(entity, state=kind, time=self.source.time)
        entry = replace(
            entity,
            id=self.id("chg", entity.id, self.source.id, kind),
            type="entity_change",
            kind=kind,
            title=short(title),
            from_id=entity.id,
            state=None,
            key=None,
            passing=False,
        )
        return [entity, entry]

    def relation(
        self, kind: RelationKind, from_id: str, to_id: str, title: str, *parts: object, **more: Any
    ) -> NewItem:
        id_ = self.id("rel", kind, from_id, to_id, *parts)
        return self.item(id_, "relation", kind, title, from_id=from_id, to_id=to_id, **more)

    def name(self, name: str, at: Reference, **more: Any) -> Sequence[NewItem]:
        """Its key finds namesakes elsewhere, which are linked for a person to check."""
        key = story_id("name", self.user_id, fold(name))
        id_ = self.id("ent", "name", fold(name))
        entity = self.item(
            id_, "entity", "name", name, at.quote, at, basis="inference", key=key, **more
        )
        say = Wording(language_of(at.quote))
        entity, entry = self.change(entity, "proposed", say("named", self.source.title))
        return entity, replace(entry, id=self.id("chg", id_))
