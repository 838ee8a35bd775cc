"""The role contracts."""

from litestar import get

from factdesk.gateway.api.shapes import Page
from factdesk.gateway.services.roles import RoleView, role_views


@get("/roles", summary="What each role gets, may produce, and must not do")
async def list_roles() -> Page[RoleView]:
    return Page(role_views())


ROUTES = [list_roles]
