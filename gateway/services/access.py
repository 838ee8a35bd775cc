"""Who may administer, change a record that they can see, or take its sources away whole."""

from collections.abc import Collection

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import Forbidden, WrongState
from factdesk.contracts.people import User
from factdesk.store import records, rights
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
