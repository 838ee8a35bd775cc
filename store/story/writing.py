"""Stores a batch's findings. The caller's transaction also holds its lease and its done mark."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec.structs import asdict
from sqlalchemy import Row, bindparam, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.story.findings import CurrentItems, NewItem, Piece
from factdesk.contracts.story.graph import Reference
from factdesk.store.story.summaries import carry_correction
from factdesk.store.story.tables import HOLDERS, items, marks, snapshots, sources, suggestions
from factdesk.store.tables import metadata
from factdesk.store.upserts import upsert
from factdesk.store.values import to_json

T = TypeVar("T")

IDS_AT_ONCE = 5000
REFERENCES = msgspec.json.Decoder(tuple[Reference, ...])
_MOVING = ("entity", "story_line")
_COUNTED_AS = {
    "story_line": "story_lines",
    "entity": "entities",
    "relation": "relations",
    "summary": "summaries",
}


class ReviewIds(NamedTuple):
    user_id: str
    review_id: str


def in_lots(things: Iterable[T]) -> Iterator[list[T]]:
    """A statement takes only so many values."""
    listed = list(things)
    return (listed[at : at + IDS_AT_ONCE] for at in range(0, len(listed), IDS_AT_ONCE))


async def are_there(connection: AsyncConnection, pieces: Sequence[Piece]) -> bool:
    """Returns False if a record or a library was deleted after the batch had read it."""
    held = {item.holders for piece in pieces for item in piece.items}
    held |= {piece.snapshot.holders for piece in pieces if piece.snapshot}
    for name in ("records", "documents", "libraries"):
        columns = [column for column, table in HOLDERS.items() if table == name]
        ids = {getattr(holders, column) for holders in held for column in columns} - {None}
        key = metadata.tables[name].c.id
        for lot in in_lots(ids):
            if len((await connection.scalars(select(key).where(key.in_(lot)))).all()) < len(lot):
                return False
    return True


async def unstored(connection: AsyncConnection, found: Sequence[NewItem]) -> list[NewItem]:
    there: set[str] = set()
    for lot in in_lots(item.id for item in found):
        query = select(items.c.id).where(items.c.id.in_(lot), ~items.c.gone)
        there.update(await connection.scalars(query))
    return [item for item in found if item.id not in there]


async def store(
    connection: AsyncConnection, by: ReviewIds, pieces: Sequence[Piece], *, suggest: bool
) -> Counter[str]:
    """Returns how much was added, by the names of `ReviewResult`."""
    await _store_sources(connection, by, pieces)
    added = await _store_items(connection, by, [i for piece in pieces for i in piece.items])
    if suggest:
        added["suggestions"] = await _store_hints(connection, by, pieces)
    for piece in pieces:
        if piece.standing:
            await _stand(connection, piece.standing)
        if piece.text_now is not None:
            await _stand_by_text(connection, piece.line_id, piece.part.id, piece.text_now)
    await _store_marks(connection, by, pieces)
    return added


def item_row(found: NewItem) -> dict[str, Any]:
    row = asdict(found) | asdict(found.holders)
    del row["holders"], row["references"]
    return row | {"cites": to_json(found.references), "passages": to_json(found.passages)}


async def _store_sources(
    connection: AsyncConnection, by: ReviewIds, pieces: Sequence[Piece]
) -> None:
    read, kept = {}, {}
    for piece in pieces:
        if source := piece.snapshot:
            read[source.id] = {
                "id": source.id,
                "user_id": by.user_id,
                "kind": source.kind,
                "line_id": source.line_id,
                "subject_id": piece.part.id,
                "origin": source.origin,
                "review_id": by.review_id,
                "last_review_id": by.review_id,
                "length": len(source.text),
                "read_to": piece.end,
                "time": source.time,
                "read_at": time.time(),
            }
            text = None if source.kind == "document" else source.text
            kept[source.id] = {"id": source.id, "title": source.title, "text": text}
            kept[source.id] |= asdict(source.holders)
    if read:
        again = upsert(connection, sources)
        moving = {n: again.excluded[n] for n in ("last_review_id", "length", "read_to", "read_at")}
        await connection.execute(
            again.on_conflict_do_update(index_elements=["id"], set_=moving), [*read.values()]
        )
        once = upsert(connection, snapshots).on_conflict_do_nothing()
        await connection.execute(once, [*kept.values()])


async def _store_items(
    connection: AsyncConnection, by: ReviewIds, found: Sequence[NewItem]
) -> Counter[str]:
    """Entities and story lines move on. All else is history, which stays as it was written."""
    newest: dict[str, NewItem] = {}
    for item in found:
        moves = item.type in _MOVING
        if item.id not in newest or (moves and item.time >= newest[item.id].time):
            newest[item.id] = item
    stored: dict[str, Row[Any]] = {}
    for lot in in_lots(newest):
        query = select(items.c.id, items.c.time, items.c.gone, items.c.record_id)
        query = query.add_columns(
            items.c.other_record_id, items.c.own_text.is_not(None).label("own")
        )
        stored |= {
            row.id: row for row in await connection.execute(query.where(items.c.id.in_(lot)))
        }
    new: list[dict[str, Any]] = []
    changed = []
    for item in newest.values():
        row = item_row(item)
        if (was := stored.get(item.id)) is None:
            new.append(row | {"user_id": by.user_id, "review_id": by.review_id, "current": True})
        elif was.gone or (item.type in _MOVING and item.time >= was.time):
            if was.own:  # the user's words may repeat the version that they were written on
                earlier = was.record_id if was.record_id != row["record_id"] else None
                row["other_record_id"] = was.other_record_id or earlier
            if was.gone:
                row["current"] = True
            changed.append(row | {"its_id": row["id"], "gone": False})
    if new:
        await connection.execute(insert(items), new)
    for summary in (row for row in new if row["kind"] == "stage"):
        await carry_correction(connection, by.user_id, summary)
    for restored in (True, False):  # the rows of one statement must have the same columns
        if rows := [row for row in changed if ("current" in row) == restored]:
            await connection.execute(
                _CHANGE_ITEM, [{k: v for k, v in row.items() if k != "id"} for row in rows]
            )
    return Counter(
        _COUNTED_AS.get(row["type"], f"{row['kind']}s")
        for row in new
        if row["type"] != "entity_change"
    )


async def _store_hints(connection: AsyncConnection, by: ReviewIds, pieces: Sequence[Piece]) -> int:
    if not (hints := {hint.id: hint for piece in pieces[::-1] for hint in piece.hints[::-1]}):
        return 0
    given = set(
        await connection.scalars(select(suggestions.c.id).where(suggestions.c.id.in_(hints)))
    )
    places = items.c.id.in_({hint.item_id for hint in hints.values()})
    ours = select(items.c.id).where(places, items.c.review_id == by.review_id)
    fresh = set(await connection.scalars(ours))
    common = {"user_id": by.user_id, "review_id": by.review_id, "created_at": time.time()}
    rows = [
        asdict(hint) | common | {"state": "open", "grounds": to_json(hint.grounds)}
        for hint in hints.values()
        if hint.id not in given and hint.item_id in fresh
    ]
    if rows:
        await connection.execute(insert(suggestions), rows)
    return len(rows)


_CHANGE_ITEM = update(items).where(items.c.id == bindparam("its_id"))
_OUTDATE = update(suggestions).where(suggestions.c.state == "open").values(state="outdated")
_HOLDS = items.c.id.in_(bindparam("ids", expanding=True))
_STAND = (
    update(items)
    .where(items.c.line_id == bindparam("line"), items.c.passing, ~items.c.gone)
    .where(items.c.current != _HOLDS)
    .values(current=~items.c.current)
)
_SETTLE = _OUTDATE.where(
    suggestions.c.line_id == bindparam("line"),
    suggestions.c.passing,
    suggestions.c.id.not_in(bindparam("ids", expanding=True)),
)


async def _stand(connection: AsyncConnection, standing: CurrentItems) -> None:
    values = {"line": standing.line_id, "ids": sorted(standing.ids)}
    await connection.execute(_STAND, values)
    await connection.execute(_SETTLE, values)


async def _stand_by_text(
    connection: AsyncConnection, line_id: str, document_id: str, text: str
) -> None:
    rows = await connection.execute(
        select(items.c.id, items.c.line_id, items.c.current, items.c.cites)
        .where(items.c.document_id == document_id, items.c.other_document_id.is_(None))
        .where(items.c.type != "entity_change", items.c.kind != "document", ~items.c.gone)
    )
    turned = [
        row.id
        for row in rows
        if row.line_id == line_id
        and row.current != all(at.quote in text for at in REFERENCES.decode(row.cites))
    ]
    for lot in in_lots(turned):
        await connection.execute(
            update(items).where(items.c.id.in_(lot)).values(current=~items.c.current)
        )


async def forget_reading(connection: AsyncConnection, line_id: str) -> None:
    """Has every source of a story line read again."""
    await connection.execute(update(sources).where(sources.c.line_id == line_id), {"read_to": 0})


async def _store_marks(connection: AsyncConnection, by: ReviewIds, pieces: Sequence[Piece]) -> None:
    wanted = items.c.id.in_({piece.line_id for piece in pieces if piece.mark})
    there = set(await connection.scalars(select(items.c.id).where(wanted)))
    rows = [
        {"user_id": by.user_id, "subject_id": p.part.id, "line_id": p.line_id, **asdict(p.mark)}
        for p in pieces
        if p.mark and p.line_id in there
    ]
    if rows:
        again = upsert(connection, marks)
        moving = {name: again.excluded[name] for name in ("line_id", "stamp", "tally", "since")}
        await connection.execute(
            again.on_conflict_do_update(index_elements=["user_id", "subject_id"], set_=moving), rows
        )
