"""What a review needs to know of one record or document, and of what it made of them before."""

from collections.abc import Collection

import msgspec
from sqlalchemy import bindparam, exists, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.decisions import Decision
from factdesk.contracts.people import User
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.story.findings import Holders
from factdesk.contracts.values import Value
from factdesk.store.rights import may_read
from factdesk.store.story import tables as story
from factdesk.store.story.rights import may_read_document, may_read_library
from factdesk.store.story.unread import json_field
from factdesk.store.tables import (
    decisions,
    documents,
    libraries,
    packages,
    record_sources,
    records,
    runs,
    sources,
    texts,
)
from factdesk.store.users import may_see_records_of

_LINE_LOST = select(
    exists().where(story.sources.c.line_id == bindparam("line"), story.sources.c.read_to > 0)
    & ~exists().where(story.items.c.id == bindparam("line"))
)


class RecordVersion(Value, frozen=True):
    """One version of a record."""

    id: str
    root_record_id: str
    version_no: int
    package_version: int
    title: str
    updated_at: float


class PackageVersion(Value, frozen=True):
    version: int
    digest: str
    time: float
    final: bool  # the last that a finished run made, not a draft on the way


class ReadPosition(Value, frozen=True):
    """How far a source has been read."""

    read_to: int
    length: int
    last_review_id: str
    time: float
    kept: bool  # false once a purge has taken its text


class FiledDocument(Value, frozen=True):
    library_id: str
    library: str
    is_owner: bool
    cards: tuple[SourceCard, ...]  # of every version, the oldest first
    withheld: frozenset[str]  # the ids of those that the user may not read
    present: bool


async def record_versions(
    connection: AsyncConnection, user: User, record_id: str
) -> list[RecordVersion]:
    """Returns the record's versions that have a report, the oldest first."""
    named = records.alias()
    root = select(named.c.root_record_id).where(named.c.id == record_id).scalar_subquery()
    owner = select(named.c.owner_id).where(named.c.id == record_id).scalar_subquery()
    rows = await connection.execute(
        select(*(records.c[name] for name in RecordVersion.__struct_fields__))
        .where(records.c.kind == "research", records.c.owner_id == owner)
        .where(records.c.root_record_id == root, may_see_records_of(user, records.c.owner_id))
        .order_by(records.c.version_no, records.c.id)
    )
    return [RecordVersion(*row) for row in rows if row.package_version]


async def package_versions(
    connection: AsyncConnection, record: RecordVersion
) -> list[PackageVersion]:
    run_id = json_field(packages.c.content, "identity", "run_id")
    query = select(packages.c.version, packages.c.digest, packages.c.created_at).where(
        packages.c.record_id == record.id, packages.c.version <= record.package_version
    )
    if record.package_version == 1:
        return [
            PackageVersion(row[0], row[1], row[2], final=True)
            for row in await connection.execute(query)
        ]
    rows = (await connection.execute(query.add_columns(run_id).order_by(packages.c.version))).all()
    stopped = select(runs.c.id).where(runs.c.record_id == record.id, runs.c.status != "completed")
    unfinished = set(await connection.scalars(stopped))
    return [
        PackageVersion(
            row[0],
            row[1],
            row[2],
            after is None or (after[3] != row[3] and row[3] not in unfinished),
        )
        for row, after in zip(rows, [*rows[1:], None], strict=True)
    ]


async def decided(
    connection: AsyncConnection, record_ids: Collection[str]
) -> list[tuple[str, Decision]]:
    rows = await connection.execute(
        select(decisions.c.record_id, decisions.c.decision)
        .where(decisions.c.record_id.in_(record_ids))
        .order_by(decisions.c.position)
    )
    return [(id_, msgspec.json.decode(stored, type=Decision)) for id_, stored in rows]


async def filed(connection: AsyncConnection, user: User, document_id: str) -> FiledDocument | None:
    found = await connection.execute(
        select(libraries.c.id, libraries.c.name, libraries.c.owner_id)
        .add_columns(sources.c.card, sources.c.current)
        .add_columns(may_read(user, sources.c.id).label("allowed"))
        .select_from(documents.join(libraries).join(sources))
        .where(documents.c.id == document_id, may_read_library(user))
        .order_by(sources.c.version)
    )
    if not (rows := found.all()):
        return None
    cards = tuple(msgspec.json.decode(row.card, type=SourceCard) for row in rows)
    withheld = frozenset(card.id for card, row in zip(cards, rows, strict=True) if not row.allowed)
    first = rows[0]
    return FiledDocument(
        first.id, first.name, first.owner_id == user.id, cards, withheld, rows[-1].current
    )


async def can_read(connection: AsyncConnection, user: User, document_id: str) -> bool:
    return bool(await connection.scalar(select(may_read_document(user, document_id))))


async def seen(connection: AsyncConnection, user: User, subject_id: str) -> dict[str, ReadPosition]:
    read, kept = story.sources.c, story.snapshots.c
    rows = await connection.execute(
        select(read.id, read.read_to, read.length, read.last_review_id, read.time)
        .add_columns(kept.id.is_not(None))
        .select_from(story.sources.outerjoin(story.snapshots))
        .where(read.subject_id == subject_id, read.user_id == user.id)
    )
    return {row[0]: ReadPosition(*row[1:]) for row in rows}


async def wordings(connection: AsyncConnection, line_id: str) -> dict[str, str]:
    """Maps every wording that a line's claims have had to the claim's id."""
    item = story.items.c
    rows = await connection.execute(
        select(item.text, item.from_id)
        .where(item.line_id == line_id, item.type == "entity_change", ~item.gone)
        .order_by(item.time, item.id)
    )
    return {text: id_ for text, id_ in rows}  # noqa: C416


async def is_line_lost(connection: AsyncConnection, line_id: str) -> bool:
    """Says whether sources have been read for a story line that is no longer there."""
    return bool(await connection.scalar(_LINE_LOST, {"line": line_id}))


async def text_of(connection: AsyncConnection, source_id: str) -> str:
    query = select(texts.c.text).join(sources).where(sources.c.id == source_id)
    return await connection.scalar(query) or ""


async def current_source_id(connection: AsyncConnection, document_id: str) -> str | None:
    query = select(sources.c.id).where(sources.c.document_id == document_id, sources.c.current)
    found: str | None = await connection.scalar(query)
    return found


async def drawn_on(connection: AsyncConnection, held: Holders) -> list[str]:
    """The library snapshots whose words something with these holders may repeat."""
    cited = select(record_sources.c.source_id).where(
        record_sources.c.record_id.in_(
            [id_ for id_ in (held.record_id, held.other_record_id) if id_]
        )
    )
    own = select(sources.c.id).where(
        sources.c.document_id.in_([i for i in (held.document_id, held.other_document_id) if i])
    )
    return sorted(await connection.scalars(cited.union(own)))


async def is_mirror(connection: AsyncConnection, library_id: str) -> bool:
    """Says whether the library follows files on disk."""
    origin = select(libraries.c.origin).where(libraries.c.id == library_id)
    return bool(await connection.scalar(origin))
