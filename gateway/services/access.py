"""The checks that services share: who may act, and whether a record and its sources allow it."""

from collections.abc import Collection

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.draft import claims_cited
from factdesk.contracts.errors import Forbidden, WrongState
from factdesk.contracts.orders import Brief, Revision
from factdesk.contracts.people import User
from factdesk.contracts.reliance import has_sources
from factdesk.store import libraries, records, rights
from factdesk.store.records import Record


async def own_record(connection: AsyncConnection, user: User, record_id: str) -> Record:
    """Runs read the owner's libraries, so an editor who sees a record may still not run it."""
    record = await records.visible(connection, user, record_id, lock=True)
    if record.owner_id != user.id and user.role != "admin":
        raise Forbidden("only the record's owner or an admin may do this")
    return record


async def require_snapshots(
    connection: AsyncConnection, user: User, record: Record, source_ids: Collection[str]
) -> None:
    """A record's owner was given all that it ever cited. Others only what it cites now."""
    if record.owner_id != user.id and await rights.withheld(connection, user, source_ids):
        raise Forbidden(
            "this would hold a whole file that the record no longer cites; ask the record's owner",
            code="source_withheld",
        )


def require_idle(record: Record) -> None:
    if record.status == "running":
        raise WrongState("this record is already running", code="already_running")


def require_admin(user: User) -> None:
    if user.role != "admin":
        raise Forbidden("only an admin may do this", code="admin_only")


async def require_shared(
    connection: AsyncConnection, owner_id: str, library_ids: Collection[str]
) -> None:
    """Raises WrongState if one of a record's libraries is no longer shared with its owner."""
    if closed := await rights.closed_libraries(connection, owner_id, library_ids):
        raise WrongState(
            f"the library {min(closed)} is no longer shared with this record's owner, so nothing "
            "was changed; ask for it to be shared again, or start a new record on other sources",
            code="library_unshared",
        )


async def require_sources(
    connection: AsyncConnection, record: Record, brief: Brief, revision: Revision | None
) -> None:
    """A run that could only empty a report, or the sections that it is to rewrite, is refused."""
    if record.package_version is None or brief.kind == "plan" or (revision and not revision.search):
        return
    outside = has_sources(brief.task.changed(library_ids=(), materials=()))
    is_gone = has_sources(record.task) and not outside
    is_gone &= not any(scope.documents for scope in brief.libraries)
    if revision and not is_gone:
        base = revision.base
        cited = claims_cited([s for s in base.outputs.draft.sections if s.id in revision.rewrite])
        ids = {each.source_id for c in base.ledger if c.id in cited for each in c.citations}
        is_gone = bool(ids) and ids <= await libraries.of_deleted(connection, ids)
    if is_gone:
        raise WrongState(
            "the sources of this text are deleted or no longer shared, so it stays as it is; "
            "edit it, or start a new record on other sources",
            code="sources_gone",
        )
