"""Groups and their members."""

from sqlalchemy import ColumnElement, delete, insert, select, true
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import BadInput, NotFound
from factdesk.contracts.people import User
from factdesk.contracts.values import Value
from factdesk.store import allowances, locks
from factdesk.store.allowances import Allowance
from factdesk.store.tables import groups, memberships, users
from factdesk.store.users import DEFAULT_GROUP
from factdesk.store.values import new_id


class Group(Value, frozen=True):
    id: str
    name: str
    members: tuple[str, ...]  # their names
    allowance: Allowance | None


async def create(connection: AsyncConnection, name: str) -> str:
    await locks.hold(connection, "group", [name])
    if await connection.scalar(select(groups.c.id).where(groups.c.name == name)):
        raise BadInput(f"there is already a group named {name}", code="name_taken")
    group_id = new_id("grp")
    await connection.execute(insert(groups).values(id=group_id, name=name))
    return group_id


async def find(connection: AsyncConnection, id_or_name: str, *, seen_by: User | None = None) -> str:
    among = select(groups.c.id).where(_seen_by(seen_by) if seen_by else true())
    for column in (groups.c.id, groups.c.name):
        if group_id := await connection.scalar(among.where(column == id_or_name)):
            return str(group_id)
    raise NotFound(f"there is no group {id_or_name}")


async def visible(
    connection: AsyncConnection, user: User, group_id: str | None = None
) -> list[Group]:
    which = [_seen_by(user), groups.c.id == group_id] if group_id else [_seen_by(user)]
    members: dict[str, list[str]] = {}
    for id_, name in await connection.execute(
        select(groups.c.id, users.c.name)
        .select_from(groups.join(memberships).join(users))
        .where(*which)
        .order_by(users.c.name)
    ):
        members.setdefault(id_, []).append(name)
    granted = await allowances.of_groups(connection)
    rows = await connection.execute(select(groups).where(*which).order_by(groups.c.name))
    return [Group(r.id, r.name, tuple(members.get(r.id, ())), granted.get(r.id)) for r in rows]


async def remove(connection: AsyncConnection, group_id: str) -> None:
    await connection.execute(delete(groups).where(groups.c.id == group_id))


async def set_member(
    connection: AsyncConnection, group_id: str, user_id: str, *, member: bool
) -> None:
    """Whoever joins a group leaves the default one, or every team would see every other."""
    await locks.hold(connection, "group", {group_id, DEFAULT_GROUP})
    row = {"group_id": group_id, "user_id": user_id}
    await connection.execute(delete(memberships).filter_by(**row))
    if member:
        await connection.execute(
            delete(memberships).filter_by(group_id=DEFAULT_GROUP, user_id=user_id)
        )
        await connection.execute(insert(memberships), row)


def _seen_by(user: User) -> ColumnElement[bool]:
    """An admin sees every group; anybody else, their own."""
    if user.role == "admin":
        return true()
    mine = memberships.alias()
    return groups.c.id.in_(select(mine.c.group_id).where(mine.c.user_id == user.id))
