"""Who may read a source version. Every way to its text asks here, each time that it is read."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, exists, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.people import User
from factdesk.store.libraries import IS_DELETED, shared_with
from factdesk.store.tables import documents, libraries, record_sources, records, sources
from factdesk.store.users import may_see_records_of

IDS_AT_ONCE = 5000


def may_read(
    user: User, source_id: ColumnElement[str] | str, *, or_cited: bool = True
) -> ColumnElement[bool]:
    """A library's owner reads every version. Those it is shared with read only the current one,
    since an earlier one may hold what the owner has taken out.

    `or_cited` adds the very version that a record which the user may see rests on, and no other.
    The answer to a follow-up opens nothing to anyone but its owner.
    """
    version = sources.alias()
    in_library = (
        exists()
        .where(version.c.id == source_id, documents.c.id == version.c.document_id)
        .where(libraries.c.id == documents.c.library_id)
        .where(or_(libraries.c.owner_id == user.id, version.c.current & shared_with(user.id)))
        .correlate_except(version, documents, libraries)
    )
    cited = (
        exists()
        .where(record_sources.c.source_id == source_id, records.c.id == record_sources.c.record_id)
        .where(may_see_records_of(user, records.c.owner_id))
        .where(or_(records.c.kind != "answer", records.c.owner_id == user.id))
        .correlate_except(record_sources, records)
    )
    return in_library | cited if or_cited else in_library


async def withheld(
    connection: AsyncConnection, user: User, source_ids: Collection[str], *, or_cited: bool = True
) -> set[str]:
    """Returns the stored versions that the user may not read."""
    ids, found = list(source_ids), set[str]()
    query = select(sources.c.id).where(~may_read(user, sources.c.id, or_cited=or_cited))
    for at in range(0, len(ids), IDS_AT_ONCE):
        found.update(
            await connection.scalars(query.where(sources.c.id.in_(ids[at:][:IDS_AT_ONCE])))
        )
    return found


async def answer_is_withheld(connection: AsyncConnection, user: User, record_id: str) -> bool:
    """Says whether this is another's answer that may repeat what the user may not read.

    Until it is written nobody knows what it cites, so only an admin, who may ask, follows its run.
    """
    answer = select(records.c.package_version).where(
        records.c.id == record_id, records.c.kind == "answer", records.c.owner_id != user.id
    )
    if (found := (await connection.execute(answer)).first()) is None:
        return False
    if found.package_version is None:
        return user.role != "admin"
    cited = select(record_sources.c.source_id).where(record_sources.c.record_id == record_id)
    return bool(await withheld(connection, user, list(await connection.scalars(cited))))


async def closed_libraries(
    connection: AsyncConnection, user_id: str, library_ids: Collection[str]
) -> set[str]:
    """Returns the libraries that are not the user's, shared with them, or deleted and so empty."""
    query = select(libraries.c.id).where(
        libraries.c.id.in_(library_ids), libraries.c.owner_id != user_id, ~shared_with(user_id)
    )
    return set(await connection.scalars(query.where(~IS_DELETED)))
