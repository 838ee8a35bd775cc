"""Reading what a record has produced."""

import json

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import WrongState
from factdesk.contracts.gate import rule
from factdesk.contracts.people import User
from factdesk.contracts.report import Report
from factdesk.gateway.render.dossier import Dossier
from factdesk.gateway.services.access import require_snapshots
from factdesk.store import outdated, packages, records, sources
from factdesk.store.database import Database
from factdesk.store.records import Record


class Reports:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def report(self, user: User, record_id: str) -> Report:
        dossier = await self.dossier(user, record_id)
        return dossier.report

    async def dossier(
        self, user: User, record_id: str, version: int | None = None, *, with_sources: bool = False
    ) -> Dossier:
        """Returns the dossier of the version that the record stands on, unless another is named."""
        async with self._db.read() as connection:
            record = await records.visible(connection, user, record_id)
            dossier = await dossier_of(connection, record, version, with_sources=with_sources)
            signed = dossier.ruling.accepted
            if not (signed and signed.person == user.name):  # a signer keeps what they signed
                ids = [source.card.id for source in dossier.sources]
                await require_snapshots(connection, user, record, ids)
        return dossier


async def dossier_of(
    connection: AsyncConnection,
    record: Record,
    version: int | None = None,
    *,
    with_sources: bool = False,
) -> Dossier:
    version = version or record.package_version
    if version is None:
        raise WrongState(f"this record has no report; it is {record.status}", code="no_report")
    package, stored = await packages.as_stored(connection, record.id, version)
    cards = package.content.inputs.sources if with_sources else ()
    decisions = await packages.decided_up_to(connection, package)
    changed = await outdated.among(connection, package.content.inputs.sources)
    return Dossier(
        package=package,
        stored_content=json.loads(stored),
        ruling=rule(package, decisions, changed),
        decisions=decisions,
        sources=[await sources.get(connection, card.id) for card in cards],
        outdated=changed,
    )
