"""What a purge would reach. It reads every record, since a purge is rare and must miss nothing."""

from collections.abc import Collection, Iterable, Sequence

import msgspec
from sqlalchemy import ColumnElement, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import NotFound
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.states import LIVE_RUN
from factdesk.contracts.task import Task
from factdesk.contracts.values import Value, text_digest
from factdesk.store.libraries import RUN_ORIGIN
from factdesk.store.tables import (
    documents,
    libraries,
    messages,
    packages,
    records,
    runs,
    sources,
    users,
    work_items,
)
from factdesk.store.values import to_json

IDS_AT_ONCE = 200  # SQLite limits the depth of an expression


class Target(Value, frozen=True):
    """A document or a record that would go."""

    id: str
    name: str
    owner_id: str
    owner: str


class Affected(Value, frozen=True):
    target: Target
    library_id: str
    origin: str | None
    cards: tuple[SourceCard, ...]  # of every version


async def document(connection: AsyncConnection, id_: str) -> Affected:
    """Finds a document by its own id, or by one of its versions', which is what a report shows."""
    by_source = select(sources.c.document_id).where(sources.c.id == id_)
    found = await connection.execute(
        select(documents.c.id, documents.c.name, users.c.id, users.c.name)
        .add_columns(libraries.c.id, libraries.c.origin)
        .select_from(documents.join(libraries).join(users))
        .where(or_(documents.c.id == id_, documents.c.id.in_(by_source)))
    )
    if (row := found.first()) is None:
        raise NotFound(f"there is no document {id_}")
    stored = await connection.scalars(select(sources.c.card).where(sources.c.document_id == row[0]))
    cards = tuple(msgspec.json.decode(card, type=SourceCard) for card in stored)
    return Affected(Target(*row[:4]), row[4], row[5], cards)


async def copies_of(connection: AsyncConnection, original: Affected) -> list[Affected]:
    """Documents in any library that share a text or an address with it, or with such a copy."""
    found = [original]
    for known in found:  # grows as it is read
        digests = {card.digest for card in known.cards} - {text_digest("")}
        addresses = {f'"url":{to_json(card.url)}' for card in known.cards if card.url}
        alike = or_(sources.c.text_digest.in_(digests), *_holding(sources.c.card, addresses))
        seen = {each.target.id for each in found}
        ids = set(await connection.scalars(select(sources.c.document_id).where(alike)))
        found += [await document(connection, id_) for id_ in sorted(ids - seen)]
    return found[1:]


async def record_and_versions(connection: AsyncConnection, record_id: str) -> list[Target]:
    """The record first, then its other versions, which began with the same task."""
    root = select(records.c.root_record_id).where(records.c.id == record_id)
    rows = await connection.execute(
        select(records.c.id, records.c.title, users.c.id, users.c.name)
        .join(users)
        .where(records.c.root_record_id.in_(root))
        .where(or_(records.c.id == record_id, records.c.kind == "research"))
        .order_by(records.c.id != record_id, records.c.version_no)
    )
    if not (found := [Target(*row) for row in rows]):
        raise NotFound(f"there is no record {record_id}")
    return found


async def records_holding(connection: AsyncConnection, doomed: Sequence[Affected]) -> list[str]:
    """Returns the records that found, cited, chose or named one. An answer counts as its record."""
    ids = [card.id for each in doomed for card in each.cards]
    ids += [each.target.id for each in doomed]  # a grid has a row for a document, cited or not
    item = work_items.c
    holders = (
        (select(records.c.id), (records.c.task, records.c.plan, records.c.held)),
        (select(packages.c.record_id), (packages.c.content,)),
        (select(messages.c.record_id), (messages.c.message,)),
        (select(runs.c.record_id), (runs.c.brief, runs.c.revision)),
        (select(runs.c.record_id).join(work_items), (item.source_ids, item.request, item.result)),
    )
    found: set[str] = set()
    for at in range(0, len(ids), IDS_AT_ONCE):
        for query, columns in holders:
            tests = (test for each in columns for test in _holding(each, ids[at:][:IDS_AT_ONCE]))
            found.update(await connection.scalars(query.where(or_(*tests)).distinct()))
    for each in doomed:
        # A brief names the files that could not be read, and a library named after its one file.
        named = runs.c.brief.contains(each.library_id, autoescape=True) & runs.c.brief.contains(
            to_json(each.target.name), autoescape=True
        )
        gathered = runs.c.id == (each.origin or "").removeprefix(RUN_ORIGIN)
        found.update(await connection.scalars(select(runs.c.record_id).where(named | gathered)))
    hung = await connection.execute(
        select(records.c.id, records.c.answers).where(records.c.answers.is_not(None))
    )
    parents = dict(hung.all())
    found = {parents.get(id_, id_) for id_ in found}
    return sorted(found | await _wished_from(connection, found))


async def _wished_from(connection: AsyncConnection, record_ids: Collection[str]) -> set[str]:
    """Later versions carry the wishes of a conversation, and a wish may quote the report."""
    rows = await connection.execute(
        select(records.c.id, records.c.parent_record_id, records.c.task)
        .where(records.c.parent_record_id.is_not(None))
        .order_by(records.c.version_no)
    )
    found: set[str] = set()
    for id_, parent, task in rows:
        descends = parent in record_ids or parent in found
        if descends and msgspec.json.decode(task, type=Task).guidance:
            found.add(id_)
    return found


async def runs_searching(connection: AsyncConnection, library_ids: Collection[str]) -> set[str]:
    """A search under way may have read the document, and would store what it found."""
    live = await connection.execute(
        select(runs.c.id, runs.c.brief).where(runs.c.status.in_(LIVE_RUN), runs.c.kind != "plan")
    )
    return {run_id for run_id, brief in live if any(id_ in brief for id_ in library_ids)}


def _holding(column: ColumnElement[str], needles: Iterable[str]) -> list[ColumnElement[bool]]:
    return [column.contains(needle, autoescape=True) for needle in needles]
