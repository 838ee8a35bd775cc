"""Prometheus figures, where a scraper expects them."""

from litestar import Response, get
from litestar.di import NamedDependency, Provide

from factdesk.contracts.people import User
from factdesk.gateway.api.auth import ApiAuthentication, current_user
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.fleet_metrics import exposition


@get(
    "/metrics",
    summary="The whole fleet's figures, for Prometheus (admin)",
    middleware=[ApiAuthentication],
    dependencies={"user": Provide(current_user)},
    security=[{"token": []}],
    media_type="text/plain",
)
async def metrics(desk: NamedDependency[Desk], user: NamedDependency[User]) -> Response[bytes]:
    return Response(await exposition(desk, user), media_type="text/plain; version=0.0.4")


OPEN_ROUTES = [metrics]
