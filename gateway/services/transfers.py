"""Packs a record whole, and makes a new record from such a pack."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.reading import passages_of
from factdesk.contracts.errors import Forbidden, NotFound, WrongState
from factdesk.contracts.package import LibraryScope
from factdesk.contracts.passages import Passage
from factdesk.contracts.people import User
from factdesk.contracts.phrases import phrase
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.values import one_line
from factdesk.gateway.services.access import require_snapshots
from factdesk.gateway.services.libraries import MAX_NAME_CHARACTERS
from factdesk.gateway.services.records import admitted
from factdesk.gateway.services.runs import Runs
from factdesk.gateway.transfer import importing
from factdesk.gateway.transfer.importing import PackContents
from factdesk.gateway.transfer.opening import Pack
from factdesk.gateway.transfer.packing import Packer
from factdesk.store import libraries, records, rights, sources, transfers, versions
from factdesk.store.database import Database
from factdesk.store.records import Record


class Transfers:
    def __init__(self, db: Database, runs: Runs) -> None:
        self._db, self._runs = db, runs

    async def pack(self, user: User, record_id: str) -> bytes:
        packer = Packer()
        async with self._db.read() as connection:
            record = await records.visible(connection, user, record_id)
            if record.status == "running":
                raise WrongState("this record is running", code="already_running")
            for id_ in (record_id, *await transfers.follow_ups(connection, record_id)):
                if not await rights.answer_is_withheld(connection, user, id_):
                    await packer.add_record(connection, id_)
            await require_snapshots(connection, user, record, packer.source_ids)
            if came_in := await transfers.kept_pack(connection, record_id):
                _require_importer(user, record)
        if came_in:
            await asyncio.to_thread(lambda: packer.add_pack(Pack(came_in)))
        return await asyncio.to_thread(packer.zipped)

    async def unpack(self, user: User, data: bytes) -> Record:
        """Imports a pack, all or nothing. The record's latest run checks its report, if any."""
        arrival, passages = await asyncio.to_thread(_examined, data)
        cards = importing.local_cards([source.card for source in arrival.sources])
        async with self._db.write() as connection:
            library = await _library(connection, user, arrival, cards, passages) if cards else None
            task = await admitted(connection, user, importing.local_task(arrival.task, library))
            record_id = await records.create(connection, user.id, task)
            await transfers.keep_pack(connection, record_id, data)
            if arrival.plan:
                await records.set_plan(connection, record_id, arrival.plan)
            if arrival.content:
                content = importing.local_content(
                    arrival.content, arrival.digest, record_id, library, cards
                )
                await self._runs.save(connection, await records.get(connection, record_id), content)
            return await records.get(connection, record_id)

    async def origin(self, user: User, record_id: str) -> bytes:
        """The pack that the record was imported from, as it came."""
        record, data = await self._imported(user, record_id)
        _require_importer(user, record)
        return data

    async def _imported(self, user: User, record_id: str) -> tuple[Record, bytes]:
        async with self._db.read() as connection:
            record = await records.visible(connection, user, record_id)
            if data := await transfers.kept_pack(connection, record_id):
                return record, data
        raise NotFound(f"record {record_id} has no imported history", code="not_imported")

    async def history(self, user: User, record_id: str) -> list[dict[str, Any]]:
        """The chronicles in that pack: what it says of itself, which nobody here vouches for."""

        def chronicles(data: bytes) -> list[dict[str, Any]]:
            return [msgspec.json.decode(msgspec.json.encode(c)) for c in Pack(data).chronicles()]

        return await asyncio.to_thread(chronicles, (await self._imported(user, record_id))[1])

    async def earlier_content(self, user: User, record_id: str, digest: str) -> bytes:
        """The content of a package version in that history, byte for byte."""

        def content(data: bytes) -> bytes:
            pack = Pack(data)
            for version in (v for chronicle in pack.chronicles() for v in chronicle.versions):
                if version.digest == digest:
                    return pack.read(version.file)
            raise NotFound(f"the imported history has no package {digest}")

        return await asyncio.to_thread(content, (await self._imported(user, record_id))[1])


def _require_importer(user: User, record: Record) -> None:
    if record.owner_id != user.id:
        raise Forbidden(
            "an imported pack holds every file that the record ever cited; ask the record's owner",
            code="source_withheld",
        )


def _examined(data: bytes) -> tuple[PackContents, dict[str, list[Passage]]]:
    """All the slow work, before the transaction."""
    pack = Pack(data)
    pack.check()
    arrival = importing.arrival_of(pack)
    passages = {
        source.card.id: passages_of(source.card.path or source.card.name, source.document)
        for source in arrival.sources
        if source.card.id not in arrival.replaced
    }
    return arrival, passages


async def _library(
    connection: AsyncConnection,
    user: User,
    arrival: PackContents,
    cards: Mapping[str, SourceCard],
    passages: Mapping[str, Sequence[Passage]],
) -> LibraryScope:
    """Reports print its name, so that says where the sources are from."""
    label = phrase("record.imported_library", arrival.task.report_language)
    name = (label + one_line(arrival.task.topic or arrival.task.question))[:MAX_NAME_CHARACTERS]
    library_id = await libraries.create(connection, user, name)
    await transfers.add_documents(connection, library_id, cards.values())
    for source in arrival.sources:
        card, old_id = cards[source.card.id], source.card.id
        if old_id in arrival.replaced:
            await sources.add(connection, card, source.document)
            await sources.retire(connection, card.id)
        else:
            await versions.publish(
                connection, library_id, card, source.document, passages[old_id], None
            )
    return await libraries.scope(connection, user.id, library_id)
