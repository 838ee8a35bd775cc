"""Routes on the models and services that are set up, and on how much they are used."""

from litestar import get, post
from litestar.di import NamedDependency
from litestar.params import FromQuery, JSONBody

from factdesk.agents.sources.availability import Availability
from factdesk.agents.sources.registry import Kind
from factdesk.contracts.people import User
from factdesk.gateway.api.shapes import Body, Page
from factdesk.gateway.services.connections import Connections, ModelList, Tried
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.usage import UsageSummary, usage_over


class NamedModel(Body):
    name: str


class NamedService(Body):
    kind: Kind
    name: str


@get("/models", summary="The language models in the settings, and the local ones (admin)")
async def list_models(desk: NamedDependency[Desk], user: NamedDependency[User]) -> ModelList:
    return await Connections(desk.settings).models(user)


@post("/models/test", summary="Ask a language model for a few tokens (admin)", status_code=200)
async def try_model(
    data: JSONBody[NamedModel], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Tried:
    return await Connections(desk.settings).test_model(user, data.name)


@get("/services", summary="Search services, paper services and knowledge bases (admin)")
async def list_services(
    desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Page[Availability]:
    return Page(await Connections(desk.settings).services(user))


@post("/services/test", summary="Send one of them one search (admin)", status_code=200)
async def try_service(
    data: JSONBody[NamedService], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Tried:
    return await Connections(desk.settings).test_service(user, data.kind, data.name)


@get("/usage", summary="Runs, tokens and cost over the last days, by user and model (admin)")
async def get_usage(
    desk: NamedDependency[Desk], user: NamedDependency[User], days: FromQuery[float] = 30
) -> UsageSummary:
    return await usage_over(desk.db, user, days)


ROUTES = [list_models, try_model, list_services, try_service, get_usage]
