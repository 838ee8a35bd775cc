"""Puts the pages together."""

from typing import Any
from urllib.parse import urlencode

from litestar import Request, Response, Router
from litestar.di import Provide
from litestar.response import Redirect

from factdesk.gateway.api import problems
from factdesk.gateway.api.auth import PageAuthentication, current_user
from factdesk.gateway.discovery import gathered
from factdesk.gateway.pages import views
from factdesk.gateway.pages.viewer import Viewer, viewer_for


def site() -> Router:
    signed_in = Router(
        "/",
        route_handlers=gathered(views, "PAGES"),
        middleware=[PageAuthentication],
        dependencies={"user": Provide(current_user)},
    )
    return Router(
        "/",
        route_handlers=[signed_in, *gathered(views, "OPEN_PAGES")],
        dependencies={"viewer": Provide(viewer_for)},
        include_in_schema=False,
    )


def as_page_or_problem(request: Request[Any, Any, Any], error: Exception) -> Response[Any]:
    """A browser that asked for a page gets its error as a page, and programs get a problem."""
    reply = problems.as_problem(request, error)
    wants_page = request.method == "GET" and "text/html" in request.headers.get("accept", "")
    if not wants_page or request.url.path.startswith(("/api/", "/metrics", "/mcp")):
        return reply
    viewer = Viewer(request)
    if reply.status_code == 401:
        return Redirect(f"/sign-in?{urlencode({'next': viewer.here()})}", status_code=303)
    problem: problems.Problem = reply.content
    return viewer.render("problem.html", status_code=problem.status, problem=problem)
