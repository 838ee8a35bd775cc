"""Reads a record whole for packing, and keeps the file that an imported record came in."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy import (
    Column,
    Double,
    ForeignKey,
    LargeBinary,
    Row,
    Table,
    Text,
    delete,
    insert,
    select,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import WrongState
from factdesk.contracts.package import Content
from factdesk.contracts.sources import SourceCard
from factdesk.store import sources
from factdesk.store import tables as t

imports = Table(
    "imports",
    t.metadata,
    Column("record_id", Text, ForeignKey("records.id", ondelete="CASCADE"), primary_key=True),
    Column("pack", LargeBinary, nullable=False),
    Column("created_at", Double, nullable=False),
)

AnyRow = Row[*tuple[Any, ...]]


@dataclass(frozen=True)
class StoredRecord:
    """Rows, so that JSON stays the text that it was written as."""

    record: AnyRow
    packages: Sequence[AnyRow]
    snapshots: Sequence[AnyRow]
    decisions: Sequence[str]
    messages: Sequence[str]
    runs: Sequence[AnyRow]
    events: dict[str, list[str]]  # by run


async def follow_ups(connection: AsyncConnection, record_id: str) -> list[str]:
    query = select(t.records.c.id).where(t.records.c.answers == record_id)
    return list(await connection.scalars(query.order_by(t.records.c.created_at)))


async def whole(connection: AsyncConnection, record_id: str) -> StoredRecord:
    async def rows(table: Table, order: str) -> Sequence[AnyRow]:
        query = select(table).where(table.c.record_id == record_id).order_by(table.c[order])
        return (await connection.execute(query)).all()

    record = select(t.records, t.users.c.name.label("owner")).join(t.users)
    packages, runs = await rows(t.packages, "version"), await rows(t.runs, "created_at")
    events: dict[str, list[str]] = {}
    logged = select(t.events.c.run_id, t.events.c.data).join(t.runs).order_by(t.events.c.id)
    for run_id, data in await connection.execute(logged.where(t.runs.c.record_id == record_id)):
        events.setdefault(run_id, []).append(data)
    cards = {
        card.id: card
        for package in packages
        for card in msgspec.json.decode(package.content, type=Content).inputs.sources
    }
    return StoredRecord(
        record=(await connection.execute(record.where(t.records.c.id == record_id))).one(),
        packages=packages,
        snapshots=[await _snapshot(connection, card) for card in cards.values()],
        decisions=[row.decision for row in await rows(t.decisions, "position")],
        messages=[row.message for row in await rows(t.messages, "position")],
        runs=runs,
        events=events,
    )


async def _snapshot(connection: AsyncConnection, card: SourceCard) -> AnyRow:
    query = select(t.sources.c.id, t.sources.c.structure, t.sources.c.current, t.texts.c.text)
    query = query.join(t.texts).where(t.sources.c.id == card.id, t.texts.c.digest == card.digest)
    row = (await connection.execute(query)).first()
    if row is None:
        raise WrongState(
            f"the snapshot of {card.name} is gone, so this record cannot be packed whole",
            code="source_gone",
        )
    return row


async def add_documents(
    connection: AsyncConnection, library_id: str, cards: Collection[SourceCard]
) -> None:
    """Sources from several libraries may have one name, which a library allows only once."""
    await sources.hold_texts(connection, [card.digest for card in cards])
    taken: set[str] = set()
    for document_id, card in {card.document_id: card for card in cards}.items():
        name = card.path or card.name
        name = f"{document_id}/{name}" if name in taken else name
        taken.add(name)
        row = {"id": document_id, "library_id": library_id, "name": name, "fingerprint": ""}
        await connection.execute(insert(t.documents), row)


async def keep_pack(connection: AsyncConnection, record_id: str, pack: bytes) -> None:
    await connection.execute(
        insert(imports).values(record_id=record_id, pack=pack, created_at=time.time())
    )


async def kept_pack(connection: AsyncConnection, record_id: str) -> bytes | None:
    pack: bytes | None = await connection.scalar(
        select(imports.c.pack).where(imports.c.record_id == record_id)
    )
    return pack


async def forget_packs(
    connection: AsyncConnection, record_ids: Collection[str], text_digests: Collection[str]
) -> None:
    """Deletes packs that hold purged texts, once those are gone. A pack cannot be redacted.

    Those of these records go, and any other whose history holds one of the texts.
    """
    left = select(t.texts.c.digest).where(t.texts.c.digest.in_(text_digests))
    gone = {digest.encode() for digest in {*text_digests} - {*await connection.scalars(left)}}
    for record_id in (await connection.scalars(select(imports.c.record_id))).all():
        pack = await kept_pack(connection, record_id) or b""
        # A text's file is named after its digest, and a zip file does not compress names.
        if record_id in record_ids or any(digest in pack for digest in gone):
            await connection.execute(delete(imports).where(imports.c.record_id == record_id))
