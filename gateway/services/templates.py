"""The templates that a user can choose from: the built-in ones, and their own."""

from factdesk.agents.templates import built_in_sources, parse_template
from factdesk.contracts.errors import BadInput, NotFound, WrongState
from factdesk.contracts.people import User
from factdesk.contracts.templates import Words
from factdesk.contracts.values import Value
from factdesk.store import templates
from factdesk.store.database import Database

MAX_OWN_TEMPLATES = 200


class TemplateView(Value, frozen=True):
    name: str
    built_in: bool
    title: Words
    sections: tuple[Words, ...]  # their titles
    source: str  # TOML


class Templates:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def all(self, user: User) -> list[TemplateView]:
        async with self._db.read() as connection:
            own = await templates.owned(connection, user.id)
        return [_view(source) for source in (built_in_sources() | own).values()]

    async def get(self, user: User, name: str) -> TemplateView:
        async with self._db.read() as connection:
            own = await templates.source_of(connection, user.id, name)
        if source := own or built_in_sources().get(name):
            return _view(source)
        raise NotFound(f"there is no template {name}")

    async def save(self, user: User, source: str, name: str | None = None) -> TemplateView:
        """Replaces the user's template of that name. Records keep the one they were made with."""
        view = _view(source)
        if name is not None and name != view.name:
            raise BadInput(
                f"the template calls itself {view.name}, not {name}", code="bad_template"
            )
        _refuse_built_in(view.name)
        async with self._db.write() as connection:
            if len({*await templates.owned(connection, user.id), view.name}) > MAX_OWN_TEMPLATES:
                raise BadInput(f"a user can keep at most {MAX_OWN_TEMPLATES} templates")
            await templates.save(connection, user.id, view.name, source)
        return view

    async def remove(self, user: User, name: str) -> None:
        _refuse_built_in(name)
        async with self._db.write() as connection:
            if not await templates.remove(connection, user.id, name):
                raise NotFound(f"there is no template {name}")


def _refuse_built_in(name: str) -> None:
    if name in built_in_sources():
        raise WrongState(
            f"{name} is built in and cannot be changed; give your copy another `name`",
            code="built_in_template",
        )


def _view(source: str) -> TemplateView:
    template = parse_template(source)
    sections = tuple(section.title for section in template.sections)
    return TemplateView(
        template.name, template.name in built_in_sources(), template.title, sections, source
    )
