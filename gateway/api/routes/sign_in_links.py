"""The route that makes a link for signing in to the pages."""

from litestar import post
from litestar.di import NamedDependency
from litestar.params import FromPath

from factdesk.contracts.people import User
from factdesk.contracts.values import Value
from factdesk.gateway.api.idempotency import SHOWS_SECRET
from factdesk.gateway.services.accounts import SIGN_IN_SECONDS
from factdesk.gateway.services.administration import Users
from factdesk.gateway.services.desk import Desk


class SignInLink(Value, frozen=True):
    path: str
    expires_in: int


@post(
    "/users/{who:str}/sign-in-link",
    summary="A link that signs in once (admin, or yourself)",
    opt={SHOWS_SECRET: True},
)
async def make_sign_in_link(
    who: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> SignInLink:
    return SignInLink(await Users(desk.db).sign_in_link(user, who), SIGN_IN_SECONDS)


ROUTES = [make_sign_in_link]
