"""Package versions, people's decisions on them, and the review state that follows from both."""

import time

import msgspec
from sqlalchemy import delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.decisions import Decision
from factdesk.contracts.errors import NotFound, TryLater
from factdesk.contracts.gate import Ruling, rule
from factdesk.contracts.package import Content, Package, seal
from factdesk.contracts.people import User
from factdesk.contracts.summary import summary_of
from factdesk.store import outdated, records
from factdesk.store.tables import decisions, packages, record_sources
from factdesk.store.tables import records as record_table
from factdesk.store.values import to_json, today


async def add(connection: AsyncConnection, content: Content) -> Package:
    """The record's next version."""
    record_id = content.identity.record_id
    head = await newest(connection, record_id)
    version = head.version if head else 0
    swapped = await connection.execute(
        update(record_table)
        .where(record_table.c.id == record_id, record_table.c.head_version == version)
        .values(head_version=version + 1)
    )
    if swapped.rowcount != 1:
        raise TryLater("another package version was made at the same time")
    package = seal(content, version + 1, head.digest if head else None)
    await connection.execute(
        insert(packages).values(
            record_id=record_id,
            version=package.version,
            digest=package.digest,
            parent=package.parent,
            content=to_json(content),
            created_at=time.time(),
        )
    )
    return package


async def newest(connection: AsyncConnection, record_id: str) -> Package | None:
    head = select(record_table.c.head_version).where(record_table.c.id == record_id)
    version = await connection.scalar(head)
    return await get(connection, record_id, version) if version else None


async def get(connection: AsyncConnection, record_id: str, version: int) -> Package:
    return (await as_stored(connection, record_id, version))[0]


async def as_stored(
    connection: AsyncConnection, record_id: str, version: int
) -> tuple[Package, str]:
    """Returns the package, and the JSON that its digest was made from."""
    query = select(packages).where(packages.c.record_id == record_id, packages.c.version == version)
    row = (await connection.execute(query)).first()
    if row is None:
        raise NotFound(f"record {record_id} has no package version {version}")
    content = msgspec.json.decode(row.content, type=Content)
    return Package(row.version, row.parent, row.digest, content), row.content


async def show(connection: AsyncConnection, package: Package) -> Ruling:
    """Makes it the version that its record stands on."""
    record_id = package.content.identity.record_id
    await connection.execute(delete(record_sources).where(record_sources.c.record_id == record_id))
    if cards := package.content.inputs.sources:
        rows = [{"record_id": record_id, "source_id": card.id} for card in cards]
        await connection.execute(insert(record_sources), rows)
    title = records.title_of(package.content.outputs.draft.title)
    await records.change(
        connection,
        record_id,
        package_version=package.version,
        title=title,
        summary=summary_of(package),
    )
    return await _rule_again(connection, package)


async def _rule_again(connection: AsyncConnection, package: Package) -> Ruling:
    """Keeps what lists show of the gate's ruling in step with it."""
    record_id = package.content.identity.record_id
    ruling = await ruling_on(connection, package)
    mine = [d for d in await decided(connection, record_id) if d.package_digest == package.digest]
    inbox_from: str | None = today()
    if ruling.returned:
        inbox_from = None
    elif ruling.state == "ready_for_integration" or (mine and mine[-1].action == "defer"):
        inbox_from = mine[-1].refresh_on or None
    await records.change(connection, record_id, review_state=ruling.state, inbox_from=inbox_from)
    return ruling


async def has_same_text(connection: AsyncConnection, package: Package, digest: str) -> bool:
    """Says whether `digest` names this version, or the one that a check made it from."""
    if digest != package.parent or package.version == 1:
        return digest == package.digest
    parent = await get(connection, package.content.identity.record_id, package.version - 1)
    return parent.content.outputs.draft == package.content.outputs.draft


async def checked_version(connection: AsyncConnection, record_id: str, version: int) -> int:
    """A save is stored before it is checked. This is the version with its text and its verdicts."""
    saved = await get(connection, record_id, version)
    shown = select(record_table.c.package_version).where(record_table.c.id == record_id)
    if "review" not in saved.content.unknowns.failed_checks:
        return version
    for later in range(version + 1, (await connection.scalar(shown) or 0) + 1):
        content = (await get(connection, record_id, later)).content
        if content.outputs.draft != saved.content.outputs.draft:
            break
        if not content.unknowns.failed_checks:
            return later
    return version


async def ruling_on(connection: AsyncConnection, package: Package) -> Ruling:
    changed = await outdated.among(connection, package.content.inputs.sources)
    return rule(package, await decided_up_to(connection, package), changed)


async def rule_again_on_citers(connection: AsyncConnection, source_id: str) -> None:
    """Updates the review state of a source's citers, in the transaction that adds or retires it."""
    citers = await connection.execute(
        select(record_table.c.id, record_table.c.package_version)
        .join(record_sources)
        .where(record_sources.c.source_id.in_(outdated.retired_twins(source_id)))
        .distinct()
    )
    for record_id, version in citers.all():
        await _rule_again(connection, await get(connection, record_id, version))


async def decide(
    connection: AsyncConnection, package: Package, user: User, decision: Decision
) -> Ruling:
    record_id = package.content.identity.record_id
    await connection.execute(
        insert(decisions).values(record_id=record_id, user_id=user.id, decision=to_json(decision))
    )
    return await _rule_again(connection, package)


async def decided(connection: AsyncConnection, record_id: str) -> tuple[Decision, ...]:
    rows = await connection.scalars(
        select(decisions.c.decision)
        .where(decisions.c.record_id == record_id)
        .order_by(decisions.c.position)
    )
    return tuple(msgspec.json.decode(row, type=Decision) for row in rows)


async def decided_up_to(connection: AsyncConnection, package: Package) -> tuple[Decision, ...]:
    """Returns the decisions up to this version. A later version's say nothing about this one."""
    record_id = package.content.identity.record_id
    later = set(
        await connection.scalars(
            select(packages.c.digest).where(
                packages.c.record_id == record_id, packages.c.version > package.version
            )
        )
    )
    return tuple(d for d in await decided(connection, record_id) if d.package_digest not in later)
