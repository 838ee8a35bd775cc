"""A restore brings back work, but no right that has been taken away since the backup."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Table, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.store.admin_tables import disabled_users, library_shares, share_links
from factdesk.store.tables import groups, libraries, memberships, records, tokens, users

Access = Mapping[Table, Sequence[Mapping[Any, Any]]]

# Each table that grants or denies something, with the columns that say to whom and on what.
_GRANTS = {
    tokens: {"user_id": users},
    disabled_users: {"user_id": users},
    memberships: {"user_id": users, "group_id": groups},
    library_shares: {"library_id": libraries, "group_id": groups},
    share_links: {"user_id": users, "record_id": records},
}
_PARTIES = (users, groups, libraries, records)


async def of(connection: AsyncConnection) -> Access:
    queries = {table: select(table) for table in _GRANTS}
    queries |= {table: select(table.c.id) for table in _PARTIES}
    queries[users] = select(users.c.id, users.c.role)
    return {
        table: (await connection.execute(query)).mappings().all()
        for table, query in queries.items()
    }


async def restore(connection: AsyncConnection, present: Access) -> None:
    """Between parties that both databases know, `present` decides. The rest is as in the backup."""
    if not present:
        return
    restored = await of(connection)
    in_both = {
        table: {row["id"] for row in restored[table]} & {row["id"] for row in present[table]}
        for table in _PARTIES
    }
    for table, parties in _GRANTS.items():
        rows = [
            dict(row)
            for access, decides in ((restored, False), (present, True))
            for row in access[table]
            if all(row[name] in in_both[party] for name, party in parties.items()) == decides
        ]
        await connection.execute(delete(table))
        if rows:
            await connection.execute(insert(table), rows)
    for user in present[users]:
        await connection.execute(update(users).filter_by(id=user["id"]).values(role=user["role"]))
