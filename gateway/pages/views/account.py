"""A user's own standing, tokens and templates, and how to connect an agent."""

from itertools import count

from litestar import get
from litestar.di import NamedDependency

from factdesk.contracts.people import User
from factdesk.gateway.pages.viewer import Html, Viewer
from factdesk.gateway.services.administration import Users
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.templates import Templates


@get("/account")
async def account(
    viewer: NamedDependency[Viewer], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Html:
    templates = await Templates(desk.db).all(user)
    taken = {each.name for each in templates}
    return viewer.render(
        "desk/account.html",
        account=await Users(desk.db).get(user, user.id),
        tokens=await Users(desk.db).tokens(user, user.id),
        templates=templates,
        free_name=next(name for n in count(1) if (name := f"my_template_{n}") not in taken),
    )


PAGES = [account]
