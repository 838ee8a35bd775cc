"""Routes that help to begin: what a task may use, and a library to try it on."""

from litestar import get, post
from litestar.di import NamedDependency

from factdesk.contracts.people import User
from factdesk.gateway.services.choices import Choices, choices_of
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.examples import example_library
from factdesk.gateway.services.libraries import Library


@get("/choices", summary="The models and outside sources that your next task may use")
async def get_choices(desk: NamedDependency[Desk], user: NamedDependency[User]) -> Choices:
    return await choices_of(desk, user)


@post("/example-library", summary="Your copy of the example library, made once", status_code=200)
async def make_example_library(desk: NamedDependency[Desk], user: NamedDependency[User]) -> Library:
    return await example_library(desk, user)


ROUTES = [get_choices, make_example_library]
