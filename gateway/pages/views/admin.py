"""Users, groups, models, search services, usage and operations."""

import re
from functools import partial
from typing import Annotated, get_args

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, QueryParameter

from factdesk.agents.llm.presets import PRESETS
from factdesk.agents.sources.availability import Availability
from factdesk.agents.sources.registry import ADDABLE
from factdesk.contracts.fleet import MAX_REPLICAS
from factdesk.contracts.people import User, UserRole
from factdesk.gateway.pages.viewer import Html, Viewer
from factdesk.gateway.services.access import require_admin
from factdesk.gateway.services.added_connections import AddedConnections
from factdesk.gateway.services.administration import Groups, Users
from factdesk.gateway.services.connections import Connections
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.fleet import Fleet
from factdesk.gateway.services.storage import Storage
from factdesk.gateway.services.usage import usage_over
from factdesk.store.users import DEFAULT_GROUP

ROLES = get_args(UserRole)
LETTERS = 20


@get("/admin")
async def users(
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    q: FromQuery[str] = "",
) -> Html:
    found = [a for a in await Users(desk.db).all(user) if q.strip().casefold() in a.name.casefold()]
    return viewer.render("desk/admin/users.html", accounts=found, q=q, roles=ROLES)


@get("/admin/users/{who:str}")
async def one_user(
    who: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Html:
    require_admin(user)
    return viewer.render(
        "desk/admin/user.html",
        account=await Users(desk.db).get(user, who),
        tokens=await Users(desk.db).tokens(user, who),
        groups=await Groups(desk.db).all(user),
        roles=ROLES,
    )


@get("/admin/groups")
async def groups(
    viewer: NamedDependency[Viewer], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Html:
    return viewer.render(
        "desk/admin/groups.html",
        accounts=await Users(desk.db).all(user),
        groups=await Groups(desk.db).all(user),
        default_group=DEFAULT_GROUP,
        models={name: each.model for name, each in desk.settings.research_endpoints.items()},
    )


@get("/admin/models")
async def models(
    viewer: NamedDependency[Viewer], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Html:
    found = await Connections(desk.settings).models(user)
    added = await AddedConnections(desk).added(user)
    return viewer.render("desk/admin/models.html", found=found, added=added, presets=PRESETS)


@get("/admin/services")
async def services(
    viewer: NamedDependency[Viewer], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Html:
    found = await Connections(desk.settings).services(user)
    return viewer.render(
        "desk/admin/services.html",
        services=found,
        addable=ADDABLE,
        advice=partial(_advice, viewer),
        added=await AddedConnections(desk).added(user),
    )


def _advice(viewer: Viewer, service: Availability) -> str:
    """In the reader's language, told by the setting that it names. Any other is shown as it is."""
    named = re.search(r"FACTDESK_\w+", service.mend)
    if named is None:
        return service.mend
    kind = named[0].rpartition("_")[2].lower()
    key = f"admin.services.advice.{kind}" if service.set_up else "admin.services.turned_on_by"
    told: str = viewer.t(key, setting=named[0]) if viewer.t.has(key) else service.mend
    return told


@get("/admin/usage")
async def usage(
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    days: FromQuery[int] = 30,
) -> Html:
    return viewer.render("desk/admin/usage.html", usage=await usage_over(desk.db, user, days))


@get("/admin/operations")
async def operations(
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    cursor: Annotated[str | None, QueryParameter(pattern=r"^wrk_[0-9a-f]{16}$")] = None,
) -> Html:
    fleet = Fleet(desk)
    letters, next_cursor = await fleet.dead_letters(user, LETTERS, cursor)
    return viewer.render(
        "desk/admin/operations.html",
        fleet=await fleet.status(user),
        most_replicas=MAX_REPLICAS,
        letters=letters,
        cursor=cursor,
        next_cursor=next_cursor,
        storage=await Storage(desk).view(user),
    )


PAGES = [users, one_user, groups, models, services, usage, operations]
