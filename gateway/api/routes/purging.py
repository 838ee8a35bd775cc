"""Routes that erase a document or a record for good, and show the tombstones."""

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody

from factdesk.contracts.people import User
from factdesk.gateway.api.shapes import Body, Page
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.purges import Preview, Purged, Purges
from factdesk.store.purge.tombstones import Tombstone

_DOCUMENT = "/documents/{document_id:str}/purge"
_RECORD = "/records/{record_id:str}/purge"


class PurgeOrder(Body):
    reason: str
    copies: bool | None = None  # must be said if there are any


@get(_DOCUMENT, summary="What purging a document would reach; a source id will do (admin)")
async def preview_document_purge(
    document_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Preview:
    return await Purges(desk.db).preview_document(user, document_id)


@post(_DOCUMENT, summary="Erase a document and every quote of it (admin)", status_code=200)
async def purge_document(
    document_id: FromPath[str],
    data: JSONBody[PurgeOrder],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Purged:
    purges = Purges(desk.db, desk.settings.home)
    return await purges.document(user, document_id, data.reason, copies=data.copies)


@get(_RECORD, summary="What purging a record would reach (admin)")
async def preview_record_purge(
    record_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Preview:
    return await Purges(desk.db).preview_record(user, record_id)


@post(_RECORD, summary="Erase a record, whatever its status (admin)", status_code=200)
async def purge_record(
    record_id: FromPath[str],
    data: JSONBody[PurgeOrder],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Purged:
    purges = Purges(desk.db, desk.settings.home)
    return await purges.record(user, record_id, data.reason, copies=data.copies)


@get("/tombstones", summary="What was purged: all for an admin, else what was yours")
async def list_tombstones(
    desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Page[Tombstone]:
    return Page(await Purges(desk.db).tombstones(user))


@get("/tombstones/{purged_id:str}", summary="The tombstone of a record, document or source")
async def get_tombstone(
    purged_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Tombstone:
    return await Purges(desk.db).tombstone(user, purged_id)


ROUTES = [
    preview_document_purge,
    purge_document,
    preview_record_purge,
    purge_record,
    list_tombstones,
    get_tombstone,
]
