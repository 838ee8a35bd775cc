"""Libraries, and the named documents in them."""

import time
from collections.abc import Collection

import msgspec
from sqlalchemy import ColumnElement, and_, delete, func, insert, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.claims import Shortfall
from factdesk.contracts.errors import Forbidden, NotFound, WrongState
from factdesk.contracts.failures import StoredFailure, from_column, to_column
from factdesk.contracts.package import LibraryScope
from factdesk.contracts.people import User
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.values import Value
from factdesk.store import locks
from factdesk.store.admin_tables import library_shares
from factdesk.store.tables import documents, groups, libraries, memberships, sources, users
from factdesk.store.values import new_id

_CURRENT_SOURCE = and_(sources.c.document_id == documents.c.id, sources.c.current)

# The origins of libraries that hang on a record: what a run gathered, and its chosen materials.
RUN_ORIGIN, RECORD_ORIGIN = "run:", "record:"
_ORIGIN = func.coalesce(libraries.c.origin, "")
HANGS_ON_RECORD = _ORIGIN.startswith(RUN_ORIGIN) | _ORIGIN.startswith(RECORD_ORIGIN)
# A deleted library keeps its row, since reports go on citing its snapshots.
_DELETED_ORIGIN = "deleted:"
IS_DELETED = _ORIGIN.startswith(_DELETED_ORIGIN)


class Entry(Value, frozen=True):
    """A name in a library, with its current version if it has one."""

    document_id: str
    name: str
    fingerprint: str
    error: StoredFailure | None
    card: SourceCard | None
    skipped: StoredFailure | None = None  # the parts of that version that were not read

    @property
    def is_withdrawn(self) -> bool:
        return self.card is None and self.error is None


async def create(
    connection: AsyncConnection, owner: User, name: str, origin: str | None = None
) -> str:
    """Makes a library. With an `origin`, the owner's library for it is made once and then found."""
    same = select(libraries.c.id).where(
        libraries.c.owner_id == owner.id, libraries.c.origin == origin
    )
    if origin:
        await locks.hold(connection, "origin", [origin])
        if known := await connection.scalar(same):
            return str(known)
    library_id = new_id("lib")
    await connection.execute(
        insert(libraries).values(
            id=library_id, owner_id=owner.id, name=name, origin=origin, created_at=time.time()
        )
    )
    return library_id


def shared_with(user_id: str) -> ColumnElement[bool]:
    return libraries.c.id.in_(
        select(library_shares.c.library_id)
        .join(memberships, memberships.c.group_id == library_shares.c.group_id)
        .where(memberships.c.user_id == user_id)
    )


def _readable_by(user_id: str) -> ColumnElement[bool]:
    return or_(libraries.c.owner_id == user_id, shared_with(user_id))


async def scope(connection: AsyncConnection, owner_id: str, library_id: str) -> LibraryScope:
    """A library that this user may search and read: their own, or one shared with their group.

    Never a record's selection, whose index points at documents that may no longer be theirs.
    """
    named = (libraries.c.id == library_id) & ~_ORIGIN.startswith(RECORD_ORIGIN)
    found = await _scopes(connection, _readable_by(owner_id), named)
    if not found:
        raise NotFound(f"there is no library {library_id}")
    return found[0]


async def listed(connection: AsyncConnection, user_id: str) -> list[LibraryScope]:
    return await _scopes(connection, _readable_by(user_id), ~HANGS_ON_RECORD)


async def owned(
    connection: AsyncConnection, owner_id: str, *, library_id: str | None = None
) -> list[LibraryScope]:
    which = ~HANGS_ON_RECORD if library_id is None else libraries.c.id == library_id
    return await _scopes(connection, libraries.c.owner_id == owner_id, which)


async def _scopes(
    connection: AsyncConnection, *conditions: ColumnElement[bool]
) -> list[LibraryScope]:
    readable = (
        select(func.count())
        .select_from(documents.join(sources, _CURRENT_SOURCE))
        .where(documents.c.library_id == libraries.c.id)
        .scalar_subquery()
    )
    query = select(libraries.c.id, libraries.c.name, readable).where(~IS_DELETED, *conditions)
    rows = await connection.execute(query.order_by(libraries.c.created_at))
    return [LibraryScope(*row) for row in rows]


async def check_owner(connection: AsyncConnection, user_id: str, library_id: str) -> None:
    if not await owned(connection, user_id, library_id=library_id):
        await scope(connection, user_id, library_id)
        raise Forbidden("only the library's owner may change it", code="not_owner")


async def check_open(connection: AsyncConnection, user_id: str, library_id: str) -> None:
    """Raises unless the user may add to the library, or share it."""
    await check_owner(connection, user_id, library_id)
    if await connection.scalar(select(HANGS_ON_RECORD).where(libraries.c.id == library_id)):
        raise WrongState(
            "this library belongs to a record; use one of your own", code="library_of_record"
        )


async def rename(connection: AsyncConnection, library_id: str, name: str) -> None:
    await connection.execute(update(libraries).where(libraries.c.id == library_id), {"name": name})


async def mark_deleted(connection: AsyncConnection, library_id: str) -> None:
    """Marks a library as deleted. It gives up its origin, so its folder makes a new library."""
    await connection.execute(
        delete(library_shares).where(library_shares.c.library_id == library_id)
    )
    await connection.execute(
        update(libraries).where(libraries.c.id == library_id),
        {"origin": _DELETED_ORIGIN + library_id},
    )


async def name_if_deleted(connection: AsyncConnection, library_id: str) -> str | None:
    query = select(libraries.c.name).where(libraries.c.id == library_id, IS_DELETED)
    name: str | None = await connection.scalar(query)
    return name


async def of_deleted(connection: AsyncConnection, source_ids: Collection[str]) -> set[str]:
    """Returns the source versions whose library has been deleted."""
    query = select(sources.c.id).select_from(sources.join(documents).join(libraries))
    return set(await connection.scalars(query.where(sources.c.id.in_(source_ids), IS_DELETED)))


async def share(connection: AsyncConnection, library_id: str, group_id: str) -> None:
    await unshare(connection, library_id, group_id)
    await connection.execute(
        insert(library_shares).values(library_id=library_id, group_id=group_id)
    )


async def unshare(connection: AsyncConnection, library_id: str, group_id: str) -> None:
    await locks.hold(connection, "library", [library_id])
    await connection.execute(
        delete(library_shares).where(
            library_shares.c.library_id == library_id, library_shares.c.group_id == group_id
        )
    )


async def sharing(connection: AsyncConnection, library_id: str) -> tuple[str, tuple[str, ...]]:
    """The names of its owner, and of the groups that it is shared with."""
    owner = select(users.c.name).join(libraries).where(libraries.c.id == library_id)
    shared = select(groups.c.name).join(library_shares).order_by(groups.c.name)
    return (
        (await connection.execute(owner)).scalar_one(),
        tuple(await connection.scalars(shared.where(library_shares.c.library_id == library_id))),
    )


async def entries(
    connection: AsyncConnection, library_id: str, names: list[str] | None = None
) -> dict[str, Entry]:
    """Returns the library's documents by name. A writer holds them until its transaction ends."""
    await locks.hold(connection, "library", [library_id])
    query = (
        select(
            documents.c.id,
            documents.c.name,
            documents.c.fingerprint,
            documents.c.error,
            sources.c.card,
            sources.c.skipped,
        )
        .select_from(documents.outerjoin(sources, _CURRENT_SOURCE))
        .where(documents.c.library_id == library_id)
        .order_by(documents.c.name)
    )
    if names is not None:
        query = query.where(documents.c.name.in_(names))
    return {
        name: Entry(
            id_,
            name,
            mark,
            from_column(error),
            card and msgspec.json.decode(card, type=SourceCard),
            from_column(skipped),
        )
        for id_, name, mark, error, card, skipped in await connection.execute(query)
    }


async def note_file(
    connection: AsyncConnection,
    library_id: str,
    name: str,
    known: Entry | None,
    fingerprint: str,
    error: StoredFailure | None,
) -> str:
    """Records what was last offered under a name, and returns the document's id."""
    values = {"fingerprint": fingerprint, "error": to_column(error)}
    if known:
        await connection.execute(
            update(documents).where(documents.c.id == known.document_id), values
        )
        return known.document_id
    document_id = new_id("doc")
    await connection.execute(
        insert(documents), {"id": document_id, "library_id": library_id, "name": name, **values}
    )
    return document_id


async def name_of(connection: AsyncConnection, library_id: str, document_id: str) -> str:
    name = await connection.scalar(
        select(documents.c.name).where(
            documents.c.library_id == library_id, documents.c.id == document_id
        )
    )
    if name is None:
        raise NotFound(f"there is no document {document_id}")
    return str(name)


async def shortfalls(connection: AsyncConnection, library_id: str) -> list[Shortfall]:
    """The files, and parts of files, that a search of this library cannot see."""
    rows = await connection.execute(
        select(documents.c.name, documents.c.error, sources.c.skipped)
        .select_from(documents.outerjoin(sources, _CURRENT_SOURCE))
        .where(documents.c.library_id == library_id)
        .where(documents.c.error.is_not(None) | sources.c.skipped.is_not(None))
        .order_by(documents.c.name)
    )
    return [
        Shortfall(
            "file_unread" if error else "file_partly_read",
            name,
            from_column(error or skipped) or "",
        )
        for name, error, skipped in rows
    ]
