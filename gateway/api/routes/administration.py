"""Routes for users, tokens and groups. `who` and `group` take an id or a name."""

from litestar import delete, get, patch, post, put
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody

from factdesk.contracts.people import User, UserRole
from factdesk.gateway.api.idempotency import SHOWS_SECRET
from factdesk.gateway.api.shapes import Body, Page
from factdesk.gateway.services.administration import Groups, NewAccount, NewToken, Standing, Users
from factdesk.gateway.services.desk import Desk
from factdesk.store.allowances import Allowance
from factdesk.store.groups import Group
from factdesk.store.users import Account, Token

_USER = "/users/{who:str}"
_GROUP = "/groups/{group:str}"
_MEMBER = _GROUP + "/members/{who:str}"


class NewUser(Body):
    name: str
    role: UserRole = "researcher"


class UserChange(Body):
    role: UserRole | None = None
    disabled: bool | None = None


class TokenWishes(Body):
    days: float | None = None


class NewGroup(Body):
    name: str


class NewAllowance(Body):
    allowance: Allowance | None


@get("/me", summary="Your role, groups and allowances, and what you have used")
async def get_me(desk: NamedDependency[Desk], user: NamedDependency[User]) -> Standing:
    return await Users(desk.db).get(user, user.id)


@get("/users", summary="List users (admin)")
async def list_users(desk: NamedDependency[Desk], user: NamedDependency[User]) -> Page[Account]:
    return Page(await Users(desk.db).all(user))


@post("/users", summary="Add a user; the token is shown only now (admin)", opt={SHOWS_SECRET: True})
async def add_user(
    data: JSONBody[NewUser], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> NewAccount:
    return await Users(desk.db).add(user, data.name, data.role)


@get(_USER, summary="A user, with their allowances and use (admin, or yourself)")
async def get_user(
    who: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Standing:
    return await Users(desk.db).get(user, who)


@patch(_USER, summary="Change a user's role, or disable or enable them (admin)")
async def change_user(
    who: FromPath[str],
    data: JSONBody[UserChange],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Account:
    return await Users(desk.db).change(user, who, role=data.role, disabled=data.disabled)


@get(f"{_USER}/tokens", summary="List a user's tokens (admin, or yourself)")
async def list_tokens(
    who: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Page[Token]:
    return Page(await Users(desk.db).tokens(user, who))


@post(
    f"{_USER}/tokens",
    summary="Issue a further token; it is shown only now (admin)",
    opt={SHOWS_SECRET: True},
)
async def issue_token(
    who: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    data: JSONBody[TokenWishes | None] = None,
) -> NewToken:
    return await Users(desk.db).issue_token(user, who, data.days if data else None)


@delete(_USER + "/tokens/{token_id:str}", summary="Revoke a token (admin, or yourself)")
async def revoke_token(
    who: FromPath[str],
    token_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> None:
    await Users(desk.db).revoke_token(user, who, token_id)


@get("/groups", summary="List your groups; an admin sees all")
async def list_groups(desk: NamedDependency[Desk], user: NamedDependency[User]) -> Page[Group]:
    return Page(await Groups(desk.db).all(user))


@post("/groups", summary="Make a group (admin)")
async def create_group(
    data: JSONBody[NewGroup], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Group:
    return await Groups(desk.db).create(user, data.name)


@get(_GROUP, summary="A group, with its members and allowance")
async def get_group(
    group: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Group:
    return await Groups(desk.db).get(user, group)


@delete(_GROUP, summary="Delete a group; its members keep their records (admin)")
async def delete_group(
    group: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await Groups(desk.db).delete(user, group)


@put(_MEMBER, summary="Put a user into a group (admin)")
async def add_member(
    group: FromPath[str],
    who: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Group:
    return await Groups(desk.db).set_member(user, group, who, member=True)


@delete(_MEMBER, summary="Take a user out of a group (admin)")
async def remove_member(
    group: FromPath[str],
    who: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> None:
    await Groups(desk.db).set_member(user, group, who, member=False)


@put(f"{_GROUP}/allowance", summary="Set a group's right to research, models and quota (admin)")
async def set_allowance(
    group: FromPath[str],
    data: JSONBody[NewAllowance],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Group:
    models = desk.settings.research_endpoints
    return await Groups(desk.db).allow(user, group, data.allowance, models)


ROUTES = [
    get_me,
    list_users,
    add_user,
    get_user,
    change_user,
    list_tokens,
    issue_token,
    revoke_token,
    list_groups,
    create_group,
    get_group,
    delete_group,
    add_member,
    remove_member,
    set_allowance,
]
