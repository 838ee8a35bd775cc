"""A user's own standing, tokens and templates, and how to connect an agent."""

from litestar import get

from factdesk.contracts.people import User
from factdesk.gateway.pages.screen import Html, Screen
from factdesk.gateway.services.administration import Users
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.templates import Templates


@get("/account")
async def account(screen: Screen, desk: Desk, user: User) -> Html:
    return screen.render(
        "desk/account.html",
        account=await Users(desk.db).get(user, user.id),
        tokens=await Users(desk.db).tokens(user, user.id),
        templates=await Templates(desk.db).all(user),
    )


PAGES = [account]
