"""Routes for report templates."""

from litestar import delete, get, put
from litestar.di import NamedDependency
from litestar.params import FromPath, JSONBody

from factdesk.contracts.people import User
from factdesk.gateway.api.shapes import Body, Page
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.templates import Templates, TemplateView


class NewTemplate(Body):
    source: str  # TOML


@get("/templates", summary="List the built-in templates, then your own")
async def list_templates(
    desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Page[TemplateView]:
    return Page(await Templates(desk.db).all(user))


@get("/templates/{name:str}", summary="A template, with its TOML")
async def get_template(
    name: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> TemplateView:
    return await Templates(desk.db).get(user, name)


@put("/templates/{name:str}", summary="Add or replace a template of your own")
async def save_template(
    name: FromPath[str],
    data: JSONBody[NewTemplate],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> TemplateView:
    return await Templates(desk.db).save(user, data.source, name)


@delete("/templates/{name:str}", summary="Remove a template of your own; records keep their copy")
async def remove_template(
    name: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await Templates(desk.db).remove(user, name)


ROUTES = [list_templates, get_template, save_template, remove_template]
