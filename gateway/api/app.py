"""Puts the routes together."""

import asyncio
from importlib.metadata import version

from litestar import Litestar, Router
from litestar.config.cors import CORSConfig
from litestar.datastructures import ResponseHeader, State
from litestar.di import Provide
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import OpenAPIConfig, ResponseSpec
from litestar.openapi.spec import Components, SecurityScheme
from litestar.routes import HTTPRoute

from factdesk.agents.runtime.stack import Stack
from factdesk.gateway.api import openapi, problems, routes
from factdesk.gateway.api.auth import ApiAuthentication, current_user
from factdesk.gateway.api.idempotency import HEADER, REPLAYED, Idempotency
from factdesk.gateway.api.rates import Rates
from factdesk.gateway.api.reference import ReferencePage
from factdesk.gateway.discovery import gathered
from factdesk.gateway.pages.site import as_page_or_problem, site
from factdesk.gateway.services.desk import Desk

MAX_BODY_BYTES = 2 * 1024**2
DESCRIPTION = (
    "Every route under /api/v1 needs `Authorization: Bearer TOKEN`. Another user's object is a "
    "404. Errors are application/problem+json, each with a stable `code`."
)


def build_app(desk: Desk, stack: Stack, stopping: asyncio.Event) -> Litestar:
    guarded: list[HTTPRouteHandler] = gathered(routes, "ROUTES")
    for route in guarded:
        route.responses = {**_PROBLEMS, **(route.responses or {})}
    unguarded = gathered(routes, "OPEN_ROUTES")
    described = [each for each in (*guarded, *unguarded) if isinstance(each, HTTPRouteHandler)]
    for route in described:
        openapi.label(route)
    api = Router(
        "/api/v1",
        route_handlers=guarded,
        middleware=[ApiAuthentication, Idempotency()],
        dependencies={"user": Provide(current_user)},
        security=[{"token": []}],
    )
    rates = Rates(desk.settings.requests_per_second)
    app = Litestar(
        [api, site(), *unguarded],
        state=State(
            {
                "desk": desk,
                "stack": stack,
                "stopping": stopping,
                "rates": rates,
                "described": described,
            }
        ),
        lifespan=gathered(routes, "LIFESPANS"),
        dependencies={
            "desk": Provide(lambda: desk, sync_to_thread=False),
            "stack": Provide(lambda: stack, sync_to_thread=False),
            "stopping": Provide(lambda: stopping, sync_to_thread=False),
        },
        exception_handlers={Exception: as_page_or_problem},
        request_max_body_size=MAX_BODY_BYTES,
        response_headers=[ResponseHeader(name="X-Content-Type-Options", value="nosniff")],
        cors_config=_cors(desk.settings.cors_origins),
        logging_config=None,
        openapi_config=OpenAPIConfig(
            "factdesk",
            version("factdesk"),
            description=DESCRIPTION,
            render_plugins=[ReferencePage(path="/"), openapi.Document()],
            components=Components(
                security_schemes={"token": SecurityScheme("http", scheme="bearer")}
            ),
        ),
    )
    _order_methods(app)
    return app


def _order_methods(app: Litestar) -> None:
    """Makes the OpenAPI document the same in every process.

    Litestar lists a path's handlers by their addresses in memory, and gives a shared type the
    default of whichever field it meets first.
    """
    for route in app.routes:
        if isinstance(route, HTTPRoute):
            route.route_handler_map = dict(sorted(route.route_handler_map.items()))


def _cors(origins: tuple[str, ...]) -> CORSConfig | None:
    if not origins:
        return None
    return CORSConfig(
        allow_origins=list(origins),
        allow_headers=["Authorization", "Content-Type", "Last-Event-ID", HEADER],
        expose_headers=["Content-Disposition", "Retry-After", REPLAYED],
    )


_PROBLEMS = {
    status: ResponseSpec(
        problems.Problem, generate_examples=False, description=why, media_type=problems.MEDIA_TYPE
    )
    for status, why in {
        400: "Bad input",
        401: "No valid token",
        403: "Your role does not allow it",
        404: "No such object of yours",
        409: "Its state forbids it",
        429: "You are past a limit; wait as `Retry-After` says",
    }.items()
}
