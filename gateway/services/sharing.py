"""Who may read a record, and read-only links to its report."""

from msgspec.structs import asdict

from factdesk.contracts.people import User
from factdesk.gateway.render.dossier import Dossier
from factdesk.gateway.services.access import own_record
from factdesk.gateway.services.limits import lifetime
from factdesk.gateway.services.reports import dossier_of
from factdesk.store import packages, records, share_links, users
from factdesk.store.database import Database
from factdesk.store.share_links import Link

SHARED_PATH = "/shared"


class NewLink(Link, frozen=True):
    path: str  # holds the token, which is not stored and cannot be shown again


class Sharing:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def share(
        self, user: User, record_id: str, version: int | None = None, days: float | None = None
    ) -> NewLink:
        async with self._db.write() as connection:
            record = await own_record(connection, user, record_id)
            await dossier_of(connection, record, version)  # there must be something to show
            link, token = await share_links.make(
                connection, user, record_id, version, lifetime(days)
            )
        return NewLink(**asdict(link), path=f"{SHARED_PATH}/{token}")

    async def links(self, user: User, record_id: str) -> list[Link]:
        async with self._db.read() as connection:
            await records.visible(connection, user, record_id)
            return await share_links.of_record(connection, record_id)

    async def readers(self, user: User, record_id: str) -> list[User]:
        """Returns who may read the record, its owner first. Links come on top of these."""
        async with self._db.read() as connection:
            owner_id = (await records.visible(connection, user, record_id)).owner_id
            return [
                await users.find(connection, owner_id),
                *await users.readers_of(connection, owner_id),
            ]

    async def revoke(self, user: User, record_id: str, link_id: str) -> None:
        async with self._db.write() as connection:
            await own_record(connection, user, record_id)
            await share_links.revoke(connection, record_id, link_id)

    async def open(self, token: str) -> Dossier:
        """Returns a link's dossier with no snapshots: a link shows quotes, never whole sources."""
        async with self._db.read() as connection:
            link = await share_links.opened_by(connection, token)
            record = await records.get(connection, link.record_id)
            version = link.version and await packages.checked_version(
                connection, record.id, link.version
            )
            return await dossier_of(connection, record, version)
