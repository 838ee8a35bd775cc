"""An admin's work on users, tokens and groups. Users and groups are named by id or by name."""

from collections.abc import Collection

from msgspec.structs import asdict
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import BadInput, WrongState
from factdesk.contracts.people import User, UserRole
from factdesk.contracts.values import one_line
from factdesk.gateway.services.access import require_admin
from factdesk.gateway.services.accounts import add_user, sign_in_path, sign_out_everywhere
from factdesk.gateway.services.limits import checked_name, lifetime
from factdesk.store import allowances, groups, users
from factdesk.store.allowances import QUOTE_MODE, Allowance, Spent
from factdesk.store.database import Database
from factdesk.store.groups import Group
from factdesk.store.users import Account, Token

MAX_LIMIT = 10**12


class Standing(Account, frozen=True):
    allowances: tuple[Allowance, ...]  # a run needs one that admits it; with none, all is admitted
    spent: Spent


class NewAccount(Account, frozen=True):
    token: str  # is not stored, and cannot be shown again


class NewToken(Token, frozen=True):
    token: str


class Users:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def all(self, admin: User) -> list[Account]:
        require_admin(admin)
        async with self._db.read() as connection:
            return await users.accounts(connection)

    async def get(self, asker: User, who: str) -> Standing:
        async with self._db.read() as connection:
            user = await _self_or_anybody(connection, asker, who)
            [account] = await users.accounts(connection, user.id)
            granted = tuple(await allowances.of_user(connection, user.id))
            spent = await allowances.spent(connection, user.id)
        return Standing(**asdict(account), allowances=granted, spent=spent)

    async def add(self, admin: User, name: str, role: UserRole) -> NewAccount:
        require_admin(admin)
        async with self._db.write() as connection:
            user, token = await add_user(connection, name, role)
            [account] = await users.accounts(connection, user.id)
        return NewAccount(**asdict(account), token=token)

    async def change(
        self, admin: User, who: str, *, role: UserRole | None = None, disabled: bool | None = None
    ) -> Account:
        """Users are disabled, never deleted: their decisions must keep their name."""
        require_admin(admin)
        async with self._db.write() as connection:
            user = await users.find(connection, one_line(who))
            steps_down = disabled or role not in (None, "admin")
            if steps_down and await users.active_admins(connection) == [user.id]:
                raise WrongState(
                    f"{user.name} is the last admin; make another one first", code="last_admin"
                )
            if role:
                await users.set_role(connection, user, role)
            if disabled is not None and await users.set_disabled(
                connection, user, disabled=disabled
            ):
                await sign_out_everywhere(connection, user)
            return (await users.accounts(connection, user.id))[0]

    async def tokens(self, asker: User, who: str) -> list[Token]:
        async with self._db.read() as connection:
            user = await _self_or_anybody(connection, asker, who)
            return await users.api_tokens(connection, user)

    async def issue_token(self, admin: User, who: str, days: float | None = None) -> NewToken:
        """Only an admin may, or the holder of a token that expires could make one that does not."""
        require_admin(admin)
        async with self._db.write() as connection:
            user = await users.find(connection, one_line(who))
            token = await users.issue_token(connection, user, "api", lifetime(days))
            return NewToken(**asdict(await users.describe_token(connection, token)), token=token)

    async def revoke_token(self, asker: User, who: str, token_id: str) -> None:
        async with self._db.write() as connection:
            user = await _self_or_anybody(connection, asker, who)
            await users.revoke_token(connection, user, token_id)
            await sign_out_everywhere(connection, user)

    async def sign_in_link(self, asker: User, who: str) -> str:
        async with self._db.write() as connection:
            return await sign_in_path(connection, await _self_or_anybody(connection, asker, who))


async def _self_or_anybody(connection: AsyncConnection, asker: User, who: str) -> User:
    if who in (asker.id, asker.name):
        return asker
    require_admin(asker)
    return await users.find(connection, one_line(who))


class Groups:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def all(self, user: User) -> list[Group]:
        async with self._db.read() as connection:
            return await groups.visible(connection, user)

    async def get(self, user: User, group: str) -> Group:
        async with self._db.read() as connection:
            group_id = await groups.find(connection, one_line(group), seen_by=user)
            return (await groups.visible(connection, user, group_id))[0]

    async def create(self, admin: User, name: str) -> Group:
        require_admin(admin)
        async with self._db.write() as connection:
            group_id = await groups.create(connection, checked_name(name, "a group's"))
        return await self.get(admin, group_id)

    async def delete(self, admin: User, group: str) -> None:
        require_admin(admin)
        async with self._db.write() as connection:
            group_id = await groups.find(connection, one_line(group))
            if group_id == users.DEFAULT_GROUP:
                raise WrongState("new users join the default group", code="default_group")
            await groups.remove(connection, group_id)

    async def set_member(self, admin: User, group: str, who: str, *, member: bool) -> Group:
        require_admin(admin)
        async with self._db.write() as connection:
            group_id = await groups.find(connection, one_line(group))
            user = await users.find(connection, one_line(who))
            await groups.set_member(connection, group_id, user.id, member=member)
        return await self.get(admin, group_id)

    async def allow(
        self, admin: User, group: str, allowance: Allowance | None, models: Collection[str]
    ) -> Group:
        """`models` names those that the settings offer for research."""
        require_admin(admin)
        if allowance:
            _check(allowance, [*models, QUOTE_MODE])
        async with self._db.write() as connection:
            group_id = await groups.find(connection, one_line(group))
            await allowances.grant(connection, group_id, allowance)
        return await self.get(admin, group_id)


def _check(allowance: Allowance, models: list[str]) -> None:
    for name in allowance.models or ():
        if name not in models:
            raise BadInput(
                f"no model for research is named {name!r}; choose from {', '.join(models)}",
                code="no_model",
            )
    for name in ("runs_per_day", "tokens_per_day", "runs_at_once"):
        if not 0 <= (getattr(allowance, name) or 0) <= MAX_LIMIT:
            raise BadInput(f"{name} must be between 0 and {MAX_LIMIT:,}")
